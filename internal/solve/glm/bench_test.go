package glm

import (
	"math"
	"testing"

	"github.com/ridge/ridge/internal/spec"
)

// geometric returns values from high down to low in equal ratios.
func geometric(high, low float64) []float64 {
	const count = 100
	values := make([]float64, count)
	for i := range values {
		values[i] = high * math.Pow(low/high, float64(i)/float64(count-1))
	}
	return values
}

func BenchmarkFit(b *testing.B) {
	binomial, multinomial := spec.Spec{Family: spec.Binomial, Select: spec.CV}, spec.Spec{Family: spec.Multinomial, Select: spec.CV}
	lasso := func(s spec.Spec, lambdas ...float64) spec.Spec {
		s.L1Ratio, s.Lambda = []float64{1}, lambdas
		return s
	}
	for _, bench := range []struct {
		name string
		example
	}{
		{"one", example{rows: 300_000, terms: 100, classes: 2, spec: spec.Spec{Family: spec.Binomial, Lambda: []float64{10}, Inference: spec.WithInference}}},
		{"narrow", example{rows: 2_000_000, terms: 4, classes: 2, spec: spec.Spec{Family: spec.Binomial, Lambda: []float64{10}}}},
		{"tall/ridge", example{rows: 20_000, terms: 100, classes: 2, spec: binomial}},
		{"tall/lasso", example{rows: 20_000, terms: 100, classes: 2, spec: lasso(binomial, geometric(3000, 1)...)}},
		{"wide/ridge", example{rows: 500, terms: 10_000, classes: 2, spec: binomial}},
		{"wide/lasso", example{rows: 500, terms: 10_000, classes: 2, spec: lasso(binomial, geometric(100, 1)...)}},
		{"tall/multinomial ridge", example{rows: 5000, terms: 50, classes: 6, spec: multinomial}},
		{"tall/multinomial lasso", example{rows: 5000, terms: 50, classes: 6, spec: lasso(multinomial, geometric(600, 0.3)...)}},
		{"wide/multinomial ridge", example{rows: 300, terms: 5000, classes: 4, spec: multinomial}},
		{"wide/multinomial lasso", example{rows: 300, terms: 5000, classes: 4, spec: lasso(multinomial, geometric(50, 0.5)...)}},
		{"sparse", example{rows: 5000, terms: 3000, classes: 2, storage: "sparse", spec: binomial}},
	} {
		b.Run(bench.name, func(b *testing.B) {
			p := bench.problem(b)
			for b.Loop() {
				mustFit(b, p)
			}
		})
	}
}
