package result

import "github.com/ridge/ridge/internal/spec"

// Paths holds the fits along a sequence of λ.
type Paths struct {
	Terms    []string  // as in Summary
	Scales   []float64 // as in Summary
	Warnings []string
	Paths    []Path
}

// A Path is the trace of one target or class, from the smallest λ to the largest.
type Path struct {
	Target, Class string
	Steps         []Step
}

// A Step is the fit at one λ.
type Step struct {
	Lambda, DF, RSS, GCV float64
	Deviance             float64 // NaN but for GLMs
	Estimates            []float64
}

// A Diagnosis describes how collinear the terms are and what that does to the fit.
type Diagnosis struct {
	Target    string
	Rows      int64
	Warnings  []string
	OLS       []OLSTerm // empty where least squares leaves no residual
	Sigma, R2 float64
	// ConditionNumber is the largest singular value of the scaled terms over the smallest.
	ConditionNumber float64
	SingularValues  []float64 // from the largest
	// Shrinkage holds d²/(d² + λ) for each singular value d, at REML's λ.
	Shrinkage []float64
	// Lambdas holds the λ that each rule chooses, or NaN where it has no meaning.
	Lambdas         map[spec.Rule]float64
	InfluentialRows []InfluentialRow // from the largest Cook's distance
	// Findings says in plain sentences what stands out.
	Findings []string
}

// An OLSTerm is one line of the least-squares table.
type OLSTerm struct {
	Term                               string
	Estimate, StdError, T, PValue, VIF float64
}

// An InfluentialRow is a row that moves the least-squares fit. Row counts the data's rows from 1.
type InfluentialRow struct {
	Row                     int64
	Leverage, CooksDistance float64
}

// A Comparison holds several methods tried on the same folds.
type Comparison struct {
	Target   string
	Terms    []string  // as in Summary
	Scales   []float64 // as in Summary
	Warnings []string
	Methods  []Method
}

// A Method is one line of a comparison. Its errors are mean squares; TestError is NaN without test data.
type Method struct {
	Method                   string
	Lambda, DF               float64
	CVError, CVSE, TestError float64
	Estimates                []float64
}

// Scores holds a model's errors on data that has the targets.
type Scores struct {
	Rows     int64
	Warnings []string
	Scores   []Score
}

// A Score holds the errors for one target. Those that do not suit its family are NaN.
type Score struct {
	Target                 string
	RMSE, MAE, R2          float64
	Accuracy, LogLoss, AUC float64
	Deviance               float64 // a mean
}
