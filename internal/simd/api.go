package simd

import "math"

// Float is an element type.
type Float interface{ float32 | float64 }

// Dot returns Σ xᵢ·yᵢ.
func Dot[T Float](x, y []T) (s T) {
	for i, v := range x {
		s += v * y[i]
	}
	return s
}

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) {
	for i := range x {
		x[i] *= alpha
	}
}

// Add sets dst = x + y. Here and below, dst may be one of the arguments.
func Add[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// Sub sets dst = x − y.
func Sub[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

// MulElem sets dstᵢ = xᵢ·yᵢ.
func MulElem[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// Sum returns Σ xᵢ.
func Sum[T Float](x []T) (s T) {
	for _, v := range x {
		s += v
	}
	return s
}

// SumSquares returns Σ xᵢ².
func SumSquares[T Float](x []T) T { return Dot(x, x) }

// AllFinite reports whether x holds no NaN and no infinity.
func AllFinite[T Float](x []T) bool {
	for _, v := range x {
		if v-v != 0 {
			return false
		}
	}
	return true
}

func each[T Float](dst, src []T, f func(float64) float64) {
	for i := range dst {
		dst[i] = T(f(float64(src[i])))
	}
}

// Exp sets dstᵢ = exp(srcᵢ).
func Exp[T Float](dst, src []T) { each(dst, src, math.Exp) }

// Log sets dstᵢ = log(srcᵢ).
func Log(dst, src []float64) { each(dst, src, math.Log) }

// Log1p sets dstᵢ = log(1 + srcᵢ).
func Log1p(dst, src []float64) { each(dst, src, math.Log1p) }

// Cos sets dstᵢ = cos(srcᵢ).
func Cos(dst, src []float64) { each(dst, src, math.Cos) }

// Sqrt sets dstᵢ = √srcᵢ.
func Sqrt[T Float](dst, src []T) { each(dst, src, math.Sqrt) }

// Convert copies src to dst, changing the precision.
func Convert[D, S Float](dst []D, src []S) {
	for i := range dst {
		dst[i] = D(src[i])
	}
}

// Transpose sets dst[j*dstStride+i] = src[i*srcStride+j] for i < rows and j < cols.
func Transpose[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	for i := range rows {
		for j := range cols {
			dst[j*dstStride+i] = src[i*srcStride+j]
		}
	}
}

func twoSum(a, b float64) (s, e float64) {
	s = a + b
	v := s - a
	return s, (a - (s - v)) + (b - v)
}

// DotCompensated returns Σ xᵢ·(hiᵢ + loᵢ) in double-double.
func DotCompensated(x, hi, lo []float64) (sumHi, sumLo float64) {
	for i, v := range x {
		p := float64(v * hi[i])
		s, e := twoSum(sumHi, p)
		sumHi, sumLo = s, sumLo+(e+math.FMA(v, lo[i], math.FMA(v, hi[i], -p)))
	}
	return twoSum(sumHi, sumLo)
}

// AxpyCompensated adds (aHi + aLo)·x to accHi + accLo in double-double.
// The pairs are not renormalised, so the rounded sum is accHi + accLo and not accHi.
func AxpyCompensated(aHi, aLo float64, x, accHi, accLo []float64) {
	for i, v := range x {
		p := float64(v * aHi)
		s, e := twoSum(accHi[i], p)
		accHi[i], accLo[i] = s, accLo[i]+(e+math.FMA(v, aLo, math.FMA(v, aHi, -p)))
	}
}
