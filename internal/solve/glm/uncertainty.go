package glm

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/simd"
)

// A readout turns variances in a follower's coordinates into those of the estimates and predictions.
type readout struct {
	*follower
	// lifted holds the original slopes that each coordinate stands for. It is empty without a basis.
	lifted linalg.Dense
	// A basis sees nothing of the slopes outside its span, whose posterior is their prior.
	// That has the variance diag(prior) − Σᵣ spanned[r]·lifted[r]ᵀ·lifted[r].
	prior, spanned []float64
}

func (f *follower) newReadout() *readout {
	r := &readout{follower: f}
	if f.basis == nil {
		return r
	}
	units := linalg.New(f.terms(), f.terms())
	for j := range units.Rows {
		units.Set(j, j, f.units[j])
	}
	r.lifted = f.basis.liftSlopes(units)
	r.prior, r.spanned = make([]float64, r.lifted.Cols), make([]float64, f.terms())
	share := 1.0
	if f.loss.Fits > 1 {
		share -= 1 / float64(f.loss.Fits)
	}
	for _, sp := range f.basis.spans {
		if sp.dual.Rows == 0 || f.cost.strength.Squared == 0 {
			continue
		}
		variance := share / (f.cost.strength.Squared * f.cost.Factors[sp.first])
		for j, factor := range sp.factors {
			r.prior[j] += variance * factor * factor
		}
		for a := sp.first; a < sp.first+sp.dual.Rows; a++ {
			r.spanned[a] = variance / (f.units[a] * f.units[a])
		}
	}
	return r
}

// termOrigin returns the mean of each original term, or zeros without an intercept.
func (r *readout) termOrigin() []float64 {
	if r.basis != nil {
		return r.basis.original.origin
	}
	return r.origin
}

// deviations returns the standard deviations of the intercept and the slopes, given
// the covariance of a fit's coordinates and whether that is the posterior.
func (r *readout) deviations(covariance linalg.Dense, posterior bool) (intercept float64, slopes []float64) {
	terms, origin := r.terms(), r.termOrigin()
	// The intercept is θ's product with atZero, the coordinates of a row of zeros.
	atZero, product := slices.Clone(r.units), make([]float64, r.width())
	slopes = make([]float64, len(origin))
	if r.basis == nil {
		for j, unit := range r.units[:terms] {
			slopes[j], atZero[j] = covariance.At(j, j)*unit*unit, -origin[j]*unit
		}
	} else {
		linalg.MulVec(r.team, r.lifted, linalg.AsIs, origin, atZero[:terms])
		simd.Scale(-1, atZero[:terms])
		if covariance = covariance.Clone(); posterior {
			for a, variance := range r.spanned {
				covariance.Row(a)[a] -= variance
			}
			copy(slopes, r.prior)
			for j, variance := range r.prior {
				intercept += variance * origin[j] * origin[j]
			}
		}
		spread := linalg.New(terms, len(origin))
		linalg.Mul(r.team, 1, covariance.View(0, 0, terms, terms), linalg.AsIs, r.lifted, linalg.AsIs, 0, spread)
		simd.MulElem(spread.Data, spread.Data, r.lifted.Data)
		for a := range terms {
			simd.Add(slopes, slopes, spread.Row(a))
		}
	}
	linalg.MulVec(r.team, covariance, linalg.AsIs, atZero, product)
	for j, variance := range slopes {
		slopes[j] = math.Sqrt(max(variance, 0))
	}
	return math.Sqrt(max(intercept+simd.Dot(atZero, product), 0)), slopes
}

// posterior returns that of a single fit's linear predictions. About the
// terms' means under the working weights, the intercept is independent of the slopes.
func (r *readout) posterior(in *information) *model.Posterior {
	terms, root := r.terms(), in.root.View(0, 0, r.width(), r.terms()).Clone()
	p := &model.Posterior{Centre: slices.Clone(r.termOrigin()), Base: []float64{0}, Basis: root}
	weights := slices.Repeat([]float64{1}, root.Rows)
	if r.intercept() {
		p.Base[0] = 1 / in.hessian.At(terms, terms)
	}
	if r.basis == nil {
		for a := range root.Rows {
			simd.MulElem(root.Row(a), root.Row(a), r.units)
		}
		for j, unit := range r.units[:terms] {
			if unit != 0 {
				p.Centre[j] += p.Base[0] * in.hessian.At(terms, j) / unit
			}
		}
	} else {
		p.Basis = linalg.New(root.Rows+terms, r.lifted.Cols)
		linalg.Mul(r.team, 1, root, linalg.AsIs, r.lifted, linalg.AsIs, 0, p.Basis.View(0, 0, root.Rows, r.lifted.Cols))
		p.Basis.View(root.Rows, 0, terms, r.lifted.Cols).CopyFrom(r.lifted)
		for _, variance := range r.spanned {
			weights = append(weights, -variance)
		}
		p.Diagonal = linalg.Of(1, len(r.prior), r.prior)
		if r.intercept() {
			simd.Axpy(1, r.workingShift(), p.Centre)
		}
	}
	p.Weights = linalg.Of(1, len(weights), weights)
	return p
}

// workingShift returns how far the original terms' means under the working weights lie from their origin.
func (r *readout) workingShift() []float64 {
	m, original := newInMemory(r.sample), r.basis.original
	r.coefficients(r.answer.theta, r.centre).evaluate(r.loss, m.all, &m.working)
	shift, _ := original.held().X.Spread(r.team, m.working.Curvature.Row(0))
	simd.Sub(shift, shift, original.centre)
	return shift
}
