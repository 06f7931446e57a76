package cli

import (
	"github.com/spf13/cobra"

	"github.com/ridge/ridge/internal/present"
)

func (s *session) scoreCommand() *cobra.Command {
	a := &application{session: s}
	cmd := &cobra.Command{
		Use:   "score MODEL DATA",
		Short: "Measure a model's errors on data that holds the target",
		Long: `Measure a model's errors on data that holds the target: RMSE, MAE and R² for numbers; accuracy,
log loss and AUC for classes; the mean deviance for counts.`,
		Example: `  ridge score m.ridge test.csv
  ridge score m.ridge X_test.npy --targets y_test.npy --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.accept(args); err != nil {
				return err
			}
			m, source, err := a.begin(args)
			if err != nil {
				return err
			}
			scores, err := m.Score(cmd.Context(), source, a.options)
			if err != nil {
				return err
			}
			return s.conclude(scores.Warnings, scores.WriteJSON, func() string { return present.Scores(scores) })
		},
	}
	a.addFlags(cmd, s.resultsTopic())
	return cmd
}
