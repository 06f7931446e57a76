package fit

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// diabetesKnots is from scikit-learn's lars_path on the standardised terms, times the number of rows.
var diabetesKnots = list(0, 27.550451455911215, 45.8795330286174, 106.97404205043681, 115.15860737646705, 420.07994519522873,
	1449.9016829986233, 1866.5830012457538, 2735.8168469068323, 6645.06225320605, 9521.586836004491, 18696.751640427607, 19960.7332690446)

func lassoOf(s spec.Spec) spec.Spec {
	s.Formula, s.L1Ratio = "progression", list(1)
	return s
}

// The reference is scikit-learn's ElasticNet with a tolerance of 1e-15.
func TestElasticNetMatchesScikitLearn(t *testing.T) {
	fit := firstFit(t, diabetes, spec.Spec{Formula: "progression", L1Ratio: list(0.3), Lambda: list(100)})
	near(t, "slopes", 1e-10, fit.Estimates[1:], 0.014506639059401224, -18.128522436042076, 5.06313192345476, 0.999935716942163,
		-0.07745755653786435, -0.12087871821993838, -0.7039740343058816, 4.247740844631939, 37.88427146437258, 0.3843528404706712)
}

func TestLARSFindsEveryKnot(t *testing.T) {
	paths, err := Paths(t.Context(), diabetes, lassoOf(spec.Spec{Solver: spec.LARS}))
	if err != nil {
		t.Fatal(err)
	}
	var lambdas, df []float64
	for _, step := range paths.Paths[0].Steps {
		lambdas, df = append(lambdas, step.Lambda), append(df, step.DF)
	}
	near(t, "knots", 1e-9, lambdas, diabetesKnots...)
	near(t, "df", 0, df, 10, 9, 9, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
}

func TestCriteriaOfTheLassoAreLeastAtAKnot(t *testing.T) {
	for solver, tolerance := range map[spec.Solver]float64{"": 1e-9, spec.CD: 1e-3} {
		fit := firstFit(t, diabetes, lassoOf(spec.Spec{Select: spec.BIC, Solver: solver}))
		near(t, "λ and df", tolerance, list(fit.Lambda, fit.DF), diabetesKnots[5], 7)
	}
}

func TestLassoMeetsDFAndBound(t *testing.T) {
	fit := firstFit(t, diabetes, lassoOf(spec.Spec{DF: 4}))
	near(t, "λ and df", 1e-7, list(fit.Lambda, fit.DF), diabetesKnots[8], 4)

	summary := mustFit(t, diabetes, lassoOf(spec.Spec{Bound: 90})).Summary
	var norm float64
	for j := 1; j < len(summary.Terms); j++ {
		norm += math.Abs(summary.Coefficient(0, j).Standardized)
	}
	near(t, "‖β‖₁", 1e-9, list(norm), 90)

	slack, plain := firstFit(t, diabetes, lassoOf(spec.Spec{Bound: 1e4})), firstFit(t, diabetes, spec.Spec{Formula: "progression", Lambda: list(0)})
	near(t, "a slack bound", 1e-10, append(slack.Estimates, slack.Lambda), append(plain.Estimates, 0)...)

	if _, err := Model(t.Context(), diabetes, lassoOf(spec.Spec{DF: 11})); err == nil || !strings.Contains(err.Error(), "more than the 10") {
		t.Errorf("--df 11 of 10 terms: %v", err)
	}
}

// Bounds that do not bind leave ridge regression, which the other route solves.
func TestSlackBoundsGiveRidgeRegression(t *testing.T) {
	for _, terms := range []int{6, 40, 200} {
		source := drawSample(3, 30, terms).source()
		for _, s := range []spec.Spec{
			{Lambda: list(2)},
			{DF: 4.5, PenaltyFactors: []spec.TermValue{{Glob: "x2", Value: 0}, {Glob: "x3", Value: 5}}},
			{Formula: "y ~ . - 1", Lambda: list(0.01, 0.1, 1), GlmnetScale: true, Folds: spec.Folds{Count: 4}},
			{Lambda: list(1, 10, 100), NoStandardize: true, Folds: spec.Folds{Count: 3, TimeOrdered: true}},
		} {
			want := firstFit(t, source, weighted(s))
			s.Lower = []spec.TermValue{{Glob: "*", Value: -1e9}}
			got := firstFit(t, source, weighted(s))
			near(t, fmt.Sprint(terms, " terms: estimates"), 1e-7, got.Estimates, want.Estimates...)
			near(t, "λ, df, RSS and R²", 1e-6, list(got.Lambda, got.DF, got.RSS, got.R2), want.Lambda, want.DF, want.RSS, want.R2)
			near(t, "cv", 1e-5, list(got.Criteria[spec.CV]), want.Criteria[spec.CV])
		}
	}
}

func foldColumn(rows, folds int) data.Vector {
	column := make([]float64, rows)
	for i := range column {
		column[i] = float64(i % folds)
	}
	return data.Numbers("fold", column)
}

func TestLassoCrossValidationMatchesSeparateFits(t *testing.T) {
	const rows, folds = 45, 3
	for _, terms := range []int{5, 90} {
		all := drawSample(4, rows, terms)
		for _, s := range []spec.Spec{{L1Ratio: list(0.5)}, {L1Ratio: list(1), Solver: spec.LARS}} {
			s.Lambda, s.Folds.Column = list(0.5, 20), "fold"
			curve := firstFit(t, all.source(foldColumn(rows, folds)), weighted(s)).Curve
			for _, point := range curve {
				want := all.heldOutError(folds, func(train sample) []float64 {
					return firstFit(t, train.source(), weighted(spec.Spec{L1Ratio: s.L1Ratio, Lambda: list(point.Lambda)})).Estimates
				})
				near(t, fmt.Sprint(terms, " terms at λ = ", point.Lambda), 1e-5, list(point.Score), want)
			}
		}
	}
}

// With every slope positive, the lasso is least squares less λ·H⁻¹·scales, so an extrapolation to λ = 0 must give least squares.
func TestLassoKeepsItsDigitsOnNearlyDependentTerms(t *testing.T) {
	s := drawSample(5, 60, 3)
	for i := range s.y {
		s.x[1][i] = s.x[0][i] + 1e-5*s.x[1][i]
		s.y[i] = s.x[0][i] + 2*s.x[1][i] + 3*s.x[2][i] + 1e-7*math.Sin(float64(i))
	}
	one := firstFit(t, s.source(), weighted(spec.Spec{L1Ratio: list(1), Lambda: list(1e-9)})).Estimates
	two := firstFit(t, s.source(), weighted(spec.Spec{L1Ratio: list(1), Lambda: list(2e-9)})).Estimates
	for j := range one {
		one[j] += one[j] - two[j]
	}
	near(t, "slopes", 1e-8, one[1:], s.exact(0, make([]float64, 4))[1:]...)
}

func TestEachTargetGetsItsOwnLassoUnlessShared(t *testing.T) {
	s := drawSample(6, 50, 8)
	source := s.source(data.Numbers("z", drawSample(7, 50, 1).y))
	both := spec.Spec{Formula: "y + z ~ .", L1Ratio: list(0.5, 1)}
	for k, fit := range mustFit(t, source, weighted(both)).Summary.Fits {
		alone := firstFit(t, source, weighted(spec.Spec{Formula: []string{"y ~ . - z", "z ~ . - y"}[k], L1Ratio: both.L1Ratio}))
		near(t, fit.Target, 1e-6, append(fit.Estimates, fit.Lambda, fit.L1Ratio), append(alone.Estimates, alone.Lambda, alone.L1Ratio)...)
	}
	both.L1Ratio, both.Lambda = list(1), list(0.1, 3, 30)
	apart := mustFit(t, source, weighted(both)).Summary.Fits
	both.SharedLambda = true
	shared := mustFit(t, source, weighted(both)).Summary.Fits
	var sums []float64
	for l := range both.Lambda {
		near(t, "each target's own score", 1e-9, list(shared[0].Curve[l].Score, shared[1].Curve[l].Score), apart[0].Curve[l].Score, apart[1].Curve[l].Score)
		sums = append(sums, apart[0].Curve[l].Score+apart[1].Curve[l].Score)
	}
	best := both.Lambda[slices.Index(sums, slices.Min(sums))]
	near(t, "the shared λ", 0, list(shared[0].Lambda, shared[1].Lambda), best, best)
	if best == apart[0].Lambda {
		t.Error("the first target alone would choose the same λ, so nothing is tested")
	}
}

func TestLassoDoesNotDependOnThreadsOrNeedMuchMemory(t *testing.T) {
	source := drawSample(8, 40, 600).source()
	var fits []result.Fit
	for _, s := range []spec.Spec{{Threads: 1}, {Threads: 3}, {Memory: 1 << 20}} {
		s.L1Ratio = list(0.8)
		fits = append(fits, firstFit(t, source, weighted(s)))
	}
	if !reflect.DeepEqual(fits[0].Curve, fits[1].Curve) || !slices.Equal(fits[0].Estimates, fits[1].Estimates) {
		t.Error("one thread and three differ")
	}
	near(t, "with folds taken in turn", 1e-4, list(fits[2].Lambda, fits[2].RSS), fits[0].Lambda, fits[0].RSS)
}

func TestAConstantTargetHasNoSlopesByAnyEstimator(t *testing.T) {
	for _, terms := range []int{3, 30} {
		s := drawSample(9, 20, terms)
		s.y = slices.Repeat(list(0.1), 20)
		for _, method := range []spec.Spec{
			{L1Ratio: list(1)}, {L1Ratio: list(0.5), GlmnetScale: true}, {L1Ratio: list(1), Solver: spec.LARS},
			{Lower: []spec.TermValue{{Glob: "*"}}}, {Estimator: spec.EarlyStop}, {Estimator: spec.Subset, Size: 2},
		} {
			near(t, fmt.Sprintf("%+v", method), 1e-15, firstFit(t, s.source(), weighted(method)).Estimates, append(list(0.1), make([]float64, terms)...)...)
		}
	}
}
