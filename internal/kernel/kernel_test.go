package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/spec"
)

func matern(nu float64) Function { return Function{Kind: spec.Matern, Nu: nu, LengthScale: 2} }

// The values are scikit-learn 1.9's, but for k(x, x) at ν = 0.05, where it gives 0.976 in place of 1.
func TestKernelsMatchScikitLearn(t *testing.T) {
	x, points := linalg.RowVector([]float64{0.5, -1.25}), linalg.Of(4, 2, []float64{0.5, -1.25, 0.5, -1.2501, 1, 0.5, -6, 9})
	for f, want := range map[Function][4]float64{
		{Kind: spec.Linear}: {1.8125, 1.812625, -0.125, -14.25},
		{Kind: spec.Poly, Gamma: 0.3, Degree: 3, Coef0: 0.7}: {1.9239743652343746, 1.9241483983135286, 0.29077539062499996, -45.69073437499997},
		{Kind: spec.Sigmoid, Gamma: 0.3, Coef0: -0.5}:        {0.043722107943202984, 0.04375953619596677, -0.49109322825280527, -0.9998576076123841},
		{Kind: spec.RBF, Gamma: 0.3}:                         {1, 0.999999997, 0.3701858878165704, 6.410593522635213e-20},
		{Kind: spec.RBF, Gamma: 1e8}:                         {1, math.Exp(-1e8 * (1.2501 - 1.25) * (1.2501 - 1.25)), 0, 0},
		{Kind: spec.Laplacian, Gamma: 0.3}:                   {1, 0.9999700004499955, 0.5091564206075492, 0.006571586494929619},
		matern(0.05):                                         {1, 0.6727303598842954, 0.13181490827351378, 0.012906783035745713},
		matern(0.5):                                          {1, 0.9999500012499791, 0.4025186949344391, 0.002314369351374826},
		matern(0.8):                                          {1, 0.9999996939975284, 0.4625021823721161, 0.0010824362396940816},
		matern(1.5):                                          {1, 0.9999999962502166, 0.5326565398781276, 0.00031346017414539645},
		matern(2.5):                                          {1, 0.9999999979166665, 0.5770473549390366, 9.710025229264481e-05},
		matern(7):                                            {1, 0.9999999985416661, 0.6295683825046321, 6.9399273351190115e-06},
		matern(math.Inf(1)):                                  {1, math.Exp(-1e-8 / 8), math.Exp(-3.3125 / 8), math.Exp(-147.3125 / 8)},
	} {
		got := f.At(points).Matrix(solo, x).Data
		for j := range want {
			if !(math.Abs(got[j]-want[j]) < 1e-12*max(1, math.Abs(want[j]))) || math.Abs(f.Self(x.Data)-want[0]) > 1e-14 {
				t.Errorf("%+v: got %v, want %v", f, got, want)
				break
			}
		}
	}
}

func drawPoints(rows, terms int) linalg.Dense {
	random, points := rand.New(rand.NewPCG(1, 1)), linalg.New(rows, terms)
	for i := range points.Data {
		points.Data[i] = random.NormFloat64()
	}
	return points
}

// gap returns how far the products of some features are from the kernel.
func gap(f Function, points, features linalg.Dense) (largest float64) {
	exact := f.At(points).Matrix(solo, points)
	for i, value := range linalg.Product(solo, features, linalg.AsIs, features, linalg.Transposed).Data {
		largest = max(largest, math.Abs(value-exact.Data[i]))
	}
	return largest
}

func TestWavesAverageToTheKernel(t *testing.T) {
	points := drawPoints(8, 3)
	for _, f := range []Function{{Kind: spec.RBF, Gamma: 0.2}, {Kind: spec.Laplacian, Gamma: 0.3}, matern(0.5), matern(1.8)} {
		features := Waves(f.DrawWaves(3, 40_001, rand.New(rand.NewPCG(2, 2)))).Matrix(solo, points)
		if got := gap(f, points, features); !(got < 0.025) {
			t.Errorf("%+v: off by %v", f, got)
		}
	}
}

func TestLandmarksStopAtTheKernelsRank(t *testing.T) {
	points := drawPoints(700, 2)
	for f, most := range map[Function]int{{Kind: spec.Linear}: 2, {Kind: spec.Poly, Gamma: 1, Degree: 2, Coef0: 1}: 6, {Kind: spec.RBF, Gamma: 0.5}: 350} {
		landmarks, lower := f.Landmarks(solo, points, 600, rand.New(rand.NewPCG(3, 3)))
		features := f.At(landmarks).Matrix(solo, points)
		linalg.SolveTriangular(solo, linalg.Right, linalg.Transposed, lower, features)
		if got := gap(f, points, features); landmarks.Rows > most || !(got < 1e-8) {
			t.Errorf("%+v: %d landmarks, off by %v", f, landmarks.Rows, got)
		}
	}
}
