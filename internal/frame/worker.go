package frame

import (
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
)

// A worker is the memory that one part is encoded in.
type worker struct {
	sieve
	source   *data.Block
	census   *census                  // of the part so far
	spelled  [sideCount]*formula.Side // what a piece's encoders encode
	encoders [sideCount]*formula.Encoder
	outcomes design.Outcomes
	classes  linalg.Dense
	block    design.Block
}

func (w *worker) locate(err error) error { return w.reading.locate(err, w.source, w.rows) }

// load readies the encoders for the picked rows, and sets the outcomes.
func (w *worker) load(f *Frame) (err error) {
	for i, plan := range f.plans {
		if w.encoders[i] == nil {
			w.encoders[i] = plan.Encoder()
		}
		if err := w.encoders[i].Load(&w.cells); err != nil {
			return err
		}
	}
	w.outcomes = design.Outcomes{W: w.weights, Offset: w.encoders[termSide].Offsets(), Index: w.index}
	if f.draft.Group.Variables != nil {
		w.outcomes.Group = w.encoders[groupSide].Codes()
	}
	w.outcomes.Y, err = targets(f.Encoding(), w.encoders[targetSide], w.cells.Rows, &w.classes)
	return err
}

// targets returns the targets of a loaded encoder, using scratch for the positions of classes.
func targets(encoding *formula.Encoding, encoder *formula.Encoder, rows int, scratch *linalg.Dense) (linalg.Dense, error) {
	if len(encoding.Classes) == 0 {
		return encoder.Dense(0, rows)
	}
	*scratch = scratch.Resized(rows, 1)
	for i, code := range encoder.Codes() {
		scratch.Data[i] = float64(code)
	}
	return *scratch, nil
}

// denseRows returns how many of so many loaded rows to encode at a time.
func denseRows(encoder *formula.Encoder, rows int) int {
	if _, ok := encoder.View(); ok {
		return rows
	}
	pieces := max(rows/pass.BlockRows(encoder.Width()), 1)
	return (rows + pieces - 1) / pieces
}

// blocks yields the loaded rows as dense blocks.
func (w *worker) blocks(yield func(*design.Block) error) (err error) {
	encoder, rows, all := w.encoders[termSide], w.cells.Rows, &w.outcomes
	for first, step := 0, denseRows(encoder, rows); first < rows; first += step {
		count := min(step, rows-first)
		if w.block.X, err = encoder.Dense(first, count); err != nil {
			return w.locate(err)
		}
		w.block.Outcomes = design.Outcomes{
			Y: all.Y.View(first, 0, count, all.Y.Cols), W: slice(all.W, first, count), Offset: slice(all.Offset, first, count),
			Group: slice(all.Group, first, count), Index: slice(all.Index, first, count),
		}
		if err := yield(&w.block); err != nil {
			return err
		}
	}
	return nil
}

// slice returns some elements of s, or nil if s is nil.
func slice[T any](s []T, first, count int) []T {
	if s == nil {
		return nil
	}
	return s[first : first+count]
}
