package shrink

import (
	"errors"
	"math"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
)

var errNoResidual = errors.New("--estimator james-stein needs the residual of least squares, which fits these rows exactly; use ridge regression")

// jamesStein multiplies the least-squares slopes by the positive-part factor
// 1 − (p − 2)·RSS / ((residual df + 2)·‖Zβ‖²), where p is the rank of the terms.
func (s *study) jamesStein(target int) (result.Fit, error) {
	fit := s.NewFit(target)
	plain, err := s.leastSquares(target, nil)
	if err != nil {
		return fit, err
	}
	rank := math.Round(plain.DF)
	residual := float64(s.whole.rows) - float64(s.whole.fixed) - rank
	if residual <= 0 {
		return fit, errNoResidual
	}
	explained, factor := max(s.whole.totals[target]-plain.RSS, 0), 1.0
	if excess := max(rank-2, 0) * plain.RSS / (residual + 2); excess > 0 {
		factor = max(1-excess/explained, 0)
	}
	slopes := make([]float64, len(s.Terms))
	simd.Axpy(factor, plain.Estimates[s.whole.fixed:], slopes)
	fit.Settings = []result.Setting{{Name: "shrinkage", Value: factor}}
	s.describe(&fit, target, slopes, factor*rank, plain.RSS+(1-factor)*(1-factor)*explained, plain.RSS/residual)
	return fit, nil
}
