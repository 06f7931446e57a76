package fit

import (
	"errors"
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
)

// inRange runs work on a problem. If that finds a term too large or too small
// to square, it runs work again with every term multiplied by a power of two,
// which is exact, and has restore put the result back in the data's units.
func inRange[Result any](p *plan.Problem, work func(*plan.Problem) (Result, error), restore func(Result, units)) (Result, error) {
	found, err := work(p)
	var outside *plan.RangeError
	if !errors.As(err, &outside) || outside.Target || p.Moments != nil {
		return found, err
	}
	factors, err := unitsOf(p)
	if err != nil {
		return found, err
	}
	scaled := *p
	scaled.Penalty = p.Penalty.InUnits(factors)
	scaled.Data = design.MapTerms(p.Data, len(factors), func() func(x, out linalg.Dense) {
		return func(x, out linalg.Dense) {
			for i := range x.Rows {
				simd.MulElem(out.Row(i), x.Row(i), factors)
			}
		}
	})
	if found, err = work(&scaled); err == nil {
		restore(found, factors)
	}
	return found, err
}

// units holds what each term was multiplied by.
type units []float64

// unitsOf returns the powers of two that bring each term's largest value near 1.
func unitsOf(p *plan.Problem) (units, error) {
	largest := make(units, len(p.Terms))
	err := pass.Each(p.Team, p.Data.Parts(p.Team), func(b *design.Block) error {
		for i := range b.X.Rows {
			for j, x := range b.X.Row(i) {
				largest[j] = max(largest[j], math.Abs(x))
			}
		}
		return nil
	})
	for j, x := range largest {
		_, exponent := math.Frexp(x)
		largest[j] = math.Ldexp(1, min(-exponent, 1000))
	}
	return largest, err
}

// multiply restores values that are per unit of each term. They may begin with the intercept's.
func (u units) multiply(lists ...[]float64) {
	for _, values := range lists {
		if len(values) >= len(u) {
			values = values[len(values)-len(u):]
			simd.MulElem(values, values, u)
		}
	}
}

// divide restores values that are in each term's units.
func (u units) divide(values []float64) { simd.Div(values, values, u) }

func restoreSolution(s *plan.Solution, u units) {
	u.divide(s.Scales)
	for _, fit := range s.Fits {
		u.multiply(fit.Estimates, fit.StdErrors, fit.PosteriorSDs)
	}
	if posterior := s.Posterior; posterior != nil {
		u.divide(posterior.Centre)
		for r := range posterior.Basis.Rows {
			u.multiply(posterior.Basis.Row(r))
		}
		for k := range posterior.Diagonal.Rows {
			u.multiply(posterior.Diagonal.Row(k), posterior.Diagonal.Row(k))
		}
	}
}

func restoreTrace(trace *plan.Trace, u units) {
	u.divide(trace.Scales)
	for _, path := range trace.Paths {
		for _, step := range path.Steps {
			u.multiply(step.Estimates)
		}
	}
}
