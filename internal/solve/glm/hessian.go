package glm

import (
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// A hessian gathers the loss's second derivatives by θ during a sweep.
//
// With one fit they are the cross-products of the rows under the working
// weights. With more, each pair of classes has cross-products of its own, which
// add to the blocks of both classes and subtract from the block between them.
type hessian struct {
	*sample
	// least is, for each fit, the weight below which rows are thinned: such a row is
	// kept with a chance in proportion to its weight, and then counts as the least.
	// A pair of classes goes by the smaller. It is nil for the exact Hessian.
	least  []float64
	matrix linalg.Dense
}

// curvature returns the point θ and the Hessian there, in both triangles and in the memory of scratch.
func (s *sample) curvature(theta, least []float64, scratch linalg.Dense) (point, linalg.Dense, error) {
	h := &hessian{sample: s, least: least, matrix: scratch.Resized(s.order(), s.order())}
	h.matrix.Zero()
	at, err := s.sweep(theta, h)
	for k := range s.loss.Fits {
		for l := range k {
			between := h.block(k, l)
			linalg.Mirror(s.team, between)
			for i := range between.Rows {
				row := between.Row(i)
				simd.Axpy(1, row, h.block(k, k).Row(i))
				simd.Axpy(1, row, h.block(l, l).Row(i))
				simd.Scale(-1, row)
			}
		}
	}
	linalg.Mirror(s.team, h.matrix)
	return at, h.matrix, err
}

func (h *hessian) block(k, l int) linalg.Dense { return h.sample.block(h.matrix, k, l) }

// block returns the part of a matrix over θ that joins fit k with fit l.
func (s *sample) block(m linalg.Dense, k, l int) linalg.Dense {
	return m.View(k*s.width(), l*s.width(), s.width(), s.width())
}

// eachPair visits the blocks that have cross-products of their own.
func (s *sample) eachPair(visit func(pair, k, l int)) {
	if s.loss.Fits == 1 {
		visit(0, 0, 0)
		return
	}
	for k := range s.loss.Fits {
		for l := range k {
			visit(k*(k-1)/2+l, k, l)
		}
	}
}

// crosses is one reader's share of a hessian.
type crosses struct {
	pairs   []cross
	weights []float64
}

// add takes in a batch whose family.Working has the given curvature.
func (c *crosses) add(h *hessian, b batch, curvature linalg.Dense) {
	c.weights = append(c.weights[:0], curvature.Row(0)...)
	h.eachPair(func(pair, k, l int) {
		if pair == len(c.pairs) {
			c.pairs = append(c.pairs, h.newCross())
		}
		if k != l {
			simd.MulElem(c.weights, curvature.Row(k), curvature.Row(l))
		}
		var least float64
		if h.least != nil {
			least = min(h.least[k], h.least[l])
		}
		c.pairs[pair].add(h.sample, b, c.weights, least)
	})
}

// flush moves what was taken in to the hessian.
func (c *crosses) flush(h *hessian) {
	if c.pairs != nil {
		h.eachPair(func(pair, k, l int) { c.pairs[pair].flush(h.sample, h.block(k, l)) })
	}
}

// thinning returns the least weights that keep about so many rows for each fit,
// given an earlier Hessian or none. It is nil if that would save little.
func (s *sample) thinning(earlier linalg.Dense, rows float64) []float64 {
	if s.data.Shape().Storage != design.DenseStorage || s.loss.Fits == 1 && rows > float64(s.rows)/2 || math.IsInf(rows, 1) {
		return nil
	}
	least := make([]float64, s.loss.Fits)
	for k := range least {
		total := s.nullCurvature(k)
		if earlier.Rows > 0 && s.intercept() {
			total = s.block(earlier, k, k).At(s.terms(), s.terms())
		}
		least[k] = total / rows
	}
	return least
}

// nullCurvature returns the sum of a fit's working weights where it predicts the target's mean.
func (s *sample) nullCurvature(fit int) float64 {
	if s.loss.Fits == 1 {
		fit = 1
	}
	if !s.loss.Family.HasClasses() {
		return s.totals[fit]
	}
	return s.totals[fit] * (1 - s.totals[fit]/s.weight)
}
