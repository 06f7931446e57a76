package iterative

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

const (
	// searchPrecision is enough to place the minimum of a curve. The fit there is solved in full.
	searchPrecision = 1e-5
	// decade is the number of points that a tune.Grid has for each power of ten.
	decade = 10
	// flat is the relative change of a score over a decade below which smaller λ have nothing to offer.
	flat = 1e-4
)

// A search cross-validates. Small λ take the most steps, so without a list it
// works down from the largest and stops a decade past the best.
type search struct {
	*study
	folds     *tune.Folds
	segments  []int     // of each row
	lambdas   []float64 // from the largest
	listed    bool
	precision float64
	earliest  int // the fewest λ after which the search may stop
}

// curves returns the curve of held-out error of each target, or their mean for each where they share λ.
func (s *study) curves() ([]tune.Curve, int, error) {
	folds, err := s.Folds()
	if err != nil {
		return nil, 0, err
	}
	c := &search{study: s, folds: folds, segments: make([]int, s.response.Rows), lambdas: tune.Sorted(s.Spec.Lambda), precision: tolerance}
	for i := range c.segments {
		c.segments[i] = folds.Segment(&s.outcomes, i)
	}
	if c.listed = len(c.lambdas) > 0; !c.listed {
		low, _, total := s.span()
		c.lambdas = tune.Grid(low*1e-6, total*100)
		below, _ := slices.BinarySearch(c.lambdas, low)
		c.earliest = len(c.lambdas) - below
		if s.Spec.Solver == "" {
			c.precision = searchPrecision
		}
	}
	slices.Reverse(c.lambdas)
	curves, err := c.run()
	return curves, folds.Count, err
}

// span returns, as reported λ, a low and the highest of the terms' balances, and their total, which no eigenvalue exceeds.
func (s *study) span() (low, high, total float64) {
	balances := s.whole.balances
	if balances == nil {
		return 1, 1, 1
	}
	var units []float64
	for target := range s.Targets {
		_, _, unit := s.whole.measure(s.Team, s.response.Column(target))
		units = append(units, unit)
	}
	bounded := func(lambda float64) float64 { return min(max(lambda, 1e-300), 1e305) }
	return bounded(balances[len(balances)/10] / slices.Max(units)),
		bounded(slices.Max(balances) / slices.Min(units)), bounded(simd.Sum(balances) / slices.Min(units))
}

// run lets one fold find how far down to go, and goes further if all together disagree.
func (c *search) run() ([]tune.Curve, error) {
	targets := len(c.Targets)
	losses := make([][]float64, c.folds.Count*targets) // by fold and then target, from the largest λ
	depth := len(c.lambdas)
	if !c.listed {
		pilot := len(losses) - 1 // in time order, the last fold is the most like the whole
		var err error
		losses[pilot], err = c.score(c.Team, pilot, func(losses []float64) bool { return c.settled(losses, decade+decade/2) })
		if depth = len(losses[pilot]); err != nil {
			return nil, err
		}
	}
	for {
		var pending []int
		for job := range losses {
			if len(losses[job]) < depth {
				pending = append(pending, job)
			}
		}
		err := share(c.Team, "cross-validating", len(pending), func(t team.Team, k int) (err error) {
			losses[pending[k]], err = c.score(t, pending[k], func(losses []float64) bool { return len(losses) == depth })
			return err
		})
		if err != nil {
			return nil, err
		}
		curves := c.pool(losses, depth)
		if depth == len(c.lambdas) || !slices.ContainsFunc(curves, func(curve tune.Curve) bool { return !c.settled(reversed(curve.Scores), decade) }) {
			return curves, nil
		}
		depth = min(depth+2*decade, len(c.lambdas))
	}
}

// settled reports whether scores, from the largest λ, have passed their best by a margin of points or have stopped changing.
func (c *search) settled(scores []float64, margin int) bool {
	last := len(scores) - 1
	if last < max(c.earliest, margin) {
		return false
	}
	recent := scores[last-decade:]
	return slices.Index(scores, slices.Min(scores)) <= last-margin || slices.Max(recent)-slices.Min(recent) <= flat*scores[last]
}

// score returns the held-out losses of one fold and target, from the largest λ until there are enough.
func (c *search) score(t team.Team, job int, enough func(losses []float64) bool) ([]float64, error) {
	training, tested := c.split(t, job/len(c.Targets))
	g := training.regression(t, job%len(c.Targets))
	shared := g.shifted(c.lambdas, func([]float64) []float64 { return g.fittedAt(tested) })
	u := make([]float64, len(g.right))
	var losses []float64
	for _, lambda := range c.lambdas {
		fitted := shared.at(lambda, c.precision)
		if fitted == nil {
			if err := g.system(lambda).Solve(t, g.right, u); err != nil {
				return nil, err
			}
			g.evaluate(u)
			fitted = g.fittedAt(tested)
		}
		if losses = append(losses, g.loss(tested, fitted)); enough(losses) {
			break
		}
	}
	return losses, nil
}

// split returns a fold's training, scaled from its own rows, and the rows on which it is tested.
func (c *search) split(t team.Team, fold int) (*training, []int) {
	w := make([]float64, len(c.segments))
	var tested []int
	for i, segment := range c.segments {
		if c.folds.Trains(fold, segment) {
			w[i] = c.outcomes.Weight(i)
		} else if segment == c.folds.Tested(fold) {
			tested = append(tested, i)
		}
	}
	means, squares := c.x.Spread(t, w)
	return c.newTraining(w, simd.Sum(w), means, squares), tested
}

// pool returns each target's curve over the largest λ.
func (c *search) pool(losses [][]float64, depth int) []tune.Curve {
	weights := make([]float64, c.folds.Segments())
	for i, segment := range c.segments {
		weights[segment] += c.outcomes.Weight(i)
	}
	targets := len(c.Targets)
	curveOf := func(first, count int) tune.Curve {
		byFold := make([][]float64, c.folds.Count)
		for fold := range byFold {
			byFold[fold] = make([]float64, depth)
			for _, loss := range losses[fold*targets+first:][:count] {
				simd.Axpy(1/float64(count), reversed(loss), byFold[fold])
			}
		}
		curve := tune.Pool(reversed(c.lambdas[:depth]), byFold, weights[c.folds.Tested(0):])
		curve.Smooth = !c.listed
		return curve
	}
	if c.Spec.SharedLambda {
		return slices.Repeat([]tune.Curve{curveOf(0, targets)}, targets)
	}
	curves := make([]tune.Curve, targets)
	for target := range curves {
		curves[target] = curveOf(target, 1)
	}
	return curves
}

// shifted starts the iterations that the positive ones of some λ share. It returns nil if there are none.
func (g *regression) shifted(lambdas []float64, image func(v []float64) []float64) *shifted {
	smallest := math.Inf(1)
	for _, lambda := range lambdas {
		if lambda > 0 {
			smallest = min(smallest, lambda)
		}
	}
	if math.IsInf(smallest, 1) {
		return nil
	}
	// The allowance does not depend on the number of workers, as the result must not.
	const runsAtOnce = 2 * tune.DefaultFolds
	return newShifted(g, smallest, image, g.Spec.Memory/runsAtOnce)
}

// share gives each of many jobs to a worker, and each of a few to the whole team.
func share(t team.Team, stage string, jobs int, do func(t team.Team, job int) error) error {
	across, within := t, t.Solo()
	if jobs < t.Workers() {
		across, within = within, across
	}
	return across.Try(jobs, func(_, job int) error {
		t.Progress(stage, float64(job)/float64(jobs))
		return do(within, job)
	})
}

func reversed(values []float64) []float64 {
	values = slices.Clone(values)
	slices.Reverse(values)
	return values
}
