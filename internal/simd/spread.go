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
