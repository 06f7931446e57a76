package linalg

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/simd"
)

// awkwardColumns returns ways to fill a matrix that a factorisation must survive.
func awkwardColumns() map[string]func(i, j int) float64 {
	random := normals(1)
	return map[string]func(i, j int) float64{
		"random":       random,
		"zero":         func(_, _ int) float64 { return 0 },
		"ones":         func(_, _ int) float64 { return 1 },
		"zero columns": func(i, j int) float64 { return random(i, j) * float64(j%3) },
		"zero rows":    func(i, j int) float64 { return random(i, j) * float64(i%2) },
		"repeated":     func(i, j int) float64 { return math.Sin(float64(i * (j%5 + 1))) },
		"Hilbert":      func(i, j int) float64 { return 1 / float64(i+j+1) },
	}
}

func TestQRUpdateKeepsTheCrossProducts(t *testing.T) {
	for name, element := range awkwardColumns() {
		for _, s := range [][2]int{{0, 2}, {1, 1}, {4, 30}, {60, 13}, {2300, 27}, {300, 210}} {
			for _, exponent := range []int{0, 900, -900} {
				x, r := filled[float64](s[0], s[1], element), New(s[1], s[1])
				scaled := x.Clone()
				scaleByPowerOfTwo(exponent, scaled.Data)
				QRUpdate(teamOf(2), r, scaled.View(0, 0, s[0]/2, s[1]))
				QRUpdate(teamOf(2), r, scaled.View(s[0]/2, 0, s[0]-s[0]/2, s[1]))
				scaleByPowerOfTwo(-exponent, r.Data)
				want := times(x, Transposed, x, AsIs)
				near(t, name, times(r, Transposed, r, AsIs), want, 2e-14*simd.MaxAbs(want.Data))
				for i := range r.Rows {
					near(t, "below the diagonal", r.View(i, 0, 1, i), New(1, i), 0)
				}
			}
		}
	}
}

func checkSVD(t *testing.T, name string, a Dense) []float64 {
	t.Helper()
	values, u, v, err := SVD(teamOf(2), a)
	if err != nil {
		t.Fatal(name, err)
	}
	near(t, name+": U·Uᵀ", times(u, AsIs, u, Transposed), identity[float64](a.Cols), 5e-14)
	near(t, name+": V·Vᵀ", times(v, AsIs, v, Transposed), identity[float64](a.Cols), 5e-14)
	near(t, name+": Uᵀ·Σ·V", times(u, Transposed, scaledRows(v, values), AsIs), a, 2e-14*simd.MaxAbs(values))
	return values
}

func TestSVDMatchesGonum(t *testing.T) {
	for name, element := range awkwardColumns() {
		for _, s := range [][2]int{{1, 1}, {5, 1}, {2, 2}, {17, 17}, {90, 33}, {203, 200}} {
			a := filled[float64](s[0], s[1], element)
			var reference mat.SVD
			reference.Factorize(mat.NewDense(s[0], s[1], a.Clone().Data), mat.SVDNone)
			want := reference.Values(nil)
			near(t, name, asRow(checkSVD(t, name, a)), asRow(want), 1e-13*want[0]) // mostly gonum's own error
		}
	}
	checkSVD(t, "no columns", New(3, 0))
	if _, _, _, err := SVD(solo, Of(1, 1, []float64{math.NaN()})); !errors.Is(err, ErrNoConvergence) {
		t.Errorf("error = %v for NaN", err)
	}
}

// When each column is 1e-20 of the one before, the singular values are the diagonal of R
// to every digit, and R of the scaled matrix is R of the unscaled one, scaled.
func TestSVDKeepsSmallValuesOfBadlyScaledColumns(t *testing.T) {
	const n = 12
	b := filled[float64](30, n, normals(1)).Clone()
	var qr mat.QR
	var r mat.Dense
	qr.Factorize(mat.NewDense(b.Rows, n, slices.Clone(b.Data)))
	qr.RTo(&r)
	for _, largest := range []int{300, 100, -70} {
		scale := func(j int) float64 { return math.Pow10(largest - 20*j) }
		shuffled := filled[float64](b.Rows, n, func(i, j int) float64 { return b.At(i, j*5%n) * scale(j*5%n) })
		for j, got := range checkSVD(t, "scaled", shuffled) {
			if want := math.Abs(r.At(j, j)) * scale(j); !(math.Abs(got/want-1) < 1e-14) {
				t.Errorf("value %d = %v, want %v", j, got, want)
			}
		}
	}
}

// The singular values multiply to the determinant, which scaling the columns changes exactly.
func TestSVDKeepsTheDeterminantOfGentlyGradedColumns(t *testing.T) {
	const n = 80
	q := orthogonal(n, 1)
	var logarithm float64
	for j, value := range checkSVD(t, "graded", filled[float64](n, n, func(i, j int) float64 {
		return math.Ldexp(q.At(i, j)+q.At(i, 0), -j)
	})) {
		logarithm += math.Log(math.Ldexp(value, j))
	}
	if got := math.Exp(logarithm); !(math.Abs(got-2) < 1e-12) {
		t.Errorf("determinant = %v, want 2", got)
	}
}

func TestPeelingKeepsSmallValuesAsRotationsDo(t *testing.T) {
	const n = peeledOrder
	random, q := normals(2), orthogonal(n, 3)
	graded := filled[float64](n+9, n, func(i, j int) float64 { return random(i, j) * math.Pow(10, -11*float64(j*7%n)/n) })
	faint := times(filled[float64](n+9, n, func(i, j int) float64 { return random(i, j) * math.Pow(10, -9*float64(j)/n) }), AsIs, q, AsIs)
	for name, c := range map[string]struct {
		a         Dense
		tolerance float64
	}{"graded columns": {graded, 1e-12}, "nearly dependent columns": {faint, 1e-5}} {
		want, _, _, err := rotate(solo, c.a.Transposed(solo))
		if err != nil {
			t.Fatal(err)
		}
		for j, got := range checkSVD(t, name, c.a) {
			if !(math.Abs(got/want[j]-1) < c.tolerance) {
				t.Errorf("%s: value %d = %v, want %v", name, j, got, want[j])
			}
		}
	}
}
