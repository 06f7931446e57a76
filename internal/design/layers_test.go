package design

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLayersRebuildEveryWeight(t *testing.T) {
	const terms = 20_000
	rng := rand.New(rand.NewPCG(9, 9))
	for name, test := range map[string]struct {
		weight func() float64
		layers float64
	}{
		"equal":         {func() float64 { return 0.3 }, 1},
		"few":           {func() float64 { return 1 / float64(1+rng.IntN(50)) }, 1},
		"close":         {func() float64 { return 2 + 8*rng.Float64() }, 7},
		"rare variants": {func() float64 { return 1 / rng.Float64() }, 8},
		"far apart":     {func() float64 { return math.Pow(10, 10*float64(rng.IntN(3))) * (1 + rng.Float64()) }, 16},
	} {
		want := make([]float64, terms)
		for j := range want {
			want[j] = test.weight()
		}
		reached, sums, uses := slices.Clone(want), make([]float64, terms), 0.0
		for _, group := range layerWeights(sequence(terms), reached) {
			for _, j := range group.terms {
				sums[j] += group.weight
				uses++
			}
		}
		for j := range want {
			if math.Abs(sums[j]-reached[j]) > 1e-14*want[j] || math.Abs(reached[j]-want[j]) > 1e-12*want[j] {
				t.Fatalf("%s: the layers add up to %v and claim %v, want %v", name, sums[j], reached[j], want[j])
			}
		}
		if uses/terms > test.layers {
			t.Errorf("%s: %.1f layers, want at most %v", name, uses/terms, test.layers)
		}
	}
}
