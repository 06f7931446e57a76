// Package accumulate summarises the parts of a table apart, adds the summaries
// up, and poses the fit of all their rows. Parts see different levels, so a
// summary has a term for every spelling of every level, and the levels are
// settled only at the fit.
package accumulate

import (
	"context"
	"iter"
	"path/filepath"
	"strings"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/spec"
)

// Sums stands for the rows of one or more parts. It never changes once made.
// It is a data.Table with columns but no rows to read, and its own data.Source.
type Sums struct {
	request Request
	schema  data.Schema
	losses  frame.Losses
	parts   []string     // a fingerprint of each part that has rows, sorted
	piece   *frame.Piece // the request bound to the schema
	ledger  *ledger
}

// A Request is what was asked of the rows, which no fit can change.
type Request struct {
	Formula string `json:"formula"`
	Weights string `json:"weights,omitzero"`
	// Folds has a Column or a Count. A Count of 1 stands for no folds.
	Folds spec.Folds `json:"folds"`
	// Drop says that rows with missing values may be lost however many they are.
	Drop bool `json:"drop_missing,omitzero"`
}

// Rows returns the number of rows that were used.
func (s *Sums) Rows() int64 { return s.losses.Used }

// Formula returns the formula, with its targets.
func (s *Sums) Formula() string { return s.piece.Encoding().String() }

// Columns names the columns that were read.
func (s *Sums) Columns() (names []string) {
	for _, column := range s.piece.Columns() {
		names = append(names, column.Name)
	}
	return names
}

// bind finds the terms from the request and the schema.
func (s *Sums) bind() (err error) {
	s.piece, err = frame.NewPiece(s, spec.Spec{Formula: s.request.Formula, Weights: s.request.Weights, Folds: s.request.Folds})
	return err
}

// Open implements data.Source.
func (s *Sums) Open(context.Context) (data.Table, error) { return s, nil }

// Schema implements data.Table.
func (s *Sums) Schema() *data.Schema { return &s.schema }

// Close implements data.Table.
func (s *Sums) Close() error { return nil }

// Parts implements data.Table, with a refusal.
func (s *Sums) Parts(context.Context, data.Request) iter.Seq2[data.Part, error] {
	return func(yield func(data.Part, error) bool) {
		yield(nil, &data.Error{
			File: s.schema.Name, Cause: "moments hold sums, and rows are needed here",
			Remedy: `moments can only be merged by "ridge merge", or be fitted as one file on its own`,
		})
	}
}

// Of returns the sums that a table stands for, or nil for a table of rows. It refuses a glob of several moments files.
func Of(table data.Table) (*Sums, error) {
	if file, ok := table.(interface{ Unwrap() data.Table }); ok {
		table = file.Unwrap()
	}
	sums, ok := table.(*Sums)
	if name := table.Schema().Name; !ok && strings.EqualFold(filepath.Ext(name), Extension) {
		return nil, &data.Error{File: name, Cause: "several moments files match", Remedy: `add them up with "ridge merge" first`}
	}
	return sums, nil
}
