// Package plan turns a spec and a design into a checked problem: it fills in
// the defaults, picks the route, and refuses what cannot be done.
package plan

import (
	"fmt"
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/spectrum"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// A Problem is everything that a solver is given. It is a value: a solver that
// builds on another hands it a changed copy.
type Problem struct {
	Team team.Team
	// Spec has its Family, Select, Inference and Memory filled in.
	// Select is empty where nothing is to be chosen by a rule.
	Spec  spec.Spec
	Route Route
	Data  design.Data
	// Moments, if not nil, stands for Data, whose rows are then out of reach.
	// It holds one entry, or one for each fold.
	Moments []*moments.Moments
	// Wide says that Data is held in memory and has no more rows than coefficients.
	Wide bool
	// MayDecompose says that the Iterative route was picked only for speed.
	MayDecompose bool

	Terms, Targets []string
	Classes        []string // nil unless the target is a class
	Intercept      bool
	Penalty        *penalty.Penalty
	// Features says that the terms are a basis whose coefficients nobody reads,
	// so that only the predictions need to be accurate.
	Features bool
	// LeavesOut says that Solution.LeaveOneOut will be called.
	LeavesOut bool

	defaultRule, defaultInference bool // the user left these to the planner
	declinedInference             bool
}

// Folds divides the problem's rows for cross-validation.
func (p *Problem) Folds() (*tune.Folds, error) {
	if p.Moments != nil {
		return &tune.Folds{Count: len(p.Moments)}, nil
	}
	return tune.NewFolds(p.Team, p.Data, p.Spec.Folds, p.Spec.Seed, p.Classes)
}

// FoldMoments returns the moments of each segment of the folds.
func (p *Problem) FoldMoments(folds *tune.Folds) ([]*moments.Moments, error) {
	if p.Moments != nil {
		return p.Moments, nil
	}
	return moments.ByGroup(p.Team, p.Data, folds.Segments(), folds.Segment)
}

// TotalMoments returns the moments of all the rows.
func (p *Problem) TotalMoments() (*moments.Moments, error) {
	if p.Moments != nil {
		return moments.Sum(p.Moments...), nil
	}
	return moments.Of(p.Team, p.Data)
}

// WantsDF reports whether df, σ and the criteria must be computed even where
// they cost more than the estimates. They need not where the user gave one λ and declined inference.
func (p *Problem) WantsDF() bool { return !p.declinedInference || p.Spec.Select != "" }

// Hold returns the rows in memory, or refuses if they would not fit.
func (p *Problem) Hold() (*design.Held, error) {
	if err := p.Need(p.Data.Shape().Bytes, "holding the rows", "use fewer rows or terms"); err != nil {
		return nil, err
	}
	return p.Data.Hold(p.Team)
}

// Need refuses work that would take more memory than is allowed.
// It is called before the memory is taken.
func (p *Problem) Need(bytes int64, work, remedy string) error {
	if bytes >= 0 && bytes <= p.Spec.Memory {
		return nil
	}
	return fmt.Errorf("%s needs about %s of memory, and %s is allowed; %s, or raise --memory",
		work, byteSize(bytes), byteSize(p.Spec.Memory), remedy)
}

func byteSize(bytes int64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.3g MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}

// Estimates returns a fit's coefficients in the order of result.Summary.Terms.
func (p *Problem) Estimates(intercept float64, slopes []float64) []float64 {
	estimates := make([]float64, 0, len(slopes)+1)
	if p.Intercept {
		estimates = append(estimates, intercept)
	}
	return append(estimates, slopes...)
}

// Selection returns what a fit reports as its "select".
func (p *Problem) Selection() string {
	switch {
	case p.Spec.DF > 0:
		return "df"
	case p.Spec.Bound > 0:
		return "bound"
	case p.Spec.Select == "":
		return "fixed"
	default:
		return string(p.Spec.Select)
	}
}

// DefaultRule reports whether the user left the rule for λ to the planner.
func (p *Problem) DefaultRule() bool { return p.defaultRule }

// DefaultInference reports whether standard errors are wanted only because the user left that to the planner.
func (p *Problem) DefaultInference() bool { return p.defaultInference }

// NewFit returns a fit of a target in which every number is still undefined.
func (p *Problem) NewFit(target int) result.Fit {
	nan := math.NaN()
	return result.Fit{Target: p.Targets[target], Select: p.Selection(), Lambda: nan, DF: nan, RSS: nan, R2: nan, Sigma: nan, Deviance: nan}
}

// A Solution is what a solver returns for a fit.
type Solution struct {
	Solver string
	Fits   []result.Fit
	// Scales is from Penalty.Scales, so it is 0 for a constant term.
	Scales      []float64
	Kernel      *kernel.Machine  // nil for a fit that has a coefficient for each term
	Posterior   *model.Posterior // nil without inference
	Calibration []float64        // the classifier's
	Warnings    []string
	// LeaveOneOut returns each row's prediction (rows × targets) by the fit without it,
	// and the Index of those rows, of which repeated ones may be left out.
	// It is nil where the solver cannot give that.
	LeaveOneOut func() (predictions linalg.Dense, index []int64, err error)
}

// A Trace is what a solver returns for a path.
type Trace struct {
	Paths    []result.Path
	Scales   []float64 // as in Solution
	Warnings []string
	// Spectrum is the decomposition behind the paths, if there is one. Its λ is Unit times theirs.
	Spectrum *spectrum.Spectrum
	Unit     float64
}
