// Package search chooses λ and α for fits that are found one λ at a time, each
// starting from the last: the lasso, bounded fits and generalised linear models.
package search

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// A Walker fits one target at one α: on all the rows and, for cross-validation,
// on each fold. Its λ is in the units in which λ is reported.
type Walker interface {
	// Span returns the range in which to look for λ.
	Span() (Span, error)
	// Walk fits at each λ, from the largest. A later call may start anywhere.
	Walk(lambdas []float64) ([]Step, error)
}

// An Opener returns a new Walker.
type Opener func(target int, alpha float64) (Walker, error)

// A Step is what the search needs to know of the fits at one λ.
// A Score, Loss or Norm of +Inf says that there is no fit.
type Step struct {
	DF float64
	// Norm is ‖β‖₁ of the standardised slopes where α is 1, and otherwise ‖β‖².
	Norm float64
	// Score is that of the problem's rule, unless that is cross-validation.
	Score float64
	// Losses and Weights hold each fold's held-out Σw·loss and Σw, and are nil without folds.
	Losses, Weights []float64
	// Saturated says that the rows are fitted so closely that a smaller λ is not worth trying.
	Saturated bool
}

// A Choice is the penalty chosen for one target.
type Choice struct {
	Alpha, Lambda float64
	// Walker is the one that was used, and is nil if none was kept.
	Walker Walker
	curve  []result.Point
	score  float64
}

// Describe records the choice in a fit.
func (c Choice) Describe(fit *result.Fit) {
	fit.Lambda, fit.L1Ratio, fit.Curve = c.Lambda, c.Alpha, c.curve
	if fit.Select == string(spec.CV) {
		if fit.Criteria == nil {
			fit.Criteria = map[spec.Rule]float64{}
		}
		fit.Criteria[spec.CV] = c.score
	}
}

// Alphas returns the values of α to try.
func Alphas(p *plan.Problem) []float64 {
	if len(p.Spec.L1Ratio) == 0 {
		return []float64{0}
	}
	return tune.Sorted(p.Spec.L1Ratio)
}

// Choose returns the penalty for each target, and any warnings about the choice.
func Choose(p *plan.Problem, open Opener) ([]Choice, []string, error) {
	s := &searcher{Problem: p, open: open}
	choices := make([]Choice, len(p.Targets))
	if p.Spec.SharedLambda && len(choices) > 1 {
		s.open = func(_ int, alpha float64) (Walker, error) { return together{open, len(p.Targets), alpha}, nil }
		choices = choices[:1]
	}
	for target := range choices {
		var err error
		if choices[target], err = s.choose(target); err != nil {
			return nil, nil, err
		}
		if len(p.Targets) > 1 {
			choices[target].Walker = nil // which frees its memory
			p.Team.Progress("choosing λ", float64(target+1)/float64(len(choices)))
		}
	}
	choices = slices.Repeat(choices, len(p.Targets)/len(choices))
	return choices, append(s.warnings, s.edges.Warnings(len(p.Spec.Lambda) > 0)...), p.Team.Err()
}

type searcher struct {
	*plan.Problem
	open     Opener
	edges    tune.EdgeCount
	warnings []string
}

func (s *searcher) choose(target int) (Choice, error) {
	alphas := Alphas(s.Problem)
	switch {
	case s.Spec.DF > 0 || s.Spec.Bound > 0:
		return s.meet(target, alphas[0])
	case s.Spec.Select == "":
		return Choice{Alpha: alphas[0], Lambda: s.Spec.Lambda[0]}, nil
	}
	var best *trail
	for _, alpha := range alphas {
		walker, err := s.open(target, alpha)
		if err != nil {
			return Choice{}, err
		}
		t := &trail{Problem: s.Problem, walker: walker, alpha: alpha}
		if err := t.explore(); err != nil {
			return Choice{}, err
		}
		// Ties go to the larger α, which gives the sparser fit.
		if best == nil || t.lowest() <= best.lowest() {
			best = t
		}
	}
	curve := best.curve()
	place, err := curve.Best(s.Spec.Folds.OneSE)
	if err != nil {
		return Choice{}, err
	}
	s.edges.Note(s.Targets[target], place)
	df := make([]float64, len(best.points))
	for i, point := range best.points {
		df[i] = point.DF
	}
	return Choice{Alpha: best.alpha, Lambda: place.Lambda, Walker: best.walker, curve: curve.Points(df), score: curve.Scores[place.Index]}, nil
}

// together is a Walker of the mean over all targets. It holds one target's fits at a time.
type together struct {
	open    Opener
	targets int
	alpha   float64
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
