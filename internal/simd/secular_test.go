package simd

import "testing"

// Every difference here is a power of two, so the quotients are exact.
// The root lies at 0, where the unused lanes of a vector divide by zero.
func TestSecularKernelsMatchTwins(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, n := range lengths {
			poles, z := smallIntegers[float64](n, 1).inner, smallIntegers[float64](n, 2).inner
			origins, offsets := smallIntegers[float64](n, 3).inner, smallIntegers[float64](n, 4).inner
			for i := range poles {
				poles[i] = []float64{-4, 1, 2}[i%3]
				offsets[i] = []float64{2, 1}[i%2] - origins[i]
			}
			sum, slope := PoleSums(poles, z, 3, -3)
			wantSum, wantSlope := poleSumsGo(poles, z, 3, -3)
			sameNumbers(t, "PoleSums, GapRatios",
				[]float64{sum, slope, GapRatios(poles, origins, offsets, 0)}, []float64{wantSum, wantSlope, gapRatiosGo(poles, origins, offsets, 0)})
			got, want := smallIntegers[float64](n, 5), smallIntegers[float64](n, 5)
			PoleQuotients(got.inner, poles, z, 3, -3)
			poleQuotientsGo(want.inner, poles, z, 3, -3)
			sameNumbers(t, "PoleQuotients", got.all, want.all)
		}
	})
}
