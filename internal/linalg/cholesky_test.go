package linalg

import (
	"errors"
	"math"
	"testing"
)

// wellConditioned returns a lower-triangular matrix with a positive diagonal and a condition number below 10.
func wellConditioned[T Float](n int) Matrix[T] {
	random := normals(1)
	return lowerOf(filled[T](n, n, func(i, j int) float64 {
		if i == j {
			return float64(2 + i%3)
		}
		return random(i, j) / math.Sqrt(float64(4*n))
	}), 0)
}

func checkTriangular[T Float](t *testing.T, n int, tolerance float64) {
	l, workers := wellConditioned[T](n), teamOf(2)
	a := times(l, AsIs, l, Transposed)
	factor := lowerOf(a, math.NaN())
	if err := Cholesky(workers, factor); err != nil {
		t.Fatal(err)
	}
	near(t, "Cholesky factor", factor, lowerOf(l, math.NaN()), tolerance)
	for _, systems := range []int{0, 1, 2, 3, 53} {
		x := filled[T](systems, n, normals(2))
		for _, op := range []Op{AsIs, Transposed} {
			b := times(x, AsIs, l, op)
			SolveTriangular(workers, Right, op, factor, b)
			near(t, "right solution", b, x, tolerance)
			b = times(l, op, x, Transposed)
			SolveTriangular(workers, Left, op, factor, b)
			near(t, "left solution", b, times(identity[T](n), AsIs, x, Transposed), tolerance)
		}
		b := times(x, AsIs, a, AsIs)
		CholeskySolve(workers, factor, b)
		near(t, "Cholesky solution", b, x, tolerance)
	}
	InvertTriangular(workers, factor)
	near(t, "inverse times factor", times(factor, AsIs, l, AsIs), identity[T](n), tolerance)
}

func TestFactorsAndSolutionsAreRecovered(t *testing.T) {
	for _, n := range []int{0, 1, 2, 9, 17, 25, 100, 301} {
		checkTriangular[float64](t, n, 1e-13)
		checkTriangular[float32](t, n, 5e-5)
	}
}

func TestCholeskyNamesTheBadPivot(t *testing.T) {
	for _, pivot := range []int{0, 5, 16, 99} {
		for _, bad := range []float64{0, -1, math.NaN(), math.Inf(1)} {
			a := identity[float64](100)
			a.Set(pivot, pivot, bad)
			var failure *PivotError
			if err := Cholesky(solo, a); !errors.As(err, &failure) || failure.Pivot != pivot {
				t.Errorf("%v at %d: error = %v", bad, pivot, err)
			}
		}
	}
}

// The condition numbers of Hilbert matrices are from their exact inverses.
func TestCholeskyConditionOfHilbertMatrices(t *testing.T) {
	for n, want := range map[int]float64{1: 1, 2: 27, 4: 28375, 6: 29070279} {
		a := lowerOf(filled[float64](n, n, func(i, j int) float64 { return 1 / float64(i+j+1) }), math.NaN())
		norm := SymmetricNorm1(a)
		if err := Cholesky(solo, a); err != nil {
			t.Fatal(err)
		}
		if got := CholeskyCondition(a, norm); !(math.Abs(got/want-1) < 1e-6) {
			t.Errorf("order %d: condition = %v, want %v", n, got, want)
		}
	}
}
