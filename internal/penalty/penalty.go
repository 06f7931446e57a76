// Package penalty says how much each term is penalised, and on which scale.
//
// A fit minimises its loss plus λ Σ fⱼ[(1 − α)βⱼ² + 2α|βⱼ|], or λ‖Γβ‖², where
// βⱼ is a term's estimate times its scale.
package penalty

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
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
	mixes *mixCache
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
			scales[j] = 1
		}
	}
	for _, j := range p.unscaled {
		if scales[j] != 0 {
			scales[j] = 1
		}
	}
	return scales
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
