package accumulate_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/data/datatest"
)

func TestAccumulateRefusesWhatPartsCannotAgreeOn(t *testing.T) {
	source := sales(50).whole(t)
	for _, tc := range []struct {
		spec  ridge.Spec
		want  string
		usage bool
	}{
		{ridge.Spec{Formula: "y ~ poly(a, 2)"}, "learn their basis", true},
		{ridge.Spec{Formula: "y ~ b + s(a)"}, "learn their basis", true},
		{ridge.Spec{Formula: "y ~ a", Kernel: ridge.Kernel{Kind: ridge.RBF, Approx: ridge.Nystrom}}, "--kernel does not apply", true},
		{ridge.Spec{Formula: "y ~ a", Missing: ridge.FillMissing}, "fill", true},
		{ridge.Spec{Formula: "y ~ a", Folds: ridge.Folds{TimeOrdered: true}}, "no order", true},
		{ridge.Spec{Formula: "y ~ a", Lambda: ridge.Fixed(1)}, "give it to the fit", true},
		{ridge.Spec{Formula: "zone ~ a"}, "a target of classes", false},
		{ridge.Spec{Formula: "y ~ a", Missing: ridge.RefuseMissing}, `:9: column "a"`, false},
		{ridge.Spec{Formula: "y ~ I(b * 1e200)"}, "I(b", false},
		{ridge.Spec{Formula: "y ~ shop * zone", Memory: 1 << 20}, "use fewer terms, levels or folds", false},
	} {
		_, err := ridge.Accumulate(t.Context(), source, tc.spec)
		datatest.ExpectError(t, err, tc.want)
		if _, usage := errors.AsType[*ridge.SpecError](err); usage != tc.usage {
			t.Errorf("%v: a fault of the request is %v", err, usage)
		}
	}
}

func TestAFitRefusesWhatMomentsCannotGive(t *testing.T) {
	sums := must(ridge.Accumulate(t.Context(), sales(50).whole(t), ridge.Spec{Formula: "size ~ a", Folds: ridge.Folds{Count: 1}}))
	for want, spec := range map[string]ridge.Spec{
		"--select loo needs the rows":       {Select: ridge.LOO},
		"--family poisson needs the rows":   {Family: ridge.Poisson},
		"--kernel needs the rows":           {Kernel: ridge.Kernel{Kind: ridge.RBF}},
		"--time-ordered needs the rows":     {Folds: ridge.Folds{TimeOrdered: true}},
		"--missing fill needs the rows":     {Missing: ridge.FillMissing},
		"--missing error cannot apply":      {Missing: ridge.RefuseMissing},
		`the formula "y ~ a" cannot apply`:  {Formula: "y ~ a"},
		"--weights w cannot apply":          {Weights: "w"},
		"--folds 5 cannot apply":            {Folds: ridge.Folds{Count: 5}},
		"--group-column shop cannot apply":  {Folds: ridge.Folds{GroupColumn: "shop"}},
		"--seed cannot apply":               {Seed: 3},
		"needs at least two folds, and the": {L1Ratio: ridge.Fixed(1)},
	} {
		_, err := ridge.Fit(t.Context(), sums, spec)
		datatest.ExpectError(t, err, want)
	}
	_, err := ridge.Fit(t.Context(), sum(t, "a,y\n", ridge.Spec{Formula: "y ~ a"}), ridge.Spec{})
	datatest.ExpectError(t, err, "no rows")
}

// twins returns rows whose two terms differ by about gap, and whose target has noise of the given size.
func twins(gap, noise float64) string {
	random, text := rand.New(rand.NewPCG(3, 4)), new(strings.Builder)
	text.WriteString("a,b,y\n")
	for range 200 {
		a, apart := random.NormFloat64(), random.NormFloat64()
		fmt.Fprintf(text, "%v,%v,%v\n", a, a+gap*apart, 1+a+apart+noise*random.NormFloat64())
	}
	return text.String()
}

func TestAFitHasEightDigitsOrIsRefused(t *testing.T) {
	for name, spec := range map[string]ridge.Spec{
		"least squares": {Lambda: ridge.Fixed(0)},
		"unpenalised":   {Lambda: ridge.Fixed(1), PenaltyFactors: []ridge.TermValue{{Glob: "*", Value: 0}}},
		"lasso":         {Lambda: ridge.Fixed(1e-30), L1Ratio: ridge.Fixed(1)},
		"subset":        {Estimator: ridge.Subset, Size: 2},
	} {
		for _, gap := range []float64{1e-2, 1e-3, 1e-4, 1e-5} {
			text := twins(gap, 1)
			model, err := ridge.Fit(t.Context(), sum(t, text, ridge.Spec{Formula: "y"}), spec)
			if err != nil && gap < 1e-3 {
				datatest.ExpectError(t, err, "8 digits from moments")
				continue
			}
			datatest.Must(t, err)
			want := fit(t, file(t, "rows.csv", text), ridge.Spec{Formula: "y", Lambda: ridge.Fixed(0)}).Fits[0].Estimates
			if got := model.Summary().Fits[0].Estimates; !floats.EqualApprox(got, want, 1e-8) {
				t.Errorf("%s, gap %g: got %v, want %v", name, gap, got, want)
			}
		}
	}
}

func TestANearlyPerfectFitHasEstimatesButNoSigma(t *testing.T) {
	found := fit(t, sum(t, twins(1, 1e-9), ridge.Spec{Formula: "y"}), ridge.Spec{Lambda: ridge.Fixed(0)})
	got := found.Fits[0]
	if !floats.EqualApprox(got.Estimates, []float64{1, 0, 1}, 1e-8) || !math.IsNaN(got.Sigma) || got.StdErrors != nil {
		t.Errorf("got %+v", got)
	}
	if len(found.Warnings) != 1 || !strings.Contains(found.Warnings[0], "too nearly perfect") {
		t.Errorf("warnings %q", found.Warnings)
	}
}
