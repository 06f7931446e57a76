package spec

import "slices"

// HasL1 reports whether any α is above 0.
func (s *Spec) HasL1() bool {
	return slices.ContainsFunc(s.L1Ratio, func(alpha float64) bool { return alpha > 0 })
}

// HasBounds reports whether any estimate is bounded.
func (s *Spec) HasBounds() bool { return len(s.Lower)+len(s.Upper) > 0 }

// Searches reports whether something is left for a rule to choose.
func (s *Spec) Searches() bool {
	switch s.Estimator {
	case Subset:
		return s.Size == 0
	case EarlyStop:
		return s.Steps == 0
	case JamesStein:
		return false
	}
	return s.DF == 0 && s.Bound == 0 && (len(s.Lambda) != 1 || len(s.L1Ratio) > 1 || s.Kernel.searches())
}

func (k *Kernel) searches() bool {
	return k.Kind != "" && k.Kind != Linear && (len(k.Gamma)+len(k.LengthScale) == 0 || k.listed())
}

func (k *Kernel) listed() bool {
	return max(len(k.Gamma), len(k.LengthScale), len(k.Degree), len(k.Coef0), len(k.Nu)) > 1
}

// An option is a part of a spec, as the user would name it, and whether it is in use.
type option struct {
	name string
	used bool
}

func (s *Spec) foldOptions() []option {
	return []option{
		{"--folds", s.Folds.Count > 0}, {"--fold-column", s.Folds.Column != ""}, {"--group-column", s.Folds.GroupColumn != ""},
		{"--time-ordered", s.Folds.TimeOrdered}, {"--one-se", s.Folds.OneSE},
	}
}

// checkOwners refuses an option whose feature is not in use.
func (s *Spec) checkOwners() error {
	k := s.Kernel
	kernels := func(kinds ...KernelKind) bool { return slices.Contains(kinds, k.Kind) }
	for _, rule := range []struct {
		option
		owner string
		owned bool
	}{
		{option{"--gamma", len(k.Gamma) > 0}, "--kernel poly, rbf, laplacian or sigmoid", kernels(Poly, RBF, Laplacian, Sigmoid)},
		{option{"--degree", len(k.Degree) > 0}, "--kernel poly", kernels(Poly)},
		{option{"--coef0", len(k.Coef0) > 0}, "--kernel poly or sigmoid", kernels(Poly, Sigmoid)},
		{option{"--nu", len(k.Nu) > 0}, "--kernel matern", kernels(Matern)},
		{option{"--length-scale", len(k.LengthScale) > 0}, "--kernel matern", kernels(Matern)},
		{option{"--approx nystrom", k.Approx == Nystrom}, "a positive definite --kernel", kernels(Linear, Poly, RBF, Laplacian, Matern)},
		{option{"--approx fourier", k.Approx == Fourier}, "--kernel rbf, laplacian or matern", kernels(RBF, Laplacian, Matern)},
		{option{"--features", k.Features > 0}, "--approx", k.Approx != ""},
		{option{"--size", s.Size > 0}, "--estimator subset", s.Estimator == Subset},
		{option{"--steps", s.Steps > 0}, "--estimator early-stop", s.Estimator == EarlyStop},
		{option{"--class-weight", s.BalancedClasses}, "a target with classes", s.Family == "" || s.Family.HasClasses()},
		{option{"--solver lars", s.Solver == LARS}, "--l1-ratio 1", slices.Equal(s.L1Ratio, []float64{1})},
		{option{"--bound with --l1-ratio", s.Bound > 0 && s.HasL1()}, "--l1-ratio 1", slices.Equal(s.L1Ratio, []float64{1})},
	} {
		if rule.used && !rule.owned {
			return Errorf("%s applies only with %s", rule.name, rule.owner)
		}
	}
	for _, fold := range s.foldOptions() {
		if fold.used && s.Select != "" && s.Select != CV {
			return Errorf("%s applies only with --select cv, not %s", fold.name, s.Select)
		}
	}
	return nil
}

// CheckSplines returns an *Error if the spec cannot go with s() in its formula.
func (s *Spec) CheckSplines() error { return s.checkPairs(true) }

// checkPairs refuses features that cannot go together.
func (s *Spec) checkPairs(splines bool) error {
	selects := func(rules ...Rule) option {
		return option{"--select " + string(s.Select), slices.Contains(rules, s.Select)}
	}
	solves := func(solvers ...Solver) option {
		return option{"--solver " + string(s.Solver), slices.Contains(solvers, s.Solver)}
	}
	estimates := func(kinds ...Estimator) option {
		return option{"--estimator " + string(s.Estimator), slices.Contains(kinds, s.Estimator)}
	}
	var (
		lambda     = option{"--lambda", len(s.Lambda) > 0}
		df         = option{"--df", s.DF > 0}
		bound      = option{"--bound", s.Bound > 0}
		shared     = option{"--shared-lambda", s.SharedLambda}
		glmnet     = option{"--lambda-scale glmnet", s.GlmnetScale}
		l1         = option{"--l1-ratio", s.HasL1()}
		alphas     = option{"a list for --l1-ratio", len(s.L1Ratio) > 1}
		factors    = option{"--penalty-factor", len(s.PenaltyFactors) > 0}
		lower      = option{"--lower", len(s.Lower) > 0}
		upper      = option{"--upper", len(s.Upper) > 0}
		matrix     = option{"--penalty-matrix", s.PenaltyMatrix != nil}
		bands      = option{"--band", len(s.Bands) > 0}
		spline     = option{"s()", splines}
		glm        = option{"--family " + string(s.Family), s.Family.IsGLM()}
		classifier = option{"--family classifier", s.Family == Classifier}
		kernel     = option{"--kernel", s.Kernel.Kind != ""}
		exact      = option{"an exact --kernel", kernel.used && s.Kernel.Approx == ""}
		estimator  = estimates(Subset, JamesStein, EarlyStop)
		anyRule    = selects(Rules...)
		plugIn     = selects(HKB, LW)
		ridgeRules = selects(REML, LOO, HKB, LW)
		folds      = s.foldOptions()
		choosers   = append([]option{anyRule}, folds...)
	)
	for _, rule := range []struct {
		these, those []option
		why          string
	}{
		{[]option{df, bound}, append([]option{lambda, alphas, bands}, choosers...), "it sets one λ by itself"},
		{[]option{df}, []option{bound}, "each sets λ by itself"},
		{[]option{plugIn}, []option{lambda}, "it computes λ by a formula"},
		{[]option{plugIn, bound}, []option{shared}, "it gives each target its own λ"},
		{[]option{plugIn}, []option{kernel, matrix, bands, classifier}, "its formula is for plain ridge regression"},
		{[]option{bound}, []option{kernel, matrix, factors, classifier}, "it bounds the plain norm of one target's coefficients"},
		{folds[1:2], []option{folds[0], folds[2], folds[3]}, "the column already sets the folds"},
		{folds[2:3], folds[3:4], "folds in time order would split the groups"},
		{[]option{l1, lower, upper}, []option{ridgeRules}, "that rule needs a fit that is linear in the target; use --select cv"},
		{[]option{l1, lower, upper}, []option{solves(Cholesky, Eigen, SVD, CG, GD)}, "that solver needs a smooth problem; use cd"},
		{[]option{l1, lower, upper}, []option{matrix, bands, kernel, classifier}, "that takes only a squared penalty, without bounds"},
		{[]option{solves(LARS)}, []option{lower, upper, glm}, "it follows only the plain lasso's path; use cd"},
		{[]option{spline}, []option{l1, lower, upper, matrix, kernel, glmnet, bound, plugIn, estimator}, "a spline brings a squared penalty of its own"},
		{[]option{matrix}, []option{factors, bands}, "the matrix is the whole penalty"},
		{[]option{glmnet}, []option{matrix, bands, kernel, classifier}, "glmnet has no such fit"},
		{[]option{glm}, []option{selects(LOO, GCV, Cp, HKB, LW)}, "that rule is for least squares; use cv, aic or bic"},
		{[]option{glm}, []option{solves(Eigen, SVD, GD)}, "its weights change at every step, which is solved by cholesky, cg or cd"},
		{[]option{kernel}, []option{factors, matrix, bands}, "a kernel has no coefficient for each term"},
		{[]option{{"--kernel sigmoid", s.Kernel.Kind == Sigmoid}}, []option{df, solves(Cholesky), {"--inference", s.Inference == WithInference}}, "that needs a positive definite kernel"},
		{[]option{df}, []option{{"a list of kernel parameters", s.Kernel.listed()}}, "it gives no score to compare kernels by"},
		{[]option{exact}, []option{glm}, "it fits only least squares; add --approx nystrom, or use --family classifier"},
		{[]option{exact}, []option{solves(SVD, CG, CD, GD)}, "it is solved by cholesky or eigen"},
		{[]option{estimator}, []option{lambda, df, bound, shared, glmnet, l1, factors, lower, upper, matrix, bands, kernel}, "it has no penalty"},
		{[]option{estimator}, []option{glm, classifier, solves(Cholesky, Eigen, SVD, CG, CD, GD), ridgeRules}, "it is a method of its own for least squares"},
		{[]option{estimator}, []option{{"--inference", s.Inference == WithInference}}, "it has no standard errors"},
		{[]option{estimates(JamesStein), {"--size", s.Size > 0}, {"--steps", s.Steps > 0}}, choosers, "nothing is left to choose"},
	} {
		inUse := func(o option) bool { return o.used }
		if a, b := slices.IndexFunc(rule.these, inUse), slices.IndexFunc(rule.those, inUse); a >= 0 && b >= 0 {
			return Errorf("%s cannot be combined with %s: %s", rule.these[a].name, rule.those[b].name, rule.why)
		}
	}
	return nil
}
