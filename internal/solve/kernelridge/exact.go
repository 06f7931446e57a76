package kernelridge

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/tune"
)

// Past this condition number of K + λI, rounding would show in the predictions.
const mostCondition = 1e12

// atOneLambda reports whether nothing that is asked for needs a spectrum.
func atOneLambda(p *plan.Problem) bool {
	return p.Selection() == "fixed" && p.Spec.Solver != spec.Eigen && !p.LeavesOut && p.Spec.Kernel.Kind != spec.Sigmoid
}

// exactFits is each target's exact fit, with the rows multiplied by √w.
type exactFits struct {
	spectrum.Coefficients
	solver   spec.Solver
	chosen   []spectrum.Chosen
	gauges   []tune.Gauge
	warnings []string
	source   *decomposition // nil on Cholesky's route
}

func (s *sample) fitExactly(f kernel.Function) (*plan.Solution, error) {
	var fits *exactFits
	var err error
	if atOneLambda(s.Problem) {
		fits, err = s.byCholesky(f, s.Spec.Lambda[0])
	}
	if fits == nil && err == nil {
		fits, err = s.bySpectrum(f)
	}
	if err != nil {
		return nil, err
	}
	return s.solution(f, fits), nil
}

// weighted returns √w, and √w times each target about its mean (targets × rows) with those means.
func (s *sample) weighted() (roots []float64, y linalg.Dense, means []float64) {
	means = make([]float64, s.held.Y.Cols)
	if s.Intercept {
		means, _ = design.Dense(s.held.Response(new(linalg.Dense))).Spread(s.Team, s.held.W)
	}
	return s.held.RootWeights(), s.weightedAbout(means), means
}

func (s *sample) weightedAbout(means []float64) linalg.Dense {
	roots, y := s.held.RootWeights(), s.held.Response(new(linalg.Dense)).Transposed(s.Team)
	for k, mean := range means {
		for i, root := range roots {
			y.Set(k, i, root*(y.At(k, i)-mean))
		}
	}
	return y
}

// fixedColumns returns the intercept's weighted column as a row, or no row without an intercept.
func (s *sample) fixedColumns(roots []float64) linalg.Dense {
	return linalg.Of(len(s.Estimates(0, nil)), len(roots), roots)
}

func (s *sample) gram(f kernel.Function) (*spectrum.Gram, error) {
	roots, y, _ := s.weighted()
	k := f.At(s.z).Matrix(s.Team, s.z)
	if !simd.AllFinite(k.Data) || simd.MaxAbs(k.Data) > 1e150 {
		return nil, unusableError{errors.New("the kernel's values overflow; give a smaller --gamma or --degree, or standardise the terms")}
	}
	if s.held.W != nil {
		linalg.ScaleBoth(s.Team, roots, k)
	}
	return spectrum.NewGram(s.Team, k, s.fixedColumns(roots), y)
}

// byCholesky returns nil where K + λI is not safely positive definite.
func (s *sample) byCholesky(f kernel.Function, lambda float64) (*exactFits, error) {
	fits := &exactFits{solver: spec.Cholesky, chosen: slices.Repeat([]spectrum.Chosen{{Lambda: lambda, Score: math.NaN()}}, len(s.Targets))}
	residual, small := math.NaN(), s.z.Rows < refinedRows
	if refined := s.WantsDF() || small; refined || !s.byRefinement(f, lambda, &fits.Coefficients) {
		gram, err := s.gram(f)
		if err != nil {
			return nil, err
		}
		factored, err := gram.Factor(s.Team, lambda)
		if err != nil || factored.Condition > mostCondition {
			return nil, s.Team.Err()
		}
		if fits.Coefficients = factored.Coefficients; refined {
			residual = factored.Residual(s.Team)
		}
	}
	for k := range s.Targets {
		rss := math.Pow(lambda*math.Sqrt(simd.SumSquares(fits.Alpha.Row(k))), 2)
		fits.gauges = append(fits.gauges, tune.Gauge{Rows: float64(s.z.Rows), Residual: residual, RSS: rss, Noise: math.NaN()})
	}
	return fits, s.Team.Err()
}

// A decomposition is a sample's spectrum under one kernel.
type decomposition struct {
	*sample
	*spectrum.Dual
	function kernel.Function
}

func (s *sample) decompose(f kernel.Function, vectors bool) (*decomposition, error) {
	gram, err := s.gram(f)
	if err != nil {
		return nil, err
	}
	dual, err := gram.Decompose(s.Team, spectrum.UseFor(s.Spec.Select, vectors || len(s.Targets) > 8))
	return &decomposition{sample: s, Dual: dual, function: f}, err
}

func (d *decomposition) choose() ([]spectrum.Chosen, []string, error) {
	chosen, warnings, err := d.Choose(d.Team, spectrum.Search{
		Spec: &d.Spec, Targets: d.Targets, Intercept: d.Intercept, Weight: d.held.TotalWeight(), Unit: 1,
		LeaveOneOut:   func(lambdas []float64) (linalg.Dense, error) { return d.LeaveOneOut(d.Team, lambdas) },
		CrossValidate: d.crossValidate,
	})
	if errors.Is(err, tune.ErrUndefined) {
		err = unusableError{err}
	}
	return chosen, warnings, err
}

func (s *sample) bySpectrum(f kernel.Function) (*exactFits, error) {
	d, err := s.decompose(f, s.LeavesOut || !f.Definite())
	if err != nil {
		return nil, err
	}
	fits := &exactFits{solver: spec.Eigen, source: d}
	if fits.chosen, fits.warnings, err = d.choose(); err != nil {
		return nil, err
	}
	picks := make([]spectrum.Pick, len(fits.chosen))
	for k, choice := range fits.chosen {
		if !(d.Condition(choice.Lambda) <= mostCondition) {
			return nil, unusableError{fmt.Errorf("at λ = %v this kernel's matrix is singular to the precision of the arithmetic; give a --lambda of at least %.0e, or leave it out",
				choice.Lambda, 20*d.Top/mostCondition)}
		}
		picks[k] = spectrum.Pick{Target: k, Lambda: choice.Lambda}
		fits.gauges = append(fits.gauges, d.Gauge(picks[k]))
	}
	fits.Coefficients, err = d.Solve(s.Team, picks)
	return fits, err
}

// crossValidate scales, decomposes and solves each fold from its own training rows.
func (d *decomposition) crossValidate(lambdas []float64) (sums []linalg.Dense, weights []float64, err error) {
	folds, err := d.Folds()
	if err != nil {
		return nil, nil, err
	}
	for fold := range folds.Count {
		train, test := folds.Split(d.held, fold)
		trainRows, err := train.Hold(d.Team)
		testRows, testErr := test.Hold(d.Team)
		if err := errors.Join(err, testErr); err != nil {
			return nil, nil, err
		}
		errs, err := heldOut(d.Problem, d.function, trainRows, testRows, lambdas)
		if err != nil {
			return nil, nil, err
		}
		sums, weights = append(sums, errs), append(weights, testRows.TotalWeight())
		d.Team.Progress("cross-validating", float64(fold+1)/float64(folds.Count))
	}
	return sums, weights, nil
}

// heldOut returns the weighted sums of squared errors (targets × λ) on test of the fits to train.
func heldOut(p *plan.Problem, f kernel.Function, train, test *design.Held, lambdas []float64) (linalg.Dense, error) {
	s, err := ofRows(p, train)
	if err != nil {
		return linalg.Dense{}, err
	}
	gram, err := s.gram(f)
	if err != nil {
		return linalg.Dense{}, err
	}
	roots, _, means := s.weighted()
	tested := s.of(p, test)
	products, testRoots := f.At(s.z).Matrix(p.Team, tested.z), test.RootWeights()
	for i, root := range testRoots {
		simd.MulElem(products.Row(i), products.Row(i), roots)
		simd.Scale(root, products.Row(i))
	}
	return gram.HeldOut(p.Team, products, s.fixedColumns(testRoots), tested.weightedAbout(means), lambdas)
}

// unweigh turns each α into the coefficients of the kernel's columns, and returns the intercepts.
func (s *sample) unweigh(c spectrum.Coefficients, picks []spectrum.Pick) []float64 {
	roots, _, means := s.weighted()
	intercepts := make([]float64, len(picks))
	for i, pick := range picks {
		simd.MulElem(c.Alpha.Row(i), c.Alpha.Row(i), roots)
		intercepts[i] = means[pick.Target] + simd.Sum(c.Gamma.Row(i))
	}
	return intercepts
}

func (s *sample) solution(f kernel.Function, fits *exactFits) *plan.Solution {
	machine := &kernel.Machine{Scaling: s.scaling, Function: f, Points: s.z, Coefficients: fits.Alpha}
	solution := &plan.Solution{Solver: string(fits.solver), Kernel: machine, Warnings: fits.warnings}
	picks, inference := make([]spectrum.Pick, len(s.Targets)), s.Spec.Inference == spec.WithInference && f.Definite()
	for k := range picks {
		picks[k].Target = k
	}
	_, y, _ := s.weighted()
	for k, intercept := range s.unweigh(fits.Coefficients, picks) {
		fit, gauge := s.NewFit(k), fits.gauges[k].WithRepeats(s.repeats)
		fits.chosen[k].Describe(&fit, gauge, simd.SumSquares(y.Row(k)), s.Spec.Select)
		fit.Estimates = s.Estimates(intercept, nil)
		fit.DF = gauge.Rows - gauge.Residual - float64(len(fit.Estimates))
		solution.Fits, inference = append(solution.Fits, fit), inference && fit.Lambda > 0
	}
	if inference {
		machine.Weights = s.held.RootWeights()
		simd.MulElem(machine.Weights, machine.Weights, machine.Weights)
	}
	if s.repeats > 0 {
		solution.Warnings = append(solution.Warnings, tune.RepeatsWarning(s.repeats))
	}
	if s.LeavesOut {
		solution.LeaveOneOut = func() (linalg.Dense, []int64, error) {
			errors := fits.source.Rowwise(s.Team).Errors(s.Team, fits.chosen[0].Lambda)
			return linalg.Of(s.z.Rows, errors.Rows, spectrum.Predictions(&s.held.Outcomes, errors)), s.held.Index, s.Team.Err()
		}
	}
	return solution
}
