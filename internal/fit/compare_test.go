package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// The reference tunes each method by a fit of its own on each fold's training rows.
// The two shapes go by way of moments and of rows.
func TestComparisonIsNested(t *testing.T) {
	const rows, folds = 48, 4
	for _, terms := range []int{5, 18} {
		drawn := drawSample(1, rows+10, terms)
		all, test := drawn.rowsWhere(func(i int) bool { return i < rows }), drawn.rowsWhere(func(i int) bool { return i >= rows })
		byColumn := spec.Folds{Column: "fold"}
		comparison, err := Compare(t.Context(), all.source(foldColumn(rows, folds)), test.source(), weighted(spec.Spec{Folds: byColumn}))
		if err != nil || len(comparison.Methods) != len(methods) {
			t.Fatalf("%+v, %v", comparison, err)
		}
		for k, m := range methods {
			s := weighted(spec.Spec{Lambda: m.lambda, L1Ratio: m.l1Ratio, Estimator: m.estimator})
			estimate := func(train sample) []float64 {
				if !m.tuned {
					return firstFit(t, train.source(), s).Estimates
				}
				s.Folds = byColumn
				return firstFit(t, train.source(foldColumn(len(train.y), len(train.y)*folds/rows)), s).Estimates
			}
			line, estimates := comparison.Methods[k], estimate(all)
			var testError float64
			for i := range test.y {
				testError += math.Pow(test.miss(i, estimates), 2) / float64(len(test.y))
			}
			near(t, m.name, 1e-5, list(line.CVError, line.TestError), all.heldOutError(folds, estimate), testError)
		}
	}
}

func TestComparisonLeavesOutWhatCannotRun(t *testing.T) {
	for _, folds := range []spec.Folds{{Count: 3}, {Count: 2}, {Count: 3, TimeOrdered: true}} {
		comparison, err := Compare(t.Context(), drawSample(2, 24, 45).source(), nil, weighted(spec.Spec{Folds: folds}))
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range methods {
			ran := slices.ContainsFunc(comparison.Methods, func(line result.Method) bool { return line.Method == m.name && line.CVError > 0 })
			warned := slices.ContainsFunc(comparison.Warnings, func(warning string) bool { return strings.HasPrefix(warning, m.name+" is left out") })
			if ran == warned || warned != (m.estimator != "") {
				t.Errorf("%+v: %s ran %v, with warnings %q", folds, m.name, ran, comparison.Warnings)
			}
		}
	}
}
