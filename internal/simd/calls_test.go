package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCallKernelsMatchTwins(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		packed, starts := make([]byte, 200), []int{101, 0, 7}
		for i := range packed {
			packed[i] = byte(random.Uint32())
		}
		// Every value has bits in both of its halves, and all the sums are exact.
		values := [][4]float64{{1 + 0x1p-30, 2, -3 - 0x1p-31, 4}, {5, -6 - 0x1p-29, 7, 8 + 0x1p-28}, {0, 9, 10, -11}}
		for _, n := range lengths {
			got, want := smallIntegers[float64](n, 3), smallIntegers[float64](n, 3)
			if dot, twin := DotCalls(packed[5:], &values[0], got.inner), dotCallsGo(packed[5:], &values[0], got.inner); dot != twin {
				t.Errorf("DotCalls of %d = %v, want %v", n, dot, twin)
			}
			AddCalls(got.inner, packed, starts, values)
			addCallsGo(want.inner, packed, starts, values)
			sameNumbers(t, "AddCalls", got.all, want.all)
		}
	})
}

func TestDistancesMatchTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	steps, weights := []int{1, 31, 32, 100, MostDistanceSteps}, []float64{3, -0.5, 7, 0.25, 2}
	const first = 16
	var strip []byte
	var want [DistanceRows * DistanceStrip]float64
	for g, count := range steps {
		for range count {
			var a, b [DistanceStrip]int
			for k := range a {
				a[k], b[k] = random.IntN(3), random.IntN(3)
			}
			a[first], b[first], a[0], b[0] = 0, 0, 2, 2 // as far apart as rows can be
			for k := range a {
				strip = append(strip, byte(PairFirst*a[k]+PairSecond*b[k]))
				for row := range DistanceRows {
					da, db := a[first+row]-a[k], b[first+row]-b[k]
					want[row*DistanceStrip+k] += weights[g] * float64(da*da+db*db)
				}
			}
		}
	}
	eachLevel(t, func(t *testing.T) {
		var tile DistanceTile
		if tile.Add(strip[first:], strip, steps, weights); !slices.Equal(tile.Sums[:], want[:]) {
			t.Errorf("the sums begin %v, want %v", tile.Sums[:4], want[:4])
		}
	})
}

func BenchmarkDistances(b *testing.B) {
	for name, steps := range map[string][]int{"short": {186}, "long": {2048}, "grouped": slices.Repeat([]int{80}, 25)} {
		total := len(steps) * steps[0]
		left, right, weights := make([]byte, total*DistanceStrip), make([]byte, total*DistanceStrip), make([]float64, len(steps))
		tiles := make([]DistanceTile, len(steps)+8)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tiles[0].Add(left, right, steps, weights)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*total), "ns/step")
		})
	}
}
