package glm

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// cholesky steps by the factor of a surrogate's Hessian, corrected by the latest
// secants as in L-BFGS. See Nocedal and Wright, Numerical Optimization, 2nd ed., §7.2.
type cholesky struct {
	surrogate
	lower    linalg.Dense
	factored *cost // what lower includes
	secants  []secant
}

func (s *cholesky) propose(c *cost) ([]float64, error) {
	const memory = 12
	renewed, learnt, err := s.prepare()
	if err != nil {
		return nil, err
	}
	if learnt != nil {
		s.secants = append(s.secants[max(len(s.secants)+1-memory, 0):], *learnt)
	}
	if renewed {
		s.secants = nil
	}
	if renewed || s.factored != c {
		if err := s.refactor(c); err != nil {
			return nil, err
		}
	}
	target := s.solve(c, c.plusGradient(s.at.gradient, s.at.theta))
	simd.Sub(target, s.at.theta, target)
	return target, nil
}

func (s *cholesky) refactor(c *cost) (err error) {
	s.factored = c
	if s.lower, err = c.factor(s.hessian, s.lower); !errors.As(err, new(*linalg.PivotError)) {
		return err
	}
	if s.exact {
		return errStalled
	}
	s.kept, s.secants = math.Inf(1), nil
	if err := s.renew(s.at.theta, true); err != nil {
		return err
	}
	s.renewed = false
	return s.refactor(c)
}

// solve multiplies a gradient, which it destroys, by the inverse of the corrected Hessian.
func (s *cholesky) solve(c *cost, gradient []float64) []float64 {
	changes, shares := make([][]float64, len(s.secants)), make([]float64, len(s.secants))
	for i, known := range slices.Backward(s.secants) {
		changes[i] = c.plusGradient(known.change, known.step)
		shares[i] = simd.Dot(known.step, gradient) / simd.Dot(known.step, changes[i])
		simd.Axpy(-shares[i], changes[i], gradient)
	}
	linalg.CholeskySolve(s.team, s.lower, linalg.Of(1, len(gradient), gradient))
	for i, known := range s.secants {
		simd.Axpy(shares[i]-simd.Dot(changes[i], gradient)/simd.Dot(known.step, changes[i]), known.step, gradient)
	}
	return gradient
}
