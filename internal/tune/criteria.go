package tune

import (
	"math"

	"github.com/ridge/ridge/internal/spec"
)

// A Gauge is what the closed-form criteria need to know of a least-squares fit.
type Gauge struct {
	Rows     float64 // n
	Residual float64 // n − m, where m is the trace of the hat matrix
	RSS      float64
	Noise    float64 // σ̂² of the unpenalised fit, for Cp; NaN where that leaves no residual
}

// Score returns GCV, AIC, BIC or Cp. It is NaN for another rule, or where the rule is undefined.
func (g Gauge) Score(rule spec.Rule) float64 {
	n, m := g.Rows, g.Rows-g.Residual
	switch rule {
	case spec.GCV:
		return n / g.Residual * (g.RSS / g.Residual)
	case spec.AIC:
		return n*math.Log(g.RSS/n) + 2*m
	case spec.BIC:
		return n*math.Log(g.RSS/n) + m*math.Log(n)
	case spec.Cp:
		return g.RSS/g.Noise - n + 2*m
	default:
		return math.NaN()
	}
}

// Criteria returns the scores that every least-squares fit reports.
func (g Gauge) Criteria() map[spec.Rule]float64 {
	criteria := make(map[spec.Rule]float64, 5)
	for _, rule := range []spec.Rule{spec.GCV, spec.AIC, spec.BIC, spec.Cp} {
		criteria[rule] = g.Score(rule)
	}
	return criteria
}

// Sigma returns √(RSS / (n − m)), or NaN where no degrees of freedom are left.
func (g Gauge) Sigma() float64 {
	if !(g.Residual > 0) {
		return math.NaN()
	}
	return math.Sqrt(g.RSS / g.Residual)
}

// R2 returns 1 − RSS/total, where total is the RSS without any term. It is NaN for a constant target.
func (g Gauge) R2(total float64) float64 {
	if total == 0 {
		return math.NaN()
	}
	return 1 - g.RSS/total
}

// NeedsResidual reports whether a rule is undefined where least squares fits every row exactly.
func NeedsResidual(rule spec.Rule) bool {
	return rule == spec.AIC || rule == spec.BIC || rule == spec.Cp || rule == spec.HKB || rule == spec.LW
}

// NoResidualError is the refusal of a rule that NeedsResidual.
type NoResidualError struct{ Rule spec.Rule }

func (e NoResidualError) Error() string {
	return "--select " + string(e.Rule) + " needs the residual of least squares, which fits these rows exactly; use reml, loo, gcv or cv"
}

// WithRepeats returns the gauge of the same fit to rows that were merged into fewer.
func (g Gauge) WithRepeats(repeats int) Gauge {
	g.Rows, g.Residual = g.Rows+float64(repeats), g.Residual+float64(repeats)
	return g
}
