package descent

import (
	"math"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/iterative"
)

// iterate takes an inexact Newton step on the free terms, by conjugate gradients.
func (s *Solver) iterate() {
	const reduction = 0.02
	var free []int
	var diagonal []float64
	for k := range s.terms {
		if t := &s.terms[k]; t.free() {
			free, diagonal = append(free, k), append(diagonal, t.curvature)
		}
	}
	pulls, direction := s.pulls(free), make([]float64, len(free))
	p := probe{solver: s, free: free, before: s.gradients(free), displaced: make([]float64, len(free))}
	// A stall leaves the steps taken so far, and project judges those.
	_ = iterative.System{Apply: p.multiply, Penalty: s.shifts(free), Diagonal: diagonal}.Reduce(s.team, pulls, direction, reduction)
	p.displace(0, direction)
	if simd.AllFinite(direction) {
		s.project(free, pulls, direction)
	}
}

// A probe finds products with H by displacing the loss and watching its gradients.
type probe struct {
	solver            *Solver
	free              []int
	before, displaced []float64
	products          int
}

func (p *probe) displace(length float64, direction []float64) {
	for i, k := range p.free {
		to := 0.0
		if length != 0 {
			to = length * direction[i]
		}
		if to != p.displaced[i] {
			p.solver.loss.Move(k, to-p.displaced[i])
			p.displaced[i] = to
		}
	}
}

func (p *probe) multiply(v, out []float64) {
	// Sweeps do more good than a long solve on a face that is about to change.
	const mostProducts = 100
	s := p.solver
	var norm float64
	for i, k := range p.free {
		norm += v[i] * v[i] * s.terms[k].curvature
	}
	length := s.size / math.Sqrt(norm)
	if p.products++; p.products > mostProducts || !(length > 0 && length < math.Inf(1)) {
		for i := range out {
			out[i] = math.NaN() // which ends the iteration
		}
		return
	}
	p.displace(length, v)
	for i, k := range p.free {
		out[i] = (p.before[i] - s.loss.Gradient(k)) / length
	}
	s.spent += float64(len(v)) * (s.loss.Cost() + visitCost)
}

// project moves free terms along a direction, holding each at the edge of its
// face, by the longest of a few lengths that lowers the objective. It reports whether there was one.
func (s *Solver) project(free []int, pulls, direction []float64) bool {
	const attempts = 4
	start, span := make([]term, len(free)), 0.0
	for i, k := range free {
		start[i] = s.terms[k]
		span += math.Abs(direction[i]) * start[i].norm
	}
	// Where the terms are dependent the step may be vast, and taking it back would leave its rounding behind.
	length := min(4*s.reach()/span, 1) * 3
	for range attempts {
		length /= 3
		for i, k := range free {
			low, high := start[i].face()
			s.set(k, min(max(start[i].beta+length*direction[i], low), high))
		}
		// The trapezium rule is exact for a quadratic.
		var fall float64
		for i, k := range free {
			moved := s.terms[k].beta - start[i].beta
			fall += moved * (pulls[i] + start[i].pull(s.loss.Gradient(k)) - start[i].l2*moved)
		}
		if fall > 0 {
			return true
		}
	}
	for i, k := range free {
		s.set(k, start[i].beta)
	}
	return false
}
