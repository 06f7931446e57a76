package glm

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
)

// A follower fits one sample at one λ after another, each time starting from the last.
type follower struct {
	*sample
	penalty *penalty.Penalty
	alpha   float64
	unit    float64 // what a reported λ is multiplied by
	// basis leads back to the terms if the sample is a restatement of a wide one, and is otherwise nil.
	basis *basis

	loop        loop
	plain       cost         // the penalty at no strength
	gammaSquare linalg.Dense // ΓᵀΓ, or empty
	anchors     map[bool]anchor

	cost     *cost // at the last λ
	answer   solution
	informed information // only for its memory
}

// weigh gives each band its own λ, which the λ of later fits multiplies.
func (f *follower) weigh(bands []float64) { f.plain = f.newCost(f.penalty.Weighted(bands)) }

// restart goes to the start, as near to no slopes as the bounds allow.
func (f *follower) restart() error {
	theta := f.start()
	for i := range theta {
		theta[i] = f.plain.clamp(i%f.width(), theta[i])
	}
	return f.loop.leapTo(theta)
}

// costAt returns the cost at a λ.
func (f *follower) costAt(lambda float64) (*cost, error) {
	c := f.plain
	c.strength = descent.Strength{Squared: lambda * f.unit * (1 - f.alpha), Absolute: lambda * f.unit * f.alpha}
	held, err := f.anchor(&c)
	if c.matrix = held.matrix; f.gammaSquare.Rows > 0 {
		c.matrix = f.gammaSquare.Clone()
		simd.Scale(c.strength.Squared, c.matrix.Data)
		simd.Axpy(1, held.matrix.Data, c.matrix.Data)
	}
	c.dependent = held.terms
	return &c, err
}

// fit solves at a λ. After a failure the next fit starts afresh.
func (f *follower) fit(lambda float64, g goal) (err error) {
	if f.cost, err = f.costAt(lambda); err != nil {
		return err
	}
	if f.loop.theta == nil {
		if err := f.restart(); err != nil {
			return err
		}
	}
	if f.answer, err = f.loop.minimise(f.cost, g); err != nil {
		f.loop.theta = nil
	}
	return err
}

// entry returns the least λ at which the L1 penalty holds every penalised term at 0, or as near as its bounds allow.
func (f *follower) entry() (float64, error) {
	held := f.plain
	held.Lower, held.Upper = make([]float64, f.width()), make([]float64, f.width())
	for j, factor := range held.Factors {
		if held.Lower[j], held.Upper[j] = f.plain.bounds(j); factor > 0 {
			held.Lower[j] = f.plain.clamp(j, 0)
			held.Upper[j] = held.Lower[j]
		}
	}
	held.strength.Absolute = 1 // any will do, and it keeps the penalised terms out of a working set
	if err := f.restart(); err != nil {
		return 0, err
	}
	null, err := f.loop.minimise(&held, reported)
	if err != nil {
		return 0, err
	}
	at, err := f.sweep(null.theta, nil)
	var entry float64
	for i, gradient := range at.gradient {
		if j := i % f.width(); held.l1(j) > 0 {
			entry = max(entry, f.plain.pull(j, gradient)/held.l1(j))
		}
	}
	// The margin keeps rounding from letting a term in.
	return entry * (1 + 1e-9) / (f.alpha * f.unit), err
}

// ridgeSpan returns the range of λ over which a squared penalty goes from hardly
// touching the fit to leaving it a tenth of a degree of freedom.
func (f *follower) ridgeSpan() (smallest, largest float64) {
	c, curvature := &f.plain, 0.0
	for k := range f.loss.Fits {
		curvature += f.nullCurvature(k)
	}
	smallest = math.Inf(1)
	for j := range f.terms() {
		weight := c.Factors[j] * c.Scales[j] * c.Scales[j]
		if f.gammaSquare.Rows > 0 {
			weight = f.gammaSquare.At(j, j)
		}
		if weight > 0 {
			halving := curvature / weight / f.unit // the λ that would halve this term's slope, were it alone
			smallest, largest = min(smallest, halving), largest+10*halving
		}
	}
	if largest == 0 {
		return 1, 100
	}
	if f.gammaSquare.Rows > 0 {
		largest *= float64(f.terms() * f.terms()) // differences hardly see the smoothest patterns
	}
	return max(smallest*min(1e-4, 1e-2/float64(f.rows)), 1e-18*largest), largest
}

// estimates returns the last fit in the units of the original terms.
func (f *follower) estimates() coefficients {
	theta := slices.Clone(f.answer.theta)
	f.cost.level(theta, true)
	found := f.coefficients(theta, f.origin)
	if f.basis != nil {
		return f.basis.lift(found)
	}
	if f.penalty.Lower == nil {
		return found
	}
	// Changing units may round an estimate off its bound.
	for k := range f.loss.Fits {
		for j, v := range f.byFit(theta).Row(k)[:f.terms()] {
			if lower, upper := f.cost.bounds(j); f.units[j] != 0 && v <= lower {
				found.slopes.Set(k, j, f.penalty.Lower[j])
			} else if f.units[j] != 0 && v >= upper {
				found.slopes.Set(k, j, f.penalty.Upper[j])
			}
		}
	}
	return found
}

// norm returns ‖β‖₁ of the last fit's standardised slopes for the lasso, and otherwise ‖β‖².
func (f *follower) norm() (norm float64) {
	theta := slices.Clone(f.answer.theta)
	for k := range f.loss.Fits {
		slopes := f.byFit(theta).Row(k)[:f.terms()]
		simd.MulElem(slopes, slopes, f.cost.Scales)
		for _, slope := range slopes {
			if f.alpha == 1 {
				norm += math.Abs(slope)
			} else {
				norm += slope * slope
			}
		}
	}
	return norm
}
