package present

import "github.com/ridge/ridge/internal/result"

// Scores shows a model's errors, with a line for each target.
func Scores(scores *result.Scores) string {
	var p page
	listed := scores.Scores[:min(len(scores.Scores), longTable)]
	p.line("Errors on %s", Count(scores.Rows, "row"))
	p.gap()
	p.table(
		labels("Target", listed, func(s result.Score) string { return s.Target }),
		numbers("RMSE", listed, func(s result.Score) float64 { return s.RMSE }),
		numbers("MAE", listed, func(s result.Score) float64 { return s.MAE }),
		numbers("R²", listed, func(s result.Score) float64 { return s.R2 }),
		numbers("Accuracy", listed, func(s result.Score) float64 { return s.Accuracy }),
		numbers("Log loss", listed, func(s result.Score) float64 { return s.LogLoss }),
		numbers("AUC", listed, func(s result.Score) float64 { return s.AUC }),
		numbers("Mean deviance", listed, func(s result.Score) float64 { return s.Deviance }),
	)
	if len(listed) < len(scores.Scores) {
		p.line("The first %d of %s; --json gives them all.", len(listed), Count(len(scores.Scores), "target"))
	}
	return p.String()
}
