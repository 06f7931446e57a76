package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// awkwardArguments covers every size of number, the edges of overflow and the special values.
func awkwardArguments() []float64 {
	random := rand.New(rand.NewPCG(3, 4))
	x := []float64{0, 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat64, 5e-324, 709.4, 709.79, -745, -746, 88.7, 88.8, -103, -104}
	for range 5000 {
		x = append(x, 3*random.NormFloat64(), 1500*random.Float64()-791, 1+1e-3*random.NormFloat64(), math.Float64frombits(random.Uint64()))
	}
	return x
}

// testFunction allows three units in the last place, one of them for package math, plus floor.
func testFunction[T Float](t *testing.T, name string, f func(dst, src []T), reference func(float64) float64, floor float64) {
	arguments := awkwardArguments()
	src, got := make([]T, len(arguments)), make([]T, len(arguments))
	Convert(src, arguments)
	f(got, src)
	unit := 0x1p-52
	if isSingle[T]() {
		unit = 0x1p-23
	}
	for i, x := range src {
		y, want := float64(got[i]), float64(T(reference(float64(x))))
		agree := y == want || math.IsNaN(y) && math.IsNaN(want)
		if !agree && (math.IsInf(want, 0) || !(math.Abs(y-want) <= 3*unit*math.Abs(want)+floor)) {
			t.Fatalf("%s(%v) = %v, want %v", name, x, y, want)
		}
	}
}

func TestElementaryFunctionsMatchPackageMath(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		testFunction(t, "Exp", Exp[float64], math.Exp, 5e-324)
		testFunction(t, "Exp", Exp[float32], math.Exp, math.SmallestNonzeroFloat32)
		testFunction(t, "Sqrt", Sqrt[float64], math.Sqrt, 0)
		testFunction(t, "Sqrt", Sqrt[float32], math.Sqrt, 0)
		testFunction(t, "Log", Log, logOfAnySize, 0)
		testFunction(t, "Log1p", Log1p, math.Log1p, 0)
		testFunction(t, "Cos", Cos, math.Cos, 1e-20)
	})
}
