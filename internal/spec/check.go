package spec

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Check returns an *Error if the spec is wrong whatever the data holds:
// a value out of range, or fields that cannot go together.
func (s *Spec) Check() error {
	return cmp.Or(s.checkNames(), s.checkNumbers(), s.checkPenaltyMatrix(), s.checkOwners(), s.checkPairs(false))
}

// The limits on what a spec may ask for.
const (
	MaxLambdas  = 1_000_000
	MaxFolds    = 1_000_000
	MaxFeatures = 100_000
)

// Rules lists the rules for choosing λ.
var Rules = []Rule{REML, LOO, CV, GCV, AIC, BIC, Cp, HKB, LW}

func oneOf[T ~string](flag string, value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return Errorf("%s cannot be %q; use one of %s", flag, value, strings.Join(names, ", "))
}

func (s *Spec) checkNames() error {
	return cmp.Or(
		oneOf("--missing", s.Missing, DropMissing, FillMissing, RefuseMissing),
		oneOf("--level-case", s.LevelCase, MergeCase, KeepCase),
		oneOf("--select", s.Select, Rules...),
		oneOf("--family", s.Family, Gaussian, Binomial, Multinomial, Poisson, Classifier),
		oneOf("--kernel", s.Kernel.Kind, Linear, Poly, RBF, Laplacian, Matern, Sigmoid),
		oneOf("--approx", s.Kernel.Approx, Nystrom, Fourier),
		oneOf("--estimator", s.Estimator, Subset, JamesStein, EarlyStop),
		oneOf("--solver", s.Solver, Cholesky, Eigen, SVD, CG, CD, LARS, GD),
		oneOf("--inference", s.Inference, WithInference, NoInference),
	)
}

// within checks that values lie in [low, high], which NaN does not.
func within[T int | int64 | float64](flag, want string, low, high float64, values ...T) error {
	for _, v := range values {
		if !(float64(v) >= low && float64(v) <= high) {
			return Errorf("%s cannot be %v; it must be %s", flag, v, want)
		}
	}
	return nil
}

func values(pairs []TermValue) []float64 {
	list := make([]float64, len(pairs))
	for i, pair := range pairs {
		list[i] = pair.Value
	}
	return list
}

func (s *Spec) checkNumbers() error {
	const tiny, huge = math.SmallestNonzeroFloat64, math.MaxFloat64
	switch {
	case len(s.Lambda) > MaxLambdas:
		return Errorf("--lambda takes at most %d values", MaxLambdas)
	case s.Folds.Count == 1:
		return Errorf("--folds cannot be 1; it must be at least 2")
	case slices.ContainsFunc(s.Kernel.Degree, func(d float64) bool { return d != math.Trunc(d) }):
		return Errorf("--degree must be a whole number")
	case slices.ContainsFunc(s.Bands, func(b Band) bool { return b.Name == "" }):
		return Errorf("--band needs a name: NAME=GLOB")
	}
	return cmp.Or(
		within("--lambda", "finite and not negative", 0, huge, s.Lambda...),
		within("--df", "positive", 0, huge, s.DF),
		within("--bound", "positive", 0, huge, s.Bound),
		within("--folds", fmt.Sprint("from 2 to ", MaxFolds), 0, MaxFolds, s.Folds.Count),
		within("--l1-ratio", "from 0 to 1", 0, 1, s.L1Ratio...),
		within("--penalty-factor", "finite and not negative", 0, huge, values(s.PenaltyFactors)...),
		within("--lower", "a number", math.Inf(-1), huge, values(s.Lower)...),
		within("--upper", "a number", -huge, math.Inf(1), values(s.Upper)...),
		within("--gamma", "positive", tiny, huge, s.Kernel.Gamma...),
		within("--degree", "from 1 to 100", 1, 100, s.Kernel.Degree...),
		within("--coef0", "finite", -huge, huge, s.Kernel.Coef0...),
		within("--nu", "at least 0.01", 0.01, math.Inf(1), s.Kernel.Nu...),
		within("--length-scale", "positive", tiny, huge, s.Kernel.LengthScale...),
		within("--features", fmt.Sprint("from 1 to ", MaxFeatures), 0, MaxFeatures, s.Kernel.Features),
		within("--size", "positive", 0, huge, s.Size),
		within("--steps", "positive", 0, huge, s.Steps),
		within("--threads", "from 1 to 4096", 0, 4096, s.Threads),
		within("--memory", "positive", 0, huge, s.Memory),
	)
}

func (s *Spec) checkPenaltyMatrix() error {
	m := s.PenaltyMatrix
	switch {
	case m == nil:
		return nil
	case m.Differences != 0:
		return within("--penalty-matrix", "diff1, diff2 or a file", 1, 2, m.Differences)
	case len(m.Rows) == 0:
		return Errorf("--penalty-matrix has no rows")
	case len(slices.Compact(slices.Sorted(slices.Values(m.Terms)))) < len(m.Terms):
		return Errorf("--penalty-matrix names a term twice")
	}
	for i, row := range m.Rows {
		if len(row) != len(m.Terms) {
			return Errorf("--penalty-matrix: row %d has %d values for %d terms", i+1, len(row), len(m.Terms))
		}
		if err := within("a value of --penalty-matrix", "finite", -math.MaxFloat64, math.MaxFloat64, row...); err != nil {
			return err
		}
	}
	return nil
}
