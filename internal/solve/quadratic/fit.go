// Package quadratic is least squares with a squared penalty: ridge regression
// with penalty factors, a penalty matrix, bands or splines, on tall or wide data.
//
// Ordinary data takes the quick route: cross products, then Cholesky's method
// for one λ or an eigendecomposition for many. Where that cannot be trusted,
// it factorises the rows themselves and refines the estimates in double-double.
package quadratic

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// Fit chooses λ and solves.
func Fit(p *plan.Problem) (*plan.Solution, error) {
	severalLambdas := len(p.Penalty.Bands) > 1 && p.Spec.Select != "" && len(p.Spec.Lambda) != 1
	if len(p.Targets) > 1 && (p.Spec.GlmnetScale || severalLambdas && !p.Spec.SharedLambda) {
		return fitApart(p)
	}
	if solution, err := fitRoughly(p); solution != nil || err != nil {
		return solution, err
	}
	p, repeats := withoutRepeats(p)
	tr, folds, err := reduceWithFolds(p)
	if err != nil {
		return nil, err
	}
	fit := tr.fit
	if severalLambdas {
		fit = tr.fitBands
	}
	s, err := fit(folds)
	if err != nil {
		return nil, err
	}
	if repeats > 0 {
		s.warnings = append(s.warnings, tune.RepeatsWarning(repeats))
		for i := range s.gauges {
			s.gauges[i] = s.gauges[i].WithRepeats(repeats)
		}
	}
	return tr.solution(s), nil
}

// withoutRepeats merges repeated rows if λ is to be chosen and the distinct
// rows can be fitted exactly. It returns how many rows fewer that leaves.
func withoutRepeats(p *plan.Problem) (*plan.Problem, int) {
	held := p.Held()
	if held == nil || p.Spec.Select == "" || len(p.Spec.Lambda) == 1 {
		return p, 0
	}
	merged := tune.MergeRepeats(p.Team, held)
	if merged.Y.Rows > len(p.Estimates(0, nil))+len(p.Terms) {
		return p, 0
	}
	distinct := *p
	distinct.Data, distinct.Wide = merged, true
	return &distinct, held.Y.Rows - merged.Y.Rows
}

// solved is one fit for each target, or for each step of a path, before it is put in the user's terms.
type solved struct {
	solver     spec.Solver
	fits       []spectrum.Pick // with the objective's λ
	chosen     []spectrum.Chosen
	intercepts []float64
	slopes     linalg.Dense
	gauges     []tune.Gauge
	warnings   []string
	bands      []float64 // each band's λ, where they differ

	// correct returns (XᵀWX + λP)⁻¹·gradient, to within condition times a rounding. It may be nil.
	correct   func(lambda float64, gradient []float64) []float64
	condition float64
	source    *decomposition // nil on Cholesky's route
}

func (tr *training) fit(folds *validator) (*solved, error) {
	if byCholeskyAlone(tr.Problem) {
		if s, err := tr.atOneLambda(); s != nil || err != nil {
			return s, err
		}
	}
	d, chosen, warnings, err := tr.choose(folds)
	if err != nil {
		return nil, err
	}
	fits := make([]spectrum.Pick, len(chosen))
	for target, choice := range chosen {
		fits[target] = spectrum.Pick{Target: target, Lambda: choice.Lambda * tr.unit}
	}
	s, err := d.solve(fits)
	if err != nil {
		return nil, err
	}
	s.chosen, s.warnings = chosen, append(warnings, s.warnings...)
	return s, nil
}

// choose decomposes and chooses each target's λ.
func (tr *training) choose(folds *validator) (d *decomposition, chosen []spectrum.Chosen, warnings []string, err error) {
	d, err = tr.accurately(tr.Selection() != "fixed", func(d *decomposition) (float64, error) {
		var err error
		if chosen, warnings, err = d.search(&tr.Spec, folds); err != nil {
			return 0, err
		}
		smallest := smallestLambda(chosen) * tr.unit
		if tune.NeedsResidual(tr.Spec.Select) && tr.Spec.Select != spec.AIC && tr.Spec.Select != spec.BIC {
			smallest = 0 // the rule rests on least squares itself
		}
		return smallest, nil
	})
	return d, chosen, warnings, err
}

// search chooses each target's λ as a spec asks.
func (d *decomposition) search(s *spec.Spec, folds *validator) ([]spectrum.Chosen, []string, error) {
	if s.Select == spec.LOO && d.Moments != nil {
		return nil, nil, plan.NeedsRows("--select loo")
	}
	// A continuous search refits doubtful rows only if they bear on its choice.
	leave := &leaver{decomposition: d, refit: len(s.Lambda) > 0, doubtfulUpTo: -1}
	search := spectrum.Search{
		Spec: s, Targets: d.Targets, Intercept: d.Intercept, Weight: d.weight, Unit: d.unit, LeaveOneOut: leave.sums,
		CrossValidate: func(lambdas []float64) ([]linalg.Dense, []float64, error) { return folds.run(d, lambdas) },
	}
	chosen, warnings, err := d.Choose(d.Team, search)
	if err == nil && smallestLambda(chosen) <= leave.doubtfulUpTo {
		leave.refit = true
		return d.Choose(d.Team, search)
	}
	return chosen, warnings, err
}

func smallestLambda(chosen []spectrum.Chosen) float64 {
	smallest := math.Inf(1)
	for _, choice := range chosen {
		smallest = min(smallest, choice.Lambda)
	}
	return smallest
}

// solve returns some fits to full accuracy, by the solver that was asked for.
func (d *decomposition) solve(fits []spectrum.Pick) (*solved, error) {
	s := &solved{solver: d.solver, fits: fits, source: d, gauges: make([]tune.Gauge, len(fits))}
	var err error
	if s.slopes, err = d.slopes(fits); err != nil {
		return nil, err
	}
	d.Team.Each(len(fits), func(_, i int) { s.gauges[i] = d.Gauge(fits[i]) })
	smallest := math.Inf(1)
	for _, fit := range fits {
		smallest = min(smallest, fit.Lambda)
	}
	if s.condition = d.condition(smallest); smallest == 0 {
		s.warnings = d.dependenceWarning()
	}
	if d.primal != nil {
		s.correct = d.primal.Solve
	}
	if err := d.solveAsAsked(s); err != nil {
		return nil, err
	}
	s.intercepts = d.centre.Intercepts(fits, s.slopes)
	return s, d.refine(s)
}
