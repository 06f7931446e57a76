package delimited

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/pass"
)

// A reading is one pass over a table's rows, for one request.
type reading struct {
	*table
	ctx       context.Context
	request   data.Request
	rules     []cell.Rule
	doubtful  bool  // the kinds may yet prove wrong, and the caller would want to know
	watched   []int // the columns that have been empty so far
	numbers   numberPlan
	blockRows int
	workers   pool.Pool[*worker]
}

func (t *table) Parts(ctx context.Context, request data.Request) iter.Seq2[data.Part, error] {
	return func(yield func(data.Part, error) bool) {
		if err := t.list(ctx, request, yield); err != nil {
			yield(nil, err)
		}
	}
}

func (t *table) list(ctx context.Context, request data.Request, yield func(data.Part, error) bool) error {
	r, err := t.newReading(ctx, request)
	if err != nil {
		return err
	}
	s := t.splitter(r.chunkSize())
	if t.text.Section != nil {
		return r.listLegs(s.relay(t.text.Section), yield)
	}
	stream, err := t.stream()
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }() // it was only read
	if err := s.attach(stream); err != nil {
		return err
	}
	return r.listLegs(s.legs(), yield)
}

// listLegs makes a part of each leg, and counts the table's rows by the last.
func (r *reading) listLegs(legs iter.Seq[func() leg], yield func(data.Part, error) bool) error {
	var last func() leg
	for run := range legs {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if last = run; !yield(func(visit func(*data.Block) error) error { return r.readLeg(run(), visit) }, nil) {
			return nil
		}
	}
	// An error is its part's to report.
	if end := last(); end.err == nil {
		r.counted(end.progress)
	}
	return nil
}

func (t *table) newReading(ctx context.Context, request data.Request) (*reading, error) {
	d := t.decision.Load()
	r := &reading{table: t, ctx: ctx, request: request, rules: d.rules}
	// What the head leaves open, the rest may settle.
	if slices.ContainsFunc(request.Numbers, func(j int) bool { return d.rules[j].Guessed }) {
		var err error
		if d, err = t.finalDecision(ctx); err != nil {
			return nil, err
		}
		if r.kindsDiffer(d) {
			return nil, data.ErrRevised
		}
	}
	r.rules, r.doubtful = d.rules, !d.final && !request.Bound
	for j, rule := range r.rules {
		if r.doubtful && rule.Kind == data.Empty {
			r.watched = append(r.watched, j)
		}
	}
	r.numbers = planNumbers(request.Numbers, r.rules, t.text.Sheet)
	r.blockRows = pass.BlockRows(len(request.Numbers) + len(request.Texts))
	r.workers.New = func() *worker { return newWorker(r) }
	return r, nil
}

// chunkSize keeps a part within a core's cache, unless the rows are so wide
// that it takes more of them to pay for merging a part's summary.
func (r *reading) chunkSize() int {
	const smallest = 512 << 10
	columns := len(r.request.Numbers) + len(r.request.Texts)
	rows := min(pass.PartRows(columns), 16*columns)
	return int(min(max(int64(rows)*int64(r.layout.rowBytes), smallest), largestChunk))
}

func (r *reading) kindsDiffer(d *decision) bool {
	return !r.request.Bound && !slices.EqualFunc(r.rules, d.rules, func(a, b cell.Rule) bool { return a.Kind == b.Kind })
}

// reconsider decides from every row, and returns ErrRevised if that changes the reading.
func (r *reading) reconsider() error {
	d, err := r.finalDecision(r.ctx)
	if err != nil {
		return err
	}
	if r.kindsDiffer(d) || slices.ContainsFunc(r.request.Numbers, func(j int) bool { return !r.rules[j].ReadsLike(d.rules[j]) }) {
		return data.ErrRevised
	}
	return nil
}

// refuse answers a cell that its rule could not read: with ErrRevised if the
// whole table gives a rule that does better, else with the cell's fault.
func (r *reading) refuse(text []byte, line int64, column int, fault *data.Error) error {
	if d, err := r.finalDecision(r.ctx); err == nil {
		if _, fault = d.rules[column].Read(text, r.missing); fault == nil || r.kindsDiffer(d) {
			return data.ErrRevised
		}
	}
	fault.Line, fault.Column = line, r.layout.names[column]
	return r.locate(fault)
}

// watch looks for values in the columns that were taken to be empty.
func (r *reading) watch(t *tile) error {
	for row := range t.rows() {
		for _, j := range r.watched {
			raw := t.raw(row, j)
			if r.missing.Has(raw) {
				continue
			}
			var tally cell.Tally
			if tally.Add(content(raw), r.missing); tally.Kind() == data.Empty {
				continue
			}
			if err := r.reconsider(); err != nil {
				return err
			}
			return r.locate(&data.Error{
				Line: t.lines[row], Column: r.layout.names[j],
				Cause:  fmt.Sprintf("%s comes after a long run of empty cells, too late for a pipe that is read once", cell.Quote(string(raw))),
				Remedy: "save the table to a file first",
			})
		}
	}
	return nil
}
