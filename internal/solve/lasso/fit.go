// Package lasso fits least squares with an absolute penalty or bounds: the
// lasso, the elastic net and bounded ridge regression.
package lasso

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/solve/search"
	"github.com/ridge/ridge/internal/spec"
)

// Fit chooses λ and α for each target and fits there. Where that leaves plain least squares, solve fits it.
func Fit(p *plan.Problem, solve func(*plan.Problem) (*plan.Solution, error)) (*plan.Solution, error) {
	folds, err := p.RuleFolds()
	if err != nil {
		return nil, err
	}
	s, err := newStudy(p, folds)
	if err != nil {
		return nil, err
	}
	choices, warnings, err := search.Choose(p, func(target int, alpha float64) (search.Walker, error) { return s.newWalker(target, alpha) })
	if err != nil {
		return nil, err
	}
	f := &finisher{study: s, solve: solve}
	f.solution = &plan.Solution{Solver: string(spec.CD), Scales: s.whole.scales, Warnings: warnings}
	for target, choice := range choices {
		fit, err := f.finish(target, choice)
		if err != nil {
			return nil, err
		}
		choice.Describe(&fit)
		f.solution.Fits = append(f.solution.Fits, fit)
	}
	return f.solution, nil
}

// A finisher makes the fits that are reported.
type finisher struct {
	*study
	solve        func(*plan.Problem) (*plan.Solution, error)
	solution     *plan.Solution
	leastSquares *plan.Solution // once it is needed
	onRows       *study         // once it is needed
}

// Cp needs a fit by least squares, which past this many terms is made only for a rule that asks for it.
const mostCpTerms = 2000

func (f *finisher) finish(target int, choice search.Choice) (result.Fit, error) {
	fit := f.NewFit(target)
	// Of the many fits of a wide design at λ = 0, that of least norm may break a bound that the lasso's keeps.
	if choice.Lambda == 0 && !f.Spec.HasBounds() && (f.Spec.Bound == 0 || !f.Wide) {
		return f.unpenalised(fit, target)
	}
	w, kept := choice.Walker.(*walker)
	if !kept {
		var err error
		if w, err = f.alone().newWalker(target, choice.Alpha); err != nil {
			return fit, err
		}
	}
	steps, err := f.trace(w, []float64{choice.Lambda})
	if err != nil {
		return fit, err
	}
	if w.guided() {
		f.solution.Solver = string(spec.LARS)
	}
	if _, tall := f.whole.source.(*reduced); tall && math.IsNaN(w.noise) && len(f.Terms) <= mostCpTerms {
		w.noise = f.leastSquaresNoise(target)
	}
	gauge := w.gauge(steps[0].DF, steps[0].RSS)
	fit.Estimates, fit.DF, fit.RSS = steps[0].Estimates, steps[0].DF, gauge.RSS
	fit.R2, fit.Sigma, fit.Criteria = gauge.R2(f.total(f.whole, target)), gauge.Sigma(), gauge.Criteria()
	return fit, nil
}

// alone returns the study without its folds.
func (s *study) alone() *study {
	alone := *s
	alone.folds = nil
	return &alone
}

func (f *finisher) unpenalised(blank result.Fit, target int) (result.Fit, error) {
	if f.leastSquares == nil {
		solution, err := f.solve(f.LeastSquares())
		if err != nil {
			return blank, err
		}
		f.leastSquares, f.solution.Warnings = solution, append(f.solution.Warnings, solution.Warnings...)
	}
	fit := f.leastSquares.Fits[target]
	fit.Select, fit.Curve = blank.Select, nil
	return fit, nil
}

// trace fits all the rows exactly at each λ, from the largest. Cross products
// lose digits where terms in the fit are nearly dependent or the fit is nearly
// perfect, and such steps are made again from the rows.
func (f *finisher) trace(w *walker, lambdas []float64) ([]result.Step, error) {
	const mostInflation, leastResidual = 1e5, 1e-6
	steps, inflations, err := w.trace(lambdas)
	if _, tall := w.whole.source.(*reduced); err != nil || !tall {
		return steps, err
	}
	first := 0
	for first < len(steps) && inflations[first] <= mostInflation && steps[first].RSS >= leastResidual*f.total(f.whole, w.target) {
		first++
	}
	if first == len(steps) {
		return steps, nil
	}
	if f.Moments != nil {
		if slices.Max(inflations) > 100*mostInflation {
			return nil, fmt.Errorf("the terms in the fit of %s are too nearly dependent to get 8 digits from moments; "+
				"fit from the rows, or give a larger --lambda", f.Targets[w.target])
		}
		return steps, nil
	}
	if f.onRows == nil {
		if f.onRows, err = studyRows(f.Problem, nil); err != nil {
			return nil, err
		}
	}
	if w, err = f.onRows.newWalker(w.target, w.alpha); err != nil {
		return nil, err
	}
	again, _, err := w.trace(lambdas[first:])
	return append(steps[:first], again...), err
}

func (w *walker) trace(lambdas []float64) (steps []result.Step, inflations []float64, err error) {
	steps, inflations = make([]result.Step, len(lambdas)), make([]float64, len(lambdas))
	sums, err := w.follow(w.runs[:1], lambdas, descent.Exact, func(l int, solver *descent.Solver) {
		steps[l] = result.Step{Lambda: lambdas[l], DF: solver.DF(), Deviance: math.NaN(), Estimates: w.estimates(w.target, solver.Slopes())}
		inflations[l] = solver.Inflation()
	})
	if err != nil {
		return nil, nil, err
	}
	for l, rss := range sums[0] {
		steps[l].RSS, steps[l].GCV = rss, w.gauge(steps[l].DF, rss).Score(spec.GCV)
	}
	return steps, inflations, nil
}

// Paths fits each target at the given values of λ, or else at the knots for
// --solver lars and along a default sequence for any other.
func Paths(p *plan.Problem) (*plan.Trace, error) {
	s, err := newStudy(p, nil)
	if err != nil {
		return nil, err
	}
	f := &finisher{study: s, solution: &plan.Solution{}}
	trace := &plan.Trace{Scales: s.whole.scales}
	for target, name := range p.Targets {
		w, err := s.newWalker(target, search.Alphas(p)[0])
		if err != nil {
			return nil, err
		}
		lambdas, err := search.Sequence(p, w)
		if err != nil {
			return nil, err
		}
		if err := p.Need(int64(8*len(lambdas))*int64(len(p.Terms)*len(p.Targets)), "the path", "give --lambda fewer values"); err != nil {
			return nil, err
		}
		steps, err := f.trace(w, lambdas)
		if err != nil {
			return nil, err
		}
		slices.Reverse(steps)
		trace.Paths = append(trace.Paths, result.Path{Target: name, Steps: steps})
	}
	trace.Warnings = f.solution.Warnings
	return trace, nil
}
