package descent

import (
	"math"

	"github.com/ridge/ridge/internal/simd"
)

// DF returns the trace of H(H + diag(l2))⁻¹ over the free terms, which for the
// lasso is their rank. It is NaN where there is a squared penalty and they are too many to decompose.
func (s *Solver) DF() float64 { return s.df(math.MaxFloat64) }

// QuickDF is DF, or NaN where that would take far longer than a fit along a path does.
func (s *Solver) QuickDF() float64 { return s.df(1e9) }

func (s *Solver) df(budget float64) float64 {
	switch free, _ := s.census(); {
	case s.at.Squared == 0:
		if s.at.Absolute == 0 && s.stepPays(budget) {
			s.refactor() // without a penalty nothing else has weeded out dependent terms
			free, _ = s.census()
		}
		return free - float64(s.dependent)
	case !s.stepPays(budget):
		return math.NaN()
	case s.amongRows(free):
		return s.dualDF()
	}
	s.refactor()
	return float64(len(s.members)) - simd.Dot(s.shifts(s.members), s.factor.inverseDiagonal(s.team))
}

// Inflation estimates, after an Exact solution, how much the collinearity of
// the free terms magnifies rounding in H. It is at least 1.
func (s *Solver) Inflation() float64 { return 1 / s.factor.leastShare() }
