// Package spec says what to fit. Package ridge exports its types under the same names.
package spec

import "fmt"

// Spec describes a fit. The zero value is the default: ridge regression on
// standardised terms with an unpenalised intercept and λ chosen by REML.
// Each field has a flag of the same name in the command, and errors name the flag.
type Spec struct {
	// Formula is as in R, such as "y ~ a + log(b)". A bare "y" means "y ~ .".
	// It may be empty where the data says which columns are the targets.
	Formula       string    `json:"formula,omitzero"`
	Weights       string    `json:"weights,omitzero"`        // the column of row weights
	NoStandardize bool      `json:"no_standardize,omitzero"` // leave the terms in their own units
	Missing       Missing   `json:"missing,omitzero"`
	FullContrasts bool      `json:"full_contrasts,omitzero"` // keep each factor's first level
	LevelCase     LevelCase `json:"level_case,omitzero"`

	// Lambda is one value to use or a list to choose from. Without it the search is continuous.
	Lambda       []float64 `json:"lambda,omitzero"`
	Select       Rule      `json:"select,omitzero"`
	DF           float64   `json:"df,omitzero"`            // if positive, the degrees of freedom that λ must give
	Bound        float64   `json:"bound,omitzero"`         // if positive, the bound on ‖β‖², or on ‖β‖₁ for the lasso
	SharedLambda bool      `json:"shared_lambda,omitzero"` // one λ for all targets
	GlmnetScale  bool      `json:"glmnet_scale,omitzero"`  // λ is read and reported as glmnet does
	Folds        Folds     `json:"folds,omitzero"`

	// L1Ratio is α: 0 (the default) for ridge, 1 for the lasso. A list is searched.
	L1Ratio        []float64      `json:"l1_ratio,omitzero"`
	PenaltyFactors []TermValue    `json:"penalty_factors,omitzero"`
	Lower          []TermValue    `json:"lower,omitzero"` // bounds on estimates, in the data's units
	Upper          []TermValue    `json:"upper,omitzero"`
	PenaltyMatrix  *PenaltyMatrix `json:"penalty_matrix,omitzero"`
	Bands          []Band         `json:"bands,omitzero"`

	Family          Family `json:"family,omitzero"`
	BalancedClasses bool   `json:"balanced_classes,omitzero"` // weight each class inversely to its frequency
	Kernel          Kernel `json:"kernel,omitzero"`

	Estimator Estimator `json:"estimator,omitzero"`
	Size      int       `json:"size,omitzero"`  // the terms in a best subset; 0 chooses
	Steps     int       `json:"steps,omitzero"` // the steps before stopping early; 0 chooses

	Solver    Solver    `json:"solver,omitzero"`
	Inference Inference `json:"inference,omitzero"`
	Seed      uint64    `json:"seed,omitzero"`
	Threads   int       `json:"-"` // 0 uses every processor; results do not depend on it
	Memory    int64     `json:"-"` // bytes; 0 is what the machine or its cgroup allows
	// Progress, if not nil, is told of long work: the fraction done, or 0 if that is unknown.
	// It may be called from several goroutines at once.
	Progress func(stage string, done float64) `json:"-"`
}

// Missing says what to do with a row that lacks a value.
// The default drops it, unless that would lose over half the rows.
type Missing string

// The ways to treat a missing value.
const (
	DropMissing   Missing = "drop"
	FillMissing   Missing = "fill"
	RefuseMissing Missing = "error"
)

// LevelCase says whether levels that differ only in letter case are one level.
// The default merges words and refuses short codes.
type LevelCase string

// The ways to treat letter case in levels.
const (
	MergeCase LevelCase = "merge"
	KeepCase  LevelCase = "keep"
)

// Rule is a way to choose λ.
type Rule string

// The rules.
const (
	REML Rule = "reml" // restricted likelihood
	LOO  Rule = "loo"  // exact leave-one-out error
	CV   Rule = "cv"   // held-out error over folds
	GCV  Rule = "gcv"  // generalised cross-validation
	AIC  Rule = "aic"
	BIC  Rule = "bic"
	Cp   Rule = "cp"
	HKB  Rule = "hkb" // Hoerl, Kennard and Baldwin's plug-in value
	LW   Rule = "lw"  // Lawless and Wang's plug-in value
)

// Folds describes cross-validation. Setting any field makes CV the default rule.
type Folds struct {
	Count       int    `json:"count,omitzero"`        // 0 means 10
	Column      string `json:"column,omitzero"`       // the column that names each row's fold
	GroupColumn string `json:"group_column,omitzero"` // the column of groups that are never split
	TimeOrdered bool   `json:"time_ordered,omitzero"` // train on earlier rows and test on later ones
	OneSE       bool   `json:"one_se,omitzero"`       // take the largest λ within one standard error of the best
}

// A TermValue gives a value to the terms that match a glob. The last match counts.
type TermValue struct {
	Glob  string
	Value float64
}

// A PenaltyMatrix is the Γ of the penalty λ‖Γβ‖²: differences of neighbouring
// terms, or given rows whose columns belong to the named terms.
type PenaltyMatrix struct {
	Differences int         `json:"differences,omitzero"` // 1 or 2; 0 uses Terms and Rows
	Terms       []string    `json:"terms,omitzero"`
	Rows        [][]float64 `json:"rows,omitzero"`
}

// A Band is a group of terms with a λ of its own.
type Band struct {
	Name string `json:"name,omitzero"`
	Glob string `json:"glob,omitzero"`
}

// Family is the distribution of the target. The default is Gaussian for
// numbers, and binomial or multinomial for text.
type Family string

// The families.
const (
	Gaussian    Family = "gaussian"
	Binomial    Family = "binomial"
	Multinomial Family = "multinomial"
	Poisson     Family = "poisson"
	Classifier  Family = "classifier" // least squares on targets of ±1
)

// HasClasses reports whether the family's target is a class.
func (f Family) HasClasses() bool { return f == Binomial || f == Multinomial || f == Classifier }

// IsGLM reports whether the family's loss is a deviance other than a sum of squares.
func (f Family) IsGLM() bool { return f == Binomial || f == Multinomial || f == Poisson }

// Kernel describes kernel ridge regression. Each list is searched.
type Kernel struct {
	Kind        KernelKind `json:"kind,omitzero"`
	Gamma       []float64  `json:"gamma,omitzero"`        // searched for if empty
	Degree      []float64  `json:"degree,omitzero"`       // 3 if empty
	Coef0       []float64  `json:"coef0,omitzero"`        // 1 if empty
	Nu          []float64  `json:"nu,omitzero"`           // 1.5 if empty
	LengthScale []float64  `json:"length_scale,omitzero"` // searched for if empty
	Approx      Approx     `json:"approx,omitzero"`
	Features    int        `json:"features,omitzero"` // of an approximation; 0 means 1,000
}

// KernelKind names a kernel, defined as in scikit-learn.
type KernelKind string

// The kernels.
const (
	Linear    KernelKind = "linear"
	Poly      KernelKind = "poly"
	RBF       KernelKind = "rbf"
	Laplacian KernelKind = "laplacian"
	Matern    KernelKind = "matern"
	Sigmoid   KernelKind = "sigmoid"
)

// Approx names an approximation of a kernel. The default is the exact kernel.
type Approx string

// The approximations.
const (
	Nystrom Approx = "nystrom"
	Fourier Approx = "fourier"
)

// Estimator names a way to shrink other than a penalty.
type Estimator string

// The estimators.
const (
	Subset     Estimator = "subset"
	JamesStein Estimator = "james-stein"
	EarlyStop  Estimator = "early-stop"
)

// Solver names a route to the answer. The default lets the planner choose.
type Solver string

// The solvers.
const (
	Cholesky Solver = "cholesky"
	Eigen    Solver = "eigen"
	SVD      Solver = "svd"
	CG       Solver = "cg"
	CD       Solver = "cd"
	LARS     Solver = "lars"
	GD       Solver = "gd"
)

// Inference says whether to compute standard errors.
// The default computes them for one target and up to 2,000 terms.
type Inference string

// The choices about inference.
const (
	WithInference Inference = "on"
	NoInference   Inference = "off"
)

// An Error is a request that is wrong whatever the data holds.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error.
func Errorf(format string, args ...any) error { return &Error{fmt.Sprintf(format, args...)} }
