// Package classifier is the ridge classifier: least squares on targets of ±1,
// one for each class or a single one for two, that share one λ.
//
// It only restates the problem, so it works wherever least squares does.
package classifier

import (
	"errors"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// A Solver fits a least-squares problem by whichever route suits it.
type Solver func(*plan.Problem) (*plan.Solution, error)

// Fit has the restated problem solved, and calibrates its scores.
func Fit(p *plan.Problem, solve Solver) (*plan.Solution, error) {
	r, err := restate(p)
	if err != nil {
		return nil, err
	}
	if r.Spec.Select == spec.CV {
		if err := r.stratify(); err != nil {
			return nil, err
		}
	}
	r.LeavesOut = true
	solution, err := solve(r.Problem)
	if err != nil {
		return nil, err
	}
	scores, err := r.unseenScores(solution, solve)
	if err != nil {
		return nil, err
	}
	for k := range solution.Fits {
		solution.Fits[k].Class = r.class(k)
	}
	solution.Calibration = calibrate(p.Team, scores, &r.labels.Outcomes, len(p.Classes))
	return solution, p.Team.Err()
}

// Paths has the restated problem traced.
func Paths(p *plan.Problem, trace func(*plan.Problem) (*plan.Trace, error)) (*plan.Trace, error) {
	r, err := restate(p)
	if err != nil {
		return nil, err
	}
	found, err := trace(r.Problem)
	if err != nil {
		return nil, err
	}
	for k := range found.Paths {
		found.Paths[k].Class = r.class(k)
	}
	return found, nil
}

// LeastSquares returns the problem that the classifier solves, with a target for each of its fits.
func LeastSquares(p *plan.Problem) (*plan.Problem, error) {
	r, err := restate(p)
	if err != nil {
		return nil, err
	}
	return r.Problem, nil
}

// A restatement is a classifier's least-squares problem.
type restatement struct {
	*plan.Problem
	classes []string
	labels  *design.Held // without terms: each row's class, and its weight with that of the class
}

func restate(original *plan.Problem) (_ *restatement, err error) {
	p := *original
	r := &restatement{classes: p.Classes}
	if p.Spec.BalancedClasses {
		if p.Data, err = family.Balanced(p.Team, p.Data, len(p.Classes)); err != nil {
			return nil, err
		}
	}
	if r.labels, err = design.WithoutTerms(p.Team, p.Data); err != nil {
		return nil, err
	}
	if r.labels.Offset != nil {
		return nil, errors.New("--family classifier takes no offset, as its scores have no scale; use --family binomial")
	}
	fits := len(p.Classes)
	if fits == 2 {
		fits = 1
	}
	skipped := len(p.Classes) - fits
	p.Data = design.MapOutcomes(p.Data, fits, func(o design.Outcomes) design.Outcomes {
		signs := linalg.Of(o.Y.Rows, fits, slices.Repeat([]float64{-1}, o.Y.Rows*fits))
		for i := range signs.Rows {
			if k := int(o.Y.At(i, 0)) - skipped; k >= 0 {
				signs.Set(i, k, 1)
			}
		}
		o.Y = signs
		return o
	})
	p.Targets, p.Classes = slices.Repeat(p.Targets, fits), nil
	p.Spec.Family, p.Spec.BalancedClasses, p.Spec.SharedLambda = spec.Gaussian, false, true
	r.Problem, err = p.Routed()
	return r, err
}

// class returns the class that a fit is for.
func (r *restatement) class(fit int) string { return r.classes[len(r.classes)-len(r.Targets)+fit] }

// folds divides the rows by their classes, which the restated problem no longer knows.
func (r *restatement) folds(s spec.Folds, classes []string) (*tune.Folds, error) {
	return tune.NewFolds(r.Team, r.labels, s, r.Spec.Seed, classes)
}

// stratify checks that every fold trains on every class, and turns random folds into a column of stratified ones.
func (r *restatement) stratify() error {
	s := &r.Spec.Folds
	folds, err := r.folds(*s, r.classes)
	if err != nil || s.Column != "" || s.GroupColumn != "" || s.TimeOrdered {
		return err
	}
	s.Count, s.Column = 0, "strata"
	r.Data = design.MapOutcomes(r.Data, len(r.Targets), func(o design.Outcomes) design.Outcomes {
		o.Group = make([]int32, o.Y.Rows)
		for i := range o.Group {
			o.Group[i] = int32(folds.Segment(&o, i))
		}
		return o
	})
	return nil
}
