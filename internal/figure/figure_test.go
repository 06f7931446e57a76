package figure

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/data"
	_ "github.com/ridge/ridge/internal/data/csv"
	"github.com/ridge/ridge/internal/fit"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/spec"
)

var diabetes = data.File("../../examples/diabetes.csv")

func sampleData(name string) data.Source { return data.File("../../testdata/" + name + ".csv") }

// examine hands look the study of all of a model's fits.
func examine(t *testing.T, source data.Source, s spec.Spec, look func(*Study)) {
	t.Helper()
	if _, err := fit.Examine(t.Context(), source, s, func(f fit.Fitted) (*Study, error) {
		look(NewStudy(f, 0, len(f.Model.Summary.Fits), Detail{Lines: 50, Dots: 500}))
		return nil, nil
	}); err != nil {
		t.Fatal(err)
	}
}

func draw(t *testing.T, kind Kind, source data.Source, s spec.Spec) (figure *chart.Figure) {
	t.Helper()
	examine(t, source, s, func(study *Study) {
		var err error
		if figure, err = study.Figure(kind, 0); err != nil {
			t.Fatal(err)
		}
	})
	return figure
}

func labelled(t *testing.T, p chart.Panel, label string) chart.Series {
	t.Helper()
	i := slices.IndexFunc(p.Series, func(s chart.Series) bool { return s.Label == label })
	if i < 0 {
		t.Fatalf("no series is labelled %q", label)
	}
	return p.Series[i]
}

func shaped(p chart.Panel, shape chart.Shape) []chart.Series {
	return slices.DeleteFunc(slices.Clone(p.Series), func(s chart.Series) bool { return s.Shape != shape })
}

func near(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-7*math.Abs(b) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// random returns rows of correlated terms, of which the first few matter.
func random(rows, terms int) (x, y *mat.Dense) {
	source := rand.New(rand.NewPCG(1, 2))
	x, y = mat.NewDense(rows, terms, nil), mat.NewDense(rows, 1, nil)
	for i := range rows {
		shared := source.NormFloat64()
		for j := range terms {
			x.Set(i, j, 3+float64(1+j%3)*(shared+source.NormFloat64()))
		}
		y.Set(i, 0, 2*x.At(i, 0)-x.At(i, 1)+source.NormFloat64())
	}
	return x, y
}

// The values are those of MASS::lm.ridge.
func TestTrace(t *testing.T) {
	p := draw(t, Trace, diabetes, spec.Spec{Formula: "progression", Lambda: []float64{1, 100, 1000}}).Panels[0]
	near(t, "s1", labelled(t, p, "s1").Y, -30.088400593, -2.066497255, 1.075536985)
	if !p.X.Log || draw(t, Trace, diabetes, spec.Spec{Formula: "progression", Lambda: []float64{0, 0.1, 0.2, 0.3}}).Panels[0].X.Log {
		t.Error("only an evenly spaced list should get a linear axis")
	}
}

func TestTraceReachesBeyondAnyLambda(t *testing.T) {
	for _, s := range []spec.Spec{{Lambda: []float64{1e-6}}, {Lambda: []float64{1e9}}, {Lambda: []float64{1e-3}, L1Ratio: []float64{1}}} {
		s.Formula = "progression"
		if xs := labelled(t, draw(t, Trace, diabetes, s).Panels[0], "bmi").X; !slices.IsSorted(xs) || xs[0] >= s.Lambda[0] || xs[len(xs)-1] <= s.Lambda[0] {
			t.Errorf("λ = %v: the trace runs along %v", s.Lambda, xs)
		}
	}
}

func TestTraceOfManyTermsIsBounded(t *testing.T) {
	p := draw(t, Trace, data.Matrix(random(20, 3000)), spec.Spec{}).Panels[0]
	if lines, bands := len(shaped(p, chart.Line)), len(shaped(p, chart.Band)); lines != 50 || bands != 1 {
		t.Errorf("%d lines and %d bands", lines, bands)
	}
}

func TestCurveHasTheFitsScoresAndErrors(t *testing.T) {
	examine(t, diabetes, spec.Spec{Formula: "progression", Lambda: []float64{1, 30, 1000}, Select: spec.CV}, func(s *Study) {
		figure, err := s.Figure(Curve, 0)
		if err != nil {
			t.Fatal(err)
		}
		bars, point := shaped(figure.Panels[0], chart.Bars)[0], s.summary.Fits[0].Curve[2]
		near(t, "bar", []float64{bars.X[2], bars.Y[2], bars.Upper[2]}, 1000, point.Score-point.SE, point.Score+point.SE)
	})
}

// Too little memory to decompose turns the default rule from REML to cross-validation.
func TestCurveIsNamedForTheRuleThatWasUsed(t *testing.T) {
	if got := draw(t, Curve, data.Matrix(random(200, 150)), spec.Spec{Memory: 700_000}).Panels[0].Y.Title; got != "Held-out mean squared error" {
		t.Errorf("got %q", got)
	}
}

// The values are from R: svd of the scaled terms, and the hat matrix at λ = 100 written out.
func TestSpectrum(t *testing.T) {
	s := spec.Spec{Formula: "progression", Lambda: []float64{100}}
	panels := draw(t, Shrinkage, diabetes, s).Panels
	d, kept := shaped(panels[0], chart.Dots)[0].Y, shaped(panels[1], chart.Dots)[0].Y
	near(t, "shrinkage", []float64{d[0], d[9], kept[0], kept[9]}, 42.174650580, 1.945210164, 0.94677173646, 0.03645887924)

	p := draw(t, BiasVariance, diabetes, s).Panels[0]
	at := slices.Index(labelled(t, p, "sum").X, 100)
	got := []float64{labelled(t, p, "variance").Y[at], labelled(t, p, "bias²").Y[at], labelled(t, p, "sum").Y[at], labelled(t, p, "least squares").Y[0]}
	near(t, "risk", got, 40.41698671, 55.94152537, 96.35851208, 72.98528961)
}

// The values are those of R's lm on the scaled terms.
func TestGeometryOfTwoTermsIsCentredOnLeastSquares(t *testing.T) {
	centre := labelled(t, draw(t, Geometry, diabetes, spec.Spec{Formula: "progression ~ bmi + s5", Lambda: []float64{400}}).Panels[0], "least squares")
	near(t, "centre", slices.Concat(centre.X, centre.Y), 32.10986972, 29.25018278)
}

// The contour comes from the data and the constraint from the penalty, so they touch only if both are right.
func TestContourTouchesConstraintAtEveryStep(t *testing.T) {
	for name, tc := range map[string]struct {
		source data.Source
		spec   spec.Spec
	}{
		"ridge":      {diabetes, spec.Spec{Formula: "progression"}},
		"lasso":      {diabetes, spec.Spec{Formula: "progression", L1Ratio: []float64{1}}},
		"glmnet":     {diabetes, spec.Spec{Formula: "progression", L1Ratio: []float64{0.1}, GlmnetScale: true}},
		"factors":    {diabetes, spec.Spec{Formula: "progression ~ . - 1", Weights: "age", PenaltyFactors: []spec.TermValue{{Glob: "s*", Value: 3}}}},
		"targets":    {diabetes, spec.Spec{Formula: "progression + bmi ~ .", NoStandardize: true}},
		"classifier": {sampleData("wine"), spec.Spec{Formula: "cultivar", Family: spec.Classifier, BalancedClasses: true}},
		"wide":       {data.Matrix(random(30, 80)), spec.Spec{Lambda: []float64{5, 50, 500}}},
	} {
		examine(t, tc.source, tc.spec, func(s *Study) {
			k := s.count - 1
			p, err := s.Plane(k)
			steps, _, pathErr := s.Path(k)
			if err != nil || pathErr != nil {
				t.Fatal(name, err, pathErr)
			}
			for _, step := range steps {
				estimate, centre := p.estimate(&step), p.centre(&step)
				squared, absolute := p.penalty(estimate)
				for angle := -0.02; angle < 6.3; angle += 0.01 {
					if q, l := p.penalty(p.contour(centre, estimate-centre)(angle)); q+l < (squared+absolute)*(1-1e-7) {
						t.Fatalf("%s at λ = %v: the contour enters the constraint", name, step.Lambda)
					}
				}
				if cmplx.Abs(p.constraint(estimate)(cmplx.Phase(estimate))-estimate) > 1e-9*cmplx.Abs(estimate) {
					t.Fatalf("%s at λ = %v: the constraint misses the estimate", name, step.Lambda)
				}
			}
		})
	}
}

// The values are those of R's lm and glm.
func TestResiduals(t *testing.T) {
	p := draw(t, Residuals, diabetes, spec.Spec{Formula: "progression", Lambda: []float64{0}}).Panels[0]
	dots := shaped(p, chart.Dots)[0]
	near(t, "lm", []float64{dots.X[0], dots.Y[0], labelled(t, p, "57").Y[0]}, 206.1166772, -55.11667725, -155.82676612)

	p = draw(t, Residuals, sampleData("insurance"), spec.Spec{Formula: "Claims ~ Group + Age + offset(log(Holders))", Family: spec.Poisson, Lambda: []float64{0}}).Panels[0]
	near(t, "glm", slices.Concat(labelled(t, p, "64").X, labelled(t, p, "64").Y, labelled(t, p, "9").Y), 19.75837348, 2.714800041, -2.614071358)
}

func TestResidualsOfManyRowsKeepAnOutlier(t *testing.T) {
	x, y := random(60_000, 2)
	y.Set(54_320, 0, 500)
	figure := draw(t, Residuals, data.Matrix(x, y), spec.Spec{})
	labelled(t, figure.Panels[0], "54321")
	if drawn := len(shaped(figure.Panels[0], chart.Dots)[0].X); drawn < 400 || drawn > 600 || !strings.Contains(figure.Caption, "at random of 60,000") {
		t.Errorf("%d dots: %s", drawn, figure.Caption)
	}
}

// numbers collects a table of predictions.
type numbers struct{ values []float64 }

func (n *numbers) NewBatch() data.Batch { return n }
func (n *numbers) Close() error         { return nil }
func (n *numbers) Flush() error         { return nil }
func (n *numbers) Add(b *data.Block) error {
	n.values = append(n.values, b.Numbers[:b.Rows*b.Stride]...)
	return nil
}

func TestSmoothIsWhatPredictGives(t *testing.T) {
	for _, asked := range []spec.Spec{{Formula: "accel ~ s(times, k = 12)"}, {Formula: "accel ~ times", Kernel: spec.Kernel{Kind: spec.RBF}}} {
		examine(t, sampleData("mcycle"), asked, func(s *Study) {
			figure, err := s.Figure(Smooth, 0)
			if err != nil {
				t.Fatal(err)
			}
			p := figure.Panels[0]
			line := shaped(p, chart.Line)[0]
			for i, interval := range []model.Interval{model.Prediction, model.Confidence} {
				var want numbers
				to := model.Destination{Begin: func([]data.Column) (data.Writer, error) { return &want, nil }}
				if _, err := s.Model.Predict(t.Context(), data.Columns(data.Numbers(p.X.Title, line.X[70:71])), model.Options{Interval: interval}, to); err != nil {
					t.Fatal(err)
				}
				band := shaped(p, chart.Band)[i]
				near(t, string(interval), []float64{line.Y[70], band.Y[70], band.Upper[70]}, want.values...)
			}
		})
	}
}

// With the other terms at their means, partial residuals average to the target's mean.
func TestPartialResidualsCentreOnTheTarget(t *testing.T) {
	for _, p := range draw(t, Smooth, diabetes, spec.Spec{Formula: "progression ~ s(bmi) + s(log(bp)) + sex"}).Panels {
		var sum float64
		for _, y := range shaped(p, chart.Dots)[0].Y {
			sum += y
		}
		near(t, p.X.Title, []float64{sum / 442}, 152.13348416)
	}
}
