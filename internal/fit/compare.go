package fit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// A method is one line of a comparison.
type method struct {
	name      string
	tuned     bool // by cross-validation
	lambda    []float64
	l1Ratio   []float64
	estimator spec.Estimator
	mostTerms int // if positive, the most for which a hundred or so fits are affordable
}

var methods = []method{
	{name: "ols", lambda: []float64{0}},
	{name: "ridge", tuned: true},
	{name: "lasso", tuned: true, l1Ratio: []float64{1}},
	{name: "elastic-net", tuned: true, l1Ratio: []float64{0.5}},
	{name: "subset", tuned: true, estimator: spec.Subset, mostTerms: 40},
	{name: "james-stein", estimator: spec.JamesStein},
}

// Compare tries each method on the same folds. A method is tuned again inside
// each fold, so no row scores a fit that it helped to tune. test may be nil.
func Compare(ctx context.Context, source, test data.Source, s spec.Spec) (*result.Comparison, error) {
	if err := s.CheckComparison(); err != nil {
		return nil, err
	}
	return analyse(ctx, source, s, func(st study) (*result.Comparison, error) {
		if p := st.problem; p.Classes != nil || len(p.Targets) > 1 || len(p.Penalty.Bands) > 0 {
			return nil, errors.New("compare takes one numeric target and no splines")
		}
		if folds := len(st.problem.Moments); folds == 1 || folds == 2 {
			return nil, errors.New("compare tunes each method inside each fold, so it needs moments with at least 3 folds; accumulate with more --folds")
		}
		n, err := newNesting(st.problem)
		if err != nil {
			return nil, err
		}
		comparison, err := st.compare(n)
		if err != nil || test == nil {
			return comparison, err
		}
		return comparison, st.scoreOn(test, comparison)
	})
}

func (st study) compare(n *nesting) (*result.Comparison, error) {
	comparison := &result.Comparison{Target: st.problem.Targets[0]}
	var scales []float64
	var failures []error
	for _, m := range methods {
		line, solution, err := n.try(m)
		if errors.Is(err, data.ErrRevised) || st.problem.Team.Err() != nil {
			return nil, err
		} else if err != nil {
			failures, comparison.Warnings = append(failures, err), append(comparison.Warnings, fmt.Sprintf("%s is left out: %v", m.name, err))
			continue
		}
		for _, warning := range solution.Warnings {
			comparison.Warnings = append(comparison.Warnings, m.name+": "+warning)
		}
		comparison.Methods, scales = append(comparison.Methods, line), solution.Scales
	}
	if comparison.Methods == nil {
		return nil, failures[0]
	}
	comparison.Terms, comparison.Scales = st.coefficients(scales)
	comparison.Warnings = st.warnings(scales, comparison.Warnings)
	return comparison, nil
}

// scoreOn fills in each method's error on test data.
func (st study) scoreOn(test data.Source, comparison *result.Comparison) error {
	var models []*model.Model
	for _, line := range comparison.Methods {
		fits := []result.Fit{{Target: comparison.Target, Estimates: line.Estimates}}
		models = append(models, &model.Model{Encoding: st.encoding, Summary: result.Summary{Family: spec.Gaussian, Terms: comparison.Terms, Fits: fits}})
	}
	scores, err := model.ScoreEach(st.problem.Team, test, models)
	if err != nil {
		return err
	}
	for i, score := range scores {
		rmse := score.Scores[0].RMSE
		comparison.Methods[i].TestError = rmse * rmse
	}
	comparison.Warnings = slices.Concat(comparison.Warnings, scores[0].Warnings)
	return nil
}
