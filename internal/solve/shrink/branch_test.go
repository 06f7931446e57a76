package shrink

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// drawProducts returns the products of correlated terms and a target, all of unit length.
func drawProducts(seed uint64, rows, terms int, dependent bool) *sample {
	rng, z := rand.New(rand.NewPCG(seed, 2)), linalg.New(terms+1, rows)
	for j := range z.Rows {
		column := z.Row(j)
		for i := range column {
			column[i] = rng.NormFloat64()
		}
		if dependent && j%4 == 3 {
			clear(column)
		}
		for k := max(j-3, 0); k < j; k++ {
			simd.Axpy(1+2*rng.Float64(), z.Row(k), column)
		}
		simd.Scale(1/math.Sqrt(simd.SumSquares(column)), column)
	}
	products := linalg.Product(team.Team{}, z, linalg.AsIs, z, linalg.Transposed)
	return &sample{xx: products.View(0, 0, terms, terms), yx: products.View(terms, 0, 1, terms), totals: []float64{1}}
}

func TestBranchAndBoundAgreesWithTryingEverySubset(t *testing.T) {
	const terms = 10
	for seed := range uint64(24) {
		r := drawProducts(seed, []int{8, 14, 60}[seed%3], terms, seed%2 == 1)
		rss := func(s subset) float64 { return r.regress(team.Team{}, 0, s.terms(), make([]float64, terms)) }
		best := slices.Repeat([]float64{1}, terms+1)
		for s := range subset(1 << terms) {
			size := bits.OnesCount64(uint64(s))
			best[size] = min(best[size], rss(s))
		}
		for _, sizes := range [][2]int{{0, terms}, {1, 1}, {4, 4}, {2, 6}} {
			winners, err := bestSubsets(team.Team{}, r.xx, r.yx.Row(0), sizes[0], sizes[1])
			if err != nil {
				t.Fatal(err)
			}
			for k, winner := range winners {
				if size := sizes[0] + k; len(winner.terms()) != size || rss(winner) > best[size]+1e-9 {
					t.Errorf("seed %d, size %d: %v has the RSS %v, and the best is %v", seed, size, winner.terms(), rss(winner), best[size])
				}
			}
		}
	}
}

func BenchmarkBestSubsets(b *testing.B) {
	r := drawProducts(1, 500, 35, false)
	for b.Loop() {
		if _, err := bestSubsets(team.Team{}, r.xx, r.yx.Row(0), 0, 35); err != nil {
			b.Fatal(err)
		}
	}
}
