// Package fit runs an analysis from end to end: it opens the source, encodes
// it, has the problem planned, and hands it to the solver of its route.
package fit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/accumulate"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/solve/quadratic"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A study is a problem together with where it came from.
type study struct {
	problem  *plan.Problem
	spec     spec.Spec // as the model records it
	source   *data.Schema
	encoding *formula.Encoding
	report   func() frame.Report // complete once the rows have been read
}

// analyse poses the problem of a source and a spec, and hands it to work.
// work runs again if something late in the data changes the problem.
func analyse[Result any](ctx context.Context, source data.Source, s spec.Spec, work func(study) (*Result, error)) (found *Result, err error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if s.Formula != "" {
		if _, err := formula.Parse(s.Formula); err != nil {
			return nil, err
		}
	}
	table, err := source.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	t := team.New(ctx, s.Threads, s.Progress)
	err = pose(t, table, s, func(st study) (err error) {
		found, err = work(st)
		return err
	})
	// Whatever a cancelled team computed, result or fault, means nothing.
	if cause := t.Err(); cause != nil {
		return nil, cause
	}
	return found, err
}

// pose hands work the study of a table of rows, or of moments that stand for them.
func pose(t team.Team, table data.Table, s spec.Spec, work func(study) error) error {
	if sums, err := accumulate.Of(table); err != nil {
		return err
	} else if sums != nil {
		whole, err := sums.Pose(t, s)
		if err != nil {
			return err
		}
		return work(study{problem: whole.Problem, spec: whole.Spec, source: table.Schema(), encoding: whole.Piece.Encoding(), report: whole.Piece.Report})
	}
	return frame.With(t, table, s, func(f *frame.Frame) error {
		p, err := plan.New(t, s, f.Encoding(), f)
		if err != nil {
			return err
		}
		return work(study{problem: p, spec: s, source: table.Schema(), encoding: f.Encoding(), report: f.Report})
	})
}

// Model fits a model.
func Model(ctx context.Context, source data.Source, s spec.Spec) (*model.Model, error) {
	return analyse(ctx, source, s, study.model)
}

func (st study) model() (*model.Model, error) {
	p := st.problem
	solution, err := inRange(p, solve, restoreSolution)
	if err != nil {
		return nil, err
	}
	if p.Moments != nil {
		accumulate.Withhold(solution)
	}
	report := st.report()
	terms, scales := st.coefficients(solution.Scales)
	if solution.Kernel != nil {
		terms, scales = st.coefficients(nil)
	}
	return &model.Model{
		Spec: st.spec, Source: st.source.Name, Indexing: st.source.Indexing, Encoding: st.encoding,
		Kernel: solution.Kernel, Posterior: solution.Posterior, Calibration: solution.Calibration,
		Summary: result.Summary{
			Formula: st.encoding.String(), Family: p.Spec.Family, Rows: report.Rows, RowsDropped: report.Dropped,
			Solver: solution.Solver, Warnings: st.warnings(solution.Scales, solution.Warnings),
			Terms: terms, Scales: scales, Fits: solution.Fits,
		},
	}, nil
}

// Paths fits along a sequence of λ.
func Paths(ctx context.Context, source data.Source, s spec.Spec) (*result.Paths, error) {
	if err := s.CheckPath(); err != nil {
		return nil, err
	}
	return analyse(ctx, source, s, func(st study) (*result.Paths, error) {
		st.problem.Spec.Select, st.problem.Spec.Inference = "", spec.NoInference
		found, err := inRange(st.problem, trace, restoreTrace)
		if err != nil {
			return nil, err
		}
		terms, scales := st.coefficients(found.Scales)
		return &result.Paths{Terms: terms, Scales: scales, Warnings: st.warnings(found.Scales, found.Warnings), Paths: found.Paths}, nil
	})
}

// Diagnose describes the collinearity of a least-squares problem.
func Diagnose(ctx context.Context, source data.Source, s spec.Spec) (*result.Diagnosis, error) {
	if err := s.CheckDiagnosis(); err != nil {
		return nil, err
	}
	s.Solver = spec.Eigen // a diagnosis always decomposes
	return analyse(ctx, source, s, func(st study) (*result.Diagnosis, error) {
		if p := st.problem; p.Classes != nil || len(p.Targets) > 1 || len(p.Penalty.Bands) > 0 {
			return nil, errors.New("diagnose takes one numeric target and no splines")
		}
		p, err := st.problem.Routed()
		if err != nil {
			return nil, err
		}
		diagnosis, scales, err := quadratic.Diagnose(p)
		if err != nil {
			return nil, err
		}
		diagnosis.Rows, diagnosis.Warnings = st.report().Rows, st.warnings(scales, diagnosis.Warnings)
		return diagnosis, nil
	})
}

// coefficients returns the names and scales of a fit's coefficients, the intercept first.
func (st study) coefficients(scales []float64) ([]string, []float64) {
	p := st.problem
	terms := p.Terms[:len(scales)] // a kernel fit lists none
	if p.Intercept {
		terms = slices.Concat([]string{result.Intercept}, terms)
	}
	return terms, p.Estimates(math.NaN(), scales)
}

// warnings returns the data's warnings, one about constant terms, and the solver's.
func (st study) warnings(scales []float64, solver []string) []string {
	var constant []string
	for j, scale := range scales {
		if scale == 0 {
			constant = append(constant, st.problem.Terms[j])
		}
	}
	warnings := slices.Clone(st.report().Warnings)
	if len(constant) > 0 {
		warnings = append(warnings, fmt.Sprintf("constant in the rows used, so given the coefficient 0: %s", result.List(constant)))
	}
	return append(warnings, solver...)
}
