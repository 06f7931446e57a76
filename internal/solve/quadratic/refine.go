package quadratic

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

const rounding = 0x1p-53

// Up to this many products of a row, a term and a fit, refining takes no time worth saving.
const cheapRefinement = 1 << 19

var errNotRefined = errors.New("the terms are too nearly dependent to get 8 digits of the estimates; give a larger --lambda or leave out a term")

// refine improves those of the fits that may lack digits. It computes the
// residuals and their products with the terms from the raw rows in
// double-double arithmetic, so it converges on the exact solution of the data as given.
func (tr *training) refine(s *solved) error {
	if s.correct == nil || tr.Moments != nil {
		return nil
	}
	deviations := tr.deviations()
	reach := tr.reach(deviations)
	cheap := tr.rows*int64(len(tr.scales)+1)*int64(len(s.fits)) <= cheapRefinement
	var active []*refinement
	for i, fit := range s.fits {
		wantsRSS := s.gauges[i].RSS < nearPerfect*tr.totals[fit.Target]
		if wantsRSS || tr.rough || !tr.Features && (cheap || s.solver == spec.SVD || tr.mayLackDigits(s, i, deviations, reach)) {
			r := &refinement{fit: i, lastChange: math.Inf(1), coefficients: newPairs(len(tr.scales))}
			copy(r.coefficients.hi, s.slopes.Row(i))
			r.coefficients.hi[len(tr.scales)] = s.intercepts[i]
			// Each pass shrinks the error by about this, so a small step shows that the next would not matter.
			if r.contraction = 1; s.solver != spec.SVD && !wantsRSS {
				r.contraction = min(100*rounding*max(s.condition, reach*reach), 1)
			}
			// Only the factor is rough, so double precision gives ten digits or more unless the terms lie far from zero.
			r.plain = tr.rough && !wantsRSS && rounding*max(reach, 1)*s.condition < 1e-10
			active = append(active, r)
		}
	}
	for passes := 0; len(active) > 0; passes++ {
		sums, err := tr.residualSums(s, active)
		if err != nil {
			return err
		}
		for k, r := range active {
			tr.step(s, r, sums[k], deviations, passes)
			if r.failed {
				return errNotRefined
			}
		}
		active = slices.DeleteFunc(active, func(r *refinement) bool { return r.settled })
	}
	return nil
}

// mayLackDigits reports whether the predicted error of any coefficient is above
// 1e-10 of it. One under a hundredth of the largest is judged by that hundredth.
func (tr *training) mayLackDigits(s *solved, i int, deviations []float64, reach float64) bool {
	var largest float64
	for j, slope := range s.slopes.Row(i) {
		largest = max(largest, math.Abs(slope)*deviations[j])
	}
	slack := rounding * s.condition * largest
	return slack > 1e-10*largest/100 || slack*reach > 1e-10*max(math.Abs(s.intercepts[i]), largest)
}

// reach returns how far the centre lies from zero, in the terms' deviations.
// The intercept magnifies the slopes' errors by that much.
func (tr *training) reach(deviations []float64) float64 {
	var reach float64
	for j, deviation := range deviations {
		if deviation != 0 {
			reach = math.Hypot(reach, tr.centre.Terms[j]/deviation)
		}
	}
	return reach
}

// pairs holds a double-double number for each term and then one for the intercept.
type pairs struct{ hi, lo []float64 }

func newPairs(terms int) pairs { return pairs{make([]float64, terms+1), make([]float64, terms+1)} }

func (p pairs) add(j int, hi, lo float64) {
	sum, lost := simd.TwoSum(p.hi[j], hi)
	p.hi[j], p.lo[j] = simd.TwoSum(sum, p.lo[j]+lo+lost)
}

type refinement struct {
	fit                     int
	coefficients            pairs
	contraction, lastChange float64
	settled, failed         bool
	plain                   bool // the sums need no more than double precision
}

// A residualSum holds Σw·r·x for each term, Σw·r, and the RSS.
type residualSum struct {
	pairs
	rss float64
}

func (tr *training) residualSums(s *solved, active []*refinement) ([]residualSum, error) {
	terms := len(tr.scales)
	newSums := func() []residualSum {
		sums := make([]residualSum, len(active))
		for k := range sums {
			sums[k].pairs = newPairs(terms)
		}
		return sums
	}
	totals := newSums()
	reading, working := tr.teams()
	return totals, pass.Run(reading, tr.Data.Parts(tr.Team), func() pass.Reducer[*design.Block] {
		sums := newSums()
		return pass.Reducer[*design.Block]{
			Add: func(b *design.Block) error {
				working.Each(len(active), func(_, k int) { sums[k].addRows(b, s.fits[active[k].fit].Target, active[k]) })
				return nil
			},
			Flush: func() error {
				for k, sum := range sums {
					for j := range sum.hi {
						totals[k].add(j, sum.hi[j], sum.lo[j])
					}
					totals[k].rss += sum.rss
					clear(sum.hi)
					clear(sum.lo)
					sums[k].rss = 0
				}
				return nil
			},
		}
	})
}

func (sum *residualSum) addRows(b *design.Block, target int, of *refinement) {
	terms, c, residual := b.X.Cols, of.coefficients, newPairs(0)
	dot, axpy := simd.DotCompensated, simd.AxpyCompensated
	if of.plain {
		dot = func(x, hi, _ []float64) (float64, float64) { return simd.Dot(x, hi), 0 }
		axpy = func(hi, _ float64, x, sums, _ []float64) { simd.Axpy(hi, x, sums) }
	}
	for i := range b.X.Rows {
		x, w := b.X.Row(i), b.Weight(i)
		hi, lo := dot(x, c.hi, c.lo)
		residual.hi[0], residual.lo[0] = b.Y.At(i, target), 0
		residual.add(0, -hi, -lo)
		residual.add(0, -c.hi[terms], -c.lo[terms])
		if b.Offset != nil {
			residual.add(0, -b.Offset[i], 0)
		}
		r := residual.hi[0]
		hi = float64(w * r) // the conversion forbids fusing
		lo = math.FMA(w, r, -hi) + w*residual.lo[0]
		axpy(hi, lo, x, sum.hi, sum.lo)
		sum.add(terms, hi, lo)
		sum.rss += hi * r
	}
}

// step takes one step of Newton's method, and decides whether another is worth a pass.
func (tr *training) step(s *solved, r *refinement, sum residualSum, deviations []float64, passes int) {
	terms, fit, c := len(tr.scales), s.fits[r.fit], r.coefficients
	simd.AxpyCompensated(-sum.hi[terms], -sum.lo[terms], tr.centre.Terms, sum.hi, sum.lo)
	gradient := make([]float64, terms)
	simd.Add(gradient, sum.hi, sum.lo)
	pull := tr.Penalty.Gradient(tr.scales, c.hi[:terms])
	simd.Axpy(-fit.Lambda, pull, gradient)
	step := s.correct(fit.Lambda, gradient)
	// The step lowers the objective by stepᵀ·gradient, and raises the penalty.
	sum.rss -= simd.Dot(step, gradient) + fit.Lambda*(2*simd.Dot(step, pull)+simd.Dot(step, tr.Penalty.Gradient(tr.scales, step)))
	step = append(step, sum.hi[terms]*tr.centre.Variance-simd.Dot(tr.centre.Terms, step))

	var worst, change float64 // relative to each coefficient, and in the target's units
	size := 1e-8 * math.Sqrt(tr.totals[fit.Target]/tr.weight)
	for j, move := range step {
		if c.add(j, move, 0); move != 0 {
			worst = max(worst, math.Abs(move/c.hi[j]))
		}
		if j < terms {
			change, size = max(change, math.Abs(move)*deviations[j]), max(size, math.Abs(c.hi[j])*deviations[j])
		}
	}
	if change != 0 {
		change /= size
	}
	stalled := passes > 2 && !(change < r.lastChange/2) || passes == 50
	r.settled = worst*r.contraction <= 1e-14 && (passes > 0 || r.contraction < 1) || passes > 0 && change <= 1e-20 || stalled
	if tr.rough && r.contraction < 1 {
		// The first step undoes the rough factor's own error, and each later one shrinks by as much again.
		r.settled = stalled || 10*change*change/min(r.lastChange, 1) <= 1e-10
	}
	r.lastChange, r.failed = change, stalled && change > 1e-9 || !simd.AllFinite(c.hi)
	copy(s.slopes.Row(r.fit), c.hi)
	s.intercepts[r.fit], s.gauges[r.fit].RSS = c.hi[terms], max(sum.rss, 0)
}
