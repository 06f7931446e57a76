package report_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/report"
)

var diabetes = data.File("../examples/diabetes.csv")

func sample(name string) data.Source { return data.File("../testdata/" + name + ".csv") }

func page(t *testing.T, source data.Source, spec ridge.Spec) string {
	t.Helper()
	r, err := report.New(t.Context(), source, spec)
	if err != nil {
		t.Fatal(err)
	}
	var html strings.Builder
	if err := r.Write(&html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func kinds(html string) string {
	var found []string
	for _, match := range regexp.MustCompile(`<figure class="([a-z-]+)`).FindAllStringSubmatch(html, -1) {
		found = append(found, match[1])
	}
	return strings.Join(found, " ")
}

func TestEachModelGetsWhatSuitsIt(t *testing.T) {
	for _, tc := range []struct {
		source      data.Source
		spec        ridge.Spec
		kinds, says string
	}{
		{diabetes, ridge.Spec{Formula: "progression"}, "trace geometry curve bias-variance residuals shrinkage", "the VIF is 10 or more for s1, s2, s3, s5"},
		{diabetes, ridge.Spec{Formula: "progression + bmi ~ .", L1Ratio: ridge.Fixed(1)}, "trace geometry curve residuals trace geometry curve residuals", "sets the rest to exactly 0"},
		{diabetes, ridge.Spec{Formula: "progression ~ s(bmi) + s(bp) + sex"}, "smooth residuals", "2 splines and 1 other term"},
		{diabetes, ridge.Spec{Formula: "progression ~ 1"}, "residuals", "The plot trace: no term is penalised."},
		{diabetes, ridge.Spec{Formula: "progression", Estimator: ridge.JamesStein}, "residuals", "james-stein has no λ"},
		{sample("mcycle"), ridge.Spec{Formula: "accel", Kernel: ridge.Kernel{Kind: ridge.RBF}}, "smooth curve residuals", "The fit has gamma"},
		// scikit-learn's RidgeClassifier(alpha=1), after StandardScaler, has a score of 0.96837.
		{sample("breast_cancer"), ridge.Spec{Formula: "diagnosis", Family: ridge.Classifier, Lambda: ridge.Fixed(1)}, "trace geometry residuals shrinkage", "the right class for 96.8%"},
		{sample("quine"), ridge.Spec{Formula: "Days", Family: ridge.Poisson}, "trace curve residuals", "logarithm of the expected count"},
	} {
		html := page(t, tc.source, tc.spec)
		if got := kinds(html); got != tc.kinds || !strings.Contains(html, tc.says) || strings.Contains(html, "NaN") || strings.Contains(html, "ZgotmplZ") {
			t.Errorf("%+v: got the plots %q; want %q, and the words %q", tc.spec, got, tc.kinds, tc.says)
		}
	}
}

func TestPageIsSmallAndTheSameForAnyThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range []struct{ rows, terms, targets int }{{100_000, 3, 1}, {20, 10_000, 1}, {100, 5, 200}} {
		x, y := mat.NewDense(shape.rows, shape.terms, nil), mat.NewDense(shape.rows, shape.targets, nil)
		x.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, x)
		y.Apply(func(i, _ int, _ float64) float64 { return x.At(i, 0) + random.NormFloat64() }, y)
		html := page(t, data.Matrix(x, y), ridge.Spec{Threads: 1})
		if limit := 100_000 * (3 + min(shape.targets, 4)); len(html) > limit || html != page(t, data.Matrix(x, y), ridge.Spec{Threads: 3}) {
			t.Errorf("%+v: %d bytes, or they depend on the threads", shape, len(html))
		}
	}
}

func TestCancellingIsNotAnOmission(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	spec := ridge.Spec{Formula: "Days", Family: ridge.Poisson, Lambda: ridge.Fixed(1), Progress: func(stage string, _ float64) {
		if stage == "following λ" { // the fit is over, and its trace has begun
			cancel()
		}
	}}
	if _, err := report.New(ctx, sample("quine"), spec); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
