package glm

import (
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// reweighted is the loss's quadratic model over a working set, as a descent.Loss.
//
// With several fits, a move in one class changes the gradient of all. Only the
// class in hand is kept up to date, since sweeps take one class after another.
type reweighted struct {
	working *family.Working
	columns []*column
	fits    []int // of each column
	cost    float64

	weights linalg.Dense // fits × rows
	changes linalg.Dense // in η since the model was posed; unused with one fit
	fit     int          // the one in hand
	slope   []float64    // the model's derivative by that fit's η
	others  []float64    // Σ cₖ·changeₖ over the other fits
	scratch []float64
}

// pose starts the model afresh at a stepper's point.
func (r *reweighted) pose(s *onColumns) {
	// A scattered multiply-add takes about as long as this many in a vector.
	const scattered = 8
	fits, rows := s.working.Eta.Rows, s.working.Eta.Cols
	if r.working == nil {
		r.working, r.weights, r.changes = &s.working, linalg.New(fits, rows), linalg.New(fits, rows)
		r.slope, r.others, r.scratch = make([]float64, rows), make([]float64, rows), make([]float64, rows)
	}
	r.columns, r.fits, r.cost = r.columns[:0], r.fits[:0], 0
	for _, i := range s.set {
		own := s.columns[i%s.width()]
		r.columns, r.fits = append(r.columns, own), append(r.fits, i/s.width())
		r.cost += float64(3*len(own.values)+3*scattered*len(own.rows)) / float64(len(s.set))
	}
	r.working.Weights(r.weights)
	r.changes.Zero()
	clear(r.others)
	r.fit = 0
	copy(r.slope, r.working.Slope.Row(0))
}

// turnTo takes another fit in hand.
func (r *reweighted) turnTo(fit int) {
	simd.MulElem(r.scratch, r.working.Curvature.Row(r.fit), r.changes.Row(r.fit))
	simd.Add(r.others, r.others, r.scratch)
	r.fit = fit
	simd.MulElem(r.scratch, r.working.Curvature.Row(fit), r.changes.Row(fit))
	simd.Sub(r.others, r.others, r.scratch)

	simd.MulElem(r.slope, r.weights.Row(fit), r.changes.Row(fit))
	simd.MulElem(r.scratch, r.working.Curvature.Row(fit), r.others)
	simd.Sub(r.slope, r.slope, r.scratch)
	simd.Add(r.slope, r.slope, r.working.Slope.Row(fit))
}

// take returns a column, with its fit in hand.
func (r *reweighted) take(a int) *column {
	if r.fits[a] != r.fit {
		r.turnTo(r.fits[a])
	}
	return r.columns[a]
}

func (r *reweighted) Cost() float64 { return r.cost }

func (r *reweighted) Curvature(a int) (sum float64) {
	c, weights := r.columns[a], r.weights.Row(r.fits[a])
	if c.rows == nil {
		simd.MulElem(r.scratch, c.values, weights)
		return simd.Dot(r.scratch, c.values)
	}
	for e, i := range c.rows {
		sum += weights[i] * c.values[e] * c.values[e]
	}
	return sum
}

func (r *reweighted) Gradient(a int) (downhill float64) {
	c := r.take(a)
	if c.rows == nil {
		return -simd.Dot(c.values, r.slope)
	}
	for e, i := range c.rows {
		downhill -= c.values[e] * r.slope[i]
	}
	return downhill
}

func (r *reweighted) Move(a int, delta float64) {
	c := r.take(a)
	if r.changes.Rows > 1 {
		c.addTo(r.changes.Row(r.fit), delta)
	}
	weights := r.weights.Row(r.fit)
	if c.rows == nil {
		simd.MulElem(r.scratch, c.values, weights)
		simd.Axpy(delta, r.scratch, r.slope)
		return
	}
	for e, i := range c.rows {
		r.slope[i] += delta * weights[i] * c.values[e]
	}
}
