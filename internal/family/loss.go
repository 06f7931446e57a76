package family

import (
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

// A Loss is half the weighted deviance of a binomial, multinomial or Poisson target.
type Loss struct {
	Family spec.Family
	Fits   int
}

// NewLoss returns the loss of a family whose target has so many classes.
func NewLoss(f spec.Family, classes int) Loss {
	if f == spec.Multinomial {
		return Loss{f, classes}
	}
	return Loss{f, 1}
}

// A Working holds the loss's derivatives at some rows. Its matrices are fits × rows.
type Working struct {
	// Eta holds the linear predictions without the offset.
	Eta linalg.Dense
	// Slope holds the loss's derivative by η, w·(mean − y).
	Slope linalg.Dense
	// Curvature holds the second derivative where there is one fit. For more it holds
	// cₖ = √w·pₖ, and a row's Hessian is the sum of cₖcₗ(eₖ − eₗ)(eₖ − eₗ)ᵀ over pairs of classes.
	Curvature linalg.Dense

	scratch linalg.Dense
}

// Resize makes room for so many fits and rows, keeping none of the contents.
func (w *Working) Resize(fits, rows int) {
	w.Eta, w.Slope, w.Curvature = w.Eta.Resized(fits, rows), w.Slope.Resized(fits, rows), w.Curvature.Resized(fits, rows)
	w.scratch = w.scratch.Resized(2, rows)
}

// Evaluate returns the loss of some rows at w.Eta, and fills in the rest of w.
// The target is the first of o. A row may have the weight 0.
func (l Loss) Evaluate(o *design.Outcomes, w *Working) float64 {
	if l.Family == spec.Multinomial {
		return multinomial(o, w)
	}
	eta, losses := w.Eta.Row(0), w.scratch.Row(0)
	if o.Offset != nil {
		eta = w.scratch.Row(1)
		simd.Add(eta, w.Eta.Row(0), o.Offset)
	}
	y := o.Y.Data[:len(eta)]
	if o.Y.Stride != 1 {
		y = o.Y.Column(0)
	}
	slope, curvature := w.Slope.Row(0), w.Curvature.Row(0)
	if l.Family == spec.Binomial {
		binomial(y, eta, losses, slope, curvature)
	} else {
		poisson(y, eta, losses, slope, curvature)
	}
	if o.W == nil {
		return simd.Sum(losses)
	}
	simd.MulElem(slope, slope, o.W)
	simd.MulElem(curvature, curvature, o.W)
	return simd.Dot(losses, o.W)
}

// largestExponent keeps exponentials, and sums of them, finite.
const largestExponent = 600

// binomial works from the odds against the class that was seen, which keeps every digit in both tails.
func binomial(y, eta, losses, slope, curvature []float64) {
	odds, beyond := curvature[:len(y)], slope[:len(y)]
	for i, class := range y {
		against := (1 - 2*class) * eta[i]
		odds[i], beyond[i] = against, 0
		if against > largestExponent {
			odds[i], beyond[i] = largestExponent, against-largestExponent
		}
	}
	simd.Exp(odds, odds)
	simd.Log1p(losses, odds)
	simd.Add(losses, losses, beyond)
	for i, class := range y {
		right := 1 / (1 + odds[i])
		wrong := odds[i] * right
		slope[i], curvature[i] = (1-2*class)*wrong, wrong*right
	}
}

func poisson(y, eta, losses, slope, mean []float64) {
	for i, count := range y {
		mean[i], losses[i] = min(eta[i], largestExponent), max(count, 0x1p-1000)
	}
	simd.Exp(mean, mean)
	simd.Log(losses, losses)
	simd.Sub(slope, mean, y)
	for i, count := range y {
		losses[i] = slope[i] - count*(min(eta[i], largestExponent)-losses[i])
	}
}

// multinomial works from the odds of each other class against the one that was seen.
func multinomial(o *design.Outcomes, w *Working) float64 {
	odds, seen, others := w.Curvature, w.scratch.Row(0), w.scratch.Row(1)
	for i := range seen {
		seen[i] = w.Eta.At(int(o.Y.At(i, 0)), i)
	}
	for k := range odds.Rows {
		simd.Sub(odds.Row(k), w.Eta.Row(k), seen)
	}
	loss := lowerExtremes(o, odds)
	simd.Exp(odds.Data, odds.Data)
	for i := range seen {
		odds.Set(int(o.Y.At(i, 0)), i, 0)
	}
	clear(others)
	for k := range odds.Rows {
		simd.Add(others, others, odds.Row(k))
	}
	share := seen
	simd.Log1p(share, others)
	for i := range share {
		loss += o.Weight(i) * share[i]
		share[i] = o.Weight(i) / (1 + others[i])
	}
	for k := range odds.Rows {
		simd.MulElem(w.Slope.Row(k), odds.Row(k), share)
	}
	for i := range share {
		class := int(o.Y.At(i, 0))
		w.Slope.Set(class, i, -others[i]*share[i])
		odds.Set(class, i, 1)
		if o.Weight(i) > 0 {
			share[i] /= math.Sqrt(o.Weight(i))
		}
	}
	for k := range odds.Rows {
		simd.MulElem(odds.Row(k), odds.Row(k), share)
	}
	return loss
}

// lowerExtremes lowers the log odds of each row whose largest would overflow,
// and returns what that takes from the loss.
func lowerExtremes(o *design.Outcomes, logOdds linalg.Dense) (taken float64) {
	if simd.MaxAbs(logOdds.Data) <= largestExponent {
		return 0
	}
	for i := range logOdds.Cols {
		var excess float64
		for k := range logOdds.Rows {
			excess = max(excess, logOdds.At(k, i)-largestExponent)
		}
		for k := range logOdds.Rows {
			logOdds.Set(k, i, logOdds.At(k, i)-excess)
		}
		taken += o.Weight(i) * excess
	}
	return taken
}

// Bend replaces each row's changes of η (fits × rows) by their product with that row's Hessian.
func (w *Working) Bend(changes linalg.Dense) {
	if changes.Rows == 1 {
		simd.MulElem(changes.Row(0), changes.Row(0), w.Curvature.Row(0))
		return
	}
	total, mean := w.rootWeights(), w.scratch.Row(1)
	clear(mean)
	for k := range changes.Rows {
		row := changes.Row(k)
		simd.MulElem(row, row, w.Curvature.Row(k))
		simd.Add(mean, mean, row)
	}
	for k := range changes.Rows {
		row := changes.Row(k)
		for i, c := range w.Curvature.Row(k) {
			row[i] = total[i]*row[i] - c*mean[i]
		}
	}
}

// Weights sets out (fits × rows) to the diagonal of each row's Hessian: the working weights.
func (w *Working) Weights(out linalg.Dense) {
	if out.Rows == 1 {
		out.CopyFrom(w.Curvature)
		return
	}
	// Adding up the other classes, from either end, loses nothing where one is nearly certain.
	others := w.scratch.Row(0)
	clear(others)
	for k := range out.Rows {
		copy(out.Row(k), others)
		simd.Add(others, others, w.Curvature.Row(k))
	}
	clear(others)
	for k := out.Rows - 1; k >= 0; k-- {
		simd.Add(out.Row(k), out.Row(k), others)
		simd.MulElem(out.Row(k), out.Row(k), w.Curvature.Row(k))
		simd.Add(others, others, w.Curvature.Row(k))
	}
}

// rootWeights returns each row's Σcₖ, in scratch.
func (w *Working) rootWeights() []float64 {
	total := w.scratch.Row(0)
	clear(total)
	for k := range w.Curvature.Rows {
		simd.Add(total, total, w.Curvature.Row(k))
	}
	return total
}
