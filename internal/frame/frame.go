// Package frame joins a table to a formula.
package frame

import (
	"errors"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A Frame is a table encoded by a formula.
type Frame struct{ design.Data }

// A Report says what became of the table's rows.
type Report struct {
	Rows, Dropped int64
	Warnings      []string // the table's own are among them
}

// New binds the spec's formula to a table.
func New(t team.Team, table data.Table, s spec.Spec) (*Frame, error) {
	return nil, errors.ErrUnsupported
}

// With calls work with a frame of the table, and again whenever the frame proves wrong (data.ErrRevised).
func With(t team.Team, table data.Table, s spec.Spec, work func(*Frame) error) error {
	return errors.ErrUnsupported
}

// Encoding returns the bound formula.
func (f *Frame) Encoding() *formula.Encoding { return nil }

// Groups returns the levels of the fold or group column.
func (f *Frame) Groups() []string { return nil }

// Report is complete once a whole pass has run.
func (f *Frame) Report() Report { return Report{} }

// Options say what to take from new data besides the terms.
type Options struct {
	Targets    bool     // read the targets too
	Keep       []string // columns to pass on as text, after the table's keys
	UnseenMean bool     // an unseen level takes the training average, and is no error
}

// Applied is new data under a saved encoding.
type Applied struct{}

// A Batch is a few consecutive rows of new data, none left out. It is valid
// only until the function that received it returns.
type Batch struct {
	First int64 // the index of its first row in the table
	Rows  int
	// X holds the terms: dense, sparse or packed. It is finite in every row.
	X      design.Matrix
	Offset []float64 // nil without an offset
	// Lacking marks the rows that lack a value, whose terms mean nothing. It is nil if there are none.
	Lacking []bool
	// Y holds the targets if they were asked for: NaN where missing, and a class as its position.
	Y    linalg.Dense
	Kept []data.Labels // one for each of Applied.Kept
}

// Apply matches a saved encoding to a table's columns.
func Apply(t team.Team, table data.Table, encoding *formula.Encoding, options Options) (*Applied, error) {
	return nil, errors.ErrUnsupported
}

// Kept names the columns passed on as text: the table's keys, then Options.Keep.
func (a *Applied) Kept() []string { return nil }

// Parts streams the rows. It reads the table once.
func (a *Applied) Parts(t team.Team) pass.Parts[*Batch] { return nil }
