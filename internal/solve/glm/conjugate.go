package glm

import (
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/iterative"
)

// inMemory is what a stepper keeps that needs every row's working weights at once.
type inMemory struct {
	*sample
	all     batch
	theta   []float64
	last    progress
	working family.Working
}

func newInMemory(s *sample) inMemory {
	return inMemory{sample: s, all: batch{s.team, s.held().X, &s.held().Outcomes}}
}

// transposed sets out, which is laid out as θ is, to [z, 1]ᵀ times each fit's values.
func (m *inMemory) transposed(values linalg.Dense, out []float64) {
	sums := m.byFit(out)
	if m.terms() > 0 {
		m.all.x.MulT(m.team, values, sums.View(0, 0, sums.Rows, m.terms()))
	}
	for k := range sums.Rows {
		sums.Set(k, m.terms(), simd.Sum(values.Row(k)))
	}
	m.standardise(out)
}

// forcing returns how far an inexact step should reduce its residual: the more the nearer the minimum is.
func (m *inMemory) forcing() float64 {
	const loosest, tightest = 0.1, 0.01
	if m.last.size == 0 {
		return loosest
	}
	return min(max(m.last.size, tightest), loosest)
}

// conjugate steps by conjugate gradients, which need only products with the design.
type conjugate struct {
	inMemory
	diagonal []float64 // of the Hessian, at a point not far back
	drift    float64   // how far
	changes  linalg.Dense
}

func (s *conjugate) visit(theta []float64, p progress) (float64, error) {
	s.theta, s.last, s.drift = theta, p, s.drift+p.size
	return s.coefficients(theta, s.centre).evaluate(s.loss, s.all, &s.working), s.team.Err()
}

func (s *conjugate) widen(*cost) bool { return false }

func (s *conjugate) propose(c *cost) ([]float64, error) {
	const farthest = 0.3
	defer func() { s.last = progress{} }()
	s.changes = s.changes.Resized(s.working.Eta.Rows, s.working.Eta.Cols)
	if s.diagonal == nil || s.last.leap || s.drift > farthest {
		s.precondition()
	}
	system := iterative.System{Penalty: make([]float64, s.order()), Diagonal: s.diagonal, Apply: func(v, out []float64) {
		s.multiply(v, out)
		c.addMatrixProduct(out, v)
	}}
	for i := range system.Penalty {
		system.Penalty[i] = c.l2(i % s.width())
	}
	right := make([]float64, s.order())
	s.transposed(s.working.Slope, right)
	if s.last.exact {
		// Posed for the new point and not for the step, the system's 8 digits are those that are wanted.
		target, product := slices.Clone(s.theta), make([]float64, s.order())
		s.multiply(s.theta, product)
		simd.Sub(right, product, right)
		return target, system.Solve(s.team, right, target)
	}
	target := make([]float64, s.order())
	err := system.Reduce(s.team, c.plusGradient(right, s.theta), target, s.forcing())
	simd.Sub(target, s.theta, target)
	return target, err
}

// multiply sets out to the Hessian times v. As in cost.factor, the direction that all classes share gets curvature.
func (s *conjugate) multiply(v, out []float64) {
	c, fits := s.coefficients(v, s.centre), s.changes.Rows
	if fits == 1 && s.terms() > 0 {
		weights := s.working.Curvature.Row(0)
		out[s.terms()] = design.NormalMul(s.team, s.all.x, weights, c.slopes.Row(0), -c.intercepts[0], s.changes.Row(0), out[:s.terms()])
		s.standardise(out)
		return
	}
	c.predict(s.team, s.all.x, s.changes)
	s.working.Bend(s.changes)
	s.transposed(s.changes, out)
	shared := s.shared(v)
	simd.MulElem(shared, shared, s.diagonal)
	for k := range fits {
		simd.Axpy(1, shared, s.byFit(out).Row(k))
	}
}

// precondition takes the Hessian's diagonal under each row's mean working weight over the fits.
// Being the same for every class, it keeps the steps' sum over the classes at 0.
func (s *conjugate) precondition() {
	s.working.Weights(s.changes)
	fits, weights := s.changes.Rows, make([]float64, s.changes.Cols)
	for k := range fits {
		simd.Axpy(1/float64(max(fits-1, 1)), s.changes.Row(k), weights)
	}
	total := simd.Sum(weights)
	means, diagonal := s.all.x.Spread(s.team, weights)
	for j, mean := range means {
		diagonal[j] += total * (mean - s.centre[j]) * (mean - s.centre[j])
	}
	diagonal = append(diagonal, total)
	simd.MulElem(diagonal, diagonal, s.units)
	simd.MulElem(diagonal, diagonal, s.units)
	s.diagonal, s.drift = slices.Repeat(diagonal, fits), 0
}
