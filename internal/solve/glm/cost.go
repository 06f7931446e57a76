package glm

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
)

// A cost is half the penalty, in a sample's coordinates. Each fit pays
// Σ (l2ⱼθⱼ²/2 + l1ⱼ|θⱼ|) + θᵀ·matrix·θ/2, and keeps within the bounds.
type cost struct {
	*sample
	descent.Penalty // for the coordinates of one fit
	strength        descent.Strength
	// matrix is λΓᵀΓ, plus what picks one solution where terms are dependent. It is empty if there is neither.
	matrix    linalg.Dense
	dependent []int // the terms among which it picks
}

// newCost restates a penalty at no strength.
func (s *sample) newCost(p *penalty.Penalty) cost {
	c := cost{sample: s}
	c.Factors = append(slices.Clone(p.Factors), 0)
	if p.Matrix.Rows > 0 {
		clear(c.Factors)
	}
	c.Scales = append(p.Scales(s.weight, s.means, s.squares), 1)
	simd.MulElem(c.Scales, c.Scales, s.units)
	if p.Lower != nil {
		c.Lower, c.Upper = append(slices.Clone(p.Lower), math.Inf(-1)), append(slices.Clone(p.Upper), math.Inf(1))
		for j, unit := range s.units {
			if unit == 0 {
				c.Lower[j], c.Upper[j] = 0, 0
			} else {
				c.Lower[j], c.Upper[j] = c.Lower[j]/unit, c.Upper[j]/unit
			}
		}
	}
	return c
}

// squared returns ΓᵀΓ (width × width) in the sample's coordinates, or nothing if Γ has no rows.
func (c *cost) squared(gamma linalg.Dense) linalg.Dense {
	if gamma.Rows == 0 {
		return linalg.Dense{}
	}
	square := linalg.New(c.width(), c.width())
	linalg.Cross(c.team, gamma, nil, c.Scales[:c.terms()], nil, square.View(0, 0, c.terms(), c.terms()))
	linalg.Mirror(c.team, square)
	return square
}

func (c *cost) l1(j int) float64 { return c.strength.Absolute * c.Factors[j] * c.Scales[j] }
func (c *cost) l2(j int) float64 {
	return c.strength.Squared * c.Factors[j] * c.Scales[j] * c.Scales[j]
}

func (c *cost) bounds(j int) (lower, upper float64) {
	if c.Lower == nil {
		return math.Inf(-1), math.Inf(1)
	}
	return c.Lower[j], c.Upper[j]
}

func (c *cost) clamp(j int, value float64) float64 {
	lower, upper := c.bounds(j)
	return min(max(value, lower), upper)
}

// free reports whether coordinate j of a fit, at a value, is held neither at 0 nor at a bound.
func (c *cost) free(j int, value float64) bool {
	lower, upper := c.bounds(j)
	return c.units[j] != 0 && lower < value && value < upper && (value != 0 || c.l1(j) == 0)
}

// pull returns how hard the loss's gradient pulls coordinate j away from the point nearest 0, as far as the bounds let it.
func (c *cost) pull(j int, gradient float64) float64 {
	if lower, upper := c.bounds(j); gradient < 0 && upper > max(lower, 0) || gradient > 0 && lower < min(upper, 0) {
		return math.Abs(gradient)
	}
	return 0
}

// unpenalised returns the terms whose coordinates have no penalty of their own.
func (c *cost) unpenalised() []int {
	return where(c.terms(), func(j int) bool {
		lower, upper := c.bounds(j)
		return c.units[j] != 0 && lower < upper && c.l1(j)+c.l2(j) == 0
	})
}

// value returns the cost of θ.
func (c *cost) value(theta []float64) float64 {
	var total float64
	for k := range c.loss.Fits {
		own := c.byFit(theta).Row(k)
		for j, v := range own {
			if v != 0 {
				total += c.l2(j)*v*v/2 + c.l1(j)*math.Abs(v)
			}
		}
		for j := range c.matrix.Rows {
			total += own[j] * simd.Dot(c.matrix.Row(j), own) / 2
		}
	}
	return total
}

// plusGradient returns the sum of a vector and the gradient at θ of the squared part of the cost.
func (c *cost) plusGradient(vector, theta []float64) []float64 {
	sum := slices.Clone(vector)
	for k := range c.loss.Fits {
		own, out := c.byFit(theta).Row(k), c.byFit(sum).Row(k)
		for j, v := range own {
			out[j] += c.l2(j) * v
		}
	}
	c.addMatrixProduct(sum, theta)
	return sum
}

func (c *cost) addMatrixProduct(sum, theta []float64) {
	if c.matrix.Rows > 0 {
		linalg.Mul(c.team, 1, c.byFit(theta), linalg.AsIs, c.matrix, linalg.AsIs, 1, c.byFit(sum))
	}
}

// addMatrix adds the matrix to each fit's block of a Hessian.
func (c *cost) addMatrix(hessian linalg.Dense) {
	for k := range c.loss.Fits {
		for j := range c.matrix.Rows {
			simd.Axpy(1, c.matrix.Row(j), c.block(hessian, k, k).Row(j))
		}
	}
}

// system returns, in the memory of scratch, the lower triangle of the loss's Hessian plus the
// cost's. A coordinate that is held, whose row of the Hessian is 0, gets a pivot that keeps it apart.
//
// Adding one number to a coordinate of every class changes no probability. The solution has
// no part in that direction, so where levelled holds of the coordinate it is given curvature.
func (c *cost) system(hessian, scratch linalg.Dense, levelled func(j int) bool) linalg.Dense {
	fits, system := c.loss.Fits, scratch.Resized(hessian.Rows, hessian.Cols)
	system.CopyFrom(hessian)
	c.addMatrix(system)
	for j := range c.width() {
		shared, level := 0.0, fits > 1 && levelled(j)
		for i := j; i < system.Rows; i += c.width() {
			shared, level = shared+hessian.At(i, i)/float64(fits*fits), level && hessian.At(i, i) != 0
			if system.Row(i)[i] += c.l2(j); system.At(i, i) == 0 {
				system.Set(i, i, 1)
			}
		}
		for i := j; i < system.Rows && level; i += c.width() {
			for other := j; other <= i; other += c.width() {
				system.Row(i)[other] += shared
			}
		}
	}
	return system
}

// factor returns the Cholesky factor of the system in which every coordinate is levelled.
func (c *cost) factor(hessian, scratch linalg.Dense) (linalg.Dense, error) {
	system := c.system(hessian, scratch, func(int) bool { return true })
	return system, linalg.Cholesky(c.team, system)
}

// over returns the penalty of some coordinates of θ.
func (c *cost) over(coordinates []int) descent.Penalty {
	places := make([]int, len(coordinates))
	for a, i := range coordinates {
		places[a] = i % c.width()
	}
	p := descent.Penalty{Factors: pick(c.Factors, places), Scales: pick(c.Scales, places)}
	if c.Lower != nil {
		p.Lower, p.Upper = pick(c.Lower, places), pick(c.Upper, places)
	}
	return p
}
