package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPlaneDistancesMatchTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 7))
	weights := []uint64{1<<WeightBits - 1, 3, 0, 12345}
	const stride, band = 5 * PlaneWords, 3
	strip := make([]uint64, DistanceStrip/DistanceRows*stride)
	var want [DistanceRows * DistanceStrip]float64
	for variant := range 64 * len(weights) {
		var counts [DistanceStrip]int
		for k := range counts {
			counts[k] = random.IntN(3)
		}
		counts[band*DistanceRows], counts[0] = 0, 2 // as far apart as rows can be
		for k, count := range counts {
			if count > 0 {
				strip[k/DistanceRows*stride+variant/64*PlaneWords+(count-1)*DistanceRows+k%DistanceRows] |= 1 << (variant % 64)
			}
			for row := range DistanceRows {
				d := counts[band*DistanceRows+row] - count
				want[row*DistanceStrip+k] += float64(weights[variant/64]) * float64(d*d)
			}
		}
	}
	eachLevel(t, func(t *testing.T) {
		var tile DistanceTile
		if tile.Planes(strip[band*stride:], strip, stride, weights); !slices.Equal(tile.Sums[:], want[:]) {
			t.Errorf("the sums begin %v, want %v", tile.Sums[:4], want[:4])
		}
	})
}

func TestPairDistancesMatchTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	steps, weights := []int{1, 31, 32, 100, MostPairSteps}, []float64{3, -0.5, 7, 0.25, 2}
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
		if tile.Pairs(strip[first:], strip, steps, weights); !slices.Equal(tile.Sums[:], want[:]) {
			t.Errorf("the sums begin %v, want %v", tile.Sums[:4], want[:4])
		}
	})
}
