package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// withTable opens a source and calls work on it, and again whenever the table's schema is revised.
func withTable(ctx context.Context, source data.Source, work func(data.Table) error) (err error) {
	if source == nil {
		return errors.New("there is no data: the source is nil")
	}
	table, err := source.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	for {
		if err := work(table); !errors.Is(err, data.ErrRevised) {
			return err
		}
	}
}

// lackingWarning returns the table's warnings, and one about the rows that lack a value.
// consequence is a format that takes "it" or "them".
func lackingWarning(table data.Table, lacking int64, consequence string) []string {
	warnings := append([]string(nil), table.Schema().Warnings...)
	switch {
	case lacking == 1:
		return append(warnings, "1 row lacks a value, and "+fmt.Sprintf(consequence, "it"))
	case lacking > 1:
		return append(warnings, fmt.Sprintf("%d rows lack a value, and "+consequence, lacking, "them"))
	}
	return warnings
}

// An evaluated run is some consecutive rows of a batch, with their linear predictions.
type evaluated struct {
	batch *frame.Batch
	first int // the run's first row in the batch
	// eta holds η with its offset (fits × rows), and variances its variance over σ² if that was asked for.
	eta, variances linalg.Dense
}

func (e *evaluated) rows() int { return e.eta.Cols }

func (e *evaluated) lacks(i int) bool { return e.batch.Lacking != nil && e.batch.Lacking[e.first+i] }

// scores copies the η of row i to one number for each fit.
func (e *evaluated) scores(i int, scores []float64) {
	for k := range scores {
		scores[k] = e.eta.At(k, i)
	}
}

// view returns the rows [first, first+count) of the run.
func (e *evaluated) view(first, count int) *evaluated {
	view := &evaluated{batch: e.batch, first: e.first + first, eta: e.eta.View(0, first, e.eta.Rows, count)}
	if e.variances.Rows > 0 {
		view.variances = e.variances.View(0, first, e.eta.Rows, count)
	}
	return view
}

// An evaluation is one pass of a model over new data.
type evaluation struct {
	predictor predictor
	fits      int
	variances bool
	// newReducer makes what takes in the rows, as in pass.Run.
	newReducer func() pass.Reducer[*evaluated]
}

// The sizes that decide how an evaluation is shared among workers.
const (
	fewFits      = 16      // with more, what a part gives would outgrow the part
	lightWork    = 256     // multiplications that take about as long as reading a number
	sliceNumbers = 1 << 20 // linear predictions held at once
	runNumbers   = 1 << 14 // linear predictions worth handing to a worker
)

// run reads the parts in parallel where reading is most of the work. Otherwise
// it takes one batch at a time and shares out the work on that, so that memory
// stays bounded with thousands of targets and a small table still uses every worker.
func (v *evaluation) run(t team.Team, parts pass.Parts[*frame.Batch]) error {
	if v.fits > fewFits || v.predictor.work(v.variances) > lightWork {
		return v.runByBatch(t, parts)
	}
	return pass.Run(t, parts, func() pass.Reducer[*frame.Batch] {
		reducer, run := v.newReducer(), new(evaluated)
		return pass.Reducer[*frame.Batch]{
			Add: func(batch *frame.Batch) error {
				v.evaluate(t.Solo(), batch, 0, batch.Rows, run)
				return reducer.Add(run)
			},
			Flush: reducer.Flush,
		}
	})
}

func (v *evaluation) runByBatch(t team.Team, parts pass.Parts[*frame.Batch]) error {
	var reducers []pass.Reducer[*evaluated]
	slice, step := new(evaluated), max(sliceNumbers/v.fits, 16)
	return pass.Each(t, parts, func(batch *frame.Batch) error {
		for first := 0; first < batch.Rows; first += step {
			v.evaluate(t, batch, first, min(step, batch.Rows-first), slice)
			taken := 0
			err := pass.Run(t, slice.runs(), func() pass.Reducer[*evaluated] {
				if taken++; taken > len(reducers) {
					reducers = append(reducers, v.newReducer())
				}
				return reducers[taken-1]
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// runs cuts the rows into parts.
func (e *evaluated) runs() pass.Parts[*evaluated] {
	step := max(runNumbers/e.eta.Rows, 8)
	return func(yield func(pass.Part[*evaluated], error) bool) {
		for first := 0; first < e.rows(); first += step {
			part := func(use func(*evaluated) error) error { return use(e.view(first, min(step, e.rows()-first))) }
			if !yield(part, nil) {
				return
			}
		}
	}
}

// evaluate sets run to the rows [first, first+count) of a batch, reusing its memory.
func (v *evaluation) evaluate(t team.Team, batch *frame.Batch, first, count int, run *evaluated) {
	x := batch.X
	if count < batch.Rows {
		rows := make([]int, count)
		for i := range rows {
			rows[i] = first + i
		}
		x = x.Subset(t, rows)
	}
	run.batch, run.first, run.eta = batch, first, run.eta.Resized(v.fits, count)
	v.predictor.linear(t, x, run.eta)
	for k := 0; k < v.fits && batch.Offset != nil; k++ {
		simd.Add(run.eta.Row(k), run.eta.Row(k), batch.Offset[first:first+count])
	}
	if v.variances {
		run.variances = run.variances.Resized(v.fits, count)
		v.predictor.variances(t, x, run.variances)
	}
}
