package simd

import "math"

// AddSquaredGaps adds (x − yᵢ)² to sumsᵢ.
func AddSquaredGaps(x float64, y, sums []float64) { addSquaredGaps(x, fit(y, sums), sums) }

// AddAbsoluteGaps adds |x − yᵢ| to sumsᵢ.
func AddAbsoluteGaps(x float64, y, sums []float64) { addAbsoluteGaps(x, fit(y, sums), sums) }

func addSquaredGapsGo(x float64, y, sums []float64) {
	for i, v := range y {
		sums[i] += (x - v) * (x - v)
	}
}

func addAbsoluteGapsGo(x float64, y, sums []float64) {
	for i, v := range y {
		sums[i] += math.Abs(x - v)
	}
}
