package moments

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

var solo team.Team

// Up to this many targets ride along in the terms' own symmetric product.
// More would waste time on their products with each other.
const fewTargets = 32

// An Accumulator gathers moments block by block. It sums products about an
// origin near the mean, and centres them exactly when they are taken.
type Accumulator struct {
	team  team.Team
	sums  Moments      // about sums.Origin; Shift holds Σw(x − origin)
	joint linalg.Dense // the products of [x y], of which sums.XX and sums.YX are views
	roots []float64
	// rough, if it is not empty, gathers the products in single precision, and squares their exact diagonal.
	rough   linalg.Matrix[float32]
	squares []float64
	centred [2]linalg.Dense
}

// NewAccumulator returns an empty accumulator whose products use the team.
func NewAccumulator(t team.Team, terms, targets int) *Accumulator {
	a := &Accumulator{team: t, sums: Moments{
		Terms: terms, Targets: targets,
		Origin: make([]float64, terms+targets), Shift: make([]float64, terms+targets), YY: make([]float64, targets),
	}}
	if targets <= fewTargets {
		a.joint = linalg.New(terms+targets, terms+targets)
	} else {
		a.joint = linalg.New(terms+targets, terms)
	}
	a.sums.XX, a.sums.YX = a.joint.View(0, 0, terms, terms), a.joint.View(terms, 0, targets, terms)
	return a
}

// Add takes in rows of terms x and targets y with positive weights w, which may be nil.
func (a *Accumulator) Add(x, y linalg.Dense, w []float64) {
	if x.Rows == 0 {
		return
	}
	weight, roots := float64(x.Rows), []float64(nil)
	if w != nil {
		a.roots = append(a.roots[:0], w...)
		simd.Sqrt(a.roots, w)
		weight, roots = simd.Sum(w), a.roots
	}
	// Rows that far outweigh the earlier ones could move the mean far from the origin.
	if weight > 4*a.sums.Weight {
		a.moveOrigin(x, y, w, weight)
	}
	switch {
	case a.rough.Rows > 0:
		a.addRoughly(x, y, w, roots)
	case a.sums.Targets <= fewTargets:
		linalg.CrossBeside(a.team, x, y, a.sums.Origin, nil, roots, a.joint, a.sums.Shift)
	default:
		a.addApart(x, y, roots)
	}
	a.sums.Rows += int64(x.Rows)
	a.sums.Weight += weight
}

// addApart adds the products of many targets with the terms, but not with each other.
func (a *Accumulator) addApart(x, y linalg.Dense, roots []float64) {
	first := 0
	for side, part := range []linalg.Dense{x, y} {
		centred := a.centred[side].Resized(part.Rows, part.Cols)
		for i := range part.Rows {
			row, root := centred.Row(i), 1.0
			simd.Sub(row, part.Row(i), a.sums.Origin[first:first+part.Cols])
			if roots != nil {
				root = roots[i]
				simd.Scale(root, row)
			}
			simd.Axpy(root, row, a.sums.Shift[first:first+part.Cols])
		}
		a.centred[side] = centred
		first += part.Cols
	}
	x, y = a.centred[0], a.centred[1]
	linalg.Syrk(a.team, 1, x, linalg.Transposed, 1, a.sums.XX)
	linalg.Mul(a.team, 1, y, linalg.Transposed, x, linalg.AsIs, 1, a.sums.YX)
	for i := range y.Rows {
		row := y.Row(i)
		simd.MulElem(row, row, row)
		simd.Add(a.sums.YY, a.sums.YY, row)
	}
}

// moveOrigin restates the sums about the mean of a block. That mean is measured
// from the block's first row, so it is exact for a constant column.
func (a *Accumulator) moveOrigin(x, y linalg.Dense, w []float64, weight float64) {
	s := &a.sums
	origin := append(blockMean(x, w, weight), blockMean(y, w, weight)...)
	if s.Rows > 0 {
		a.centre()
		for j := range origin {
			s.Shift[j] += s.Origin[j] - origin[j]
		}
		s.addOuter(s.Weight, s.Shift)
		simd.Scale(s.Weight, s.Shift)
	}
	copy(s.Origin, origin)
}

func blockMean(x linalg.Dense, w []float64, weight float64) []float64 {
	mean, gap := make([]float64, x.Cols), make([]float64, x.Cols)
	step := 1
	if w == nil {
		// An origin need only be near the mean, so a sample of equal rows will do.
		step = (x.Rows + 31) / 32
		weight = math.Ceil(float64(x.Rows) / float64(step))
	}
	for i := step; i < x.Rows; i += step {
		share := 1 / weight
		if w != nil {
			share = w[i] / weight
		}
		simd.Sub(gap, x.Row(i), x.Row(0))
		simd.Axpy(share, gap, mean)
	}
	simd.Add(mean, mean, x.Row(0))
	return mean
}

// centre turns the sums into moments proper.
func (a *Accumulator) centre() {
	s := &a.sums
	a.takeRough()
	if s.Targets <= fewTargets {
		for k := range s.YY {
			s.YY[k] += a.joint.At(s.Terms+k, s.Terms+k)
			a.joint.Set(s.Terms+k, s.Terms+k, 0)
		}
	}
	simd.Scale(1/s.Weight, s.Shift)
	s.addOuter(-s.Weight, s.Shift)
}

// FlushTo merges the rows taken in into m and empties the accumulator.
func (a *Accumulator) FlushTo(m *Moments) {
	s := &a.sums
	if s.Rows == 0 {
		return
	}
	a.centre()
	m.Merge(s)
	a.joint.Zero()
	clear(s.Shift)
	clear(s.YY)
	s.Rows, s.Weight = 0, 0
}
