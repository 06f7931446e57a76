package simd

import (
	"math"
	"testing"
)

func testRows[T Float](t *testing.T, rows, cols int) {
	a, x, factors := smallIntegers[T](rows*cols, 1).inner, smallIntegers[T](cols, 2).inner, smallIntegers[T](rows, 3).inner
	dots, wantDots := smallIntegers[T](rows, 4), smallIntegers[T](rows, 4)
	y, wantY := smallIntegers[T](cols, 5), smallIntegers[T](cols, 5)
	for i := range rows {
		wantDots.inner[i] = dotGo(x, a[i*cols:])
		axpyGo(factors[i], a[i*cols:][:cols], wantY.inner)
	}
	DotRows(dots.inner, a, cols, x)
	AddRows(y.inner, a, cols, factors)
	sameNumbers(t, "DotRows", dots.all, wantDots.all)
	sameNumbers(t, "AddRows", y.all, wantY.all)
}

func testSymmetricRows(t *testing.T, n int) {
	a, x := smallIntegers[float64](n*n, 1).inner, smallIntegers[float64](n, 2).inner
	got, want := smallIntegers[float64](n, 3), smallIntegers[float64](n, 3)
	for i := range n {
		for j := range n {
			want.inner[i] += a[max(i, j)*n+min(i, j)] * x[j]
			if j > i {
				a[i*n+j] = math.NaN()
			}
		}
	}
	AddSymmetricRows(got.inner, a, n, 0, n/3, x)
	AddSymmetricRows(got.inner, a, n, n/3, n, x)
	sameNumbers(t, "AddSymmetricRows", got.all, want.all)
}

func TestRowKernelsAreExactOnIntegers(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, n := range lengths {
			testRows[float32](t, 11, n)
			testRows[float64](t, 11, n)
			testSymmetricRows(t, n)
		}
	})
}
