package linalg

import (
	"fmt"
	"testing"

	"github.com/ridge/ridge/internal/team"
)

func randomMatrix[T Float](rows, cols int) Matrix[T] {
	m := Matrix[T]{}.Resized(rows, cols)
	state := uint64(1)
	for i := range m.Data {
		state = state*6364136223846793005 + 1442695040888963407
		m.Data[i] = T(int32(state>>32)) / (1 << 31)
	}
	return m
}

// measure times run, after an untimed prepare, and reports its rate.
func measure(b *testing.B, operations int, prepare, run func()) {
	for b.Loop() {
		if prepare != nil {
			b.StopTimer()
			prepare()
			b.StartTimer()
		}
		run()
	}
	b.ReportMetric(float64(operations)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
}

func benchmarkMul[T Float](b *testing.B, rows, cols, depth int, opA, opB Op) {
	letters := map[Op]string{AsIs: "N", Transposed: "T"}
	b.Run(fmt.Sprintf("%T/%dx%dx%d%s%s", T(0), rows, cols, depth, letters[opA], letters[opB]), func(b *testing.B) {
		x := randomMatrix[T](Dense{Rows: rows, Cols: depth}.shape(opA))
		y := randomMatrix[T](Dense{Rows: depth, Cols: cols}.shape(opB))
		c, workers := randomMatrix[T](rows, cols), teamOf(0)
		measure(b, 2*rows*cols*depth, nil, func() { Mul(workers, 1, x, opA, y, opB, 0, c) })
	})
}

func BenchmarkMul(b *testing.B) {
	for _, s := range [][3]int{{2000, 2000, 2000}, {500, 500, 500}, {100, 100, 100}, {20, 20, 20}, {1000, 1000, 10}, {10, 1000, 1000}, {1000, 10, 1000}} {
		benchmarkMul[float64](b, s[0], s[1], s[2], AsIs, AsIs)
		benchmarkMul[float64](b, s[0], s[1], s[2], AsIs, Transposed)
		benchmarkMul[float64](b, s[0], s[1], s[2], Transposed, AsIs)
	}
	benchmarkMul[float32](b, 2000, 2000, 2000, AsIs, AsIs)
}

func BenchmarkGram(b *testing.B) {
	const n, p = 2000, 20000
	x, c, workers := randomMatrix[float64](n, p), New(n, n), teamOf(0)
	measure(b, n*n*p, nil, func() { Syrk(workers, 1, x, AsIs, 0, c) })
}

func benchmarkCross[T Float](b *testing.B, rows, cols, workers int) {
	b.Run(fmt.Sprintf("%T/%dx%d/%d", T(0), rows, cols, workers), func(b *testing.B) {
		x, y, centre := randomMatrix[float64](rows, cols), randomMatrix[float64](rows, 1), make([]float64, cols+1)
		c, t := Matrix[T]{}.Resized(cols+1, cols+1), teamOf(workers)
		measure(b, rows*(cols+1)*(cols+2), nil, func() { CrossBeside(t, x, y, centre, nil, nil, c, nil) })
	})
}

func BenchmarkCross(b *testing.B) {
	for _, s := range [][3]int{{4096, 3, 1}, {2048, 20, 1}, {1024, 50, 1}, {512, 100, 1}, {512, 200, 1}, {512, 1000, 1}, {200000, 100, 0}, {20000, 1000, 0}} {
		benchmarkCross[float64](b, s[0], s[1], s[2])
		benchmarkCross[float32](b, s[0], s[1], s[2])
	}
}

// dominant returns a matrix whose lower triangle is that of a positive definite one.
func dominant[T Float](n int) Matrix[T] {
	a := randomMatrix[T](n, n)
	for i := range n {
		a.Set(i, i, T(n))
	}
	return a
}

// benchmarkFactorisation runs factorise on fresh copies of a matrix; it takes thirds·n³/3 operations.
func benchmarkFactorisation[T Float](b *testing.B, thirds int, sizes []int, factorise func(Matrix[T]) error) {
	for _, n := range sizes {
		b.Run(fmt.Sprintf("%T/%d", T(0), n), func(b *testing.B) {
			a := dominant[T](n)
			work := a.Clone()
			measure(b, thirds*n*n*n/3, func() { work.CopyFrom(a) }, func() {
				if err := factorise(work); err != nil {
					b.Fatal(err)
				}
			})
		})
	}
}

func BenchmarkCholesky(b *testing.B) {
	benchmarkFactorisation(b, 1, []int{100, 1000, 3000}, func(a Dense) error { return Cholesky(teamOf(0), a) })
	benchmarkFactorisation(b, 1, []int{8000}, func(a Matrix[float32]) error { return Cholesky(teamOf(0), a) })
}

func BenchmarkSymEigen(b *testing.B) {
	benchmarkFactorisation(b, 14, []int{100, 200, 500, 1000, 2000, 3000}, func(a Dense) error {
		_, _, err := SymEigen(teamOf(0), a)
		return err
	})
}

func BenchmarkProject(b *testing.B) { benchmarkProject(b, Tridiagonalize) }

func BenchmarkProjectInStages(b *testing.B) { benchmarkProject(b, TridiagonalizeInStages) }

func benchmarkProject(b *testing.B, reduce func(team.Team, Dense) *Tridiagonal) {
	benchmarkFactorisation(b, 4, []int{200, 1000, 2000, 3000, 5000}, func(a Dense) error {
		_, _, err := reduce(teamOf(0), a).Project(teamOf(0), randomMatrix[float64](1, a.Cols))
		return err
	})
}

func BenchmarkQRUpdate(b *testing.B) {
	benchmarkFactorisation(b, 6, []int{100, 1000}, func(a Dense) error {
		QRUpdate(teamOf(0), New(a.Cols, a.Cols), a)
		return nil
	})
}

func BenchmarkSVD(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a := randomMatrix[float64](n, n)
			for b.Loop() {
				if _, _, _, err := SVD(teamOf(0), a); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
