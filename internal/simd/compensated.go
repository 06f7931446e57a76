package simd

import "math"

// DotCompensated returns Σ xᵢ·(hiᵢ + loᵢ) in double-double.
func DotCompensated(x, hi, lo []float64) (sumHi, sumLo float64) {
	return dotCompensated(x, fit(hi, x), fit(lo, x))
}

// AxpyCompensated adds (aHi + aLo)·x to accHi + accLo in double-double.
// The pairs are not renormalised, so the rounded sum is accHi + accLo and not accHi.
func AxpyCompensated(aHi, aLo float64, x, accHi, accLo []float64) {
	axpyCompensated(aHi, aLo, x, fit(accHi, x), fit(accLo, x))
}

// TwoSum returns a + b and the error of rounding it.
func TwoSum(a, b float64) (sum, rounding float64) {
	sum = a + b
	part := sum - a
	return sum, (a - (sum - part)) + (b - part)
}

// addProductExactly adds x·(hi + lo) to sumHi + sumLo.
func addProductExactly(sumHi, sumLo, x, hi, lo float64) (float64, float64) {
	product := float64(x * hi) // the conversion forbids fusing
	sum, rounding := TwoSum(sumHi, product)
	return sum, sumLo + (rounding + math.FMA(x, lo, math.FMA(x, hi, -product)))
}

func dotCompensatedGo(x, hi, lo []float64) (sumHi, sumLo float64) {
	for i, v := range x {
		sumHi, sumLo = addProductExactly(sumHi, sumLo, v, hi[i], lo[i])
	}
	return TwoSum(sumHi, sumLo)
}

func axpyCompensatedGo(aHi, aLo float64, x, accHi, accLo []float64) {
	for i, v := range x {
		accHi[i], accLo[i] = addProductExactly(accHi[i], accLo[i], v, aHi, aLo)
	}
}
