package search

import (
	"math"
	"slices"
)

// chooseTogether chooses one penalty by the mean score of the targets. Each still reports its own curve.
func (s *searcher) chooseTogether() ([]Choice, error) {
	open := s.open
	s.open = func(_ int, alpha float64) (Walker, error) {
		return together{open, len(s.Targets), alpha, map[float64][]Step{}}, nil
	}
	shared, err := s.choose(0)
	if err != nil {
		return nil, err
	}
	choices := slices.Repeat([]Choice{{Alpha: shared.Alpha, Lambda: shared.Lambda}}, len(s.Targets))
	for target := 0; shared.curve != nil && target < len(choices); target++ {
		own := trail{alpha: shared.Alpha}
		for _, at := range shared.curve {
			own.points = append(own.points, newPoint(at.Lambda, shared.Walker.(together).own[at.Lambda][target]))
		}
		choices[target] = own.choice(shared.Lambda)
	}
	return choices, nil
}

// together is a Walker of the mean over all targets. It holds one target's fits at a time.
type together struct {
	open    Opener
	targets int
	alpha   float64
	own     map[float64][]Step // each target's step at each λ
}

func (t together) Span() (Span, error) {
	all := Span{Smallest: math.Inf(1)}
	for target := range t.targets {
		walker, err := t.open(target, t.alpha)
		if err != nil {
			return Span{}, err
		}
		span, err := walker.Span()
		if err != nil {
			return Span{}, err
		}
		all.Largest, all.Smallest = max(all.Largest, span.Largest), min(all.Smallest, span.Smallest)
	}
	return all, nil
}

func (t together) Walk(lambdas []float64) ([]Step, error) {
	means, share := slices.Repeat([]Step{{Saturated: true}}, len(lambdas)), 1/float64(t.targets)
	for target := range t.targets {
		walker, err := t.open(target, t.alpha)
		if err != nil {
			return nil, err
		}
		steps, err := walker.Walk(lambdas)
		if err != nil {
			return nil, err
		}
		for l, step := range steps {
			mean := &means[l]
			t.own[lambdas[l]] = append(t.own[lambdas[l]][:target], step)
			if target == 0 && step.Losses != nil {
				mean.Losses, mean.Weights = make([]float64, len(step.Losses)), step.Weights
			}
			for fold, loss := range step.Losses {
				mean.Losses[fold] += share * loss
			}
			mean.DF, mean.Score = mean.DF+share*step.DF, mean.Score+share*step.Score
			mean.Saturated = mean.Saturated && step.Saturated
		}
	}
	return means, nil
}
