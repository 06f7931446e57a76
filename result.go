package ridge

import "github.com/ridge/ridge/internal/result"

// What a fit found. A number that is undefined is NaN. Summary, Paths,
// Diagnosis, Comparison and Scores marshal to the JSON that the command prints.
type (
	// A Summary describes a model: its Rows, Solver, Warnings, Terms and Fits.
	Summary = result.Summary
	// A TargetFit is the Lambda, DF, R2, Criteria, Estimates and Curve of one target, or of one class.
	TargetFit = result.Fit
	// A Coefficient is one Term's Estimate, Standardized estimate, Scale, StdError and PosteriorSD.
	Coefficient = result.Coefficient
	// A Setting is a Name and the Value that was chosen or estimated for it, such as a kernel's gamma.
	Setting = result.Setting
	// A Point is a rule's Score at one Lambda.
	Point = result.Point

	// Paths holds a Trace for each target or class, over the same Terms.
	Paths = result.Paths
	// A Trace is one target's Steps, from the smallest λ to the largest.
	Trace = result.Path
	// A Step is the DF, RSS, GCV and Estimates at one Lambda.
	Step = result.Step

	// A Diagnosis holds the OLS table, SingularValues, Lambdas by rule, InfluentialRows and Findings.
	Diagnosis = result.Diagnosis
	// An OLSTerm is one line of the least-squares table.
	OLSTerm = result.OLSTerm
	// An InfluentialRow is a Row's Leverage and CooksDistance.
	InfluentialRow = result.InfluentialRow

	// A Comparison holds several Methods that were tried on the same folds.
	Comparison = result.Comparison
	// A Method is one method's CVError, TestError and Estimates.
	Method = result.Method

	// Scores holds a Score for each target.
	Scores = result.Scores
	// A Score is RMSE, MAE and R2; or Accuracy, LogLoss and AUC; or Deviance, as suits the family.
	Score = result.Score
)

// Intercept is the name of the constant term.
const Intercept = result.Intercept
