// Package search chooses λ and α for fits that are found one λ at a time, each
// starting from the last: the lasso, bounded fits and generalised linear models.
package search

import (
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
	choose := s.chooseApart
	if p.Spec.SharedLambda && len(p.Targets) > 1 {
		choose = s.chooseTogether
	}
	choices, err := choose()
	if err != nil {
		return nil, nil, err
	}
	return choices, append(s.warnings, s.edges.Warnings(len(p.Spec.Lambda) > 0)...), p.Team.Err()
}

type searcher struct {
	*plan.Problem
	open     Opener
	edges    tune.EdgeCount
	warnings []string
}

func (s *searcher) chooseApart() ([]Choice, error) {
	choices := make([]Choice, len(s.Targets))
	for target := range choices {
		var err error
		if choices[target], err = s.choose(target); err != nil {
			return nil, err
		}
		if len(choices) > 1 {
			choices[target].Walker = nil // which frees its memory
			s.Team.Progress("choosing λ", float64(target+1)/float64(len(choices)))
		}
	}
	return choices, nil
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
	place, err := best.curve().Best(s.Spec.Folds.OneSE)
	if err != nil {
		return Choice{}, err
	}
	s.edges.Note(s.Targets[target], place)
	return best.choice(place.Lambda), nil
}
