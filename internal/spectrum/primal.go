package spectrum

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Centre is the point through which a fit passes: the weighted means, or zero without an intercept.
type Centre struct {
	Terms, Targets []float64
	// Variance is that of the fit there, over σ²: 1/Σw, or 0 without an intercept.
	Variance float64
}

// Intercepts returns the intercept that goes with each fit's slopes.
func (c Centre) Intercepts(fits []Pick, slopes linalg.Dense) []float64 {
	intercepts := make([]float64, len(fits))
	for i, fit := range fits {
		intercepts[i] = c.Targets[fit.Target] - simd.Dot(c.Terms, slopes.Row(i))
	}
	return intercepts
}

// fixed returns the number of coefficients that the centre stands for.
func (c Centre) fixed() int {
	if c.Variance > 0 {
		return 1
	}
	return 0
}

// A Primal is a spectrum with its directions among the terms. In them both the
// cross products and the penalty are diagonal.
type Primal struct {
	Spectrum
	Centre Centre
	// Basis holds the directions in the data's units. The first few are
	// unpenalised and have unit cross products; the rest go with Values.
	Basis linalg.Dense
	loads linalg.Dense // targets × directions: the cross products with the targets
	// prior holds each term's 1/(f·scale²) where the rows are too few for Basis
	// to span the terms. Outside Basis only the penalty then counts.
	prior []float64
}

func (p *Primal) free() int { return p.Basis.Rows - len(p.Values) }

// Directions returns the rows of Basis that go with Values.
func (p *Primal) Directions() linalg.Dense {
	return p.Basis.View(p.free(), 0, len(p.Values), p.Basis.Cols)
}

// gains returns the inverse of the penalised cross products along each direction.
func (p *Primal) gains(lambda float64) []float64 {
	gains := slices.Repeat([]float64{1}, p.Basis.Rows)
	for j, e := range p.Values {
		gains[p.free()+j] = gain(e, lambda)
	}
	return gains
}

// Slopes returns the estimates of some fits (fits × terms), in the data's units.
func (p *Primal) Slopes(t team.Team, fits []Pick) linalg.Dense {
	steps := linalg.New(len(fits), p.Basis.Rows)
	for i, fit := range fits {
		simd.MulElem(steps.Row(i), p.loads.Row(fit.Target), p.gains(fit.Lambda))
	}
	return linalg.Product(t, steps, linalg.AsIs, p.Basis, linalg.AsIs)
}

// Solve returns (XᵀWX + λP)⁻¹·gradient for the centred terms X and the penalty P.
func (p *Primal) Solve(lambda float64, gradient []float64) []float64 {
	var solo team.Team
	along, step := make([]float64, p.Basis.Rows), make([]float64, p.Basis.Cols)
	linalg.MulVec(solo, p.Basis, linalg.AsIs, gradient, along)
	simd.MulElem(along, along, p.gains(lambda))
	linalg.MulVec(solo, p.Basis, linalg.Transposed, along, step)
	// A λ that is lost beside every value gives the fit of least norm, which has no part outside Basis.
	if smallest, _ := p.Span(); p.prior == nil || lambda < 0x1p-53*smallest {
		return step
	}
	// The part outside Basis is magnified by 1/λ, so it is projected twice to rid it of rounding.
	outside, inside := slices.Clone(gradient), make([]float64, len(gradient))
	for range 2 {
		linalg.MulVec(solo, p.Basis, linalg.AsIs, outside, along)
		linalg.MulVec(solo, p.Basis, linalg.Transposed, along, inside)
		for j, prior := range p.prior {
			if prior != 0 {
				outside[j] -= inside[j] / prior
			}
		}
	}
	simd.MulElem(outside, outside, p.prior)
	simd.Axpy(1/lambda, outside, step)
	return step
}

// Unresolved returns the directions whose values are too small, beside Top, to be known well.
func (p *Primal) Unresolved() linalg.Dense {
	count := 0
	for count < len(p.Values) && p.Values[count] < faint*p.Top {
		count++ // an eigendecomposition's values ascend
	}
	return p.Directions().View(0, 0, count, p.Basis.Cols)
}

// Interpolates reports whether least squares fits every row exactly, whatever the target.
func (s *Spectrum) Interpolates() bool { return s.Residual(0) <= 0 }

// finish sets the coordinates from the loads, and Rest by subtraction from each target's sum of squares.
func (p *Primal) finish(totals []float64) {
	p.Coordinates, p.Rest = linalg.New(len(totals), len(p.Values)), make([]float64, len(totals))
	for target, total := range totals {
		loads, z := p.loads.Row(target), p.Coordinates.Row(target)
		for j, e := range p.Values {
			if e == 0 {
				loads[p.free()+j] = 0
			} else {
				z[j] = loads[p.free()+j] / math.Sqrt(e)
			}
		}
		if !p.Interpolates() {
			p.Rest[target] = max(total-simd.SumSquares(loads[:p.free()])-simd.SumSquares(z), 0)
		}
	}
}

// Primal returns the directions among the terms that go with a Dual of rows
// that have no unpenalised term. prior holds each term's 1/(f·scale²), and
// pull returns the centred, weighted terms' products with each row of a matrix.
// The result serves for Covariance alone.
func (d *Dual) Primal(t team.Team, centre Centre, prior []float64, pull func(linalg.Dense) linalg.Dense) *Primal {
	p := &Primal{Spectrum: d.Spectrum, Centre: centre, Basis: pull(d.Vectors(t)), prior: prior}
	for j, e := range p.Values {
		simd.MulElem(p.Basis.Row(j), p.Basis.Row(j), prior)
		simd.Scale(math.Sqrt(gain(e, 0)), p.Basis.Row(j))
	}
	return p
}
