package simd

import "math"

// The functions here are good to about two units in the last place, and treat
// zeros, infinities, NaNs and subnormal numbers as package math does. dst may be src.

// Exp sets dstᵢ = exp(srcᵢ).
func Exp[T Float](dst, src []T) { exp(dst, fit(src, dst)) }

// Sqrt sets dstᵢ = √srcᵢ.
func Sqrt[T Float](dst, src []T) { sqrt(dst, fit(src, dst)) }

// Log sets dstᵢ = log(srcᵢ).
func Log(dst, src []float64) { log(dst, fit(src, dst)) }

// Log1p sets dstᵢ = log(1 + srcᵢ).
func Log1p(dst, src []float64) { log1p(dst, fit(src, dst)) }

// Cos sets dstᵢ = cos(srcᵢ).
func Cos(dst, src []float64) {
	const reducible = 1 << 30 // the kernel's digits of π serve up to here
	src = fit(src, dst)
	if maxAbs(src) < reducible {
		cos(dst, src)
		return
	}
	for i, x := range src {
		if math.Abs(x) < reducible {
			cos(dst[i:i+1], src[i:])
		} else {
			dst[i] = math.Cos(x)
		}
	}
}

func expGo[T Float](dst, src []T)  { mapGo(dst, src, math.Exp) }
func sqrtGo[T Float](dst, src []T) { mapGo(dst, src, math.Sqrt) }
func logGo(dst, src []float64)     { mapGo(dst, src, logOfAnySize) }
func log1pGo(dst, src []float64)   { mapGo(dst, src, math.Log1p) }
func cosGo(dst, src []float64)     { mapGo(dst, src, math.Cos) }

func mapGo[T Float](dst, src []T, f func(float64) float64) {
	for i := range dst {
		dst[i] = T(f(float64(src[i])))
	}
}

// logOfAnySize is math.Log, which on amd64 is wrong for subnormal numbers.
func logOfAnySize(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}
