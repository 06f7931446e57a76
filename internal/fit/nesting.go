package fit

import (
	"fmt"
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// A nesting is nested cross-validation. Where it has each fold's moments, no method reads the rows again.
type nesting struct {
	problem  *plan.Problem
	folds    *tune.Folds
	segments []*moments.Moments // nil where the rows serve better
}

// allRows stands, in place of a fold, for the fit of every row.
const allRows = -1

func newNesting(p *plan.Problem) (*nesting, error) {
	p, err := p.Routed()
	if err != nil {
		return nil, err
	}
	n := &nesting{problem: p}
	if n.folds, err = p.Folds(); err != nil {
		return nil, err
	}
	bytes := int64(n.folds.Segments()) * moments.Bytes(len(p.Terms), 1)
	if p.Moments != nil || p.Route == plan.Quadratic && p.Held() == nil && n.innerFolds() && bytes <= p.Spec.Memory/8 {
		if n.segments, err = p.FoldMoments(n.folds); err != nil {
			return nil, err
		}
		all := moments.Sum(n.segments...)
		if means, targetMeans := all.Means(); p.Moments == nil && p.CheckRange(all.Weight, means, all.Squares(), targetMeans, all.YY) != nil {
			n.segments = nil // each fit rescales the rows
		}
	}
	return n, nil
}

// innerFolds reports whether a fold's training segments can serve as its own folds.
func (n *nesting) innerFolds() bool { return !n.folds.TimeOrdered && n.folds.Count > 2 }

// try fits a method on all the rows, and measures its error on the folds.
func (n *nesting) try(m method) (result.Method, *plan.Solution, error) {
	p := n.problem
	if m.mostTerms > 0 && len(p.Terms) > m.mostTerms {
		return result.Method{}, nil, fmt.Errorf("it is compared on at most %d terms, and the formula has %d", m.mostTerms, len(p.Terms))
	}
	solution, err := n.fit(*p, m, allRows)
	if err != nil {
		return result.Method{}, nil, err
	}
	const mostSideBySide = 600 // terms, past which one fit keeps a team busy
	across, within := p.Team.Solo(), p.Team
	if len(p.Terms) <= mostSideBySide && (n.segments != nil || p.Held() != nil) {
		across, within = within, across
	}
	losses, weights := make([][]float64, n.folds.Count), make([]float64, n.folds.Count)
	err = across.Try(n.folds.Count, func(_, fold int) error {
		inner := *p
		inner.Team = within
		found, err := n.fit(inner, m, fold)
		if err != nil {
			return err
		}
		losses[fold], weights[fold], err = n.score(&inner, fold, found.Fits[0].Estimates)
		p.Team.Progress("comparing "+m.name, float64(fold+1)/float64(n.folds.Count))
		return err
	})
	if err != nil {
		return result.Method{}, nil, err
	}
	fit, pooled := solution.Fits[0], tune.Pool([]float64{0}, losses, weights)
	if !m.tuned {
		fit.Lambda = math.NaN()
	}
	return result.Method{
		Method: m.name, Lambda: fit.Lambda, DF: fit.DF, Estimates: fit.Estimates,
		CVError: pooled.Scores[0], CVSE: pooled.SEs[0], TestError: math.NaN(),
	}, solution, nil
}

// fit tunes and fits a method on a fold's training rows. It goes back to the rows if their moments will not do.
func (n *nesting) fit(p plan.Problem, m method, fold int) (*plan.Solution, error) {
	s := &p.Spec
	s.Lambda, s.L1Ratio, s.Estimator, s.Select, s.Inference = m.lambda, m.l1Ratio, m.estimator, "", spec.NoInference
	if m.tuned {
		s.Select = spec.CV
	}
	if n.segments != nil {
		reduced := p
		if reduced.Moments = n.segments; fold != allRows {
			reduced.Moments = n.folds.Training(fold, n.segments)
		}
		if solution, err := solve(&reduced); err == nil || p.Moments != nil {
			return solution, err
		}
	}
	if fold != allRows {
		n.train(&p, fold)
	}
	return inRange(&p, solve, restoreSolution)
}

// train leaves a problem with a fold's training rows, and with folds among those.
func (n *nesting) train(p *plan.Problem, fold int) {
	p.Data, _ = n.folds.Split(p.Data, fold)
	if !n.innerFolds() {
		p.Spec.Folds.Column = ""
		return
	}
	p.Spec.Folds = spec.Folds{Column: "fold", OneSE: p.Spec.Folds.OneSE}
	p.Data = design.MapOutcomes(p.Data, 1, func(o design.Outcomes) design.Outcomes {
		segments := make([]int32, o.Y.Rows)
		for i := range segments {
			segments[i] = int32(n.folds.Segment(&o, i))
		}
		o.Group = segments
		return o
	})
}

// score returns the weighted squared error of some estimates on a fold's held-out rows, and their weight.
func (n *nesting) score(p *plan.Problem, fold int, estimates []float64) (loss []float64, weight float64, err error) {
	intercept, slopes := []float64{0}, linalg.RowVector(estimates[len(estimates)-len(p.Terms):])
	if p.Intercept {
		intercept = estimates[:1]
	}
	if n.segments != nil {
		tested := n.segments[n.folds.Tested(fold)]
		return tested.SquaredErrors(0, intercept, slopes), tested.Weight, nil
	}
	_, p.Data = n.folds.Split(p.Data, fold)
	tested, err := p.Hold()
	if err != nil {
		return nil, 0, err
	}
	return tested.SquaredErrors(p.Team, 0, intercept, slopes), tested.TotalWeight(), nil
}
