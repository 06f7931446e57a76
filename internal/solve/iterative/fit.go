package iterative

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// Fit solves a Gaussian ridge regression by conjugate gradients, at the given λ
// or at the one that cross-validation chooses. What needs the trace of the hat
// matrix is left undefined.
func Fit(p *plan.Problem) (*plan.Solution, error) {
	s, err := newStudy(p)
	if err != nil {
		return nil, err
	}
	solution := &plan.Solution{Solver: string(spec.CG), Scales: s.whole.scales}
	for target := range p.Targets {
		solution.Fits = append(solution.Fits, p.NewFit(target))
	}
	if p.Spec.Select != "" {
		if solution.Warnings, err = s.choose(solution.Fits); err != nil {
			return nil, err
		}
	} else {
		for target := range solution.Fits {
			solution.Fits[target].Lambda = p.Spec.Lambda[0]
		}
	}
	smallest := math.Inf(1)
	for _, fit := range solution.Fits {
		smallest = min(smallest, fit.Lambda)
	}
	if err := s.checkDetermined(smallest); err != nil {
		return nil, err
	}
	return solution, share(p.Team, "solving", len(p.Targets), func(t team.Team, target int) error {
		g, fit := s.whole.regression(t, target), &solution.Fits[target]
		step, err := g.solve(fit.Lambda, make([]float64, len(g.right)))
		fit.Estimates, fit.RSS, fit.R2 = step.Estimates, step.RSS, tune.Gauge{RSS: step.RSS}.R2(g.total)
		p.Penalty.Report(fit, nil)
		return err
	})
}

// choose fills in each fit's λ and curve, and returns warnings.
func (s *study) choose(fits []result.Fit) ([]string, error) {
	curves, folds, err := s.curves()
	if err != nil {
		return nil, err
	}
	var edges tune.EdgeCount
	for target, curve := range curves {
		choice, err := curve.Best(s.Spec.Folds.OneSE)
		if err != nil {
			return nil, err
		}
		edges.Note(s.Targets[target], choice)
		fit := &fits[target]
		fit.Lambda, fit.Criteria = choice.Lambda, map[spec.Rule]float64{spec.CV: choice.Value(curve.Scores)}
		fit.Curve = curve.Points(slices.Repeat([]float64{math.NaN()}, len(curve.Lambdas)))
	}
	warnings := edges.Warnings(len(s.Spec.Lambda) > 0)
	if s.DefaultRule() {
		warnings = append(warnings, fmt.Sprintf("the design is solved by iteration, not decomposed, so λ was chosen by "+
			"%d-fold cross-validation; give --select cv to ask for that", folds))
	}
	return warnings, nil
}

// solve improves u until it solves the regression at λ.
func (g *regression) solve(lambda float64, u []float64) (result.Step, error) {
	if err := g.system(lambda).Solve(g.team, g.right, u); err != nil {
		return result.Step{}, err
	}
	nan := math.NaN()
	return result.Step{Lambda: lambda, DF: nan, GCV: nan, Deviance: nan, RSS: g.rss(u), Estimates: g.estimates(u)}, nil
}

// checkDetermined refuses terms without a penalty that depend on each other, as
// iteration would quietly return one of many answers. They show themselves by
// not coming back from a system whose solution is known.
func (s *study) checkDetermined(lambda float64) error {
	g := s.whole.regression(s.Team, 0)
	system, rng := g.system(lambda), rand.New(rand.NewPCG(1, 1))
	known := make([]float64, len(g.right))
	for j, penalty := range system.Penalty {
		if system.Diagonal[j] = 0; penalty == 0 && g.factor[j] != 0 {
			known[j], system.Diagonal[j] = 1+rng.Float64(), g.weight
		}
	}
	if !slices.ContainsFunc(known, isNonzero) {
		return nil
	}
	clear(system.Penalty)
	right, found := make([]float64, len(known)), make([]float64, len(known))
	g.multiply(known, right)
	if err := system.Reduce(s.Team, right, found, 1e-13); err != nil {
		return err
	}
	var dependent []string
	for j := range known {
		if math.Abs(found[j]-known[j]) > 1e-4 {
			dependent = append(dependent, s.Terms[j])
		}
	}
	if dependent == nil {
		return nil
	}
	return &StallError{Dependent: dependent}
}

// pathSteps is the number of λ on a path where none are given.
const pathSteps = 30

// Paths is Fit at every λ of a list, or of a range taken from the data.
func Paths(p *plan.Problem) (*plan.Trace, error) {
	s, err := newStudy(p)
	if err != nil {
		return nil, err
	}
	lambdas := tune.Sorted(p.Spec.Lambda)
	if len(lambdas) == 0 {
		low, high, total := s.span()
		lambdas = floats.LogSpan(make([]float64, pathSteps), low/1e3, 1e3*max(high, total/float64(s.response.Rows)))
	}
	if err := p.Need(int64(8*len(lambdas))*int64(len(p.Terms)*len(p.Targets)), "the path", "give --lambda fewer values"); err != nil {
		return nil, err
	}
	if err := s.checkDetermined(lambdas[0]); err != nil {
		return nil, err
	}
	trace := &plan.Trace{Scales: s.whole.scales, Paths: make([]result.Path, len(p.Targets))}
	return trace, share(p.Team, "tracing", len(p.Targets), func(t team.Team, target int) error {
		steps, err := s.whole.regression(t, target).trace(lambdas)
		trace.Paths[target] = result.Path{Target: p.Targets[target], Steps: steps}
		return err
	})
}

// trace solves at increasing λ. Each solution starts from the shared iterations, so it seldom needs more than checking.
func (g *regression) trace(lambdas []float64) ([]result.Step, error) {
	shared := g.shifted(lambdas, slices.Clone)
	steps, u := make([]result.Step, len(lambdas)), make([]float64, len(g.right))
	for l, lambda := range slices.Backward(lambdas) {
		if start := shared.at(lambda, aim/100); start != nil {
			u = start
		}
		var err error
		if steps[l], err = g.solve(lambda, u); err != nil {
			return nil, err
		}
	}
	return steps, nil
}
