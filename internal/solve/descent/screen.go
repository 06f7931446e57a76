package descent

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
)

// A screen keeps the terms that are far from entering the fit out of a solver's
// working set. It guesses by the strong rule of Tibshirani et al., JRSS B 74(2),
// 2012, and every solution is then checked against the gradient of each term left out.
type screen struct {
	solver  *Solver
	loss    *columns
	waiting []int // the terms outside the working set that could move, in order
	stride  int   // how many steps of a path to solve before the next check
	// gradients is where the paths that go along with this one are checked.
	gradients linalg.Dense
}

func newScreen(s *Solver, loss *columns) *screen {
	sc := &screen{solver: s, loss: loss, stride: 2}
	for j, scale := range s.penalty.Scales {
		if scale != 0 {
			sc.waiting = append(sc.waiting, j)
		}
	}
	sc.admitWhere(func(j int) bool {
		t := s.penalty.term(j)
		return t.factor == 0 || t.beta != 0
	})
	return sc
}

// longestStride is short where the rows are few, so that the gradients stay small beside the matrix.
func (sc *screen) longestStride() int { return min(max(len(sc.loss.order)/32, 2), 8) }

// admitWhere moves the waiting terms that pass a test to the working set.
func (sc *screen) admitWhere(passes func(j int) bool) {
	var admitted []int
	sc.waiting = slices.DeleteFunc(sc.waiting, func(j int) bool {
		if !passes(j) {
			return false
		}
		admitted = append(admitted, j)
		return true
	})
	sc.loss.load(admitted)
	sc.solver.terms = slices.Grow(sc.solver.terms, len(admitted))
	for _, j := range admitted {
		sc.solver.admit(j)
	}
}

// entryOf returns the least Absolute that holds a waiting term at 0.
func (sc *screen) entryOf(j int, gradient float64) float64 {
	p := &sc.solver.penalty
	if p.Lower != nil && (gradient > 0 && p.Upper[j] == 0 || gradient < 0 && p.Lower[j] == 0) {
		return 0
	}
	return math.Abs(gradient) / (p.Factors[j] * p.Scales[j])
}

// entry returns the least Absolute that holds every penalised term where it is.
func (sc *screen) entry() (entry float64) {
	s := sc.solver
	residuals, gradients := linalg.New(1, len(sc.loss.order)), linalg.New(1, len(s.penalty.Scales))
	sc.loss.weightedResiduals(residuals.Data)
	sc.loss.X.MulT(s.team, residuals, gradients)
	for k := range s.terms {
		entry = max(entry, s.terms[k].entry(s.loss.Gradient(k)))
	}
	for _, j := range sc.waiting {
		entry = max(entry, sc.entryOf(j, gradients.Data[j]))
	}
	return entry
}

// holds reports whether, given every term's gradient, the waiting terms belong at 0.
func (sc *screen) holds(gradients []float64, at Strength) bool {
	scales, factors := sc.solver.penalty.Scales, sc.solver.penalty.Factors
	for _, j := range sc.waiting {
		if math.Abs(gradients[j]) > at.Absolute*factors[j]*scales[j] && sc.entryOf(j, gradients[j]) > at.Absolute {
			return false
		}
	}
	return true
}

// widen admits the terms likeliest to enter between the strength at which the
// gradients were taken and a later one, and at least one if any violates its condition.
func (sc *screen) widen(gradients []float64, at, until Strength) {
	s := sc.solver
	threshold := max(min(2*until.Absolute-at.Absolute, 0.9*at.Absolute), 0)
	var entries []float64
	for _, j := range sc.waiting {
		if entry := sc.entryOf(j, gradients[j]); entry > threshold {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return
	}
	if at.Absolute == 0 && at.Squared > 0 { // nothing makes such a fit sparse
		sc.admitWhere(func(int) bool { return true })
		return
	}
	slices.Sort(entries)
	slices.Reverse(entries)
	// The rule passes far too many correlated terms. So keep only about as many
	// in reserve as are in the fit, counting those of the working set that rank as high.
	room, violators := leastReserve, 0
	var reserve []float64
	for k := range s.terms {
		if t := &s.terms[k]; t.beta != 0 {
			room++
		} else {
			reserve = append(reserve, t.entry(gradients[t.index]))
		}
	}
	for violators < min(len(entries), room) && entries[violators] >= at.Absolute {
		violators++
	}
	reserve = append(reserve, entries[:min(len(entries), room)]...)
	slices.Sort(reserve)
	threshold = max(reserve[max(len(reserve)-room, 0)], entries[len(entries)-1])
	if violators > 0 {
		threshold = min(threshold, entries[violators-1])
	}
	sc.admitWhere(func(j int) bool { return sc.entryOf(j, gradients[j]) >= threshold })
}

// leastReserve is how many terms a working set holds in reserve when none is in the fit.
const leastReserve = 64
