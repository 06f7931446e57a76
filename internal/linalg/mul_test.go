package linalg

import (
	"fmt"
	"math"
	"testing"
)

func (m Matrix[T]) element(op Op, i, j int) float64 {
	if op == Transposed {
		i, j = j, i
	}
	return float64(m.At(i, j))
}

func operand[T Float](op Op, rows, cols int, seed uint64) Matrix[T] {
	rows, cols = Matrix[T]{Rows: rows, Cols: cols}.shape(op)
	return filled[T](rows, cols, integers(seed))
}

// checkProduct compares Mul, or Syrk if lower is set, with exact arithmetic.
func checkProduct[T Float](t *testing.T, rows, cols, depth int, opA, opB Op, beta T, lower bool) {
	a, b, old := operand[T](opA, rows, depth, 1), operand[T](opB, depth, cols, 2), operand[T](AsIs, rows, cols, 3)
	if lower {
		b = a
	}
	before := func(i, j int) float64 {
		if beta == 0 {
			return math.NaN()
		}
		return float64(old.At(i, j))
	}
	_, want := fenced[T](rows, cols, func(i, j int) (sum float64) {
		if lower && j > i {
			return before(i, j)
		}
		for k := range depth {
			sum += a.element(opA, i, k) * b.element(opB, k, j)
		}
		return 2*sum + float64(beta*old.At(i, j))
	})
	c, got := fenced[T](rows, cols, before)
	if lower {
		Syrk(teamOf(3), 2, a, opA, beta, c)
	} else {
		Mul(teamOf(3), 2, a, opA, b, opB, beta, c)
	}
	near(t, fmt.Sprintf("%T product of depth %d, %v %v, beta %v, lower %v", beta, depth, opA, opB, beta, lower), got, want, 0)
}

func TestProductsAreExactOnIntegers(t *testing.T) {
	shapes := [][3]int{
		{0, 3, 2}, {3, 0, 2}, {4, 5, 0}, {1, 1, 1}, {1, 70, 33}, {70, 1, 33}, {1, 1, 17000}, {1, 9, 17000}, {5, 7, 17000},
		{3, 200, 40}, {200, 3, 300}, {97, 49, 257}, {20, 500, 9}, {500, 490, 3},
	}
	for n := 2; n <= 50; n++ {
		shapes = append(shapes, [3]int{n, n*7%50 + 1, n%6 + 1})
	}
	for i, s := range shapes {
		for _, opA := range []Op{AsIs, Transposed} {
			for j, opB := range []Op{AsIs, Transposed} {
				checkProduct(t, s[0], s[1], s[2], opA, opB, []float64{0, 1, -3}[(i+j)%3], false)
				checkProduct(t, s[0], s[1], s[2], opA, opB, []float32{0, 1, -3}[(i+j)%3], false)
			}
			checkProduct(t, s[0], s[0], s[2], opA, !opA, float64(i%3), true)
			checkProduct(t, s[0], s[0], s[2], opA, !opA, float32(i%3), true)
		}
	}
}

func checkCross[T Float](t *testing.T, rows, xCols, yCols int, plain bool) {
	n := xCols + yCols
	x, y := filled[float64](rows, xCols, integers(1)), filled[float64](rows, yCols, integers(2))
	var centre, scale, weights []float64
	if !plain {
		centre, scale = filled[float64](1, n, integers(3)).Row(0), filled[float64](1, n, integers(4)).Row(0)
		weights = filled[float64](1, rows, func(_, j int) float64 { return float64(j % 3) }).Row(0)
	}
	wantSums := filled[float64](1, n, integers(5))
	z := filled[T](rows, n, func(i, j int) (v float64) {
		if j < xCols {
			v = x.At(i, j)
		} else {
			v = y.At(i, j-xCols)
		}
		weight := 1.0
		if !plain {
			v, weight = (v-centre[j])*scale[j]*weights[i], weights[i]
		}
		wantSums.Row(0)[j] += weight * v
		return v
	})
	c, want := fenced[T](n, n, integers(6))
	Syrk(solo, 1, z, Transposed, 1, c)
	c, got := fenced[T](n, n, integers(6))
	sums := filled[float64](1, n, integers(5))
	CrossBeside(teamOf(3), x, y, centre, scale, weights, c, sums.Row(0))
	near(t, fmt.Sprintf("cross of %d rows", rows), got, want, 0)
	near(t, "sums", sums, wantSums, 0)
}

func TestCrossIsExactOnIntegers(t *testing.T) {
	for _, s := range [][3]int{{0, 2, 1}, {5, 0, 0}, {1, 1, 0}, {7, 0, 3}, {17, 3, 1}, {300, 24, 1}, {33, 23, 30}, {1100, 100, 1}, {17000, 2, 1}, {40, 490, 7}} {
		for _, plain := range []bool{true, false} {
			checkCross[float64](t, s[0], s[1], s[2], plain)
			checkCross[float32](t, s[0], s[1], s[2], plain)
		}
	}
}

func TestCrossCentresBeforeRounding(t *testing.T) {
	c := Matrix[float32]{}.Resized(1, 1)
	Cross(solo, Of(2, 1, []float64{1e12 + 3, 1e12 - 4}), []float64{1e12}, nil, nil, c)
	if c.At(0, 0) != 25 {
		t.Errorf("sum of squares = %v, want 25", c.At(0, 0))
	}
}

func checkTranspose[T Float](t *testing.T, rows, cols int) {
	src := filled[T](rows, cols, normals(1))
	dst, got := fenced[T](cols, rows, normals(2))
	_, want := fenced[T](cols, rows, func(i, j int) float64 { return float64(src.At(j, i)) })
	Transpose(teamOf(2), src, dst)
	near(t, "transpose", got, want, 0)

	src = filled[T](rows, rows, normals(3))
	mirrored := lowerOf(src, 7)
	Mirror(teamOf(2), mirrored)
	near(t, "mirror", mirrored, filled[T](rows, rows, func(i, j int) float64 { return float64(src.At(max(i, j), min(i, j))) }), 0)
}

func TestTransposeAndMirror(t *testing.T) {
	for _, s := range [][2]int{{0, 3}, {1, 1}, {8, 3}, {7, 4}, {33, 70}, {530, 501}} {
		checkTranspose[float32](t, s[0], s[1])
		checkTranspose[float64](t, s[0], s[1])
	}
}
