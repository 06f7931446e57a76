package kernelridge

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

func featureCount(p *plan.Problem) int { return cmp.Or(p.Spec.Kernel.Features, 1000) }

// approximate fits all of p's rows on features drawn with the sample. The
// features are a design like any other, made block by block as the rows stream past.
func (s *sample) approximate(p *plan.Problem, f kernel.Function, solve solver) (*plan.Solution, error) {
	random := rand.New(rand.NewPCG(p.Spec.Seed, 0x66656174757265))
	machine := &kernel.Machine{Scaling: s.scaling, Function: f}
	var whitening linalg.Dense
	if p.Spec.Kernel.Approx == spec.Fourier {
		machine.Points, machine.Phases = f.DrawWaves(len(p.Terms), featureCount(p), random)
	} else if machine.Points, whitening = f.Landmarks(p.Team, s.z, featureCount(p), random); !f.Definite() || !simd.AllFinite(whitening.Data) {
		return nil, unusableError{fmt.Errorf("--approx nystrom needs a kernel that is finite and positive definite, and this %s kernel is not", f.Kind)}
	}
	linear, err := onFeatures(p, machine, whitening)
	if err != nil {
		return nil, err
	}
	solution, err := s.whitenLast(p, linear, machine, whitening, solve)
	if solution == nil && err == nil {
		solution, err = solve(linear)
	}
	if err != nil {
		return nil, err
	}
	machine.Coefficients = linalg.New(len(solution.Fits), machine.Points.Rows)
	for k := range solution.Fits {
		fit, fixed := &solution.Fits[k], len(p.Estimates(0, nil))
		copy(machine.Coefficients.Row(k), fit.Estimates[fixed:])
		fit.Estimates, fit.StdErrors, fit.PosteriorSDs = fit.Estimates[:fixed], nil, nil
	}
	if whitening.Rows > 0 {
		linalg.SolveTriangular(p.Team, linalg.Right, linalg.AsIs, whitening, machine.Coefficients)
	}
	if solution.Kernel = machine; solution.Posterior != nil {
		machine.Whitening = whitening
	}
	return solution, p.Team.Err()
}

// onFeatures restates a problem as plain ridge regression on a machine's
// columns, times whitening⁻ᵀ unless that is empty.
func onFeatures(p *plan.Problem, machine *kernel.Machine, whitening linalg.Dense) (*plan.Problem, error) {
	linear, columns := *p, machine.Columns()
	linear.Spec.Kernel, linear.Features, linear.Terms = spec.Kernel{}, true, make([]string, columns.Count())
	for j := range linear.Terms {
		linear.Terms[j] = fmt.Sprint("feature ", j+1)
	}
	linear.Data = design.MapTerms(p.Data, columns.Count(), func() func(x, out linalg.Dense) {
		var z linalg.Dense
		return func(x, out linalg.Dense) {
			z = z.Resized(x.Rows, x.Cols)
			machine.Apply(x, z)
			if columns.Fill(z, 0, out); whitening.Rows > 0 {
				linalg.SolveTriangular(p.Team.Solo(), linalg.Right, linalg.Transposed, whitening, out)
			}
		}
	})
	var err error
	linear.Penalty, err = penalty.Resolve(spec.Spec{NoStandardize: true}, penalty.Terms{Names: linear.Terms, Intercept: p.Intercept})
	return &linear, err
}

// whitenLast halves the work of a Nyström fit that needs only moments, by
// whitening the landmarks' moments in place of every row. That magnifies their
// rounding, so it returns nil unless the rounding stays far below λ.
func (s *sample) whitenLast(p, linear *plan.Problem, machine *kernel.Machine, whitening linalg.Dense, solve solver) (*plan.Solution, error) {
	given := &p.Spec
	if whitening.Rows == 0 || given.Family != spec.Gaussian || p.LeavesOut || given.Select == spec.LOO || given.Select == spec.CV ||
		p.Data.Shape().Rows < 4*int64(whitening.Rows) {
		return nil, nil
	}
	// The moments err by a rounding of Σw·k², and the whitening by up to the inverse of the landmarks' least eigenvalue.
	largest := machine.Function.Self(machine.Points.Row(0))
	leastLambda := 1e4 * 0x1p-53 * s.weight * largest * largest * linalg.CholeskyCondition(whitening, 1)
	if len(given.Lambda) > 0 && slices.Max(given.Lambda) < leastLambda || len(given.Lambda) == 0 && leastLambda > 1e-5*s.weight*largest {
		return nil, nil
	}
	raw, err := onFeatures(p, machine, linalg.Dense{})
	if err != nil {
		return nil, err
	}
	if err := p.Need(8*moments.Bytes(len(raw.Terms), len(p.Targets)), "the features' moments", "give fewer --features"); err != nil {
		return nil, err
	}
	m, err := moments.Of(p.Team, raw.Data)
	if err != nil {
		return nil, err
	}
	m.Whiten(p.Team, whitening)
	summed := *linear
	summed.Moments = []*moments.Moments{m}
	solution, err := solve(&summed)
	if err != nil || slices.ContainsFunc(solution.Fits, func(fit result.Fit) bool { return fit.Lambda < leastLambda }) {
		return nil, p.Team.Err() // the rows may succeed where the moments did not
	}
	return solution, nil
}
