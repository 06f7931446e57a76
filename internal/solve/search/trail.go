package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// A trail is the search for the best λ at one α.
type trail struct {
	*plan.Problem
	walker Walker
	alpha  float64
	points []point // from the smallest λ
}

type point struct {
	Step
	lambda, se float64
}

// newPoint scores a step, by pooling its folds if it has any.
func newPoint(lambda float64, step Step) point {
	found := point{Step: step, lambda: lambda}
	if step.Losses != nil {
		pooled := tune.Pool([]float64{lambda}, slices.Collect(slices.Chunk(step.Losses, 1)), step.Weights)
		found.Score, found.se = pooled.Scores[0], pooled.SEs[0]
	}
	return found
}

// choice returns the choice of one of the points.
func (t *trail) choice(lambda float64) Choice {
	curve, df := t.curve(), make([]float64, len(t.points))
	for i, point := range t.points {
		df[i] = point.DF
	}
	return Choice{Alpha: t.alpha, Lambda: lambda, Walker: t.walker, curve: curve.Points(df), score: curve.Scores[slices.Index(curve.Lambdas, lambda)]}
}

// explore tries the user's values, or else goes down the span and then closes in on the best place.
func (t *trail) explore() error {
	if len(t.Spec.Lambda) > 0 {
		return t.try(descending(t.Spec.Lambda)...)
	}
	span, err := t.walker.Span()
	if err != nil {
		return err
	}
	if span.Knots != nil {
		return t.try(span.Knots...)
	}
	if err := t.descend(span); err != nil {
		return err
	}
	if t.Spec.Select != spec.CV && (t.alpha > 0 || t.Spec.HasBounds()) {
		return t.closeIn(30, t.golden)
	}
	if err := t.closeIn(6, t.vertex); err != nil || !t.Spec.Folds.OneSE {
		return err
	}
	return t.closeIn(5, t.lastWithinError)
}

// try adds the points at some values of λ, from the largest.
func (t *trail) try(lambdas ...float64) error {
	steps, err := t.walker.Walk(lambdas)
	if err != nil {
		return err
	}
	for l, step := range steps {
		t.points = append(t.points, newPoint(lambdas[l], step))
	}
	slices.SortFunc(t.points, func(a, b point) int { return cmp.Compare(a.lambda, b.lambda) })
	return t.Team.Err()
}

func (t *trail) curve() tune.Curve {
	var c tune.Curve
	for _, p := range t.points {
		c.Lambdas, c.Scores = append(c.Lambdas, p.lambda), append(c.Scores, p.Score)
		if p.Losses != nil {
			c.SEs = append(c.SEs, p.se)
		}
	}
	return c
}

// best returns the position of the lowest score, or of the largest λ if none is defined.
func (t *trail) best() int {
	if choice, err := t.curve().Best(false); err == nil {
		return choice.Index
	}
	return len(t.points) - 1
}

func (t *trail) lowest() float64 {
	if score := t.points[t.best()].Score; !math.IsNaN(score) {
		return score
	}
	return math.Inf(1)
}

// descend tries the span's values in turn, and others beyond it while the score keeps falling.
func (t *trail) descend(span Span) error {
	lambdas, batch := span.spaced(sequenceLength), 25
	if span.Dear {
		if batch = 6; t.alpha == 0 {
			lambdas, batch = span.coarse(), 2
		}
	}
	inside := len(lambdas)
	for ratio := lambdas[1] / lambdas[0]; len(lambdas) < 4*inside && lambdas[len(lambdas)-1] > 1e-6*span.Smallest; {
		lambdas = append(lambdas, ratio*lambdas[len(lambdas)-1])
	}
	for done := 0; done < len(lambdas); {
		next := min(done+batch, len(lambdas))
		if err := t.try(lambdas[done:next]...); err != nil {
			return err
		}
		done = next
		t.Team.Progress("choosing λ", min(float64(done)/float64(inside), 1))
		if last := t.points[0]; last.Saturated || math.IsInf(last.Score, 1) || span.Dear && t.pastBest() || done >= inside && !t.falling() {
			break
		}
	}
	return nil
}

// falling reports whether the best score lies among the last few and is still improving by more than a trifle.
func (t *trail) falling() bool {
	const trifle = 1e-4
	best, earlier := t.best(), t.points[min(10, len(t.points)-1)].Score
	return best < 3 && earlier-t.points[best].Score > trifle*math.Abs(earlier)
}

// pastBest reports whether the score has risen steadily, and by more than its noise, over a good range of λ.
func (t *trail) pastBest() bool {
	best, last := t.points[t.best()], t.points[0]
	margin := best.se / 2
	if t.Spec.Select != spec.CV {
		margin = 10 // a decisive difference in an information criterion
	}
	rising := slices.IsSortedFunc(t.points[:min(3, len(t.points))], func(a, b point) int { return cmp.Compare(b.Score, a.Score) })
	return rising && best.lambda > 3*last.lambda && last.Score > best.Score+margin
}

// closeIn tries the values that next proposes, until it proposes 0.
func (t *trail) closeIn(most int, next func() float64) error {
	for range most {
		lambda := next()
		if !(lambda > 0) {
			break
		}
		if err := t.try(lambda); err != nil {
			return err
		}
	}
	return nil
}

// bracket returns the best point, how far its neighbours lie from it in log λ, and how much higher they score.
func (t *trail) bracket() (lambda float64, gaps, rises [2]float64, ok bool) {
	i := t.best()
	if i == 0 || i == len(t.points)-1 {
		return 0, gaps, rises, false
	}
	best := t.points[i]
	for side, other := range []point{t.points[i-1], t.points[i+1]} {
		gaps[side], rises[side] = math.Log(other.lambda/best.lambda), other.Score-best.Score
	}
	return best.lambda, gaps, rises, true
}

// vertex proposes the lowest point of the parabola through the bracket.
func (t *trail) vertex() float64 {
	const closeEnough = 2e-3
	lambda, x, y, ok := t.bracket()
	shift := (y[0]*x[1]*x[1] - y[1]*x[0]*x[0]) / (2 * (y[0]*x[1] - y[1]*x[0]))
	if !ok || !(math.Abs(shift) > closeEnough) {
		return 0
	}
	return lambda * math.Exp(shift)
}

// golden proposes the golden section of the bracket. It serves scores that jump as terms enter.
func (t *trail) golden() float64 {
	const closeEnough = 1e-4
	lambda, gaps, _, ok := t.bracket()
	wider := gaps[1]
	if -gaps[0] > wider {
		wider = gaps[0]
	}
	if !ok || math.Abs(wider) < closeEnough {
		return 0
	}
	return lambda * math.Exp(wider*(2-math.Phi))
}

// lastWithinError proposes to halve the gap in which the score passes one standard error above the best.
func (t *trail) lastWithinError() float64 {
	choice, err := t.curve().Best(true)
	if err != nil || choice.Index == len(t.points)-1 {
		return 0
	}
	return math.Sqrt(choice.Lambda) * math.Sqrt(t.points[choice.Index+1].lambda)
}
