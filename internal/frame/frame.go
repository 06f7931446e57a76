// Package frame joins a table to a formula. A Frame is training data as a
// design: the rows that can be used, encoded. Apply puts new data through the
// encoding that a model saved.
package frame

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
)

// The sides that a frame encodes.
const (
	termSide = iota
	targetSide
	groupSide
	sideCount
)

// A Frame is a table encoded by a formula. It is design.Data.
type Frame struct {
	*reading
	binder    *binder
	draft     *formula.Draft
	bulk      *bulk // the terms that are not read in blocks; nil if there are none
	weightsAt int   // among the requested numbers, or −1

	sides [sideCount]formula.Placed // among the requested columns
	plans [sideCount]*formula.Plan
	// identifiers lists the text columns that are left out, until the whole table has shown that they never repeat.
	identifiers []int

	report  atomic.Pointer[Report] // nil until a whole pass has borne out the encoding
	ending  sync.Mutex             // held while a pass sets the report
	failed  atomic.Bool            // a pass has met a fault in the data
	workers sync.Pool

	holding sync.Mutex
	held    atomic.Pointer[design.Held]
}

// A Report says what became of the table's rows.
type Report struct {
	Rows     int64    // used
	Dropped  int64    // for missing values; rows of weight 0 are in neither count
	Warnings []string // the table's own are among them

	read int64
}

// Encoding returns the bound formula. What it keeps only for predicting is complete once a whole pass has run.
func (f *Frame) Encoding() *formula.Encoding { return f.draft.Encoding }

// Groups returns the levels of the fold or group column, or nil without one.
func (f *Frame) Groups() []string {
	if variables := f.draft.Group.Variables; len(variables) > 0 {
		return variables[0].Levels
	}
	return nil
}

// Report is empty until a whole pass has run.
func (f *Frame) Report() Report {
	var report Report
	if found := f.report.Load(); found != nil {
		report = *found
		report.Warnings = slices.Concat(f.binder.table.Schema().Warnings, report.Warnings)
	}
	return report
}

// Shape implements design.Data.
func (f *Frame) Shape() design.Shape {
	terms := f.plans[termSide]
	shape := design.Shape{Rows: f.binder.table.Schema().Rows, Terms: f.draft.Right.Width(), Targets: f.plans[targetSide].Width()}
	if report := f.report.Load(); report != nil {
		shape.Rows = report.read
	}
	if f.Encoding().Classes != nil {
		shape.Targets = 1
	}
	rowBytes := 8 * terms.Width()
	if f.compressed() {
		shape.Storage, rowBytes = design.SparseStorage, 8+12*terms.Entries()
	}
	shape.Bytes = shape.Rows * int64(rowBytes+8*(shape.Targets+2))
	if f.bulk != nil {
		shape.Storage = f.bulk.storage()
		shape.Bytes += f.bulk.bytes()
	}
	return shape
}

// compressed reports whether the terms that are read in blocks are held as compressed rows.
func (f *Frame) compressed() bool { return f.plans[termSide].Sparse() }
