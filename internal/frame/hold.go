package frame

import (
	"math"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Hold implements design.Data. The frame keeps the result, and later passes read from it.
func (f *Frame) Hold(t team.Team) (*design.Held, error) {
	f.holding.Lock()
	defer f.holding.Unlock()
	if held := f.held.Load(); held != nil {
		return held, nil
	}
	hold := f.holdDense
	if f.compressed() {
		hold = f.holdCompressed
	}
	encoded, outcomes, err := hold(t)
	if err != nil {
		return nil, err
	}
	held := &design.Held{X: encoded.matrix(), Outcomes: outcomes}
	if f.bulk != nil {
		held.X = f.bulk.train(t, encoded, outcomes)
	}
	if err := t.Err(); err != nil {
		return nil, err
	}
	f.held.Store(held)
	return held, nil
}

// encoded is terms that came through an encoder: compressed if sparse is not nil, and else dense.
type encoded struct {
	dense  linalg.Dense
	sparse *data.Sparse
}

func (e encoded) matrix() design.Matrix {
	if e.sparse != nil {
		return design.Sparse(e.sparse)
	}
	return design.Dense(e.dense)
}

// columns returns the terms [first, first+count).
func (e encoded) columns(first, count int) encoded {
	if e.sparse != nil {
		return encoded{sparse: selectColumns(e.sparse, consecutive(first, count))}
	}
	return encoded{dense: e.dense.View(0, first, e.dense.Rows, count)}
}

func consecutive(first, count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// blockwise is the terms of a frame that are read in blocks.
type blockwise struct{ *Frame }

func (b blockwise) Shape() design.Shape {
	shape := b.Frame.Shape()
	shape.Terms, shape.Storage = b.plans[termSide].Width(), design.DenseStorage
	return shape
}

func (b blockwise) Parts(t team.Team) pass.Parts[*design.Block] { return b.blocks(t) }

func (f *Frame) holdDense(t team.Team) (encoded, design.Outcomes, error) {
	held, err := design.Collect(t, blockwise{f})
	if err != nil {
		return encoded{}, design.Outcomes{}, err
	}
	rows, _ := held.X.Dims()
	return encoded{dense: held.X.Rows(0, rows, linalg.Dense{})}, held.Outcomes, nil
}

func (f *Frame) holdCompressed(t team.Team) (encoded, design.Outcomes, error) {
	all, outcomes := f.newCompressed(int(f.Shape().Rows)), design.Outcomes{}
	err := f.compress(t, all, &outcomes, func() error { return nil })
	return encoded{sparse: all}, outcomes, err
}

// EachBatch is design.EachBatch. A batch is valid only until use returns.
func (f *Frame) EachBatch(t team.Team, use func(*design.Held) error) error {
	if f.bulk != nil || !f.compressed() || f.held.Load() != nil {
		return design.UseHeld(t, f, use)
	}
	// Enough rows to be worth some work on every pair of terms.
	terms := f.plans[termSide]
	rows := max(1<<20, terms.Width()*terms.Width()/2) / (terms.Entries() + 1)
	batch, outcomes := f.newCompressed(min(rows, int(f.Shape().Rows))), design.Outcomes{}
	handOver := func(least int) (err error) {
		if batch.Rows >= least {
			err = use(&design.Held{X: design.Sparse(batch), Outcomes: outcomes})
			*batch = data.Sparse{Columns: batch.Columns, Starts: batch.Starts[:1], Indices: batch.Indices[:0], Values: batch.Values[:0]}
			emptyOutcomes(&outcomes)
		}
		return err
	}
	if err := f.compress(t, batch, &outcomes, func() error { return handOver(max(rows, 1)) }); err != nil {
		return err
	}
	return handOver(1)
}

// newCompressed returns an empty matrix with room for so many rows.
func (f *Frame) newCompressed(rows int) *data.Sparse {
	entries := rows * f.plans[termSide].Entries()
	return &data.Sparse{
		Columns: f.plans[termSide].Width(), Starts: make([]int64, 1, rows+1),
		Indices: linalg.Make[int32](entries)[:0], Values: linalg.Make[float64](entries)[:0],
	}
}

// compress appends each part's rows in turn, and calls appended after each.
func (f *Frame) compress(t team.Team, all *data.Sparse, outcomes *design.Outcomes, appended func() error) error {
	return pass.Run(t, f.loaded(t), func() pass.Reducer[*worker] {
		var terms data.Sparse
		var part design.Outcomes
		return pass.Reducer[*worker]{
			Add: func(w *worker) error {
				appendOutcomes(&part, &w.outcomes)
				return w.locate(w.encoders[termSide].AppendSparse(&terms, 0, math.MaxInt))
			},
			Flush: func() error {
				if terms.Rows > 0 {
					appendRows(all, &terms)
					appendOutcomes(outcomes, &part)
				}
				emptyRows(&terms)
				emptyOutcomes(&part)
				return appended()
			},
		}
	})
}

func emptyOutcomes(o *design.Outcomes) {
	*o = design.Outcomes{Y: o.Y.Resized(0, 0), W: o.W[:0], Offset: o.Offset[:0], Group: o.Group[:0], Index: o.Index[:0]}
}

func appendOutcomes(to, from *design.Outcomes) {
	to.Y = design.Stacked(to.Y, from.Y)
	to.Extend(from)
}

func appendRows(to, from *data.Sparse) {
	base := int64(len(to.Values))
	for _, start := range from.Starts[1:] {
		to.Starts = append(to.Starts, base+start)
	}
	to.Rows += from.Rows
	to.Indices, to.Values = append(to.Indices, from.Indices...), append(to.Values, from.Values...)
}

// emptyRows takes away a matrix's rows and keeps its memory.
func emptyRows(m *data.Sparse) {
	*m = data.Sparse{Starts: m.Starts[:0], Indices: m.Indices[:0], Values: m.Values[:0]}
}
