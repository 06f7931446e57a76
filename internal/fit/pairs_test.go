package fit

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

// A request is a spec and the form in which its data is stored.
type request struct {
	spec.Spec
	target, terms, storage string
}

// A feature is one choice. Features on the same axis exclude each other.
type feature struct {
	axis, name string
	use        func(*request)
	// neutral says that it changes the route or the report, and not the estimates.
	neutral bool
}

func features() []feature {
	all := []feature{
		{axis: "family", name: "binomial", use: func(r *request) { r.target, r.Family = "two", spec.Binomial }},
		{axis: "family", name: "multinomial", use: func(r *request) { r.target, r.Family = "three", spec.Multinomial }},
		{axis: "family", name: "poisson", use: func(r *request) { r.target, r.Family = "count", spec.Poisson }},
		{axis: "family", name: "classifier", use: func(r *request) { r.target, r.Family = "three", spec.Classifier }},
		{axis: "family", name: "balanced", use: func(r *request) { r.target, r.Family, r.BalancedClasses = "two", spec.Binomial, true }},
		{axis: "family", name: "targets", use: func(r *request) { r.target = "y + count" }},
		{axis: "family", name: "shared", use: func(r *request) { r.target, r.SharedLambda = "y + count", true }},
		{axis: "alpha", name: "lasso", use: func(r *request) { r.L1Ratio = list(1) }},
		{axis: "alpha", name: "nets", use: func(r *request) { r.L1Ratio = list(0.3, 0.7) }},
		{name: "factors", use: func(r *request) { r.PenaltyFactors = []spec.TermValue{{Glob: "x2"}, {Glob: "x3", Value: 5}} }},
		{name: "bounds", use: func(r *request) {
			r.Lower, r.Upper = []spec.TermValue{{Glob: "x4", Value: -1e-3}}, []spec.TermValue{{Glob: "x4", Value: 1e-3}}
		}},
		{name: "differences", use: func(r *request) { r.PenaltyMatrix = &spec.PenaltyMatrix{Differences: 1} }},
		{name: "bands", use: func(r *request) { r.Bands = []spec.Band{{Name: "two", Glob: "x2"}} }},
		{name: "spline", use: func(r *request) { r.terms = strings.Replace(r.terms, "x1", "s(x1, k = 5)", 1) }},
		{name: "offset", use: func(r *request) { r.terms += " + offset(w)" }},
		{name: "no intercept", use: func(r *request) { r.terms += " - 1" }},
		{name: "weights", use: func(r *request) { r.Weights = "w" }},
		{name: "unscaled", use: func(r *request) { r.NoStandardize = true }},
		{axis: "lambda", name: "one λ", use: func(r *request) { r.Lambda = list(0.37) }},
		{axis: "lambda", name: "list", use: func(r *request) { r.Lambda = list(0.031, 0.29, 3.3) }},
		{axis: "lambda", name: "df", use: func(r *request) { r.DF = 3 }},
		{axis: "lambda", name: "bound", use: func(r *request) { r.Bound = 0.01 }},
		{axis: "lambda", name: "glmnet", use: func(r *request) { r.GlmnetScale, r.Lambda = true, list(0.013) }},
		{axis: "rule", name: "fold column", use: func(r *request) { r.Folds.Column = "fold" }},
		{axis: "rule", name: "groups", use: func(r *request) { r.Folds.GroupColumn, r.Folds.Count = "fold", 2 }},
		{axis: "rule", name: "time order", use: func(r *request) { r.Folds.TimeOrdered, r.Folds.Count = true, 3 }},
		{axis: "rule", name: "one SE", use: func(r *request) { r.Folds.OneSE, r.Folds.Count = true, 3 }},
		{axis: "kernel", name: "exact kernel", use: func(r *request) { r.Kernel = rbf(0.1) }},
		{axis: "kernel", name: "nystrom", use: func(r *request) { r.Kernel = spec.Kernel{Kind: spec.Matern, Approx: spec.Nystrom, Features: 8} }},
		{axis: "kernel", name: "fourier", use: func(r *request) {
			r.Kernel = spec.Kernel{Kind: spec.RBF, Gamma: list(0.1), Approx: spec.Fourier, Features: 8}
		}},
		{axis: "storage", name: "sparse", neutral: true, use: func(r *request) { r.storage = "sparse" }},
		{axis: "storage", name: "wide", use: func(r *request) { r.storage, r.terms = "wide", r.terms+" + "+noiseTerms }},
		{axis: "inference", name: "inference", neutral: true, use: func(r *request) { r.Inference = spec.WithInference }},
		{axis: "inference", name: "no inference", neutral: true, use: func(r *request) { r.Inference = spec.NoInference }},
	}
	for _, rule := range spec.Rules {
		all = append(all, feature{axis: "rule", name: string(rule), use: func(r *request) { r.Select = rule }})
	}
	for _, estimator := range []spec.Estimator{spec.Subset, spec.JamesStein, spec.EarlyStop} {
		all = append(all, feature{axis: "estimator", name: string(estimator), use: func(r *request) {
			if r.Estimator = estimator; estimator == spec.Subset && r.storage == "wide" {
				r.Size = 2 // to try every size takes too long
			}
		}})
	}
	for _, solver := range []spec.Solver{spec.Cholesky, spec.Eigen, spec.SVD, spec.CG, spec.CD, spec.LARS, spec.GD} {
		all = append(all, feature{axis: "solver", name: string(solver), neutral: true, use: func(r *request) { r.Solver = solver }})
	}
	return all
}

// noiseTerms are more terms than pairSources has rows.
const noiseTerms = "(x5 + x6 + x7 + x8 + x9 + x10 + x11 + x12 + x13)^2"

func pairSources() map[string]data.Source {
	const rows = 45
	s := drawSample(8, rows, 13)
	var two, three, count, fold []float64
	matrix := &data.Sparse{Rows: rows, Columns: 4, Starts: []int64{0}}
	for i, noise := range drawSample(9, rows, 0).y {
		signal := s.x[0][i] - s.x[1][i] + s.x[2][i]/2 - s.x[3][i] - (s.x[0][0] - s.x[1][0] + s.x[2][0]/2 - s.x[3][0])
		s.y[i] = signal + math.Sin(2*s.x[0][i]) + noise
		fold = append(fold, float64(i%4))
		for j := range matrix.Columns {
			matrix.Indices, matrix.Values = append(matrix.Indices, int32(j)), append(matrix.Values, s.x[j][i])
		}
		matrix.Starts = append(matrix.Starts, int64(len(matrix.Values)))
	}
	for _, y := range s.y {
		rank := float64(slices.Index(slices.Sorted(slices.Values(s.y)), y))
		two, three, count = append(two, math.Floor(rank/28)), append(three, math.Floor(rank/15)), append(count, math.Floor(rank/6))
	}
	more := []data.Vector{data.Numbers("two", two), data.Numbers("three", three), data.Numbers("count", count), data.Numbers("fold", fold)}
	dense := s.source(more...)
	return map[string]data.Source{"": dense, "wide": dense, "sparse": data.WithTargets(data.Matrix(matrix, nil), data.Columns(append(more, data.Numbers("y", s.y), data.Numbers("w", s.w))...))}
}

// An outcome is what a request gave: its numbers and how it chose them, or a refusal.
type outcome struct {
	estimates []float64
	choice    string
	err       error
}

func try(t *testing.T, sources map[string]data.Source, chosen ...feature) outcome {
	r := request{target: "y", terms: "x1 + x2 + x3 + x4"}
	for _, f := range chosen {
		f.use(&r)
	}
	r.Formula = r.target + " ~ " + r.terms
	m, err := Model(t.Context(), sources[r.storage], r.Spec)
	if err != nil {
		return outcome{err: err}
	}
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		t.Fatal(err)
	}
	if m, err = model.Read(bytes.NewReader(file.Bytes()), int64(file.Len())); err != nil {
		t.Fatalf("the saved model: %v", err)
	}
	o := outcome{choice: fmt.Sprint(m.Summary.Scales)}
	for _, fit := range m.Summary.Fits {
		o.estimates, o.choice = append(o.estimates, fit.Estimates...), fmt.Sprint(o.choice, fit.Select, fit.Lambda, fit.Bands, fit.Curve, fit.Criteria)
	}
	if m.Kernel != nil {
		o.estimates = append(o.estimates, m.Kernel.Coefficients.Data...)
	}
	if !simd.AllFinite(o.estimates) {
		t.Errorf("estimates = %v", o.estimates)
	}
	return o
}

// sameEstimates allows for a searched λ, whose score is flat to first order.
func sameEstimates(a, b outcome) bool {
	return slices.EqualFunc(a.estimates, b.estimates, func(x, y float64) bool { return math.Abs(x-y) <= 2e-3*simd.MaxAbs(a.estimates) })
}

// Each pair of features either works, with both having their effect, or is refused in words that name a flag.
func TestEveryPairOfFeatures(t *testing.T) {
	sources, all := pairSources(), features()
	alone := make([]outcome, len(all))
	for i, f := range all {
		alone[i] = try(t, sources, f)
	}
	for i, a := range all {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			for j, b := range all[:i] {
				if a.axis != "" && a.axis == b.axis {
					continue
				}
				both := try(t, sources, b, a)
				if _, misuse := errors.AsType[*spec.Error](both.err); both.err != nil {
					if !misuse && !strings.Contains(both.err.Error(), "--") {
						t.Errorf("with %s: refused without a remedy: %v", b.name, both.err)
					}
					continue
				}
				checkEffect(t, a, b, both, alone[j])
				checkEffect(t, b, a, both, alone[i])
			}
		})
	}
}

// checkEffect compares a pair's outcome with that of its other feature alone.
func checkEffect(t *testing.T, f, other feature, both, without outcome) {
	switch same := sameEstimates(both, without); {
	case without.err != nil:
	case f.neutral && !same:
		t.Errorf("%s changes the estimates of %s: %v, and without it %v", f.name, other.name, both.estimates, without.estimates)
	case !f.neutral && same && both.choice == without.choice && !strings.Contains(both.choice, "]"+f.name):
		t.Errorf("%s is ignored beside %s", f.name, other.name)
	}
}
