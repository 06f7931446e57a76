// Package kernelridge is kernel ridge regression: exact, or on features that approximate the kernel.
package kernelridge

import (
	"errors"

	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// A solver fits a linear problem by whichever route suits it.
type solver = func(*plan.Problem) (*plan.Solution, error)

// Fit chooses the kernel's parameters and λ, and solves. An approximation's features are handed to solve.
func Fit(p *plan.Problem, solve solver) (*plan.Solution, error) {
	if p.Moments != nil {
		return nil, plan.NeedsRows("--kernel")
	}
	var (
		rows *sample
		fit  func(kernel.Function) (*plan.Solution, error)
		err  error
	)
	if p.Spec.Kernel.Approx == "" {
		rows, err = holdAll(p)
		fit = func(f kernel.Function) (*plan.Solution, error) { return rows.fitExactly(f) }
	} else {
		rows, err = drawSample(p)
		fit = func(f kernel.Function) (*plan.Solution, error) { return rows.approximate(p, f, solve) }
	}
	if err != nil {
		return nil, err
	}
	candidates, warnings := candidatesOf(p.Spec.Kernel), []string(nil)
	if searchesWidth(p.Spec.Kernel) {
		if candidates, warnings, err = rows.searchWidths(candidates); err != nil {
			return nil, err
		}
	}
	best, err := bestOf(p, candidates, fit)
	if err != nil {
		return nil, err
	}
	best.Scales, best.Warnings = rows.scales, append(warnings, best.Warnings...)
	for i := range best.Fits {
		best.Fits[i].Settings = append(settingsOf(best.Kernel.Function), best.Fits[i].Settings...)
	}
	best.Kernel.Function = best.Kernel.Function.Plain()
	return best, nil
}

// bestOf fits each candidate and returns the fit with the lowest score. A
// candidate that cannot be fitted is passed over, unless none can.
func bestOf(p *plan.Problem, candidates []kernel.Function, fit func(kernel.Function) (*plan.Solution, error)) (*plan.Solution, error) {
	var best *plan.Solution
	var failure error
	for i, f := range candidates {
		solution, err := fit(f)
		switch {
		case errors.As(err, new(unusableError)):
			failure = err
		case err != nil:
			return nil, err
		case best == nil || score(solution, p.Spec.Select) < score(best, p.Spec.Select):
			best = solution
		}
		p.Team.Progress("trying kernels", float64(i+1)/float64(len(candidates)))
	}
	if best == nil {
		return nil, failure
	}
	return best, nil
}

// An unusableError says that one kernel cannot be fitted, where another might.
type unusableError struct{ error }

func score(solution *plan.Solution, rule spec.Rule) float64 {
	var sum float64
	for _, fit := range solution.Fits {
		sum += fit.Criteria[rule]
	}
	return sum
}

func settingsOf(f kernel.Function) []result.Setting {
	gamma, coef0 := result.Setting{Name: "gamma", Value: f.Gamma}, result.Setting{Name: "coef0", Value: f.Coef0}
	switch f.Kind {
	case spec.Linear:
		return nil
	case spec.Poly:
		return []result.Setting{gamma, {Name: "degree", Value: f.Degree}, coef0}
	case spec.Sigmoid:
		return []result.Setting{gamma, coef0}
	case spec.Matern:
		return []result.Setting{{Name: "length_scale", Value: f.LengthScale}, {Name: "nu", Value: f.Nu}}
	default:
		return []result.Setting{gamma}
	}
}
