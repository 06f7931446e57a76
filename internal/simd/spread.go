package simd

import (
	"sync"
)

// AddDeviations adds w·(xᵢ − originᵢ) to sumsᵢ and w·(xᵢ − originᵢ)² to squaresᵢ.
func AddDeviations(w float64, x, origin, sums, squares []float64) {
	addDeviations(w, x, origin[:len(x)], sums[:len(x)], squares[:len(x)])
}

func addDeviationsGo(w float64, x, origin, sums, squares []float64) {
	for i, v := range x {
		deviation := v - origin[i]
		sums[i] += w * deviation
		squares[i] += w * deviation * deviation
	}
}

// AddSubstituted takes one step of many bidiagonal substitutions: it sets
// solvedᵢ = xᵢ − multiplier·solvedᵢ, and adds w·solvedᵢ² to squaresᵢ.
func AddSubstituted(x []float64, multiplier, w float64, solved, squares []float64) {
	if substitutesRightly() {
		addSubstituted(x, multiplier, w, solved[:len(x)], squares[:len(x)])
	} else {
		addSubstitutedGo(x, multiplier, w, solved, squares)
	}
}

// substitutesRightly compares the kernel with its twin before its first use, as its AVX-512 form has not been run by the tests.
var substitutesRightly = sync.OnceValue(func() bool {
	const n = 29 // an unrolled round, a whole vector and a part of one
	var got, want [3 * (n + 1)]float64
	for i := range got {
		got[i], want[i] = float64(i%7-3), float64(i%7-3)
	}
	addSubstituted(got[:n], 3, 0.5, got[n+1:][:n], got[2*(n+1):][:n])
	addSubstitutedGo(want[:n], 3, 0.5, want[n+1:][:n], want[2*(n+1):][:n])
	return got == want
})

func addSubstitutedGo(x []float64, multiplier, w float64, solved, squares []float64) {
	for i, v := range x {
		solved[i] = v - multiplier*solved[i]
		squares[i] += w * solved[i] * solved[i]
	}
}
