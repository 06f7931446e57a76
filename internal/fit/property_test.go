package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// eachShape runs a test on tall, square and wide samples.
func eachShape(t *testing.T, test func(t *testing.T, s sample)) {
	for seed, shape := range [][2]int{{30, 4}, {14, 11}, {12, 11}, {10, 18}} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) { test(t, drawSample(uint64(seed), shape[0], shape[1])) })
	}
}

func TestLeaveOneOutEqualsRefits(t *testing.T) {
	eachShape(t, func(t *testing.T, s sample) {
		for _, solver := range []spec.Solver{"", spec.SVD} {
			summary := mustFit(t, s.source(), weighted(spec.Spec{Select: spec.LOO, Lambda: list(1e-7, 0.5, 40), Solver: solver})).Summary
			for _, point := range summary.Fits[0].Curve {
				var sum, weight float64
				for i, w := range s.w {
					miss := s.miss(i, s.rowsWhere(func(k int) bool { return k != i }).exact(point.Lambda, summary.Scales))
					sum, weight = sum+w*miss*miss, weight+w
				}
				near(t, "score", 1e-8, list(point.Score), sum/weight)
			}
		}
	})
}

func TestCrossValidationEqualsRefits(t *testing.T) {
	eachShape(t, func(t *testing.T, s sample) {
		folds := make([]float64, len(s.y))
		for i := range folds {
			folds[i] = float64(i % 3)
		}
		for _, base := range []spec.Spec{
			{},
			{NoStandardize: true},
			{NoStandardize: true, Inference: spec.NoInference, PenaltyFactors: []spec.TermValue{{Glob: "x1", Value: 0}}},
			{Kernel: spec.Kernel{Kind: spec.RBF, Gamma: list(0.05)}},
		} {
			folded := base
			folded.Lambda, folded.Folds = list(0.5, 40), spec.Folds{Column: "fold"}
			for _, point := range firstFit(t, s.source(data.Numbers("fold", folds)), weighted(folded)).Curve {
				var sum, weight float64
				for fold := range 3 {
					base.Lambda = list(point.Lambda)
					test := s.rowsWhere(func(i int) bool { return i%3 == fold })
					refit := mustFit(t, s.rowsWhere(func(i int) bool { return i%3 != fold }).source(), weighted(base))
					for i, prediction := range predicted(t, refit, test) {
						miss := test.y[i] - prediction
						sum, weight = sum+test.w[i]*miss*miss, weight+test.w[i]
					}
				}
				near(t, "score", 1e-9, list(point.Score), sum/weight)
			}
		}
	})
}

func TestContinuousSearchFindsTheMinimum(t *testing.T) {
	s := drawSample(5, 25, 12)
	for _, rule := range []spec.Rule{spec.REML, spec.LOO, spec.CV, spec.GCV, spec.AIC, spec.BIC, spec.Cp} {
		found := firstFit(t, s.source(), weighted(spec.Spec{Select: rule}))
		around := firstFit(t, s.source(), weighted(spec.Spec{Select: rule, Lambda: list(found.Lambda*0.9999, found.Lambda, found.Lambda*1.0001)}))
		near(t, string(rule), 1e-9, list(found.Lambda, found.Criteria[rule]), around.Lambda, around.Criteria[rule])
	}
}

func TestIntegerWeightsRepeatRows(t *testing.T) {
	eachShape(t, func(t *testing.T, s sample) {
		var repeated []int
		for i := range s.w {
			s.w[i] = float64(i % 4)
			repeated = append(repeated, slices.Repeat([]int{i}, i%4)...)
		}
		for _, formula := range []string{"y ~ . - w", "y ~ . - w - 1"} {
			want := firstFit(t, s.rows(repeated...).source(), spec.Spec{Formula: formula, Lambda: list(2)})
			near(t, formula, 1e-9, firstFit(t, s.source(), weighted(spec.Spec{Formula: formula, Lambda: list(2)})).Estimates, want.Estimates...)
		}
	})
}

func TestUnitsDoNotChangeStandardisedFits(t *testing.T) {
	eachShape(t, func(t *testing.T, s sample) {
		before := firstFit(t, s.source(), weighted(spec.Spec{Select: spec.GCV}))
		for _, unit := range []float64{1e-200, 1e-7, 1e9, 1e200} {
			scaled := s.rowsWhere(func(int) bool { return true })
			for i := range scaled.y {
				scaled.x[1][i] *= unit
			}
			after := firstFit(t, scaled.source(), weighted(spec.Spec{Select: spec.GCV}))
			after.Estimates[2] *= unit
			after.StdErrors[2] *= unit
			near(t, fmt.Sprint("estimates at ", unit), 1e-6, after.Estimates, before.Estimates...)
			near(t, fmt.Sprint("errors at ", unit), 1e-6, after.StdErrors, before.StdErrors...)
		}
	})
}

func TestTallAndWideRoutesAgree(t *testing.T) {
	s := drawSample(3, 50, 60)
	for i, noise := range drawSample(9, 50, 0).y {
		s.y[i] += 5 * noise
	}
	for name, wide := range map[string]spec.Spec{
		"reml":         {},
		"no intercept": {Formula: "y ~ . - 1", Select: spec.GCV},
		"factors":      {PenaltyFactors: []spec.TermValue{{Glob: "x1?", Value: 3}, {Glob: "x2", Value: 0}}, Inference: spec.NoInference},
		"one λ":        {Lambda: list(3), Inference: spec.NoInference, PenaltyFactors: []spec.TermValue{{Glob: "x2", Value: 0}}},
		"bands":        {Bands: []spec.Band{{Name: "some", Glob: "x*2*"}}},
		"df":           {DF: 7},
	} {
		tall := wide
		tall.Solver = spec.CG // which works from moments
		a, b := firstFit(t, s.source(), weighted(wide)), firstFit(t, s.source(), weighted(tall))
		near(t, name, 1e-4, slices.Concat(list(a.Lambda, a.DF, a.RSS, a.Sigma), a.Estimates, a.StdErrors, a.PosteriorSDs),
			slices.Concat(list(b.Lambda, b.DF, b.RSS, b.Sigma), b.Estimates, b.StdErrors, b.PosteriorSDs)...)
	}
}

func TestThreadsChangeNoByte(t *testing.T) {
	for _, s := range []sample{drawSample(1, 70_000, 30), drawSample(2, 250, 400)} {
		for _, rule := range []spec.Rule{spec.REML, spec.LOO, spec.CV} {
			describe := func(threads int) string {
				return fmt.Sprint(mustFit(t, s.source(), weighted(spec.Spec{Select: rule, Lambda: list(0.1, 10, 1000), Threads: threads})).Summary)
			}
			if describe(1) != describe(5) {
				t.Errorf("%s on %d rows depends on the threads", rule, len(s.y))
			}
		}
	}
}

func TestRepeatedRowsDoNotHideTheNoise(t *testing.T) {
	for _, terms := range []int{19, 40} {
		s := drawSample(4, 20, terms)
		twice := s.rows(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 6)
		s.w[6] *= 2
		summary := mustFit(t, twice.source(), weighted(spec.Spec{})).Summary
		near(t, "λ", 1e-6, list(summary.Fits[0].Lambda), firstFit(t, s.source(), weighted(spec.Spec{})).Lambda)
		if summary.Rows != 21 || !strings.Contains(strings.Join(summary.Warnings, ""), "repeat") {
			t.Errorf("rows = %d, warnings = %q", summary.Rows, summary.Warnings)
		}
	}
}

func TestTargetsAreFittedAsIfAlone(t *testing.T) {
	s, other := drawSample(6, 60, 6), drawSample(7, 60, 1)
	for i := range other.y {
		other.y[i] += s.x[0][i] - s.x[3][i]
	}
	source := s.source(data.Numbers("z", other.y))
	for name, given := range map[string]spec.Spec{
		"loo": {Select: spec.LOO}, "cv": {Select: spec.CV}, "glmnet": {GlmnetScale: true},
		"bands": {Bands: []spec.Band{{Name: "one", Glob: "x1"}}},
	} {
		given.Inference, given.Formula = spec.WithInference, "y + z ~ ."
		both := mustFit(t, source, weighted(given)).Summary.Fits[1]
		given.Formula = "z ~ . - y"
		alone := firstFit(t, source, weighted(given))
		near(t, name, 1e-6, slices.Concat(both.Estimates, both.StdErrors), slices.Concat(alone.Estimates, alone.StdErrors)...)
	}
}

func TestBandsByOtherRulesBeatOneLambda(t *testing.T) {
	for _, given := range []spec.Spec{{Select: spec.GCV}, {Select: spec.LOO}, {Select: spec.CV, Lambda: list(1, 10, 100)}} {
		given.Formula = "progression"
		one := firstFit(t, diabetes, given).Criteria[given.Select]
		given.Bands = []spec.Band{{Name: "age", Glob: "age"}}
		if banded := firstFit(t, diabetes, given).Criteria[given.Select]; !(banded < one) {
			t.Errorf("%s: %v with bands, %v without", given.Select, banded, one)
		}
	}
}

func TestPathHoldsTheFits(t *testing.T) {
	eachShape(t, func(t *testing.T, s sample) {
		paths, err := Paths(t.Context(), s.source(), weighted(spec.Spec{}))
		if err != nil {
			t.Fatal(err)
		}
		steps := paths.Paths[0].Steps
		for _, step := range []int{0, len(steps) / 2, len(steps) - 1} {
			near(t, "estimates", 1e-8, steps[step].Estimates, s.exact(steps[step].Lambda, paths.Scales)...)
		}
		if rank := math.Min(float64(len(s.x)), float64(len(s.y)-1)); steps[0].DF < rank-0.1 || steps[len(steps)-1].DF > 0.1 {
			t.Errorf("df runs from %v to %v", steps[0].DF, steps[len(steps)-1].DF)
		}
	})
}

func TestRefusals(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Model(cancelled, diabetes, spec.Spec{Formula: "progression"}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	for want, given := range map[string]spec.Spec{
		"--memory":        {Memory: 1000, Select: spec.GCV},
		"--df 30":         {DF: 30},
		"matches no term": {PenaltyFactors: []spec.TermValue{{Glob: "z*"}}},
		"exactly":         {Select: spec.AIC},
		"outnumber":       {PenaltyFactors: []spec.TermValue{{Glob: "x*"}}, Lambda: list(1)},
	} {
		if _, err := Model(t.Context(), drawSample(1, 10, 18).source(), weighted(given)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestManyTargetsGetEachTargetsOwnScores(t *testing.T) {
	for _, s := range []sample{drawSample(1, 300, 40), drawSample(2, 40, 90)} {
		others := drawSample(3, len(s.y), 20)
		columns, left := []data.Vector{}, "y"
		for k, column := range others.x {
			columns, left = append(columns, data.Numbers(fmt.Sprint("z", k), column)), fmt.Sprint(left, " + z", k)
		}
		given := weighted(spec.Spec{Select: spec.LOO, Lambda: tune.Grid(0.01, 1e5)})
		alone := firstFit(t, s.source(), given)
		given.Formula = left + " ~ ."
		for l, point := range firstFit(t, s.source(columns...), given).Curve {
			near(t, "score", 1e-8, list(point.Score), alone.Curve[l].Score)
		}
	}
}

func TestALargeFactorGivesTheSlopeWithinItsLevels(t *testing.T) {
	const rows, levels = 400_000, 130 // two batches of compressed rows
	s, codes := drawSample(5, rows, 1), make([]float64, rows)
	sums, counts := make([][2]float64, levels), make([]float64, levels)
	for i := range codes {
		level := i * levels / rows
		codes[i], counts[level] = float64(level), counts[level]+1
		sums[level][0], sums[level][1] = sums[level][0]+s.x[0][i], sums[level][1]+s.y[i]
	}
	// At λ = 0 the slope is that within the levels.
	var xy, xx float64
	for i, code := range codes {
		level := int(code)
		x, y := s.x[0][i]-sums[level][0]/counts[level], s.y[i]-sums[level][1]/counts[level]
		xy, xx = xy+x*y, xx+x*x
	}
	fit := firstFit(t, s.source(data.Numbers("g", codes)), spec.Spec{Formula: "y ~ x1 + factor(g)", Lambda: list(0)})
	near(t, "slope", 1e-11, fit.Estimates[1:2], xy/xx)
}

func TestLeaveOneOutNeedsNoEigenvectors(t *testing.T) {
	s := drawSample(4, 230, 260)
	for _, lambdas := range [][]float64{{0.1, 30, 1e4}, {1e-30, 30}} {
		request := weighted(spec.Spec{Select: spec.LOO, Lambda: lambdas, Inference: spec.NoInference})
		got := firstFit(t, s.source(), request)
		request.Inference = spec.WithInference
		for l, point := range firstFit(t, s.source(), request).Curve {
			near(t, "score", 1e-10, list(got.Curve[l].Score), point.Score)
		}
	}
}

func TestIterationIsRefusedWhereItsVectorsWouldNotFit(t *testing.T) {
	const rows, terms = 5000, 50_000
	x, y := &data.Sparse{Rows: rows, Columns: terms, Starts: []int64{0}}, mat.NewVecDense(rows, nil)
	for i := range rows {
		x.Starts, x.Indices, x.Values = append(x.Starts, int64(i+1)), append(x.Indices, int32(i)), append(x.Values, 1)
		y.SetVec(i, float64(i%7))
	}
	_, err := Model(t.Context(), data.Matrix(x, y), spec.Spec{Memory: 5 << 20})
	if err == nil || !strings.Contains(err.Error(), "iterating") {
		t.Errorf("error = %v", err)
	}
}
