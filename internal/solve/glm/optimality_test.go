package glm

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
)

var mixtures = flag.Int("mixtures", 300, "how many random problems to check")

func oneOf[T any](rng *rand.Rand, values ...T) T { return values[rng.IntN(len(values))] }

// randomExample mixes family, shape, storage, weights, penalty, bounds and solver.
func randomExample(seed uint64) example {
	rng := rand.New(rand.NewPCG(seed, 1))
	chance := func(n int) bool { return rng.IntN(n) == 0 }
	e := example{
		seed: seed, rows: oneOf(rng, 30, 60, 400), terms: oneOf(rng, 4, 12, 80), storage: oneOf(rng, "dense", "dense", "streamed", "sparse"),
		weights: chance(2), noIntercept: chance(5), unit: oneOf(rng, 0, 0, 1e-3, 1e3),
	}
	s := &e.spec
	switch s.Family = oneOf(rng, spec.Binomial, spec.Multinomial, spec.Poisson); s.Family {
	case spec.Binomial:
		e.classes, e.offset = 2, chance(3)
	case spec.Multinomial:
		e.classes = oneOf(rng, 2, 3, 4)
	default:
		e.offset = chance(2)
	}
	if e.level = oneOf(rng, 0, 3.0); !e.noIntercept && chance(4) {
		e.level = 1e4
	}
	s.Lambda, s.NoStandardize = []float64{oneOf(rng, 0.02, 1, 20)}, chance(3)
	s.L1Ratio = oneOf(rng, nil, nil, []float64{0.4}, []float64{1})
	if chance(3) {
		s.Lower = []spec.TermValue{{Glob: oneOf(rng, "x3", "*"), Value: oneOf(rng, 0, -0.1)}, {Glob: "x0", Value: 0.05}}
		s.Upper = []spec.TermValue{{Glob: "x3", Value: 0.1}}
	}
	smooth := !s.HasL1() && !s.HasBounds()
	switch {
	case chance(3):
		s.PenaltyFactors = []spec.TermValue{{Glob: "x0", Value: 0}, {Glob: "x3", Value: 4}}
	case smooth && chance(3):
		s.PenaltyMatrix = &spec.PenaltyMatrix{Differences: 1}
	}
	if s.GlmnetScale = s.PenaltyMatrix == nil && chance(5); s.GlmnetScale {
		s.Lambda[0] /= float64(e.rows)
	}
	if smooth && e.storage != "streamed" {
		s.Solver = oneOf(rng, "", "", spec.CG, spec.CD, spec.Cholesky)
	}
	s.Inference = oneOf(rng, spec.WithInference, spec.NoInference)
	return e
}

func TestRandomMixturesMeetTheOptimalityConditions(t *testing.T) {
	separated := 0
	for seed := range uint64(*mixtures) {
		e := randomExample(seed)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			x, o := e.draw()
			p := e.pose(t, x, o)
			solution, err := Fit(p)
			if errors.Is(err, errSeparated) && p.Penalty.Unpenalised() {
				separated++
			} else if err != nil {
				t.Fatalf("%+v: %v", e, err)
			} else if err := checkOptimal(p, x, &o, solution); err != nil {
				t.Fatalf("%+v by %s: %v", e, solution.Solver, err)
			}
		})
	}
	if separated > *mixtures/100 {
		t.Errorf("%d problems were called separated", separated)
	}
}

// residuals returns w·(y − mean) for each fit and row, and the deviance, from the definitions.
func residuals(p *plan.Problem, x linalg.Dense, o *design.Outcomes, solution *plan.Solution) (r linalg.Dense, deviance float64) {
	r, eta := linalg.New(len(solution.Fits), x.Rows), make([]float64, len(solution.Fits))
	for i := range x.Rows {
		for k, fit := range solution.Fits {
			eta[k] = floats.Dot(fit.Estimates, p.Estimates(1, x.Row(i)))
			if o.Offset != nil {
				eta[k] += o.Offset[i]
			}
		}
		y, w := o.Y.At(i, 0), o.Weight(i)
		if p.Classes == nil {
			mean := math.Exp(eta[0])
			r.Set(0, i, w*(y-mean))
			deviance += 2 * w * (y*math.Log(max(y, 1)/mean) - y + mean)
			continue
		}
		all := append(make([]float64, len(p.Classes)-len(eta)), eta...)
		floats.AddConst(-floats.LogSumExp(all), all)
		deviance -= 2 * w * all[int(y)]
		for k := range eta {
			class := len(all) - len(eta) + k
			if r.Set(k, i, -w*math.Exp(all[class])); class == int(y) {
				r.Row(k)[i] += w
			}
		}
	}
	return r, deviance
}

// checkOptimal checks a solution against the Karush–Kuhn–Tucker conditions of the documented objective.
func checkOptimal(p *plan.Problem, x linalg.Dense, o *design.Outcomes, solution *plan.Solution) error {
	r, deviance := residuals(p, x, o, solution)
	if got := solution.Fits[0].Deviance; !(math.Abs(got-deviance) <= 1e-7*(1+deviance)) {
		return fmt.Errorf("deviance = %v, want %v", got, deviance)
	}
	const tolerance = 2e-7
	for k, fit := range solution.Fits {
		lambda, size := fit.Lambda, tolerance*math.Sqrt(o.TotalWeight())
		if p.Spec.GlmnetScale {
			lambda *= o.TotalWeight()
		}
		if sum := floats.Sum(r.Row(k)); p.Intercept && math.Abs(sum) > size {
			return fmt.Errorf("the residuals of fit %d sum to %v", k, sum)
		}
		slopes, beta := fit.Estimates[len(fit.Estimates)-x.Cols:], make([]float64, x.Cols)
		floats.MulTo(beta, slopes, solution.Scales)
		for j, scale := range solution.Scales {
			if scale == 0 {
				if slopes[j] != 0 {
					return fmt.Errorf("the constant term %d has the slope %v", j, slopes[j])
				}
				continue
			}
			z := x.Column(j)
			if p.Intercept {
				floats.AddConst(-stat.Mean(z, o.W), z)
			}
			floats.Scale(1/scale, z)
			downhill, l1 := floats.Dot(z, r.Row(k))-lambda*(1-fit.L1Ratio)*squaredGradient(p, beta, j), lambda*fit.L1Ratio*p.Penalty.Factors[j]
			if excess := violation(p, j, slopes[j], downhill, l1); !(excess <= size*floats.Norm(z, 2)/math.Sqrt(float64(x.Rows))) {
				return fmt.Errorf("fit %d, term %d at %v violates its condition by %v", k, j, slopes[j], excess)
			}
		}
	}
	return nil
}

func squaredGradient(p *plan.Problem, beta []float64, j int) (gradient float64) {
	gamma := p.Penalty.Matrix
	if gamma.Rows == 0 {
		return p.Penalty.Factors[j] * beta[j]
	}
	for i := range gamma.Rows {
		gradient += gamma.At(i, j) * floats.Dot(gamma.Row(i), beta)
	}
	return gradient
}

// violation returns how fast the objective falls as a slope moves in the better direction that its bounds allow.
func violation(p *plan.Problem, j int, slope, downhill, l1 float64) float64 {
	up, down := downhill-l1, -downhill-l1
	if slope > 0 {
		down = -up
	} else if slope < 0 {
		up = -down
	}
	switch bounds := p.Penalty; {
	case bounds.Lower == nil:
	case slope < bounds.Lower[j] || slope > bounds.Upper[j]:
		return math.Inf(1)
	case bounds.Lower[j] == bounds.Upper[j]:
		return 0
	case slope == bounds.Lower[j]:
		return up
	case slope == bounds.Upper[j]:
		return down
	}
	return max(up, down)
}
