package frame

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Options say what to take from new data besides the terms.
type Options struct {
	Targets    bool     // read the targets too
	Keep       []string // columns to pass on as text, after the table's keys
	UnseenMean bool     // an unseen level takes the training average, and is no error
}

// Applied is new data under a saved encoding.
type Applied struct {
	*reading
	table    data.Table
	encoding *formula.Encoding
	kept     []int // the table's columns

	terms, targets *formula.Plan // targets is nil unless they were asked for
	stretches      []formula.Stretch
	bulk           []design.Matrix // every row of each stretch that is in bulk
	appliers       sync.Pool
}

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
	// Y holds the targets if they were asked for, with a class as its position.
	// A row that lacks one is Lacking too, and the targets of a Lacking row are NaN.
	Y    linalg.Dense
	Kept []data.Labels // one for each of Applied.Kept
}

// Apply matches a saved encoding to a table's columns.
func Apply(t team.Team, table data.Table, encoding *formula.Encoding, options Options) (*Applied, error) {
	schema := table.Schema()
	catalog := formula.NewCatalog(schema)
	a := &Applied{table: table, encoding: encoding, kept: slices.Clone(schema.Keys)}
	for _, name := range options.Keep {
		column, err := catalog.Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(a.kept, column) {
			a.kept = append(a.kept, column)
		}
	}
	terms, err := encoding.Right.Match(catalog, allelesOf(table))
	if err != nil {
		return nil, err
	}
	if terms, err = a.takeBulk(t, terms); err != nil {
		return nil, err
	}
	targets := formula.Placed{Side: &formula.Side{}}
	if options.Targets {
		if targets, err = encoding.Left.Match(catalog, nil); err != nil {
			return nil, err
		}
	}
	a.reading = newReading(schema, catalog, data.Request{Texts: a.kept}, terms, targets)
	a.request.Bound = true
	a.terms = formula.NewPlan(a.place(terms, forTerms), formula.Unseen(options.UnseenMean))
	if options.Targets {
		a.targets = formula.NewPlan(a.place(targets, forOutcome), formula.RefuseUnseen)
	}
	return a, nil
}

// takeBulk sets aside the terms that can be had in bulk, and returns the rest.
func (a *Applied) takeBulk(t team.Team, terms formula.Placed) (rest formula.Placed, err error) {
	b, err := findBulk(t, a.table, terms)
	if b == nil {
		return terms, err
	}
	a.stretches = b.stretches
	a.bulk = make([]design.Matrix, len(a.stretches))
	for i, stretch := range a.stretches {
		if stretch.Inputs == nil {
			continue
		}
		var fill []float64
		if b.genotypes != nil {
			fill = gather(nil, terms.Means, stretch.Inputs)
		}
		a.bulk[i] = b.matrix(t, stretch.Inputs, nil, fill)
	}
	return b.rest, t.Err()
}

// Kept names the columns passed on as text: the table's keys, then Options.Keep.
func (a *Applied) Kept() []string {
	names := make([]string, len(a.kept))
	for i, column := range a.kept {
		names[i] = a.catalog.Name(column)
	}
	return names
}

// Parts streams the rows. It reads the table once.
func (a *Applied) Parts(t team.Team) pass.Parts[*Batch] {
	read := func(part data.Part, yield func(*Batch) error) (func() error, error) {
		w, ok := a.appliers.Get().(*applier)
		if !ok {
			w = a.newApplier()
		}
		defer a.appliers.Put(w)
		var done float64
		err := part(func(block *data.Block) error {
			done = block.Done
			return a.locate(w.apply(t.Solo(), block, yield), block, nil)
		})
		return func() error { t.Progress("predicting", done); return nil }, err
	}
	return func(yield func(pass.Part[*Batch], error) bool) {
		r := relay[*Batch]{read: read, end: func() error { return nil }}
		r.run(a.table.Parts(t.Context(), a.request), yield)
	}
}

// An applier is the memory that one part of new data is encoded in.
type applier struct {
	*Applied
	termEncoder, targetEncoder *formula.Encoder
	cells                      formula.Cells
	lacking                    []bool
	y                          linalg.Dense
	sparse                     data.Sparse
	batch                      Batch
}

func (a *Applied) newApplier() *applier {
	w := &applier{Applied: a, termEncoder: a.terms.Encoder(), batch: Batch{Kept: make([]data.Labels, len(a.kept))}}
	if a.targets != nil {
		w.targetEncoder = a.targets.Encoder()
	}
	return w
}

func (w *applier) apply(t team.Team, block *data.Block, yield func(*Batch) error) error {
	y, err := w.load(block)
	if err != nil {
		return err
	}
	for first := 0; first < block.Rows; first += w.batch.Rows {
		terms, rows, err := w.encode(first)
		if err != nil {
			return err
		}
		b := &w.batch
		b.First, b.Rows = block.First+int64(first), rows
		b.X = w.withBulk(t, terms)
		b.Offset, b.Lacking = slice(w.termEncoder.Offsets(), first, rows), slice(w.cells.Lacking, first, rows)
		if w.targets != nil {
			b.Y = y.View(first, 0, rows, y.Cols)
		}
		for i, column := range w.kept {
			labels := block.Texts[position(w.request.Texts, column)]
			b.Kept[i] = data.Labels{Codes: slice(labels.Codes, first, rows), Levels: labels.Levels}
		}
		if err := yield(b); err != nil {
			return err
		}
	}
	return nil
}

// load readies the encoder of terms for a block, and returns its targets.
func (w *applier) load(block *data.Block) (y linalg.Dense, err error) {
	w.cells, w.lacking = cellsOf(block, len(w.request.Numbers)), w.lacking[:0]
	err = w.gaps(&w.cells, nil, func(row, k int) {
		if w.needs[k] == 0 {
			return
		}
		if w.cells.Lacking == nil {
			w.lacking = append(w.lacking, make([]bool, block.Rows)...)
			w.cells.Lacking = w.lacking
		}
		w.lacking[row] = true
	})
	if err == nil {
		err = w.termEncoder.Load(&w.cells)
	}
	if err != nil || w.targets == nil {
		return y, err
	}
	return w.loadTargets()
}

func (w *applier) loadTargets() (linalg.Dense, error) {
	if err := w.targetEncoder.Load(&w.cells); err != nil {
		if fault, ok := errors.AsType[*formula.Fault](err); ok && fault.Unseen {
			fault.Remedy = "its classes are " + formula.Some(w.encoding.Classes)
		}
		return linalg.Dense{}, err
	}
	y, err := targets(w.encoding, w.targetEncoder, w.cells.Rows, &w.y)
	for row, lacking := range w.lacking {
		if lacking {
			for j := range y.Cols {
				y.Set(row, j, math.NaN())
			}
		}
	}
	return y, err
}

// encode returns the terms of some of the loaded rows, from first on, and how many rows that is.
func (w *applier) encode(first int) (terms encoded, rows int, err error) {
	if w.terms.Sparse() {
		const entries = 1 << 18
		emptyRows(&w.sparse)
		err = w.termEncoder.AppendSparse(&w.sparse, first, entries)
		return encoded{sparse: &w.sparse}, w.sparse.Rows, err
	}
	rows = min(denseRows(w.termEncoder, w.cells.Rows), w.cells.Rows-first)
	terms.dense, err = w.termEncoder.Dense(first, rows)
	return terms, rows, err
}

// withBulk returns all the terms of the current batch, given those that were encoded.
func (w *applier) withBulk(t team.Team, terms encoded) design.Matrix {
	if w.bulk == nil {
		return terms.matrix()
	}
	return interleave(w.stretches, terms, func(i int) design.Matrix {
		if rows, _ := w.bulk[i].Dims(); rows == w.batch.Rows {
			return w.bulk[i]
		}
		return w.bulk[i].Subset(t, consecutive(int(w.batch.First), w.batch.Rows))
	})
}
