package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// MethodName names the kind of model, such as "Ridge regression" or "Logistic lasso".
func MethodName(summary *result.Summary, s spec.Spec) string {
	switch s.Estimator {
	case spec.Subset:
		return "Best-subset least squares"
	case spec.JamesStein:
		return "James–Stein shrinkage"
	case spec.EarlyStop:
		return "Gradient descent, stopped early"
	}
	name := "ridge regression"
	switch {
	case summary.Family == spec.Classifier:
		name = "ridge classifier"
	case len(s.L1Ratio) > 0 && slices.Min(s.L1Ratio) == 1:
		name = "lasso"
	case len(s.L1Ratio) > 0 && slices.Max(s.L1Ratio) > 0:
		name = "elastic net"
	}
	if kernel := s.Kernel; kernel.Approx != "" {
		name = fmt.Sprintf("kernel %s (%s, %s approximation)", name, kernel.Kind, kernel.Approx)
	} else if kernel.Kind != "" {
		name = fmt.Sprintf("kernel %s (%s)", name, kernel.Kind)
	}
	switch summary.Family {
	case spec.Binomial:
		name = "logistic " + name
	case spec.Multinomial, spec.Poisson:
		name = string(summary.Family) + " " + name
	}
	return capitalised(name)
}

// Choice says what a fit's λ is and how it was chosen.
func Choice(fit *result.Fit, s spec.Spec) string {
	scale := ""
	if s.GlmnetScale {
		scale = " on glmnet's scale"
	}
	return fmt.Sprintf("λ = %s%s, %s", Brief(fit.Lambda), scale, HowChosen(fit, s))
}

// HowChosen is the second half of Choice, such as "chosen by cross-validation".
func HowChosen(fit *result.Fit, s spec.Spec) string {
	switch fit.Select {
	case "":
		return ""
	case "fixed":
		return "as given"
	case "df":
		return fmt.Sprintf("set to give %s degrees of freedom", Brief(s.DF))
	case "bound":
		return fmt.Sprintf("set by the bound of %s on the coefficients", Brief(s.Bound))
	}
	how := "chosen"
	if len(s.Lambda) > 1 {
		how += " from " + Count(len(s.Lambda), "value")
	}
	if s.SharedLambda {
		how += " for all targets together"
	}
	if fit.Select == string(spec.CV) {
		return how + " by " + validation(s.Folds)
	}
	return how + " by " + RuleName(spec.Rule(fit.Select))
}

// validation describes the folds. Their number is told only where the user set it,
// since there are never more folds than rows or groups.
func validation(folds spec.Folds) string {
	name := RuleName(spec.CV)
	if folds.Count > 0 {
		name = fmt.Sprintf("%d-fold %s", folds.Count, name)
	}
	switch {
	case folds.Column != "":
		name += " on the folds in " + folds.Column
	case folds.GroupColumn != "":
		name += " that keeps each " + folds.GroupColumn + " together"
	case folds.TimeOrdered:
		name += " in time order"
	}
	if folds.OneSE {
		name += ", as the largest within one standard error of the best"
	}
	return name
}

// RuleName returns a rule's name in words.
func RuleName(rule spec.Rule) string {
	switch rule {
	case spec.REML:
		return "restricted maximum likelihood (REML)"
	case spec.LOO:
		return "exact leave-one-out error"
	case spec.CV:
		return "cross-validation"
	case spec.GCV:
		return "generalised cross-validation (GCV)"
	case spec.AIC:
		return "Akaike's information criterion (AIC)"
	case spec.BIC:
		return "the Bayesian information criterion (BIC)"
	case spec.Cp:
		return "Mallows's Cp"
	case spec.HKB:
		return "the Hoerl–Kennard–Baldwin formula"
	case spec.LW:
		return "the Lawless–Wang formula"
	}
	return string(rule)
}

// capitalised starts a sentence that begins with one of our own English words.
func capitalised(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
