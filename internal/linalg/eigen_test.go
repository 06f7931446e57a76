package linalg

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/simd"
)

// orthogonal returns a random orthogonal matrix, by gonum.
func orthogonal(n int, seed uint64) Dense {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(mat.NewDense(n, n, filled[float64](n, n, normals(seed)).Clone().Data))
	qr.QTo(&q)
	return Of(n, n, q.RawMatrix().Data)
}

func scaledRows(m Dense, scales []float64) Dense {
	return filled[float64](m.Rows, m.Cols, func(i, j int) float64 { return scales[i] * m.At(i, j) })
}

// checkEigen tests every way to the spectrum of a, and returns the eigenvalues.
func checkEigen(t *testing.T, a Dense) []float64 {
	t.Helper()
	checkSpectrum(t, a, TridiagonalizeInStages(teamOf(2), lowerOf(a, math.NaN())))
	return checkSpectrum(t, a, Tridiagonalize(teamOf(2), lowerOf(a, math.NaN())))
}

func checkSpectrum(t *testing.T, a Dense, f *Tridiagonal) []float64 {
	t.Helper()
	n, workers := a.Rows, teamOf(2)
	values, vectors, err := f.Eigen(workers)
	if err != nil || !slices.IsSorted(values) {
		t.Fatalf("error %v, values %v", err, values)
	}
	unit := roundoff * float64(30+n/2)
	tolerance := unit * simd.MaxAbs(values)
	near(t, "V·Vᵀ", times(vectors, AsIs, vectors, Transposed), identity[float64](n), unit)
	near(t, "V·A", times(vectors, AsIs, a, AsIs), scaledRows(vectors, values), tolerance)

	alone, err := f.Values(workers)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "values alone", asRow(alone), asRow(values), tolerance)

	// Coordinates are not unique in a cluster, but the quadratic forms that they give are.
	y := filled[float64](2, n, normals(9))
	projected, coordinates, err := f.Project(workers, y)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "Y·Yᵀ", times(coordinates, AsIs, coordinates, Transposed), times(y, AsIs, y, Transposed), 3*unit*float64(n))
	weighted := filled[float64](2, n, func(i, j int) float64 { return coordinates.At(i, j) * projected[j] })
	near(t, "Y·A·Yᵀ", times(weighted, AsIs, coordinates, Transposed), times(times(y, AsIs, a, AsIs), AsIs, y, Transposed), 3*tolerance*float64(n))
	return values
}

func TestEigenRecoversKnownSpectra(t *testing.T) {
	spectra := map[string]func(i float64) float64{
		"spread":    func(i float64) float64 { return i - 20 },
		"zero":      func(float64) float64 { return 0 },
		"equal":     func(float64) float64 { return 3 },
		"clusters":  func(i float64) float64 { return math.Mod(i, 3) + 1e-14*i },
		"close":     func(i float64) float64 { return 1 + 1e-9*i },
		"rank five": func(i float64) float64 { return max(5-i, 0) },
		"graded":    func(i float64) float64 { return math.Pow(0.6, i) },
		"huge":      func(i float64) float64 { return 1e298 * (i + 1) },
		"tiny":      func(i float64) float64 { return 1e-290 * (i + 1) },
	}
	for _, n := range []int{1, 2, 3, 17, 50, 131} {
		q := orthogonal(n, 1)
		for name, spectrum := range spectra {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) {
				want := filled[float64](1, n, func(_, j int) float64 { return spectrum(float64(j)) }).Row(0)
				a := times(q, Transposed, scaledRows(q, want), AsIs)
				Mirror(solo, a)
				slices.Sort(want)
				near(t, "values", asRow(checkEigen(t, a)), asRow(want), 1e-14*simd.MaxAbs(want))
			})
		}
	}
}

func TestEigenOfStructuredMatrices(t *testing.T) {
	random := normals(1)
	banded := func(diagonal, beside func(i int) float64) func(i, j int) float64 {
		return func(i, j int) float64 { return []float64{diagonal(i), beside(i), 0}[min(i-j, 2)] }
	}
	constant := func(x float64) func(int) float64 { return func(int) float64 { return x } }
	wilkinson := func(i int) float64 { return math.Abs(float64(i%21 - 10)) }
	for name, element := range map[string]func(i, j int) float64{
		"random":          random,
		"ones":            func(_, _ int) float64 { return 1 },
		"Hilbert":         func(i, j int) float64 { return 1 / float64(i+j+1) },
		"graded downward": func(i, j int) float64 { return random(i, j) * math.Pow(0.3, float64(i+j)) },
		"graded upward":   func(i, j int) float64 { return random(i, j) * math.Pow(1.5, float64(i+j)) },
		"blocks":          func(i, j int) float64 { return random(i, j) * float64(max(0, 1+j/7-i/7)) },
		"diagonal":        banded(wilkinson, constant(0)),
		"Laplacian":       banded(constant(2), constant(-1)),
		"glued Wilkinson": banded(wilkinson, func(i int) float64 { return max(1e-9, float64(min(i%21, 1))) }),
	} {
		t.Run(name, func(t *testing.T) {
			const n = 459
			a := filled[float64](n, n, func(i, j int) float64 { return element(max(i, j), min(i, j)) })
			Mirror(solo, a)
			checkEigen(t, a)
		})
	}
}

func TestEigenOfNothingAndOfNaN(t *testing.T) {
	checkEigen(t, Dense{})
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		a := identity[float64](9)
		a.Set(7, 2, bad)
		if _, _, err := SymEigen(solo, a); !errors.Is(err, ErrNoConvergence) {
			t.Errorf("with %v, error = %v", bad, err)
		}
	}
}

func TestSolveShifted(t *testing.T) {
	const n = 120
	root := filled[float64](n, 40, normals(1))
	a := times(root, AsIs, root, Transposed)
	f := Tridiagonalize(solo, a.Clone())
	for i := range n {
		a.Row(i)[i] += 2
	}
	for _, systems := range []int{1, 30} {
		x := filled[float64](systems, n, normals(2))
		b := times(x, AsIs, a, AsIs)
		if err := f.SolveShifted(solo, slices.Repeat([]float64{2}, systems), b); err != nil {
			t.Fatal(err)
		}
		near(t, "solution", b, x, 1e-12)
	}
	q, inverse := New(n, n), identity[float64](n)
	f.FormQT(solo, q)
	diagonal, err := f.InverseForms(solo, []float64{2}, q)
	if err := errors.Join(err, f.SolveShifted(solo, slices.Repeat([]float64{2}, n), inverse)); err != nil {
		t.Fatal(err)
	}
	near(t, "the inverse's diagonal", diagonal, filled[float64](1, n, func(_, j int) float64 { return inverse.At(j, j) }), 1e-14)
	var failure *PivotError
	if err := f.SolveShifted(solo, []float64{-1}, New(1, n)); !errors.As(err, &failure) {
		t.Errorf("error = %v for an indefinite matrix", err)
	}
}
