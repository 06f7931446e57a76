package search

import (
	"fmt"
	"math"
)

// A goal is a value that some measure of the fit, which grows as λ falls, is to reach and not pass.
type goal struct {
	walker  Walker
	value   float64
	measure func(Step) float64
}

// A reading is how far the measure lies above the goal at some λ.
type reading struct{ lambda, excess float64 }

func (g goal) read(lambda float64) (reading, error) {
	steps, err := g.walker.Walk([]float64{lambda})
	if err != nil {
		return reading{}, err
	}
	if math.IsNaN(g.measure(steps[0])) {
		return reading{}, fmt.Errorf("at λ = %.3g the fit has too many terms to find its degrees of freedom; give --lambda in place of --df", lambda)
	}
	return reading{lambda, g.measure(steps[0]) - g.value}, nil
}

// meet returns the λ that --df or --bound asks for.
func (s *searcher) meet(target int, alpha float64) (Choice, error) {
	walker, err := s.open(target, alpha)
	if err != nil {
		return Choice{}, err
	}
	g := goal{walker, s.Spec.DF, func(step Step) float64 { return step.DF }}
	if s.Spec.Bound > 0 {
		g = goal{walker, s.Spec.Bound, func(step Step) float64 { return step.Norm }}
	}
	found, err := g.solve()
	if err != nil {
		return Choice{}, err
	}
	reached, met := g.value+found.excess, math.Abs(found.excess) <= 1e-6*g.value
	switch {
	case met:
	case s.Spec.Bound > 0 && found.excess > 0:
		return Choice{}, fmt.Errorf("--bound %v is less than the %.6g that --lower and --upper require", g.value, reached)
	case s.Spec.Bound > 0:
	case found.excess > 0:
		return Choice{}, fmt.Errorf("--df %v is less than the %.6g that the unpenalised terms take", g.value, reached)
	case found.lambda == 0:
		return Choice{}, fmt.Errorf("--df %v is more than the %.6g that the fit has without a penalty", g.value, reached)
	default:
		s.warnings = append(s.warnings, fmt.Sprintf("no λ gives %s exactly %v degrees of freedom, which jump as terms enter; this fit has %.6g",
			s.Targets[target], g.value, reached))
	}
	return Choice{Alpha: alpha, Lambda: found.lambda, Walker: walker}, nil
}

// solve returns the reading just before the measure first passes the goal. That
// is at λ = 0 if it never does, and at a vast λ if it has passed it even there.
func (g goal) solve() (reading, error) {
	const beyond = 1e12 // how far outside the span λ is as good as 0 or infinite
	span, err := g.walker.Span()
	if err != nil {
		return reading{}, err
	}
	within, err := g.read(span.Largest)
	for err == nil && within.excess > 0 {
		if within.lambda > beyond*span.Largest {
			return within, nil
		}
		within, err = g.read(within.lambda * 100)
	}
	for err == nil && within.lambda > 0 {
		lambda := within.lambda / 2
		if lambda < span.Smallest {
			lambda /= 10
		}
		if lambda < span.Smallest/beyond {
			lambda = 0
		}
		var next reading
		if next, err = g.read(lambda); err == nil && next.excess > 0 {
			return g.narrow(within, next)
		}
		within = next
	}
	return within, err
}

// narrow closes a bracket by false position, with the Illinois rule, and by halving where the measure is flat or infinite.
func (g goal) narrow(within, past reading) (reading, error) {
	const closeEnough = 1e-10
	weights, lastSide := [2]float64{1, 1}, -1
	flat := false
	for range 200 {
		gap := within.lambda - past.lambda
		if gap <= closeEnough*within.lambda {
			break
		}
		below, above := -within.excess*weights[0], past.excess*weights[1]
		share := below / (below + above)
		if flat || !(share > 0) {
			share = 0.5
		}
		next, err := g.read(within.lambda - gap*min(max(share, 1e-12), 1-1e-12))
		if err != nil {
			return reading{}, err
		}
		flat = next.excess == within.excess || next.excess == past.excess
		if !flat && next.excess != math.Round(next.excess) && math.Abs(next.excess) <= closeEnough*g.value {
			return next, nil
		}
		side := 0
		if next.excess > 0 {
			side, past = 1, next
		} else {
			within = next
		}
		if weights[side] = 1; side == lastSide {
			weights[1-side] /= 2
		}
		lastSide = side
	}
	// At a jump, keep clear of the rounding in which a term enters.
	within.lambda *= 1 + 100*closeEnough
	return within, nil
}
