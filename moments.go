package ridge

import (
	"context"
	"io"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/accumulate"
	tables "github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/output"
)

// Moments is the sums of some rows: all that least squares needs of them, in a
// size that does not grow with their number. It is a [data.Source] for [Fit],
// [Path], [Diagnose], [Compare] and [Merge], as is data.File("part.moments").
// It never changes, and is safe for concurrent use.
type Moments struct {
	sums     *accumulate.Sums
	warnings []string
}

// Accumulate sums the rows of a source in one pass. The spec gives what belongs
// to the rows: Formula, Weights, Missing, Folds and Seed. The rest is given to the fit.
// Ten random folds are kept by default, and none where Folds.Count is 1.
func Accumulate(ctx context.Context, source data.Source, spec Spec) (*Moments, error) {
	return newMoments(accumulate.Rows(ctx, source, spec))
}

// Merge returns the moments of all the rows behind some moments, which may have
// met different levels. It refuses parts that were not accumulated alike, and a part given twice.
func Merge(ctx context.Context, parts ...data.Source) (*Moments, error) {
	return newMoments(accumulate.Merge(ctx, parts...))
}

func newMoments(sums *accumulate.Sums, warnings []string, err error) (*Moments, error) {
	if err != nil {
		return nil, err
	}
	return &Moments{sums, warnings}, nil
}

// Open implements [data.Source].
func (m *Moments) Open(ctx context.Context) (tables.Table, error) { return m.sums.Open(ctx) }

// Formula returns the formula whose terms were summed.
func (m *Moments) Formula() string { return m.sums.Formula() }

// Columns names the columns that were read.
func (m *Moments) Columns() []string { return m.sums.Columns() }

// Rows returns the number of rows that were used.
func (m *Moments) Rows() int64 { return m.sums.Rows() }

// Warnings returns those of the call that made the moments.
func (m *Moments) Warnings() []string { return m.warnings }

// Save writes a .moments file, which appears whole or not at all.
func (m *Moments) Save(path string) error { return output.Save(path, m.Write) }

// Write writes the bytes of a .moments file.
func (m *Moments) Write(w io.Writer) error { return m.sums.Write(w) }
