package glm

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
)

// onProducts steps by coordinate descent on a surrogate's Hessian, which each secant corrects as in BFGS.
// See Lee, Sun and Saunders, Proximal Newton-type methods for minimizing composite functions, SIAM J. Optim. 24(3), 2014.
type onProducts struct{ surrogate }

func (s *onProducts) propose(c *cost) ([]float64, error) {
	const reduction = 0.03
	_, learnt, err := s.prepare()
	if err != nil {
		return nil, err
	}
	if learnt != nil {
		s.correct(learnt)
	}
	hessian, downhill := s.hessian, slices.Clone(s.at.gradient)
	if c.matrix.Rows > 0 {
		hessian = hessian.Clone()
		c.addMatrix(hessian)
		c.addMatrixProduct(downhill, s.at.theta)
	}
	simd.Scale(-1, downhill)
	size, all := s.residualSize(s.at.loss), where(s.order(), func(int) bool { return true })
	solver := descent.OnProducts(s.team, hessian, downhill, size*size, c.pinned(all, s.at.theta))
	exact := s.certify
	s.certify = false
	return descend(solver, s.at.theta, c, exact, reduction)
}

// correct makes the Hessian agree with a secant.
func (s *onProducts) correct(known *secant) {
	expected := make([]float64, s.order())
	linalg.MulVec(s.team, s.hessian, linalg.AsIs, known.step, expected)
	was, is := simd.Dot(known.step, expected), simd.Dot(known.step, known.change)
	if !(was > 0) {
		return
	}
	for i := range expected {
		simd.Axpy(-expected[i]/was, expected, s.hessian.Row(i))
		simd.Axpy(known.change[i]/is, known.change, s.hessian.Row(i))
	}
}

// residualSize returns about the norm of the working residuals at a point with the given loss.
func (s *sample) residualSize(loss float64) float64 { return math.Sqrt(2*loss + negligible*s.weight) }

// descend solves a working problem that is posed at θ: exactly, or by reducing its violations to a fraction.
func descend(solver *descent.Solver, theta []float64, c *cost, exact bool, fraction float64) (_ []float64, err error) {
	solver.Assume(theta)
	if exact {
		err = solver.Solve(c.strength, descent.Exact)
	} else {
		err = solver.Reduce(c.strength, fraction)
	}
	return solver.Slopes(), err
}
