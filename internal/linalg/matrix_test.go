package linalg

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/ridge/ridge/internal/team"
)

var solo team.Team

func teamOf(workers int) team.Team { return team.New(context.Background(), workers, nil) }

// fenced returns a matrix in the middle of NaNs, which expose a stray read or write, and the whole.
func fenced[T Float](rows, cols int, element func(i, j int) float64) (inner, whole Matrix[T]) {
	whole = Matrix[T]{}.Resized(rows+2, cols+5)
	for i := range whole.Data {
		whole.Data[i] = T(math.NaN())
	}
	inner = whole.View(1, 3, rows, cols)
	for i := range rows {
		for j := range cols {
			inner.Set(i, j, T(element(i, j)))
		}
	}
	return inner, whole
}

func filled[T Float](rows, cols int, element func(i, j int) float64) Matrix[T] {
	inner, _ := fenced[T](rows, cols, element)
	return inner
}

// integers gives elements whose products and sums are exact in any order.
func integers(seed uint64) func(i, j int) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(_, _ int) float64 { return float64(random.IntN(9) - 4) }
}

func normals(seed uint64) func(i, j int) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(_, _ int) float64 { return random.NormFloat64() }
}

// lowerOf returns the lower triangle of m with the given number above it.
func lowerOf[T Float](m Matrix[T], above float64) Matrix[T] {
	return filled[T](m.Rows, m.Cols, func(i, j int) float64 {
		if j > i {
			return above
		}
		return float64(m.At(i, j))
	})
}

func identity[T Float](n int) Matrix[T] {
	m := Matrix[T]{}.Resized(n, n)
	m.setIdentity()
	return m
}

// times returns op(a)·op(b) by Mul, which is itself tested against exact arithmetic.
func times[T Float](a Matrix[T], opA Op, b Matrix[T], opB Op) Matrix[T] {
	rows, _ := a.shape(opA)
	_, cols := b.shape(opB)
	c := Matrix[T]{}.Resized(rows, cols)
	Mul(solo, 1, a, opA, b, opB, 0, c)
	return c
}

func asRow(x []float64) Dense { return Of(1, len(x), x) }

// near fails unless got is within the tolerance of want, with NaNs in the same places.
func near[T Float](t *testing.T, what string, got, want Matrix[T], tolerance float64) {
	t.Helper()
	if got.Rows != want.Rows || got.Cols != want.Cols {
		t.Fatalf("%s is %d×%d, want %d×%d", what, got.Rows, got.Cols, want.Rows, want.Cols)
	}
	for i := range want.Rows {
		for j := range want.Cols {
			g, w := float64(got.At(i, j)), float64(want.At(i, j))
			if !(math.Abs(g-w) <= tolerance) && (!math.IsNaN(g) || !math.IsNaN(w)) {
				t.Fatalf("%s, %d×%d: element (%d, %d) is %v, want %v within %.2g", what, want.Rows, want.Cols, i, j, g, w, tolerance)
			}
		}
	}
}

func TestMakeGivesZerosOfTheExactLength(t *testing.T) {
	for _, n := range []int{0, 5, hugePage / 4, hugePage/4 + 1, hugePage - 1} {
		s := Make[float32](n)
		if len(s) != n || cap(s) != n || n > 0 && (s[0] != 0 || s[n-1] != 0) {
			t.Errorf("Make(%d) has length %d and capacity %d", n, len(s), cap(s))
		}
		if offersHugePages && 4*n >= hugePage && uintptr(unsafe.Pointer(&s[0]))%hugePage != 0 {
			t.Errorf("Make(%d) does not start on a huge page", n)
		}
	}
}

func TestResultsDoNotDependOnWorkers(t *testing.T) {
	const n = 530
	x := filled[float64](1100, n, normals(1))
	long := filled[float64](20000, 21, normals(2))
	results := func(workers team.Team) map[string]Dense {
		r := map[string]Dense{"Cross": New(n, n), "long Cross": New(21, 21), "long Mul": New(21, 21), "Mul": New(n, n), "QR": New(n, n), "MulVec": New(1, n)}
		Cross(workers, x, x.Row(0), nil, nil, r["Cross"])
		Cross(workers, long, nil, nil, nil, r["long Cross"])
		Mul(workers, 0.3, long, Transposed, long, AsIs, 0, r["long Mul"])
		Mul(workers, 0.3, x, Transposed, x, AsIs, 0, r["Mul"])
		MulVec(workers, x, Transposed, x.Column(0), r["MulVec"].Data)
		QRUpdate(workers, r["QR"], x.Clone())
		r["inverse"] = r["Cross"].Clone()
		if err := Cholesky(workers, r["inverse"]); err != nil {
			t.Fatal(err)
		}
		InvertTriangular(workers, r["inverse"])
		var eigenErr, svdErr error
		_, r["SymEigen"], eigenErr = SymEigen(workers, r["Cross"].Clone())
		_, r["SVD"], _, svdErr = SVD(workers, x.View(0, 0, 1100, 250))
		if eigenErr != nil || svdErr != nil {
			t.Fatal(eigenErr, svdErr)
		}
		return r
	}
	want := results(solo)
	for _, workers := range []int{2, 7} {
		for name, got := range results(teamOf(workers)) {
			near(t, name, got, want[name], 0)
		}
	}
}

func TestCancelledWorkReportsWhy(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	cancelled := team.New(ctx, 2, nil)
	_, _, eigenErr := SymEigen(cancelled, identity[float64](400))
	_, _, _, svdErr := SVD(cancelled, identity[float64](400))
	for _, err := range []error{eigenErr, svdErr, Cholesky(cancelled, identity[float64](400))} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v, want the cancellation", err)
		}
	}
}
