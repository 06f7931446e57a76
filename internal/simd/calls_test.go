package simd

import (
	"math/rand/v2"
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
