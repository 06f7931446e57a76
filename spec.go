package ridge

import (
	"math"
	"strconv"

	"github.com/ridge/ridge/internal/spec"
)

// Spec describes a fit. The zero value is the default: ridge regression on
// standardised terms with an unpenalised intercept and λ chosen by REML.
// Each field stands for a flag of the command, and errors name the flag.
//
//	Rows and terms  Formula, Weights, NoStandardize, Missing, FullContrasts, LevelCase
//	Choosing λ      Lambda, Select, DF, Bound, SharedLambda, GlmnetScale, Folds
//	Penalty         L1Ratio, PenaltyFactors, Lower, Upper, PenaltyMatrix, Bands
//	Model           Family, BalancedClasses, Kernel, Estimator, Size, Steps
//	Computing       Solver, Inference, Seed, Threads, Memory, Progress
type Spec = spec.Spec

// The parts of a [Spec].
type (
	// Folds describes cross-validation: Count, Column, GroupColumn, TimeOrdered and OneSE.
	Folds = spec.Folds
	// A TermValue gives a Value to the terms that match a Glob.
	TermValue = spec.TermValue
	// A PenaltyMatrix is the Γ of the penalty λ‖Γβ‖²: first or second Differences, or Rows over the named Terms.
	PenaltyMatrix = spec.PenaltyMatrix
	// A Band gives the terms that match a Glob a λ of their own, under a Name.
	Band = spec.Band
	// Kernel describes kernel ridge regression: Kind, Gamma, Degree, Coef0, Nu, LengthScale, Approx and Features.
	Kernel = spec.Kernel
)

// A SpecError is a request that is wrong whatever the data holds.
type SpecError = spec.Error

// A Rule is a way to choose λ.
type Rule = spec.Rule

// The rules.
const (
	REML = spec.REML // restricted likelihood
	LOO  = spec.LOO  // exact leave-one-out error
	CV   = spec.CV   // held-out error over folds
	GCV  = spec.GCV  // generalised cross-validation
	AIC  = spec.AIC
	BIC  = spec.BIC
	Cp   = spec.Cp
	HKB  = spec.HKB // Hoerl, Kennard and Baldwin's plug-in value
	LW   = spec.LW  // Lawless and Wang's plug-in value
)

// A Family is the distribution of the target. The default is Gaussian for numbers, and binomial or multinomial for text.
type Family = spec.Family

// The families.
const (
	Gaussian    = spec.Gaussian
	Binomial    = spec.Binomial
	Multinomial = spec.Multinomial
	Poisson     = spec.Poisson
	Classifier  = spec.Classifier // least squares on targets of ±1
)

// A KernelKind names a kernel, defined as in scikit-learn.
type KernelKind = spec.KernelKind

// The kernels.
const (
	Linear    = spec.Linear
	Poly      = spec.Poly
	RBF       = spec.RBF
	Laplacian = spec.Laplacian
	Matern    = spec.Matern
	Sigmoid   = spec.Sigmoid
)

// An Approx names an approximation of a kernel. The default is the exact kernel.
type Approx = spec.Approx

// The approximations.
const (
	Nystrom = spec.Nystrom
	Fourier = spec.Fourier
)

// An Estimator names a way to shrink other than a penalty.
type Estimator = spec.Estimator

// The estimators.
const (
	Subset     = spec.Subset
	JamesStein = spec.JamesStein
	EarlyStop  = spec.EarlyStop
)

// A Solver names a route to the answer. The default suits the data.
type Solver = spec.Solver

// The solvers.
const (
	Cholesky = spec.Cholesky
	Eigen    = spec.Eigen
	SVD      = spec.SVD
	CG       = spec.CG   // conjugate gradients
	CD       = spec.CD   // coordinate descent
	LARS     = spec.LARS // least angle regression
	GD       = spec.GD   // gradient descent
)

// Missing says what to do with a row that lacks a value. The default drops it, unless that would lose over half the rows.
type Missing = spec.Missing

// The ways to treat a missing value.
const (
	DropMissing   = spec.DropMissing
	FillMissing   = spec.FillMissing
	RefuseMissing = spec.RefuseMissing
)

// LevelCase says whether levels that differ only in letter case are one level. The default merges words and refuses short codes.
type LevelCase = spec.LevelCase

// The ways to treat letter case in levels.
const (
	MergeCase = spec.MergeCase
	KeepCase  = spec.KeepCase
)

// Inference says whether to compute standard errors. The default computes them for one target and up to 2,000 terms.
type Inference = spec.Inference

// The choices about inference.
const (
	WithInference = spec.WithInference
	NoInference   = spec.NoInference
)

// Fixed returns the list of one value, as in Spec{Lambda: Fixed(5)}.
func Fixed(value float64) []float64 { return []float64{value} }

// LinearGrid returns count evenly spaced values, beginning with from and ending with to.
func LinearGrid(from, to float64, count int) []float64 {
	return grid(from, to, count, func(i, steps float64) float64 { return from + (to-from)*i/steps })
}

// LogGrid returns count values evenly spaced in their logarithms, beginning
// with from and ending with to. Both must be above 0.
func LogGrid(from, to float64, count int) []float64 {
	return grid(from, to, count, func(i, steps float64) float64 {
		// A value within rounding error of a short decimal, such as a power of ten, is that decimal.
		value := math.Pow(10, math.Log10(from)+(math.Log10(to)-math.Log10(from))*i/steps)
		if round, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 5, 64), 64); math.Abs(round-value) < 1e-14*value {
			return round
		}
		return value
	})
}

func grid(from, to float64, count int, at func(i, steps float64) float64) []float64 {
	values := make([]float64, max(count, 0))
	for i := range values {
		switch i {
		case 0:
			values[i] = from
		case count - 1:
			values[i] = to
		default:
			values[i] = at(float64(i), float64(count-1))
		}
	}
	return values
}
