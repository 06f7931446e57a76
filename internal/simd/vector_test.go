package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// matchesTwin compares what two functions do to three vectors, fences included.
func matchesTwin[T Float](t *testing.T, name string, kernel, twin func(x, y, z []T)) {
	t.Helper()
	for _, n := range lengths {
		run := func(f func(x, y, z []T)) []T {
			x, y, z := smallIntegers[T](n, 1), smallIntegers[T](n, 2), smallIntegers[T](n, 3)
			f(x.inner, y.inner, z.inner)
			return append(append(x.all, y.all...), z.all...)
		}
		sameNumbers(t, name, run(kernel), run(twin))
	}
}

func testVectors[T Float](t *testing.T) {
	matchesTwin(t, "Add", Add[T], addGo[T])
	matchesTwin(t, "Sub", Sub[T], subGo[T])
	matchesTwin(t, "MulElem", MulElem[T], mulElemGo[T])
	matchesTwin(t, "Div", Div[T], divGo[T])
	matchesTwin(t, "Axpy", func(x, y, _ []T) { Axpy(3, x, y) }, func(x, y, _ []T) { axpyGo(3, x, y) })
	matchesTwin(t, "Scale", func(x, _, _ []T) { Scale(3, x) }, func(x, _, _ []T) { scaleGo(3, x) })
	for _, n := range lengths {
		x, y := smallIntegers[T](n, 1).inner, smallIntegers[T](n, 2).inner
		sameNumbers(t, "Dot, Sum, SumSquares, MaxAbs",
			[]T{Dot(x, y), Sum(x), SumSquares(x), MaxAbs(x)}, []T{dotGo(x, y), sumGo(x), dotGo(x, x), maxAbsGo(x)})
		narrow, wide := smallIntegers[float32](n, 4), smallIntegers[float64](n, 5)
		Convert(narrow.inner, x)
		Convert(wide.inner, x)
		sameNumbers(t, "Convert", narrow.all, smallIntegers[float32](n, 1).all)
		sameNumbers(t, "Convert", wide.all, smallIntegers[float64](n, 1).all)
		for i, kept := range x {
			for _, v := range []float64{math.NaN(), math.Inf(-1), math.MaxFloat32} {
				x[i] = T(v)
				if AllFinite(x) != (v == math.MaxFloat32) || MaxAbs(x) != maxAbsGo(x) {
					t.Fatalf("AllFinite or MaxAbs is wrong with %v at %d of %d", v, i, n)
				}
			}
			x[i] = kept
		}
	}
}

func TestVectorKernelsMatchTwins(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		testVectors[float32](t)
		testVectors[float64](t)
		matchesTwin(t, "Rotate", func(x, y, _ []float64) { Rotate(2, 3, x, y) }, func(x, y, _ []float64) { rotateGo(2, 3, x, y) })
	})
}

func exactSum(terms ...float64) *big.Float {
	sum := new(big.Float).SetPrec(500)
	for _, term := range terms {
		sum.Add(sum, big.NewFloat(term))
	}
	return sum
}

func TestCompensatedKernelsMatchExactArithmetic(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		near := func(hi, lo float64, want *big.Float) {
			t.Helper()
			if miss, _ := want.Sub(want, exactSum(hi, lo)).Float64(); !(math.Abs(miss) < 1e-28) {
				t.Fatalf("wrong by %g", miss)
			}
		}
		for _, n := range lengths {
			x, hi, lo := smallIntegers[float64](n, 1).inner, smallIntegers[float64](n, 2).inner, smallIntegers[float64](n, 3).inner
			dot, sums := exactSum(), make([]*big.Float, n)
			for i := range x {
				x[i], hi[i], lo[i] = random.NormFloat64(), random.NormFloat64(), 1e-17*random.NormFloat64()
				term, step := exactSum(hi[i], lo[i]), exactSum(0.3, 1e-18)
				sums[i] = step.Add(step.Mul(step, big.NewFloat(x[i])), term)
				dot.Add(dot, term.Mul(term, big.NewFloat(x[i])))
			}
			sumHi, sumLo := DotCompensated(x, hi, lo)
			near(sumHi, sumLo, dot)
			AxpyCompensated(0.3, 1e-18, x, hi, lo)
			for i := range x {
				near(hi[i], lo[i], sums[i])
			}
		}
	})
}
