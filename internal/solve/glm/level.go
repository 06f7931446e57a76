package glm

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
)

// level shifts each coordinate of all the classes together, which changes no
// probability, to where its cost is least. Without an L1 part or bounds the
// classes then sum to 0. The lasso may leave a range of shifts that are equally
// good: the smallest is taken, or with middle the one that glmnet reports.
// See Friedman, Hastie and Tibshirani, J. Stat. Softw. 33(1), 2010, §4.1.
func (c *cost) level(theta []float64, middle bool) {
	if c.loss.Fits == 1 {
		return
	}
	classes, values := c.byFit(theta), make([]float64, c.loss.Fits)
	for _, j := range c.nonzero(theta) {
		for k := range values {
			values[k] = classes.At(k, j)
		}
		slices.Sort(values)
		low, high := bestShifts(values, c.l1(j), c.l2(j))
		shift := min(max(0, low), high)
		if middle {
			shift = (low + high) / 2
		}
		lower, upper := c.bounds(j)
		least, most := values[len(values)-1]-upper, values[0]-lower
		shift = min(max(shift, least), most)
		for k := range values {
			switch v := classes.At(k, j); {
			case shift == most && v == values[0]:
				classes.Set(k, j, lower)
			case shift == least && v == values[len(values)-1]:
				classes.Set(k, j, upper)
			default:
				classes.Set(k, j, c.clamp(j, v-shift))
			}
		}
	}
}

// bestShifts returns the range of the s that minimise Σ l1·|v − s| + l2·(v − s)²/2 over sorted values.
func bestShifts(values []float64, l1, l2 float64) (low, high float64) {
	n := len(values)
	mean := simd.Sum(values) / float64(n)
	switch {
	case l1 == 0:
		return mean, mean
	case l2 == 0:
		return values[(n-1)/2], values[n/2]
	}
	// Between neighbours the cost is a parabola, whose lowest point falls as more values lie below.
	low = math.Inf(-1)
	for below := range n + 1 {
		vertex := mean + l1/l2*float64(n-2*below)/float64(n)
		if below == n || vertex <= values[below] {
			low = max(vertex, low)
			break
		}
		low = values[below]
	}
	return low, low
}

// nonzero returns the coordinates of a fit that are other than 0 in some fit.
func (s *sample) nonzero(theta []float64) []int {
	var found []int
	width := s.width()
	for i, v := range theta {
		if v != 0 {
			found = append(found, i%width)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// shared returns each coordinate's mean over the classes, or nothing where there is one fit.
func (s *sample) shared(theta []float64) []float64 {
	if s.loss.Fits == 1 {
		return nil
	}
	mean := make([]float64, s.width())
	for k := range s.loss.Fits {
		simd.Axpy(1/float64(s.loss.Fits), s.byFit(theta).Row(k), mean)
	}
	return mean
}

// pinned returns the penalty of some coordinates of θ, with bounds that hold the last
// class still wherever nothing else would stop all the classes from drifting together.
func (c *cost) pinned(coordinates []int, theta []float64) descent.Penalty {
	p := c.over(coordinates)
	if c.loss.Fits == 1 {
		return p
	}
	if p.Lower == nil {
		p.Lower, p.Upper = slices.Repeat([]float64{math.Inf(-1)}, len(coordinates)), slices.Repeat([]float64{math.Inf(1)}, len(coordinates))
	}
	for a, i := range coordinates {
		if j := i - c.order() + c.width(); j >= 0 && c.matrix.Rows == 0 || j == c.terms() {
			if c.l1(j)+c.l2(j) == 0 && math.IsInf(p.Lower[a], -1) && math.IsInf(p.Upper[a], 1) {
				p.Lower[a], p.Upper[a] = theta[i], theta[i]
			}
		}
	}
	return p
}
