package fit

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/spec"
)

// curved returns a sample whose target is a smooth function of two terms, plus noise of deviation 0.2.
func curved(seed uint64, rows int) sample {
	s, noise := drawSample(seed, rows, 2), drawSample(seed+100, rows, 0).y
	for i := range s.y {
		s.y[i] = math.Sin(s.x[0][i]) + math.Cos(s.x[1][i]) + 0.2*noise[i]
	}
	return s
}

func rbf(gamma ...float64) spec.Kernel { return spec.Kernel{Kind: spec.RBF, Gamma: gamma} }

// predicted returns a model's predictions at a sample's rows.
func predicted(t *testing.T, m *model.Model, s sample) []float64 {
	t.Helper()
	predictor, values := m.RowPredictor(false), make([]float64, len(s.y))
	for i := range values {
		var row []float64
		for _, x := range s.x {
			row = append(row, x[i])
		}
		if err := predictor.Predict(row, nil, values[i:i+1]); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func TestTheLinearKernelIsRidge(t *testing.T) {
	s := drawSample(1, 40, 25)
	for _, rule := range []spec.Rule{spec.REML, spec.LOO, spec.CV, spec.GCV, spec.AIC} {
		plain := mustFit(t, s.source(), weighted(spec.Spec{Select: rule}))
		dual := mustFit(t, s.source(), weighted(spec.Spec{Select: rule, Kernel: spec.Kernel{Kind: spec.Linear}}))
		a, b := dual.Summary.Fits[0], plain.Summary.Fits[0]
		near(t, string(rule), 1e-6, append(predicted(t, dual, s), a.Lambda, a.DF, a.R2), append(predicted(t, plain, s), b.Lambda, b.DF, b.R2)...)
	}
}

func TestEveryKernelRouteAgrees(t *testing.T) {
	s := curved(2, 1600)
	probe := s.rows(0, 1, 2, 3, 4, 5)
	for _, formula := range []string{"y", "y ~ . - 1"} {
		given := weighted(spec.Spec{Formula: formula, Lambda: list(0.5), Kernel: rbf(0.2)})
		exact := mustFit(t, s.source(), given)
		want := append(predicted(t, exact, probe), exact.Summary.Fits[0].RSS)
		refined, landmarks, few := given, given, given
		refined.Inference = spec.NoInference
		landmarks.Kernel.Approx = spec.Nystrom
		few.Kernel.Approx, few.Kernel.Features = spec.Nystrom, 30
		for tolerance, route := range map[float64]spec.Spec{1e-9: refined, 1e-6: landmarks, 0.2: few} {
			m := mustFit(t, s.source(), route)
			near(t, formula, tolerance, append(predicted(t, m, probe), m.Summary.Fits[0].RSS), want...)
		}
	}
}

func TestWhiteningTheMomentsEqualsWhiteningTheRows(t *testing.T) {
	s := curved(3, 900)
	given := weighted(spec.Spec{Lambda: list(2), Kernel: spec.Kernel{Kind: spec.Laplacian, Gamma: list(0.5), Approx: spec.Nystrom, Features: 50}})
	fromMoments := predicted(t, mustFit(t, s.source(), given), s)
	given.Select = spec.LOO // which needs the rows
	near(t, "predictions", 1e-7, fromMoments, predicted(t, mustFit(t, s.source(), given), s)...)
}

func TestTheSearchedKernelFindsTheCurve(t *testing.T) {
	all := curved(4, 500)
	train, test := all.rowsWhere(func(i int) bool { return i < 300 }), all.rowsWhere(func(i int) bool { return i >= 300 })
	for _, k := range []spec.Kernel{
		rbf(), {Kind: spec.Laplacian}, {Kind: spec.Matern, Nu: list(1.2, 2.5)}, {Kind: spec.Poly, Degree: list(2, 8)},
		{Kind: spec.RBF, Approx: spec.Nystrom, Features: 60}, {Kind: spec.Matern, Approx: spec.Fourier, Features: 200},
	} {
		var misses []float64
		for i, value := range predicted(t, mustFit(t, train.source(), spec.Spec{Formula: "y ~ . - w", Kernel: k}), test) {
			misses = append(misses, math.Abs(value-test.y[i]))
		}
		if slices.Sort(misses); misses[len(misses)/2] > 0.19 { // the noise alone gives 0.135
			t.Errorf("%+v: the median error is %v", k, misses[len(misses)/2])
		}
	}
}

func TestKernelsTellClassesApart(t *testing.T) {
	s, rings := drawSample(5, 200, 2), make([]string, 200)
	for i := range rings {
		s.x[0][i], s.x[1][i] = float64(1+i%2)*math.Cos(s.y[i]), float64(1+i%2)*math.Sin(s.y[i])
		rings[i] = []string{"inner", "outer"}[i%2]
	}
	for _, given := range []spec.Spec{
		{Family: spec.Classifier, Kernel: rbf()},
		{Family: spec.Binomial, Kernel: spec.Kernel{Kind: spec.RBF, Approx: spec.Nystrom, Features: 30}},
	} {
		given.Formula = "ring ~ x1 + x2"
		predictor, chances := mustFit(t, s.source(data.Texts("ring", rings)), given).RowPredictor(false), make([]float64, 2)
		for class, radius := range []float64{1, 2} {
			if err := predictor.Predict(list(0, radius), nil, chances); err != nil || chances[class] < 0.9 {
				t.Errorf("%s at radius %v: %v, %v", given.Family, radius, chances, err)
			}
		}
	}
}

func TestKernelRefusals(t *testing.T) {
	for want, given := range map[string]spec.Spec{
		"--approx": {Kernel: rbf(), Memory: 100_000},
		"singular": {Kernel: rbf(0.01), Lambda: list(0)},
		"overflow": {Kernel: spec.Kernel{Kind: spec.Poly, Gamma: list(1e9), Degree: list(50)}},
	} {
		if _, err := Model(t.Context(), curved(6, 200).source(), weighted(given)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
