package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// eachLevel runs a test with the twins and with each instruction set that the processor has.
func eachLevel(t *testing.T, test func(t *testing.T)) {
	best := level
	defer func() { level = best }()
	for level = portable; level <= best; level++ {
		t.Run(Name(), test)
	}
}

// lengths lie on both sides of every vector and unrolling width.
var lengths = []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 259}

const fenceWidth = 19

// A fenced slice has NaNs on both sides, which expose a stray read or write.
type fenced[T Float] struct{ all, inner []T }

// smallIntegers returns n numbers whose sums and products are exact in any order.
func smallIntegers[T Float](n int, seed uint64) fenced[T] {
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	all := make([]T, n+2*fenceWidth)
	for i := range all {
		all[i] = T(math.NaN())
	}
	inner := all[fenceWidth : fenceWidth+n]
	for i := range inner {
		inner[i] = T(random.IntN(17) - 8)
	}
	return fenced[T]{all, inner}
}

// sameNumbers fails unless got and want are equal, with NaNs in the same places.
func sameNumbers[T Float](t *testing.T, what string, got, want []T) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] && !(math.IsNaN(float64(got[i])) && math.IsNaN(float64(want[i]))) {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}
