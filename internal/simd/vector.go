package simd

import "math"

// Dot returns Σ xᵢ·yᵢ.
func Dot[T Float](x, y []T) T { return dot(x, fit(y, x)) }

// fit cuts y to the length of x, and panics if it is shorter.
func fit[E, F any](y []E, x []F) []E { return y[:len(x):len(y)] }

// Sum returns Σ xᵢ.
func Sum[T Float](x []T) T { return sum(x) }

// SumSquares returns Σ xᵢ².
func SumSquares[T Float](x []T) T { return dot(x, x) }

// MaxAbs returns the largest |xᵢ|, ignoring NaNs, or 0 if there is none.
func MaxAbs[T Float](x []T) T { return maxAbs(x) }

// AllFinite reports whether x holds no NaN and no infinity.
func AllFinite[T Float](x []T) bool { return sumOfZeroed(x) == 0 }

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) { axpy(alpha, x, fit(y, x)) }

// Scale multiplies x by alpha.
func Scale[T Float](alpha T, x []T) { scale(alpha, x) }

// Rotate replaces x and y by c·x + s·y and c·y − s·x.
func Rotate(c, s float64, x, y []float64) { rotate(c, s, x, fit(y, x)) }

// Add sets dst = x + y. dst may be x or y.
func Add[T Float](dst, x, y []T) { add(dst, fit(x, dst), fit(y, dst)) }

// Sub sets dst = x − y. dst may be x or y.
func Sub[T Float](dst, x, y []T) { sub(dst, fit(x, dst), fit(y, dst)) }

// MulElem sets dstᵢ = xᵢ·yᵢ. dst may be x or y.
func MulElem[T Float](dst, x, y []T) { mulElem(dst, fit(x, dst), fit(y, dst)) }

// Div sets dstᵢ = xᵢ/yᵢ. dst may be x or y.
func Div[T Float](dst, x, y []T) { div(dst, fit(x, dst), fit(y, dst)) }

// Convert copies src to dst, changing the precision if they differ.
func Convert[D, S Float](dst []D, src []S) {
	src = fit(src, dst)
	switch {
	case isSingle[D]() == isSingle[S]():
		copy(dst, sliceAs[D](src))
	case isSingle[D]():
		narrow(sliceAs[float32](dst), sliceAs[float64](src))
	default:
		whole := len(dst) &^ 7
		widen(sliceAs[float64](dst[:whole]), sliceAs[float32](src))
		convertGo(dst[whole:], src[whole:])
	}
}

func dotGo[T Float](x, y []T) (s T) {
	for i, v := range x {
		s += v * y[i]
	}
	return s
}

func sumGo[T Float](x []T) (s T) {
	for _, v := range x {
		s += v
	}
	return s
}

// sumOfZeroedGo returns Σ 0·xᵢ, which is NaN unless x is finite.
func sumOfZeroedGo[T Float](x []T) (s T) {
	for _, v := range x {
		s += 0 * v
	}
	return s
}

func maxAbsGo[T Float](x []T) (most T) {
	for _, v := range x {
		if size := T(math.Abs(float64(v))); size > most {
			most = size
		}
	}
	return most
}

func axpyGo[T Float](alpha T, x, y []T) {
	for i, v := range x {
		y[i] += alpha * v
	}
}

func scaleGo[T Float](alpha T, x []T) {
	for i := range x {
		x[i] *= alpha
	}
}

func rotateGo(c, s float64, x, y []float64) {
	for i, v := range x {
		x[i], y[i] = c*v+s*y[i], c*y[i]-s*v
	}
}

func addGo[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

func subGo[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

func mulElemGo[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func divGo[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

func narrowGo(dst []float32, src []float64) { convertGo(dst, src) }
func widenGo(dst []float64, src []float32)  { convertGo(dst, src) }

func convertGo[D, S Float](dst []D, src []S) {
	for i := range dst {
		dst[i] = D(src[i])
	}
}
