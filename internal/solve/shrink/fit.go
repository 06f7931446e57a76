// Package shrink holds the estimators that shrink least squares without a
// penalty: the best subset, James–Stein and early stopping.
package shrink

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// A study is a problem whose rows have been read.
type study struct {
	*plan.Problem
	solve    func(*plan.Problem) (*plan.Solution, error)
	whole    *sample
	folds    []func() (*sample, error)
	warnings []string
}

// Fit fits each target by the problem's estimator. solve gives it least squares.
func Fit(p *plan.Problem, solve func(*plan.Problem) (*plan.Solution, error)) (*plan.Solution, error) {
	s := &study{Problem: p, solve: solve}
	estimate, solver := s.jamesStein, "least squares"
	switch p.Spec.Estimator {
	case spec.Subset:
		if estimate, solver = s.bestSubset, "branch and bound"; len(p.Terms) > mostSubsetTerms {
			return nil, fmt.Errorf("--estimator subset searches at most %d terms, and the formula has %d; use fewer, or the lasso (--l1-ratio 1)",
				mostSubsetTerms, len(p.Terms))
		}
	case spec.EarlyStop:
		estimate, solver = s.earlyStop, string(spec.Eigen)
	}
	if err := s.read(); err != nil {
		return nil, err
	}
	solution := &plan.Solution{Solver: solver, Scales: s.whole.scales}
	for target := range p.Targets {
		fit, err := estimate(target)
		if err != nil {
			return nil, err
		}
		solution.Fits = append(solution.Fits, fit)
	}
	solution.Warnings = slices.Compact(s.warnings)
	return solution, nil
}

// read reduces the rows to moments, or holds them if they are wide.
func (s *study) read() error {
	folds, err := s.RuleFolds()
	if err != nil {
		return err
	}
	onRows := s.Wide && s.Spec.Estimator != spec.Subset
	order, copies := len(s.Terms), 5+2*s.Team.Workers()
	if onRows {
		order = int(s.Data.Shape().Rows)
	} else if folds != nil {
		copies += folds.Segments()
	}
	if err := s.Need(int64(copies)*moments.Bytes(order, len(s.Targets)), "--estimator "+string(s.Spec.Estimator), "use ridge regression"); err != nil {
		return err
	}
	if onRows {
		for fold := 0; folds != nil && fold < folds.Count; fold++ {
			train, test := folds.Split(s.Data, fold)
			s.folds = append(s.folds, func() (*sample, error) { return sampleOfRows(s.Problem, train, test) })
		}
		s.whole, err = sampleOfRows(s.Problem, s.Data, s.Data)
		return err
	}
	splits, err := s.Splits(folds)
	if err != nil {
		return err
	}
	for _, split := range splits[1:] {
		s.folds = append(s.folds, func() (*sample, error) { return sampleOfMoments(s.Problem, split) })
	}
	s.whole, err = sampleOfMoments(s.Problem, splits[0])
	return err
}

// A ladder is one sample's fits at several settings, from the most flexible.
type ladder struct {
	slopes  linalg.Dense
	df, rss []float64
	noise   float64 // σ̂² of least squares; NaN where that leaves no residual
}

// choose climbs a ladder of settings on all the rows and on each fold. It returns
// the rung that the rule prefers, and a fit that holds only the rule's scores.
func (s *study) choose(target int, settings []int, climb func(team.Team, *sample) (*ladder, error)) (fit result.Fit, whole *ladder, rung int, err error) {
	fit = s.NewFit(target)
	if whole, err = climb(s.Team, s.whole); err != nil || s.Spec.Select == "" {
		return fit, whole, 0, err
	}
	if tune.NeedsResidual(s.Spec.Select) && math.IsNaN(whole.noise) {
		return fit, nil, 0, tune.NoResidualError{Rule: s.Spec.Select}
	}
	curve := tune.Curve{Lambdas: slices.Repeat([]float64{math.NaN()}, len(settings))}
	if s.folds == nil {
		for rung := range settings {
			curve.Scores = append(curve.Scores, s.gauge(whole.df[rung], whole.rss[rung], whole.noise).Score(s.Spec.Select))
		}
	} else if curve, err = s.crossValidate(target, curve.Lambdas, climb); err != nil {
		return fit, nil, 0, err
	}
	choice, err := curve.Best(s.Spec.Folds.OneSE)
	if err != nil {
		return fit, nil, 0, err
	}
	fit.Curve, fit.Criteria = curve.Points(whole.df), map[spec.Rule]float64{s.Spec.Select: curve.Scores[choice.Index]}
	return fit, whole, choice.Index, nil
}

func (s *study) crossValidate(target int, lambdas []float64, climb func(team.Team, *sample) (*ladder, error)) (tune.Curve, error) {
	across, within := s.Team, s.Team.Solo()
	if s.whole.held != nil {
		across, within = within, across // each fold copies its rows
	}
	losses, weights := make([][]float64, len(s.folds)), make([]float64, len(s.folds))
	err := across.Try(len(s.folds), func(_, fold int) error {
		r, err := s.folds[fold]()
		if err != nil {
			return err
		}
		l, err := climb(within, r)
		if err != nil {
			return err
		}
		losses[fold], weights[fold] = r.errors(within, target, l.slopes)
		s.Team.Progress("cross-validating", float64(fold+1)/float64(len(s.folds)))
		return nil
	})
	if err != nil {
		return tune.Curve{}, err
	}
	return tune.Pool(lambdas, losses, weights), nil
}

func (s *study) gauge(df, rss, noise float64) tune.Gauge {
	rows := float64(s.whole.rows)
	return tune.Gauge{Rows: rows, Residual: rows - float64(s.whole.fixed) - df, RSS: rss, Noise: noise}
}

// describe completes a fit of all the rows.
func (s *study) describe(fit *result.Fit, target int, slopes []float64, df, rss, noise float64) {
	gauge := s.gauge(df, rss, noise)
	criteria := gauge.Criteria()
	if score, ok := fit.Criteria[spec.CV]; ok {
		criteria[spec.CV] = score
	}
	fit.Estimates = s.Estimates(s.whole.intercepts(target, linalg.RowVector(slopes))[0], slopes)
	fit.DF, fit.RSS, fit.R2, fit.Sigma, fit.Criteria = df, rss, gauge.R2(s.whole.totals[target]), gauge.Sigma(), criteria
}

// leastSquares fits a target on some terms, or on all for nil. It goes back to the rows only if their moments will not do.
func (s *study) leastSquares(target int, terms []int) (result.Fit, error) {
	p := s.LeastSquares()
	attempts := []*plan.Problem{p}
	if s.whole.moments != nil && p.Moments == nil {
		reduced := *p
		reduced.Moments, reduced.Wide = []*moments.Moments{s.whole.moments}, false
		attempts = []*plan.Problem{&reduced, p}
	}
	var err error
	for _, attempt := range attempts {
		var solution *plan.Solution
		if solution, err = s.solve(ofTerms(attempt.OfTarget(target), terms)); err == nil {
			s.warnings = append(s.warnings, solution.Warnings...)
			return solution.Fits[0], nil
		}
	}
	return result.Fit{}, err
}

// ofTerms returns an unpenalised problem of one target on some of its terms, or on all for nil.
func ofTerms(p *plan.Problem, terms []int) *plan.Problem {
	if terms == nil {
		return p
	}
	some := *p
	some.Terms, some.Moments = nil, nil
	for _, j := range terms {
		some.Terms = append(some.Terms, p.Terms[j])
	}
	some.Penalty = penalty.OfBands(len(terms), nil, p.Intercept)
	for _, m := range p.Moments {
		some.Moments = append(some.Moments, m.Select(terms, []int{0}))
	}
	if p.Moments == nil {
		some.Data = design.MapTerms(p.Data, len(terms), func() func(x, out linalg.Dense) {
			return func(x, out linalg.Dense) {
				for i := range x.Rows {
					for a, j := range terms {
						out.Set(i, a, x.At(i, j))
					}
				}
			}
		})
	}
	return &some
}
