package spec

import (
	"cmp"
	"slices"
)

// CheckPath returns an *Error if the spec holds something that a path cannot use.
func (s *Spec) CheckPath() error {
	return refuse("a path, which shows every λ and chooses none", s.choiceOptions(), []option{
		{"a list for --l1-ratio", len(s.L1Ratio) > 1}, {"--kernel", s.Kernel.Kind != ""}, {"--band", len(s.Bands) > 0},
	})
}

// CheckDiagnosis returns an *Error if the spec holds something that a diagnosis cannot use.
func (s *Spec) CheckDiagnosis() error {
	return refuse("a diagnosis, which is of least squares and plain ridge regression", s.choiceOptions(), s.methodOptions())
}

// CheckComparison returns an *Error if the spec holds something that a comparison cannot use.
func (s *Spec) CheckComparison() error {
	return refuse("a comparison, which sets up and tunes each method itself", s.choiceOptions()[len(s.foldOptions()):], s.methodOptions())
}

// CheckAccumulation returns an *Error if the spec holds something that the sums
// of a part cannot use. One fold, which no fit takes, asks for none.
func (s *Spec) CheckAccumulation() error {
	checked := *s
	if checked.Folds.Count == 1 {
		checked.Folds.Count = 2
	}
	return cmp.Or(
		refuse("moments, since parts have no order", []option{{"--time-ordered", s.Folds.TimeOrdered}}),
		refuse("moments, since only least squares can be fitted from them", []option{
			{"--family " + string(s.Family), s.Family != "" && s.Family != Gaussian}, {"--kernel", s.Kernel.Kind != ""},
		}),
		refuse("accumulating, which only sums the rows; give it to the fit", s.choiceOptions()[len(s.foldOptions()):], s.methodOptions(), []option{
			{"--one-se", s.Folds.OneSE}, {"--no-standardize", s.NoStandardize}, {"--contrasts", s.FullContrasts},
			{"--level-case", s.LevelCase != ""}, {"--no-inference", s.Inference != ""},
		}),
		checked.Check(),
	)
}

// choiceOptions lists the options about choosing one fit, the fold options first.
func (s *Spec) choiceOptions() []option {
	return append(s.foldOptions(), []option{
		{"--select", s.Select != ""}, {"--df", s.DF > 0}, {"--bound", s.Bound > 0}, {"--shared-lambda", s.SharedLambda},
		{"--estimator", s.Estimator != ""}, {"--inference", s.Inference == WithInference},
	}...)
}

// methodOptions lists the options that turn plain ridge regression into something else.
func (s *Spec) methodOptions() []option {
	return []option{
		{"--lambda", len(s.Lambda) > 0}, {"--lambda-scale", s.GlmnetScale}, {"--l1-ratio", len(s.L1Ratio) > 0},
		{"--penalty-factor", len(s.PenaltyFactors) > 0}, {"--lower", len(s.Lower) > 0}, {"--upper", len(s.Upper) > 0},
		{"--penalty-matrix", s.PenaltyMatrix != nil}, {"--band", len(s.Bands) > 0}, {"--kernel", s.Kernel.Kind != ""},
		{"--family", s.Family != "" && s.Family != Gaussian}, {"--class-weight", s.BalancedClasses}, {"--solver", s.Solver != ""},
	}
}

func refuse(what string, options ...[]option) error {
	for _, o := range slices.Concat(options...) {
		if o.used {
			return Errorf("%s does not apply to %s", o.name, what)
		}
	}
	return nil
}
