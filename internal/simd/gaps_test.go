package simd

import "testing"

func TestGapsMatchTwins(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, pair := range [][2]func(float64, []float64, []float64){{AddSquaredGaps, addSquaredGapsGo}, {AddAbsoluteGaps, addAbsoluteGapsGo}} {
			for _, n := range lengths {
				y, sums, want := smallIntegers[float64](n, 1), smallIntegers[float64](n, 2), smallIntegers[float64](n, 2)
				pair[0](3, y.inner, sums.inner)
				pair[1](3, y.inner, want.inner)
				sameNumbers(t, "sums", sums.all, want.all)
			}
		}
	})
}
