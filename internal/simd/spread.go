package simd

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
	addSubstituted(x, multiplier, w, solved[:len(x)], squares[:len(x)])
}

func addSubstitutedGo(x []float64, multiplier, w float64, solved, squares []float64) {
	for i, v := range x {
		solved[i] = v - multiplier*solved[i]
		squares[i] += w * solved[i] * solved[i]
	}
}
