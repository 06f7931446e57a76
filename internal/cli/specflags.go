package cli

import (
	"errors"
	"strconv"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/spec"
)

// specTopics returns the flags of a spec's fields, but for its formula. A penalty matrix is named in matrix.
func specTopics(s *ridge.Spec, matrix *string) []topic {
	return []topic{
		termsTopic(s), lambdaTopic(s), choosingTopic(s), foldsTopic(s), penaltyTopic(s, matrix), familyTopic(s),
		kernelTopic(&s.Kernel), estimatorTopic(s), uncertaintyTopic(s), computingTopic(s),
	}
}

func termsTopic(s *ridge.Spec) topic {
	return topic{"Rows and terms", []flag{
		{"weights", word(&s.Weights, "COL"), "the column of row weights"},
		{"no-standardize", toggle(&s.NoStandardize), "penalise the terms in their own units"},
		{"missing", choice(&s.Missing, "HOW", ridge.DropMissing, ridge.FillMissing, ridge.RefuseMissing), "drop (default) or fill rows with a missing value, or stop with an error"},
		{"contrasts", named(&s.FullContrasts, "KIND", map[string]bool{"treatment": false, "full": true}), "treatment (default) leaves out each factor's first level; full keeps it"},
		{"level-case", choice(&s.LevelCase, "HOW", ridge.MergeCase, ridge.KeepCase), "merge or keep levels that differ only in letter case"},
	}}
}

func lambdaTopic(s *ridge.Spec) topic {
	return topic{"Values of λ", []flag{
		{"lambda", grid(&s.Lambda), "one λ, a list 1,10,100, lin:FROM:TO:COUNT or log:FROM:TO:COUNT (default: a range taken from the data)"},
		{"lambda-scale", named(&s.GlmnetScale, "SCALE", map[string]bool{"ridge": false, "glmnet": true}), "ridge (default), or glmnet to read and print λ as glmnet does"},
	}}
}

func choosingTopic(s *ridge.Spec) topic {
	rules := choice(&s.Select, "RULE", spec.Rules...)
	return topic{"Choosing λ", []flag{
		{"select", rules, "reml, loo, cv, gcv, aic, bic, cp, hkb or lw (default: reml for ridge, loo for the classifier, else cv)"},
		{"df", positive(&s.DF, "D"), "the λ that gives D effective degrees of freedom"},
		{"bound", positive(&s.Bound, "T"), "the λ at which ‖β‖² ≤ T (the lasso: ‖β‖₁ ≤ T)"},
		{"shared-lambda", toggle(&s.SharedLambda), "one λ for all targets"},
	}}
}

func foldsTopic(s *ridge.Spec) topic {
	return topic{"Cross-validation", []flag{
		{"folds", whole(&s.Folds.Count, "K", 2), "the number of folds (default 10)"},
		{"fold-column", word(&s.Folds.Column, "COL"), "the column that names each row's fold"},
		{"group-column", word(&s.Folds.GroupColumn, "COL"), "the column of groups that are never split"},
		{"time-ordered", toggle(&s.Folds.TimeOrdered), "train on earlier rows and test on later ones"},
		{"one-se", toggle(&s.Folds.OneSE), "take the largest λ within one standard error of the best"},
	}}
}

func penaltyTopic(s *ridge.Spec, matrixFile *string) topic {
	bands := repeated(&s.Bands, "NAME=GLOB", parseBand, func(b ridge.Band) string { return b.Name + "=" + b.Glob })
	return topic{"Penalty", []flag{
		{"l1-ratio", grid(&s.L1Ratio), "0 for ridge (default), 1 for the lasso, between for the elastic net; a list is searched"},
		{"penalty-factor", termValues(&s.PenaltyFactors), "multiply the matching terms' penalty; 0 leaves them unpenalised (repeatable)"},
		{"lower", termValues(&s.Lower), "a lower bound on the matching terms' estimates (repeatable)"},
		{"upper", termValues(&s.Upper), "an upper bound on the matching terms' estimates (repeatable)"},
		{"penalty-matrix", word(matrixFile, "FILE"), "penalise ‖Γβ‖²: diff1, diff2, or a table of Γ whose header names the terms"},
		{"band", bands, "give the matching terms a λ of their own (repeatable)"},
	}}
}

func familyTopic(s *ridge.Spec) topic {
	families := choice(&s.Family, "NAME", ridge.Gaussian, ridge.Binomial, ridge.Multinomial, ridge.Poisson, ridge.Classifier)
	return topic{"Family", []flag{
		{"family", families, "gaussian, binomial, multinomial, poisson or classifier (default: gaussian, or by the classes of a text target)"},
		{"class-weight", named(&s.BalancedClasses, "HOW", map[string]bool{"none": false, "balanced": true}), "none (default), or balanced to weight each class inversely to its frequency"},
	}}
}

func kernelTopic(k *ridge.Kernel) topic {
	kinds := choice(&k.Kind, "NAME", ridge.Linear, ridge.Poly, ridge.RBF, ridge.Laplacian, ridge.Matern, ridge.Sigmoid)
	return topic{"Kernels (a list of values is searched)", []flag{
		{"kernel", kinds, "linear, poly, rbf, laplacian, matern or sigmoid"},
		{"gamma", grid(&k.Gamma), "γ of poly, rbf, laplacian and sigmoid (default: searched for)"},
		{"degree", grid(&k.Degree), "the degree of poly (default 3)"},
		{"coef0", grid(&k.Coef0), "the constant of poly and sigmoid (default 1)"},
		{"nu", grid(&k.Nu), "the smoothness of matern (default 1.5)"},
		{"length-scale", grid(&k.LengthScale), "the length scale of matern (default: searched for)"},
		{"approx", choice(&k.Approx, "HOW", ridge.Nystrom, ridge.Fourier), "nystrom or fourier, for more rows than the exact kernel can take"},
		{"features", whole(&k.Features, "M", 1), "the size of the approximation (default 1000)"},
	}}
}

func estimatorTopic(s *ridge.Spec) topic {
	return topic{"Other ways to shrink", []flag{
		{"estimator", choice(&s.Estimator, "NAME", ridge.Subset, ridge.JamesStein, ridge.EarlyStop), "subset, james-stein or early-stop"},
		{"size", whole(&s.Size, "K", 1), "the terms in the best subset (default: chosen by --select)"},
		{"steps", whole(&s.Steps, "T", 1), "the steps before stopping early (default: chosen by --select)"},
	}}
}

func uncertaintyTopic(s *ridge.Spec) topic {
	return topic{"Uncertainty", []flag{
		{"inference", inferenceSwitch(&s.Inference, ridge.WithInference), "compute standard errors (default: for one target and up to 2,000 terms)"},
		{"no-inference", inferenceSwitch(&s.Inference, ridge.NoInference), "do not compute them"},
	}}
}

// inferenceSwitch returns one of the two switches that share a field.
func inferenceSwitch(field *ridge.Inference, meaning ridge.Inference) *value {
	on := *field == meaning
	v := toggle(&on)
	parse := v.set
	v.set = func(text string) error {
		if err := parse(text); err != nil || !on {
			return err
		}
		if *field != "" && *field != meaning {
			return errors.New("--inference and --no-inference contradict each other")
		}
		*field = meaning
		return nil
	}
	return v
}

func computingTopic(s *ridge.Spec) topic {
	solvers := map[string]ridge.Solver{"auto": ""}
	for _, solver := range []ridge.Solver{ridge.Cholesky, ridge.Eigen, ridge.SVD, ridge.CG, ridge.CD, ridge.LARS, ridge.GD} {
		solvers[string(solver)] = solver
	}
	return topic{"Computing", []flag{
		{"solver", named(&s.Solver, "NAME", solvers), "auto (default), cholesky, eigen, svd, cg, cd, lars or gd; it changes the route, not the answer"},
		{"seed", single(&s.Seed, "N", parseSeed), "the seed of random folds and features (default 0)"},
		{"memory", single(&s.Memory, "SIZE", parseBytes), "refuse a fit that needs more, such as 4GB (default: what the machine allows)"},
		threadsFlag(&s.Threads),
	}}
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("expected a whole number of at least 0")
	}
	return seed, nil
}

func threadsFlag(threads *int) flag {
	return flag{"threads", whole(threads, "N", 0), "the processors to use (default: all); results do not depend on it"}
}
