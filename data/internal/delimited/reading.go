package delimited

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/data/internal/cell"
	"github.com/ridge/ridge/data/internal/pool"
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
	stream, err := t.stream()
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }() // it was only read
	return t.eachChunk(ctx, stream, true, r.chunkSize(), func(c *chunk) bool {
		return yield(func(visit func(*data.Block) error) error { return r.readChunk(c, visit) }, nil)
	})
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
	const smallest, largest = 256 << 10, 24 << 20
	columns := len(r.request.Numbers) + len(r.request.Texts)
	rows := min(pass.PartRows(columns), 16*columns)
	return int(min(max(int64(rows)*int64(r.layout.rowBytes), smallest), largest))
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

// A worker holds what it takes to turn one chunk after another into blocks.
type worker struct {
	*reading
	tile         tile
	converter    converter
	dictionaries []dictionary
	block        data.Block
}

func newWorker(r *reading) *worker {
	w := &worker{reading: r, dictionaries: make([]dictionary, len(r.request.Texts))}
	w.block = data.Block{Stride: len(r.request.Numbers), Texts: make([]data.Labels, len(r.request.Texts))}
	for k, j := range r.request.Texts {
		w.dictionaries[k] = newDictionary(r.rules[j].Kind, r.missing)
	}
	return w
}

func (r *reading) readChunk(c *chunk, visit func(*data.Block) error) error {
	w := r.workers.Get()
	defer r.workers.Put(w)
	defer c.release()
	if err := c.checkEncoding(); err != nil {
		return r.locate(err)
	}
	// Blocks of equal size leave no stub at the end.
	rows := len(c.rowEnds) - c.blanks
	blocks := (rows + r.blockRows - 1) / r.blockRows
	for row, done := 0, 0; done < rows; blocks-- {
		var err error
		if row, err = w.fillBlock(c, row, (rows-done+blocks-1)/blocks); err != nil {
			return err
		}
		w.block.First = c.first + int64(done)
		if r.text.Size > 0 {
			w.block.Done = min(float64(c.offset+int64(c.rowStart(row)-margin))/float64(r.text.Size), 1)
		}
		done += w.block.Rows
		if err := visit(&w.block); err != nil {
			return err
		}
	}
	return nil
}

// fillBlock reads count data rows from the chunk's given row on, and returns the row after them.
func (w *worker) fillBlock(c *chunk, row, count int) (int, error) {
	b, t := &w.block, &w.tile
	b.Rows, b.Lines = count, b.Lines[:0]
	b.Numbers = pool.Resized(b.Numbers, count*b.Stride)
	for k := range w.dictionaries {
		w.dictionaries[k].begin(count)
	}
	for have := 0; have < count; have += t.rows() {
		var faulty *data.Error
		row, faulty = t.load(c, &w.layout, row, count-have)
		if err := w.watch(t); err != nil {
			return 0, err
		}
		if err := w.readNumbers(b.Numbers[have*b.Stride:][:t.rows()*b.Stride]); err != nil {
			return 0, err
		}
		if faulty != nil {
			return 0, w.locate(faulty)
		}
		for k, j := range w.request.Texts {
			w.dictionaries[k].addColumn(t, j, c.ascii && len(c.folds) == 0 && !w.text.Sheet)
		}
		b.Lines = append(b.Lines, t.lines...)
	}
	return row, w.finishTexts()
}

// finishTexts hands the labels to the block. A column that is mostly numbers
// overall is so in some block, which is where to take a second look.
func (w *worker) finishTexts() error {
	doubt := false
	for k, j := range w.request.Texts {
		w.block.Texts[k] = w.dictionaries[k].finish()
		doubt = doubt || w.doubtful && w.rules[j].Kind == data.Text && w.dictionaries[k].mostlyValues()
	}
	if doubt {
		return w.reconsider()
	}
	return nil
}
