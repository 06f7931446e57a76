// Package penalty says how much each term is penalised, and on which scale.
//
// A fit minimises its loss plus λ Σ fⱼ[(1 − α)βⱼ² + 2α|βⱼ|], or λ‖Γβ‖², where
// βⱼ is a term's estimate times its scale.
package penalty

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/result"
)

// A Penalty is a spec's penalty resolved against a design's terms.
type Penalty struct {
	// Factors holds each term's f, which is 0 for an unpenalised term.
	Factors []float64
	// Lower and Upper bound each estimate in the data's units. Both are nil without bounds.
	Lower, Upper []float64
	// Matrix is Γ (any rows × terms). It has no rows where the penalty is by factors.
	Matrix linalg.Dense
	// Bands lists the groups of penalised terms with a λ of their own, splines
	// among them. It is empty where one λ serves all.
	Bands []Band

	standardize, glmnet, intercept bool
	unscaled                       []int // the columns of splines, whose penalty is already set
	units                          []float64
	mixes                          *mixCache
}

// A Band is a group of terms that share a λ. The band without a name holds the terms in no other.
type Band struct {
	Name  string
	Terms []int
}

// Scales returns what each term is divided by, given the total weight of the
// training rows and each term's mean and Σw(x − mean)². It is 0 for a term that
// is constant, or all zero where there is no intercept: such a term stays out
// of the fit and gets the coefficient 0.
func (p *Penalty) Scales(weight float64, means, squares []float64) []float64 {
	scales := make([]float64, len(means))
	for j := range scales {
		deviation := math.Sqrt(max(squares[j], 0) / weight)
		if !p.intercept && (!p.glmnet || deviation == 0) {
			deviation = math.Hypot(deviation, means[j])
		}
		if scales[j] = deviation; deviation != 0 && !p.standardize {
			scales[j] = p.unit(j)
		}
	}
	for _, j := range p.unscaled {
		if scales[j] != 0 {
			scales[j] = p.unit(j)
		}
	}
	return scales
}

// unit returns the scale of a term that is left in the data's units.
func (p *Penalty) unit(j int) float64 {
	if p.units == nil {
		return 1
	}
	return p.units[j]
}

// InUnits returns the same penalty for terms that have each been multiplied by a unit.
func (p *Penalty) InUnits(units []float64) *Penalty {
	scaled := *p
	scaled.units, scaled.Lower, scaled.Upper = units, slices.Clone(p.Lower), slices.Clone(p.Upper)
	for j := range scaled.Lower {
		scaled.Lower[j] /= units[j]
		scaled.Upper[j] /= units[j]
	}
	return &scaled
}

// Units returns what a reported λ is multiplied by to give the objective's λ,
// for its squared and its absolute part. Both are 1 but on glmnet's scale, where
// they depend on the training rows: their total weight and, for a Gaussian fit,
// the TargetScale. Other families pass a targetScale of 1.
func (p *Penalty) Units(weight, targetScale float64) (squared, absolute float64) {
	if !p.glmnet {
		return 1, 1
	}
	if targetScale == 0 {
		return weight, weight
	}
	return weight / targetScale, weight
}

// TargetScale returns a target's deviation, or without an intercept its root
// mean square, from its mean and Σw(y − mean)².
func (p *Penalty) TargetScale(weight, mean, squares float64) float64 {
	deviation := math.Sqrt(max(squares, 0) / weight)
	if p.intercept {
		return deviation
	}
	return math.Hypot(deviation, mean)
}

// Unpenalised reports whether any term has a factor of 0.
func (p *Penalty) Unpenalised() bool { return slices.Contains(p.Factors, 0) }

// Weighted returns the penalty without bands in which the factors of band b are
// multiplied by ratios[b]. At λ it equals p with λ·ratios[b] for each band.
func (p *Penalty) Weighted(ratios []float64) *Penalty {
	weighted := *p
	weighted.Bands, weighted.Factors = nil, slices.Clone(p.Factors)
	for b, band := range p.Bands {
		for _, j := range band.Terms {
			weighted.Factors[j] *= ratios[b]
		}
	}
	return &weighted
}

// OfBands returns the penalty of unscaled terms in which only the bands' terms are penalised.
func OfBands(terms int, bands []Band, intercept bool) *Penalty {
	p := &Penalty{Factors: make([]float64, terms), Bands: bands, intercept: intercept}
	for _, band := range bands {
		for _, j := range band.Terms {
			p.Factors[j] = 1
		}
	}
	return p
}

// Report records each band's λ in a fit. If lambdas is nil they all have the
// fit's λ. Otherwise the fit's becomes that of the terms in no band, if there are any.
func (p *Penalty) Report(fit *result.Fit, lambdas []float64) {
	if lambdas == nil {
		lambdas = slices.Repeat([]float64{fit.Lambda}, len(p.Bands))
	} else {
		fit.Lambda = math.NaN()
	}
	for b, band := range p.Bands {
		if band.Name == "" {
			fit.Lambda = lambdas[b]
		} else {
			fit.Bands = append(fit.Bands, result.Setting{Name: band.Name, Value: lambdas[b]})
		}
	}
}
