package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/spec"
)

// standardised returns √w times the centred terms over their scales, and √w times the centred target.
func (s sample) standardised(scales []float64) (*mat.Dense, *mat.VecDense) {
	column := func(x []float64, scale float64) (z []float64) {
		var mean, weight float64
		for i, w := range s.w {
			mean, weight = mean+w*x[i], weight+w
		}
		for i, w := range s.w {
			z = append(z, math.Sqrt(w)*(x[i]-mean/weight)/scale)
		}
		return z
	}
	z := mat.NewDense(len(s.y), len(s.x), nil)
	for j, x := range s.x {
		z.SetCol(j, column(x, scales[1+j]))
	}
	return z, mat.NewVecDense(len(s.y), column(s.y, 1))
}

func TestEarlyStoppingIsGradientDescent(t *testing.T) {
	const steps = 25
	for _, terms := range []int{5, 60} {
		s := drawSample(1, 30, terms)
		summary := mustFit(t, s.source(), weighted(spec.Spec{Estimator: spec.EarlyStop, Steps: steps})).Summary
		z, y := s.standardised(summary.Scales)
		var svd mat.SVD
		svd.Factorize(z, mat.SVDNone)
		beta, residual := mat.NewVecDense(terms, nil), mat.VecDenseCopyOf(y)
		for range steps {
			var gradient mat.VecDense
			gradient.MulVec(z.T(), residual)
			beta.AddScaledVec(beta, math.Pow(svd.Values(nil)[0], -2), &gradient)
			residual.MulVec(z, beta)
			residual.SubVec(y, residual)
		}
		distance := func(estimates []float64) (sum float64) {
			for j := range terms {
				sum += math.Pow(estimates[1+j]*summary.Scales[1+j]-beta.AtVec(j), 2)
			}
			return sum
		}
		fit := summary.Fits[0]
		near(t, "the distance from descent, and the RSS", 1e-9, list(1+math.Sqrt(distance(fit.Estimates)), fit.RSS), 1, mat.Dot(residual, residual))

		var distances []float64
		for _, ratio := range list(1, 0.99, 1.01) {
			ridge := firstFit(t, s.source(), weighted(spec.Spec{Lambda: list(ratio * fit.Settings[1].Value)}))
			distances = append(distances, distance(ridge.Estimates))
		}
		if distances[0] != slices.Min(distances) {
			t.Errorf("%d terms: %v is not the nearest ridge λ: %v", terms, fit.Settings[1], distances)
		}
	}
}

func TestStepsAndSizesAreChosenByHeldOutError(t *testing.T) {
	const rows, folds = 36, 3
	for _, c := range []struct {
		terms     int
		estimator spec.Estimator
	}{{6, spec.Subset}, {6, spec.EarlyStop}, {50, spec.EarlyStop}} {
		all := drawSample(2, rows, c.terms)
		fit := firstFit(t, all.source(foldColumn(rows, folds)), weighted(spec.Spec{Estimator: c.estimator, Folds: spec.Folds{Column: "fold"}}))
		fixed := spec.Spec{Estimator: c.estimator, Steps: int(fit.Settings[0].Value)}
		if c.estimator == spec.Subset {
			fixed.Size, fixed.Steps = fixed.Steps, 0
		}
		near(t, fmt.Sprint(c), 1e-9, list(fit.Criteria[spec.CV]), all.heldOutError(folds, func(train sample) []float64 {
			return firstFit(t, train.source(), weighted(fixed)).Estimates
		}))
		for _, point := range fit.Curve {
			if point.Score < fit.Criteria[spec.CV] {
				t.Errorf("%v: %+v scores better than the choice", c, point)
			}
		}
	}
}

// heldOutError cross-validates a way to estimate, on folds that take the rows in turn.
func (s sample) heldOutError(folds int, estimate func(train sample) []float64) float64 {
	var loss, weight float64
	for fold := range folds {
		estimates := estimate(s.rowsWhere(func(i int) bool { return i%folds != fold }))
		for i := fold; i < len(s.y); i += folds {
			loss, weight = loss+s.w[i]*math.Pow(s.miss(i, estimates), 2), weight+s.w[i]
		}
	}
	return loss / weight
}

func TestJamesSteinFollowsItsFormula(t *testing.T) {
	const rows, terms = 25, 7
	s := drawSample(3, rows, terms)
	plain := firstFit(t, s.source(), weighted(spec.Spec{Lambda: list(0)}))
	explained := plain.RSS * plain.R2 / (1 - plain.R2)
	factor := 1 - (terms-2)*plain.RSS/((rows-terms-1+2)*explained)
	fit := firstFit(t, s.source(), weighted(spec.Spec{Estimator: spec.JamesStein}))
	var rss float64
	for i, w := range s.w {
		rss += w * math.Pow(s.miss(i, fit.Estimates), 2)
	}
	near(t, "a slope and the RSS", 1e-10, list(fit.Estimates[3], fit.RSS), factor*plain.Estimates[3], rss)
}

func TestEstimatorsRefuseWhatTheyCannotDo(t *testing.T) {
	for _, c := range []struct {
		rows, terms int
		spec        spec.Spec
		want        string
	}{
		{100, 51, spec.Spec{Estimator: spec.Subset}, "at most 50 terms"},
		{45, 49, spec.Spec{Estimator: spec.Subset}, "45 rows are too few"},
		{20, 4, spec.Spec{Estimator: spec.Subset, Size: 5}, "more than the 4 independent terms"},
		{8, 10, spec.Spec{Estimator: spec.Subset, Select: spec.BIC}, "fits these rows exactly"},
		{8, 10, spec.Spec{Estimator: spec.JamesStein}, "fits these rows exactly"},
		{8, 10, spec.Spec{L1Ratio: list(1), Select: spec.AIC}, "fits these rows exactly"},
	} {
		if _, err := Model(t.Context(), drawSample(4, c.rows, c.terms).source(), weighted(c.spec)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
