package design

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/linalg"
)

func TestFewLayersRebuildEveryWeight(t *testing.T) {
	const terms, size = 20_000, 64
	rng := rand.New(rand.NewPCG(9, 9))
	for name, test := range map[string]struct {
		weight func() float64
		layers float64
	}{
		"equal":         {func() float64 { return 0.3 }, 1.01},
		"few":           {func() float64 { return 1 / float64(1+rng.IntN(50)) }, 1.2},
		"close":         {func() float64 { return 2 + 8*rng.Float64() }, 7},
		"rare variants": {func() float64 { return 1 / rng.Float64() }, 8.5},
		"far apart":     {func() float64 { return math.Pow(10, 10*float64(rng.IntN(3))) * (1 + rng.Float64()) }, 8},
	} {
		want := make([]float64, terms)
		for j := range want {
			want[j] = test.weight()
		}
		rounded, sums, steps := slices.Clone(want), make([]float64, terms), 0
		for _, class := range classify(sequence(terms), rounded) {
			eachGroup(class.shares, size, func(members []share, weight uint64) {
				steps += (len(members) + size - 1) / size
				for _, member := range members {
					sums[member.term] += float64(weight) * class.unit
				}
			})
		}
		for j := range want {
			if math.Abs(sums[j]-rounded[j]) > 1e-15*want[j] || math.Abs(rounded[j]-want[j]) > 5e-13*want[j] {
				t.Fatalf("%s: the layers add up to %v and claim %v, want %v", name, sums[j], rounded[j], want[j])
			}
		}
		if layers := float64(steps) * size / terms; layers > test.layers {
			t.Errorf("%s: the work of %.2f layers, want at most %v", name, layers, test.layers)
		}
	}
}

func TestBothPanelsGiveTheDistances(t *testing.T) {
	const rows, variants = 133, 3000 // past a strip, and past a panel once in layers
	rng := rand.New(rand.NewPCG(10, 10))
	c := Genotypes(workers(2), randomCalls(rng, rows, variants, 0.05), Choice{})
	x := filled(rows, variants, func(i, j int) float64 { return c.rounded(j, 0)[c.variant(j)[i/4]>>(i%4*2)&3] })
	weights := make([]float64, variants)
	for j := range weights {
		weights[j] = 1 / rng.Float64()
	}
	for _, panel := range []distancePanel{&planePanel{calls: c}, &pairPanel{calls: c}} {
		gram := linalg.New(rows, rows)
		c.subtractDistances(workers(2), panel, sequence(variants), weights, gram)
		for i := range rows {
			for k := range i + 1 {
				var want float64
				for j, weight := range weights {
					d := x.At(i, j) - x.At(k, j)
					want += weight * d * d
				}
				if got := -2 * gram.At(i, k); math.Abs(got-want) > 1e-13*want {
					t.Fatalf("%T: from row %d to %d is %v, want %v", panel, i, k, got, want)
				}
			}
		}
	}
}
