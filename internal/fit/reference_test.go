package fit

import (
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/spec"
)

// The values in this file are from R 4.5.3 with MASS 7.3 and mgcv 1.9.

func TestEverySolverGivesLmRidge(t *testing.T) {
	for _, solver := range []spec.Solver{"", spec.Cholesky, spec.Eigen, spec.SVD, spec.CG, spec.CD, spec.GD} {
		for _, inference := range []spec.Inference{spec.WithInference, spec.NoInference} {
			summary := mustFit(t, diabetes, spec.Spec{Formula: "progression", Lambda: list(20), Solver: solver, Inference: inference}).Summary
			near(t, string(solver), 1e-7, summary.Fits[0].Estimates, -241.00554657091104, -0.01132579376128, -21.22983635272262, 5.48953242177178,
				1.07573065032928, -0.20377842662823, -0.04653788346848, -0.63063851103196, 4.19565654187817, 44.56864601628219, 0.32467777511428)
			if solver != "" && summary.Solver != string(solver) {
				t.Errorf("asked for %s, got %s", solver, summary.Solver)
			}
		}
	}
}

func TestRulesMatchR(t *testing.T) {
	for rule, want := range map[spec.Rule]float64{"": 14.89360172777, spec.HKB: 5.462342704120, spec.LW: 7.641697804772} {
		near(t, string(rule), 1e-6, list(firstFit(t, diabetes, spec.Spec{Formula: "progression", Select: rule}).Lambda), want)
	}
}

func TestErrorsMatchMgcv(t *testing.T) {
	fit := firstFit(t, diabetes, spec.Spec{Formula: "progression", Lambda: list(20)})
	near(t, "posterior", 1e-10, fit.PosteriorSDs[1:3], 0.2109693704034, 5.6491236799795)
	near(t, "sampling", 1e-10, fit.StdErrors[1:3], 0.2048911158136, 5.4652101878612)
}

func TestBandsMatchMgcv(t *testing.T) {
	fit := firstFit(t, diabetes, spec.Spec{Formula: "progression", Bands: []spec.Band{{Name: "serum", Glob: "s?"}}})
	near(t, "λ", 1e-4, list(fit.Lambda, fit.Bands[0].Value), 11.85362007955, 19.46366507654)
}

func TestDiagnosisMatchesLm(t *testing.T) {
	found, err := Diagnose(t.Context(), data.File("../../testdata/longley.csv"), spec.Spec{Formula: "Employed"})
	if err != nil {
		t.Fatal(err)
	}
	gnp, row := found.OLS[2], found.InfluentialRows[0]
	near(t, "GNP", 1e-10, list(gnp.Estimate, gnp.StdError, gnp.T, gnp.PValue), -0.03581917929259, 0.03349100777224, -1.069516317221, 0.3126810610927)
	near(t, "influence", 1e-10, list(float64(row.Row), row.Leverage, row.CooksDistance), 5, 0.6155110941741, 0.6139168381922)
	if text := strings.Join(found.Findings, " "); !strings.Contains(text, "are collinear") || !strings.Contains(text, "Row 5") {
		t.Errorf("findings: %s", text)
	}
}

func TestAnExactFitIsNamedAndBlamesNoRow(t *testing.T) {
	s := drawSample(1, 200, 3)
	for i, x := range s.x[1] {
		s.y[i] = x + 1.5
	}
	found, err := Diagnose(t.Context(), s.source(), spec.Spec{Formula: "y ~ . - w"})
	if err != nil {
		t.Fatal(err)
	}
	if text := strings.Join(found.Findings, " "); !strings.Contains(text, "give y exactly") || len(found.InfluentialRows) > 0 {
		t.Errorf("findings: %s; rows: %v", text, found.InfluentialRows)
	}
}
