package accumulate

import (
	"math"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
)

// Below this share of the total, a residual sum of squares found by subtraction has under 8 digits.
const leastResidual = 1e-8

// Withhold removes what rests on the residuals from each fit of moments that
// is too nearly perfect for them to be measured. The estimates do not rest on them.
func Withhold(solution *plan.Solution) {
	var targets []string
	for k := range solution.Fits {
		if fit := &solution.Fits[k]; 1-fit.R2 < leastResidual {
			fit.RSS, fit.Sigma, fit.Criteria, fit.StdErrors, fit.PosteriorSDs = math.NaN(), math.NaN(), nil, nil, nil
			targets = append(targets, fit.Target)
		}
	}
	if targets == nil {
		return
	}
	if len(targets) == len(solution.Fits) {
		solution.Posterior = nil
	}
	solution.Warnings = append(solution.Warnings, "the fit of "+result.List(targets)+" is too nearly perfect for moments to measure "+
		"its residuals, so σ and the standard errors are left out; fit from the rows to have them")
}
