// Package glm is penalised binomial, multinomial and Poisson regression.
//
// One loop serves every family and penalty: it replaces the deviance by a
// weighted sum of squares, has a stepper minimise that plus the penalty, and
// halves the step until the objective falls. Cholesky's method serves ridge
// penalties on few terms, conjugate gradients on many, and coordinate descent an
// L1 part or bounds. A wide ridge problem is first restated in as many terms as it has rows.
package glm

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/solve/search"
	"github.com/ridge/ridge/internal/spec"
)

// Fit chooses λ and solves.
func Fit(p *plan.Problem) (*plan.Solution, error) {
	st, err := newStudy(p)
	if err != nil {
		return nil, err
	}
	choices, warnings, err := st.choose()
	if err != nil {
		return nil, err
	}
	solution := &plan.Solution{Warnings: warnings}
	for target, chosen := range choices {
		w, ok := chosen.Walker.(*walker)
		if !ok {
			if w, err = st.newWalker(target, chosen.Alpha); err != nil {
				return nil, err
			}
		}
		w.folds = nil
		if err := w.conclude(chosen, solution); err != nil {
			return nil, err
		}
	}
	solution.Warnings = slices.Compact(solution.Warnings)
	return solution, nil
}

// A choice is the penalty chosen for one target.
type choice struct {
	search.Choice
	// bands, if not nil, holds the λ of each band, and score is the rule's there. Lambda is then 1.
	bands []float64
	score float64
}

func (st *study) choose() ([]choice, []string, error) {
	var choices []choice
	if !st.choosesBands() {
		found, warnings, err := search.Choose(st.Problem, func(target int, alpha float64) (search.Walker, error) { return st.newWalker(target, alpha) })
		for _, one := range found {
			choices = append(choices, choice{Choice: one})
		}
		return choices, warnings, err
	}
	var walkers []*walker
	for target := range st.Targets {
		w, err := st.newWalker(target, 0)
		if err != nil {
			return nil, nil, err
		}
		if walkers = append(walkers, w); st.Spec.SharedLambda && len(walkers) < len(st.Targets) {
			continue
		}
		bands, score, err := st.chooseBands(walkers)
		if err != nil {
			return nil, nil, err
		}
		for _, w := range walkers {
			w.folds = nil
			choices = append(choices, choice{search.Choice{Lambda: 1, Walker: w}, bands, score})
		}
		walkers = nil
	}
	return choices, nil, nil
}

// settle makes a fit that is to be reported, and returns its follower.
func (w *walker) settle(lambda float64, bands []float64) (*follower, error) {
	f, least := w.all, lambda
	if bands != nil {
		f.weigh(bands)
		least = slices.Min(bands)
	}
	if f.basis == nil || f.basis.accurate(least*f.unit) || lambda == 0 {
		return f, f.fit(lambda, reported)
	}
	// The basis is too rough, so its fit only starts one in the original terms.
	if err := f.fit(lambda, scored); err != nil {
		return nil, err
	}
	direct, err := w.followAsIs(w.whole, w.Penalty, f.alpha)
	if err != nil {
		return nil, err
	}
	if bands != nil {
		direct.weigh(bands)
	}
	if err := direct.loop.leapTo(direct.point(f.estimates(), direct.origin)); err != nil {
		return nil, err
	}
	return direct, direct.fit(lambda, reported)
}

// conclude adds a target's fits to a solution.
func (w *walker) conclude(chosen choice, solution *plan.Solution) error {
	f, err := w.settle(chosen.Lambda, chosen.bands)
	if err != nil {
		return err
	}
	fit, in := w.NewFit(w.target), (*information)(nil)
	switch {
	case w.smoothPenalty(f.alpha) && w.Spec.Inference == spec.WithInference:
		in, err = w.inform(f, mostDecomposed)
		fit.DF = in.df()
	case w.Spec.Inference == spec.NoInference && w.Selection() == "fixed":
		fit.DF, err = w.degreesOfFreedom(f, mostStored)
	default:
		fit.DF, err = w.degreesOfFreedom(f, mostDecomposed)
	}
	if err != nil {
		return err
	}
	fit.Sigma, fit.Deviance, fit.Criteria = 1, 2*f.answer.loss, f.criteria(fit.DF)
	chosen.Describe(&fit)
	if w.Penalty.Report(&fit, chosen.bands); chosen.bands != nil && w.Spec.Select == spec.CV {
		fit.Criteria[spec.CV] = chosen.score
	}
	found, fits := f.estimates(), slices.Repeat([]result.Fit{fit}, w.loss.Fits)
	for k := range fits {
		fits[k].Class, fits[k].Estimates = w.class(k), w.Estimates(found.intercepts[k], found.slopes.Row(k))
	}
	if in != nil {
		if err := w.infer(f, in, fits, solution); err != nil {
			return err
		}
	}
	solution.Fits, solution.Warnings = append(solution.Fits, fits...), append(solution.Warnings, w.warnings(f)...)
	solution.Solver, solution.Scales = f.solverName(), w.scales()
	return nil
}

// infer adds standard errors to a target's fits, and the posterior to a solution that has only one.
func (w *walker) infer(f *follower, in *information, fits []result.Fit, solution *plan.Solution) error {
	const copies = 4
	if f.basis != nil {
		if err := w.Need(copies*8*int64(f.width())*int64(len(w.Terms)), "finding the standard errors", "use --no-inference"); err != nil {
			return err
		}
	}
	r := f.newReadout()
	if len(fits)*len(w.Targets) == 1 {
		solution.Posterior = r.posterior(in)
	}
	sampling, posterior := in.covariances()
	for k := range fits {
		fits[k].StdErrors, fits[k].PosteriorSDs = w.Estimates(r.deviations(sampling[k], false)), w.Estimates(r.deviations(posterior[k], true))
	}
	return w.Team.Err()
}

// class returns the class that a fit is for, if the target has classes.
func (st *study) class(fit int) string {
	if st.Classes == nil {
		return ""
	}
	return st.Classes[len(st.Classes)-st.loss.Fits+fit]
}

func (st *study) scales() []float64 {
	return st.Penalty.Scales(st.whole.weight, st.whole.means, st.whole.squares)
}

// warnings says so if a follower's last fit is one of many.
func (st *study) warnings(f *follower) []string {
	if f.basis != nil && f.cost.strength.Squared == 0 {
		return []string{"the terms outnumber the rows, so at λ = 0 the estimates are those of least norm"}
	}
	var names []string
	for _, j := range f.cost.dependent {
		if f.basis != nil {
			j = f.basis.kept[j]
		}
		names = append(names, st.Terms[j])
	}
	if names == nil || st.Features {
		return nil
	}
	return []string{fmt.Sprintf("these terms are dependent and not penalised, so their estimates are those of least norm: %s", result.List(names))}
}

// Paths returns the fits of each target or class along λ. Bands and splines share each λ.
func Paths(p *plan.Problem) (*plan.Trace, error) {
	st, err := newStudy(p)
	if err != nil {
		return nil, err
	}
	trace := new(plan.Trace)
	for target := range p.Targets {
		w, err := st.newWalker(target, search.Alphas(p)[0])
		if err != nil {
			return nil, err
		}
		if err := w.trace(trace); err != nil {
			return nil, err
		}
	}
	trace.Warnings = slices.Compact(trace.Warnings)
	return trace, nil
}

// trace adds a target's paths. The default sequence ends early once the rows are fitted all but perfectly.
func (w *walker) trace(trace *plan.Trace) error {
	lambdas, err := search.Sequence(w.Problem, w)
	if err != nil {
		return err
	}
	if err := w.Need(2*8*int64(len(lambdas))*int64(w.whole.order()), "this path", "give fewer values of --lambda"); err != nil {
		return err
	}
	paths, listed := make([]result.Path, w.loss.Fits), len(w.Spec.Lambda) > 0
	for l, lambda := range lambdas {
		f, err := w.settle(lambda, nil)
		if l > 0 && !listed && stalled(err) {
			break
		} else if err != nil {
			return err
		}
		df, err := w.degreesOfFreedom(f, mostFactored)
		if err != nil {
			return err
		}
		found := f.estimates()
		for k := range paths {
			paths[k].Steps = append(paths[k].Steps, result.Step{
				Lambda: lambda, DF: df, RSS: math.NaN(), GCV: math.NaN(), Deviance: 2 * f.answer.loss,
				Estimates: w.Estimates(found.intercepts[k], found.slopes.Row(k)),
			})
		}
		trace.Warnings = append(trace.Warnings, w.warnings(f)...)
		w.Team.Progress("following λ", float64(l+1)/float64(len(lambdas)))
		if !listed && w.saturated(f) {
			break
		}
	}
	for k := range paths {
		paths[k].Target, paths[k].Class = w.Targets[w.target], w.class(k)
		slices.Reverse(paths[k].Steps)
	}
	trace.Paths, trace.Scales = append(trace.Paths, paths...), w.scales()
	return nil
}
