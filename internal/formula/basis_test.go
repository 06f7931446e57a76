package formula

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestWholePowersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x, n := 9*random.NormFloat64(), 1+random.IntN(20)
		exact := big.NewFloat(1).SetPrec(2000)
		for range n {
			exact.Mul(exact, big.NewFloat(x))
		}
		want, _ := exact.Float64()
		inverse, _ := exact.Quo(big.NewFloat(1), exact).Float64()
		if got, gotInverse := power(x, float64(n)), power(x, float64(-n)); got != want || gotInverse != inverse {
			t.Fatalf("%v^±%d = %v and %v, want %v and %v", x, n, got, gotInverse, want, inverse)
		}
	}
}

func TestPolynomialsAreOrthonormal(t *testing.T) {
	const rows, degree = 5000, 10
	random := rand.New(rand.NewPCG(2, 2))
	cases := map[string]func(row int) float64{
		"sorted timestamps": func(row int) float64 { return 1.7e12 + float64(row) },
		"sorted repeats":    func(row int) float64 { return float64(row * (degree + 1) / rows) },
		"repeats":           func(int) float64 { return 0.1 * float64(random.IntN(degree+1)) },
		"tiny":              func(int) float64 { return 1e-200 * random.NormFloat64() },
	}
	for name, value := range cases {
		x, r := make([]float64, rows), newRecurrence(degree)
		for i := range x {
			x[i] = value(i)
			r.add(x[i])
		}
		basis, p := mat.NewDense(rows, degree+1, nil), r.polynomials()
		for i := range x {
			basis.Set(i, 0, 1/math.Sqrt(rows))
			p.evaluate(x[i], basis.RawRowView(i)[1:])
		}
		var gram mat.Dense
		gram.Mul(basis.T(), basis)
		if !isMultipleOfIdentity(&gram, 1, 1e-10) {
			t.Errorf("%s: the Gram matrix is\n%.2g", name, mat.Formatted(&gram))
		}
	}
}

func isMultipleOfIdentity(m *mat.Dense, multiple, tolerance float64) bool {
	n, _ := m.Dims()
	for i := range n {
		m.Set(i, i, m.At(i, i)-multiple)
	}
	return mat.Norm(m, math.Inf(1)) <= tolerance*multiple
}

func splineOn(t *testing.T, k, rows int, value func(row int) float64) *Spline {
	t.Helper()
	var values sample
	for row := range rows {
		values.add(value(row), int64(row))
	}
	s, err := newSpline(values.sorted(), k)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func curves(s *Spline, x float64) []float64 {
	row := make([]float64, s.width())
	s.Evaluate(x, row)
	return row[1:]
}

// The penalty is integrated from second differences of the columns, not from how they were made.
func TestSplineCurvatureIsTheIdentity(t *testing.T) {
	s := splineOn(t, 8, 100, func(row int) float64 { return math.Exp(float64(row) / 40) })
	const steps = 20_000
	h := 2 * s.Span() / steps
	bends := mat.NewDense(steps, 6, nil)
	for i := range steps {
		x := s.Knots[0] - s.Span()/2 + float64(i)*h // beyond the knots it is straight
		bend := bends.RawRowView(i)
		floats.AddTo(bend, curves(s, x-h), curves(s, x+h))
		floats.AddScaled(bend, -2, curves(s, x))
	}
	var penalty mat.Dense
	penalty.Mul(bends.T(), bends)
	if !isMultipleOfIdentity(&penalty, penalty.At(0, 0), 1e-4) {
		t.Errorf("the penalty differs from a multiple of the identity by\n%.2g", mat.Formatted(&penalty))
	}
}

func TestSplineIsFreeOfUnits(t *testing.T) {
	x := func(row int) float64 { return math.Tan(float64(row)) }
	metres, other := splineOn(t, 20, 50_000, x), splineOn(t, 20, 50_000, func(row int) float64 { return 32 + 1800*x(row) })
	for row := range 100 {
		a, b := curves(metres, x(row)), curves(other, 32+1800*x(row))
		if math.Abs(floats.Dot(a, a)-floats.Dot(b, b)) > 1e-9 {
			t.Fatalf("row %d has %v in one unit and %v in another", row, a, b)
		}
	}
}

func TestKnotsAreQuantiles(t *testing.T) {
	const rows = 1_000_000
	if got := splineOn(t, 5, rows, func(row int) float64 { return float64(row) }).Knots; !floats.EqualApprox(got, []float64{0, 0.25 * rows, 0.5 * rows, 0.75 * rows, rows - 1}, 0.005) {
		t.Errorf("the knots of a large table are %v", got)
	}
	for distinct := 1; distinct < 5; distinct++ {
		s := splineOn(t, 20, 100, func(row int) float64 { return float64(row % distinct) })
		if len(s.Knots) != distinct || len(curves(s, 7)) != max(distinct-2, 0) || !s.valid() {
			t.Errorf("%d distinct values give %+v", distinct, s)
		}
	}
}
