package fit

import (
	"math"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/spec"
)

// The values in this file are from scikit-learn 1.9.1 and R 4.5.3.

var (
	cancer = data.File("../../testdata/breast_cancer.csv")
	wine   = data.File("../../testdata/wine.csv")
)

const tumour = "diagnosis ~ mean_radius + mean_texture + mean_smoothness"

func TestBinomialMatchesLogisticRegression(t *testing.T) {
	for _, solver := range []spec.Solver{"", spec.CG, spec.CD} {
		summary := mustFit(t, cancer, spec.Spec{Formula: tumour, Lambda: list(5), Solver: solver}).Summary
		var standardized []float64
		for j := range 3 {
			standardized = append(standardized, summary.Coefficient(0, 1+j).Standardized)
		}
		near(t, string(solver), 1e-8, standardized, 2.7354508262226775, 1.005275777789576, 1.1966761420589014)
	}
}

func TestMultinomialMatchesLogisticRegression(t *testing.T) {
	s := spec.Spec{Formula: "cultivar ~ alcohol + hue", Family: spec.Multinomial, Lambda: list(2), NoStandardize: true}
	fits := mustFit(t, wine, s).Summary.Fits
	near(t, "first", 1e-8, fits[0].Estimates, -23.500518127382616, 1.6866894116221562, 1.485879598863368)
	near(t, "last", 1e-8, fits[2].Estimates, -0.13509019705563455, 0.22549959218506896, -2.8830921131282983)
}

func TestPoissonMatchesGlm(t *testing.T) {
	s := spec.Spec{Formula: "Claims ~ District + Group + offset(log(Holders))", Family: spec.Poisson, Lambda: list(0)}
	summary := mustFit(t, data.File("../../testdata/insurance.csv"), s).Summary
	fit, j := summary.Fits[0], slices.Index(summary.Terms, "District")
	near(t, "District", 1e-8, list(fit.Estimates[j], fit.StdErrors[j]), 0.04329740579061, 0.01789466648470)
}

func TestClassifierMatchesRidgeClassifier(t *testing.T) {
	s := spec.Spec{Formula: tumour, Family: spec.Classifier, Lambda: list(5), NoStandardize: true, BalancedClasses: true}
	near(t, "balanced", 1e-10, firstFit(t, cancer, s).Estimates, -3.5769129522171537, 0.1735866746296061, 0.0489830426327274, 0.40047390501295255)

	s = spec.Spec{Formula: "cultivar ~ alcohol + hue", Family: spec.Classifier, Lambda: list(0.1, 1, 10, 100), NoStandardize: true}
	fit := mustFit(t, wine, s).Summary.Fits[1]
	near(t, "by leave-one-out", 1e-10, append(list(fit.Lambda), fit.Estimates...), 0.1, 9.642573108920985, -0.8520123421223387, 1.2866127682442234)
}

func TestSeparableClassesGetAFiniteFit(t *testing.T) {
	s := drawSample(1, 60, 3)
	for i := range s.y {
		s.y[i] = 0
		if s.x[0][i] > s.x[0][0] {
			s.y[i] = 1
		}
	}
	for _, family := range []spec.Family{spec.Binomial, spec.Classifier} {
		fit := firstFit(t, s.source(), spec.Spec{Formula: "y ~ . - w", Family: family})
		if slope := fit.Estimates[1]; !(slope > 0) || math.IsInf(slope, 0) {
			t.Errorf("%s: the slope of the term that separates is %g", family, slope)
		}
	}
}
