package fit

import (
	"context"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/solve/quadratic"
	"github.com/ridge/ridge/internal/spec"
)

// Fitted is a model whose training data is still open, so that more can be asked of it.
type Fitted struct {
	Model   *model.Model
	Problem *plan.Problem
}

// Examine fits a model and hands it to look. It opens the source once, so that may be a pipe.
func Examine[Result any](ctx context.Context, source data.Source, s spec.Spec, look func(Fitted) (*Result, error)) (*Result, error) {
	return analyse(ctx, source, s, func(st study) (*Result, error) {
		m, err := st.model()
		if err != nil {
			return nil, err
		}
		return look(Fitted{Model: m, Problem: st.problem})
	})
}

// Trace returns the paths of some consecutive targets, or of all of a target's classes,
// at the α of the first. Without lambdas it takes a range from the data.
func (f Fitted) Trace(first, count int, lambdas []float64, solver spec.Solver) (*plan.Trace, error) {
	p := *f.Problem
	if p.Classes == nil && count < len(p.Targets) {
		p = *p.OfTargets(first, count)
	}
	s := &p.Spec
	s.Lambda, s.Solver, s.Inference = lambdas, solver, spec.NoInference
	s.Select, s.Folds, s.DF, s.Bound = "", spec.Folds{}, 0, 0
	if len(s.L1Ratio) > 1 {
		s.L1Ratio = []float64{f.Model.Summary.Fits[first].L1Ratio}
	}
	return inRange(&p, trace, restoreTrace)
}

// Diagnose describes least squares on the model's terms and its first target, read as
// a number. For a family other than the Gaussian, only what it says of the terms has a meaning.
func (f Fitted) Diagnose() (*result.Diagnosis, error) {
	own := f.Problem
	plain := spec.Spec{NoStandardize: own.Spec.NoStandardize, Memory: own.Spec.Memory, Family: spec.Gaussian, Solver: spec.Eigen}
	encoding := *f.Model.Encoding
	encoding.Classes = nil
	p, err := plan.New(own.Team, plain, &encoding, own.Data)
	if err != nil {
		return nil, err
	}
	if p.Moments, p.Targets = own.Moments, own.Targets; len(p.Targets) > 1 {
		p = p.OfTarget(0)
	}
	if p, err = p.Routed(); err != nil {
		return nil, err
	}
	diagnosis, _, err := quadratic.Diagnose(p)
	return diagnosis, err
}
