package moments

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Roughly is Of in half the time, for dense rows with few targets. The means and
// the sums of squares are exact, but the cross products have only single
// precision and its range, so they can serve only to start a refinement.
func Roughly(t team.Team, d design.Data) (*Moments, error) {
	groups, err := reduce(t, d, 1, nil, newRoughAccumulator)
	if err != nil {
		return nil, err
	}
	return groups[0], nil
}

func newRoughAccumulator(t team.Team, terms, targets int) *Accumulator {
	a := NewAccumulator(t, terms, targets)
	if order := terms + targets; targets <= fewTargets {
		a.rough, a.squares = linalg.Of(order, order, linalg.Make[float32](order*order)), make([]float64, order)
	}
	return a
}

func (a *Accumulator) addRoughly(x, y linalg.Dense, w, roots []float64) {
	s, weight := &a.sums, 1.0
	for i := range x.Rows {
		if w != nil {
			weight = w[i]
		}
		simd.AddDeviations(weight, x.Row(i), s.Origin, s.Shift, a.squares)
		simd.AddDeviations(weight, y.Row(i), s.Origin[s.Terms:], s.Shift[s.Terms:], a.squares[s.Terms:])
	}
	linalg.CrossBeside(a.team, x, y, s.Origin, nil, roots, a.rough, nil)
}

// takeRough moves the single-precision products into the double-precision ones.
func (a *Accumulator) takeRough() {
	wide := make([]float64, a.rough.Rows)
	for i, square := range a.squares {
		row, rough := a.joint.Row(i)[:i+1], a.rough.Row(i)[:i+1]
		simd.Convert(wide[:i], rough)
		wide[i], a.squares[i] = square, 0
		simd.Add(row, row, wide)
		clear(rough)
	}
}
