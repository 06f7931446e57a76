package accumulate

import (
	"cmp"
	"fmt"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A Whole is the fit of all the rows behind some sums.
type Whole struct {
	Problem *plan.Problem
	// Spec is the one asked for, with what the sums were made with.
	Spec  spec.Spec
	Piece *frame.Piece // complete, with the encoding and the report
}

// Pose settles the levels and returns the problem that a spec asks for, or
// refuses what sums cannot give.
func (s *Sums) Pose(t team.Team, asked spec.Spec) (*Whole, error) {
	if err := cmp.Or(checkMethod(asked), s.checkRequest(asked)); err != nil {
		return nil, data.InFile(s.schema.Name, err)
	}
	asked.Formula, asked.Weights = s.request.Formula, s.request.Weights
	if s.request.Drop {
		asked.Missing = cmp.Or(asked.Missing, spec.DropMissing)
	}
	bound := asked
	bound.Folds = s.request.Folds
	piece, err := frame.NewPiece(s, bound)
	if err != nil {
		return nil, err
	}
	if err := piece.Complete(s.ledger.counts, s.losses); err != nil {
		return nil, err
	}
	right := &piece.Encoding().Right
	p, err := plan.New(t, asked, piece.Encoding(), noRows{Rows: s.Rows(), Terms: right.Width(), Targets: s.ledger.targets})
	if err != nil {
		return nil, err
	}
	into := s.ledger.terms.ColumnsIn(right)
	for _, label := range s.ledger.labels() {
		p.Moments = append(p.Moments, s.ledger.folds[label].Regroup(into, right.Width()))
	}
	if p.Spec.Select == spec.CV {
		if len(p.Moments) < 2 {
			return nil, &data.Error{
				File: s.schema.Name, Cause: "cross-validation needs at least two folds, and the moments have one",
				Remedy: "accumulate with more --folds, or fit with --lambda or another --select",
			}
		}
		bound.Folds.OneSE = asked.Folds.OneSE
		asked.Folds = bound.Folds
	}
	return &Whole{Problem: p, Spec: asked, Piece: piece}, nil
}

func checkMethod(asked spec.Spec) error {
	switch {
	case asked.Family != "" && asked.Family != spec.Gaussian:
		return plan.NeedsRows("--family " + string(asked.Family))
	case asked.Kernel.Kind != "":
		return plan.NeedsRows("--kernel")
	case asked.Select == spec.LOO:
		return plan.NeedsRows("--select loo")
	case asked.Folds.TimeOrdered:
		return plan.NeedsRows("--time-ordered")
	case asked.Missing == spec.FillMissing:
		return plan.NeedsRows("--missing fill")
	}
	return nil
}

// checkRequest refuses a spec that contradicts how the sums were made. It may repeat that.
func (s *Sums) checkRequest(asked spec.Spec) error {
	contradiction := func(asked, made string) error {
		return fmt.Errorf("%s cannot apply, as the moments were accumulated with %s; leave it out, or accumulate again", asked, made)
	}
	if asked.Formula != "" {
		parsed, err := formula.Parse(asked.Formula)
		if err != nil {
			return err
		}
		if text := parsed.String(); text != s.Formula() {
			return contradiction(fmt.Sprintf("the formula %q", text), fmt.Sprintf("%q", s.Formula()))
		}
	}
	made := s.request.Folds
	switch folds := asked.Folds; {
	case asked.Weights != "" && s.request.Weights == "":
		return contradiction(describeWeights(asked.Weights), "no weights")
	case asked.Weights != "" && asked.Weights != s.request.Weights:
		return contradiction(describeWeights(asked.Weights), describeWeights(s.request.Weights))
	case folds.Column != "" && folds.Column != made.Column, folds.Count > 0 && folds.Count != made.Count:
		return contradiction(describeFolds(folds), describeFolds(made))
	case folds.GroupColumn != "" && folds.GroupColumn != made.GroupColumn:
		return contradiction("--group-column "+folds.GroupColumn, describeFolds(made))
	case asked.Seed != 0:
		return contradiction("--seed", "their folds already dealt")
	case asked.Missing == spec.RefuseMissing && s.Rows()+s.losses.Weightless < s.losses.Rows:
		return contradiction("--missing error", "rows dropped for missing values")
	}
	return nil
}

// noRows is the design.Data of a problem that has only moments.
type noRows design.Shape

var errNoRows = plan.NeedsRows("this fit")

func (n noRows) Shape() design.Shape                { return design.Shape(n) }
func (noRows) Hold(team.Team) (*design.Held, error) { return nil, errNoRows }

func (noRows) Parts(team.Team) pass.Parts[*design.Block] {
	return func(yield func(pass.Part[*design.Block], error) bool) { yield(nil, errNoRows) }
}
