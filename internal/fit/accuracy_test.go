package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/spec"
)

// drawCollinear returns terms whose singular values fall evenly to about 1/condition.
func drawCollinear(seed uint64, rows, terms int, condition float64) sample {
	random, s := rand.New(rand.NewPCG(seed, 9)), drawSample(seed, rows, 0)
	s.x = make([][]float64, terms)
	for j := range s.x {
		s.x[j] = make([]float64, rows)
	}
	rank := min(rows, terms)
	for k := range rank {
		size, hidden := math.Pow(condition, -float64(k)/float64(rank-1)), make([]float64, rows)
		for i := range hidden {
			hidden[i] = random.NormFloat64()
			s.y[i] += hidden[i]
		}
		for _, x := range s.x {
			load := size * random.NormFloat64()
			for i := range x {
				x[i] += load * hidden[i]
			}
		}
	}
	return s
}

// isExact checks a fit against 600-bit arithmetic, and returns its solver.
func isExact(t *testing.T, s sample, given spec.Spec) string {
	t.Helper()
	summary := mustFit(t, s.source(), weighted(given)).Summary
	near(t, "estimates", 1e-10, summary.Fits[0].Estimates, s.exact(summary.Fits[0].Lambda, summary.Scales)...)
	return summary.Solver
}

func TestNearlyDependentTerms(t *testing.T) {
	for _, shape := range [][2]int{{80, 8}, {12, 20}, {70_000, 8}} {
		for _, condition := range []float64{1e2, 1e4, 1e7, 1e11} {
			for _, inference := range []spec.Inference{spec.WithInference, spec.NoInference} {
				if shape[0] > 1000 && (condition != 1e4 || inference == spec.WithInference) {
					continue // exact arithmetic is slow
				}
				t.Run(fmt.Sprint(shape, condition, inference), func(t *testing.T) {
					s := drawCollinear(1, shape[0], shape[1], condition)
					isExact(t, s, spec.Spec{Lambda: list(10 / condition / condition), Inference: inference})
				})
			}
		}
	}
}

func TestSearchFindsASignalInAFaintDirection(t *testing.T) {
	s := drawCollinear(2, 200, 5, 1e10)
	for _, rule := range []spec.Rule{spec.REML, spec.LOO, spec.CV, spec.GCV, spec.Cp, spec.HKB} {
		isExact(t, s, spec.Spec{Select: rule})
		if fit := firstFit(t, s.source(), weighted(spec.Spec{Select: rule})); fit.DF < 4.5 {
			t.Errorf("%s keeps %v of 5 degrees of freedom", rule, fit.DF)
		}
	}
}

func TestAwkwardColumns(t *testing.T) {
	for name, change := range map[string]func(s sample, i int){
		"timestamps":  func(s sample, i int) { s.x[0][i] += 1.7e12 },
		"scales":      func(s sample, i int) { s.x[0][i] *= 1e9; s.x[1][i] *= 1e-9 },
		"many scales": func(s sample, i int) { s.x[0][i] *= 1e-12; s.x[2][i] *= 1e12 },
		"drift":       func(s sample, i int) { s.x[0][i] += 1e5 * float64(i); s.x[1][i] += 1e5 * float64(i) },
		"weights":     func(s sample, i int) { s.w[i] = math.Pow(10, float64(i*i%13-6)) },
		"duplicates":  func(s sample, i int) { s.x[0][i] = s.x[1][i] },
		"huge target": func(s sample, i int) { s.y[i] *= 1e150 },
		"tiny target": func(s sample, i int) { s.y[i] *= 1e-150 },
		"perfect fit": func(s sample, i int) { s.y[i] = 1 + s.x[0][i] + s.x[1][i] - s.x[2][i] + 1e-9*s.y[i] },
	} {
		t.Run(name, func(t *testing.T) {
			s := drawSample(3, 90, 3)
			for i := range s.y {
				change(s, i)
			}
			for _, given := range []spec.Spec{{}, {Lambda: list(1e-9)}, {NoStandardize: true}, {NoStandardize: true, Lambda: list(1e-9), Inference: spec.NoInference},
				{NoStandardize: true, Lambda: list(1e-17)}} {
				if name != "duplicates" || given.Lambda == nil || given.Lambda[0] > 1e-12 {
					isExact(t, s, given)
				}
			}
		})
	}
}

func TestOrdinaryDataStaysOnTheFastRoute(t *testing.T) {
	s := drawSample(4, 300, 6)
	if solver := isExact(t, s, spec.Spec{Lambda: list(1), Inference: spec.NoInference}); solver != "cholesky" {
		t.Errorf("one λ: %s", solver)
	}
	s.x[0] = s.x[1] // an exact dependence is ordinary too
	if solver := isExact(t, s, spec.Spec{}); solver != "eigen" {
		t.Errorf("search: %s", solver)
	}
}

func TestDependentTermsGetTheLeastNorm(t *testing.T) {
	s := drawSample(5, 40, 4)
	for i := range s.y {
		s.x[0][i] += 1000
		s.x[2][i] = s.x[0][i] + s.x[1][i] // rounded, so dependent only as far as the data can say
	}
	summary := mustFit(t, s.source(), weighted(spec.Spec{Lambda: list(0)})).Summary
	near(t, "estimates", 1e-5, summary.Fits[0].Estimates, s.exact(1e-6, summary.Scales)...)
	if len(summary.Warnings) != 1 || !strings.Contains(summary.Warnings[0], "x1, x2, x3;") {
		t.Errorf("warnings = %q", summary.Warnings)
	}
}

func TestLeaveOneOutRefitsARowOfLeverageOne(t *testing.T) {
	s := drawSample(6, 30, 3)
	s.x[2] = make([]float64, 30)
	s.x[2][7] = 1
	summary := mustFit(t, s.source(), weighted(spec.Spec{Select: spec.LOO, Lambda: list(1e-13)})).Summary
	var sum, weight float64
	for i, w := range s.w {
		miss := s.miss(i, s.rowsWhere(func(k int) bool { return k != i }).exact(1e-13, summary.Scales))
		sum, weight = sum+w*miss*miss, weight+w
	}
	near(t, "score", 1e-9, list(summary.Fits[0].Criteria[spec.LOO]), sum/weight)
}

func TestSinglePrecisionProductsLoseNoDigits(t *testing.T) {
	for name, s := range map[string]sample{"ordinary": drawSample(7, 1500, 420), "collinear": drawCollinear(7, 1300, 400, 1e4)} {
		for _, unit := range []float64{1, 1e30, 1e-60} {
			for i := range s.y {
				s.x[0][i] *= unit
			}
			given := weighted(spec.Spec{Lambda: list(1e-3)})
			want := firstFit(t, s.source(), given)
			given.Inference = spec.NoInference
			got := firstFit(t, s.source(), given)
			near(t, name, 1e-8, append(got.Estimates, got.RSS), append(want.Estimates, want.RSS)...)
		}
	}
}

func TestASquareDesignStaysOnTheFastRoute(t *testing.T) {
	s := drawSample(3, 420, 420)
	for _, x := range s.x {
		x[1] = x[0] + 1e-4*x[1] // two rows all but equal make a faint direction
	}
	if summary := mustFit(t, s.source(), spec.Spec{Formula: "y ~ . - w", Lambda: list(1e3, 1e4)}).Summary; summary.Solver != "eigen" {
		t.Errorf("solver = %s", summary.Solver)
	}
}

func TestAVanishingLambdaOnWideDataGivesTheLeastNorm(t *testing.T) {
	s := drawSample(4, 30, 40)
	request := weighted(spec.Spec{Lambda: list(0), Solver: spec.SVD})
	want := firstFit(t, s.source(), request).Estimates
	for exponent := -12; exponent > -60; exponent -= 3 {
		request.Lambda = list(math.Pow10(exponent))
		near(t, "estimates", 1e-9, firstFit(t, s.source(), request).Estimates, want...)
	}
}
