// Package arrow reads and writes Apache Arrow's IPC formats: the file, which is
// also Feather 2, and the stream. Importing it registers them with package data.
package arrow

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/pass"
)

// What a file and a stream begin with.
const (
	fileMagic   = "ARROW1\x00\x00"
	streamMagic = "\xff\xff\xff\xff"
)

func init() {
	data.Register(data.Format{
		Name: "Arrow IPC", Extensions: []string{".arrow", ".arrows", ".feather", ".ipc"}, Magic: []string{fileMagic, streamMagic},
		Open: open, NewWriter: newWriter,
	})
}

type table struct {
	input      *data.Input
	schema     data.Schema                 // as it was at the start
	found      atomic.Pointer[data.Schema] // with what a whole reading showed
	types      []columnar.Type
	unreadable map[int]string
	unread     *source // the one that gave the schema, until a reading takes it
}

func open(_ context.Context, input *data.Input) (data.Table, error) {
	source, err := openSource(input)
	if err != nil {
		return nil, data.InFile(input.Name, err)
	}
	t := &table{input: input, unreadable: map[int]string{}, unread: source}
	t.schema = data.Schema{Name: input.Name, Rows: source.rows, Counted: source.counted}
	for j, field := range source.schema.Fields() {
		kind, ok := typeOf(field.Type)
		column := kind.Column(field.Name)
		if !ok {
			t.unreadable[j], column.Kind = "values of type "+field.Type.Name(), data.Text
		}
		t.types, t.schema.Columns = append(t.types, kind), append(t.schema.Columns, column)
	}
	if metadata, ok := source.schema.Metadata().GetValue("pandas"); ok {
		t.schema.Aside = columnar.PandasIndex(metadata, t.schema.Columns)
	}
	return t, nil
}

func (t *table) Schema() *data.Schema { return cmp.Or(t.found.Load(), &t.schema) }

func (t *table) Close() error {
	if t.unread == nil {
		return nil
	}
	return t.unread.close()
}

// A batch is the requested columns of the rows [first, end).
type batch struct {
	first, end int64
	columns    map[int]column
}

// A partReader reads rows from the batches of its current part.
type partReader struct {
	*columnar.Reader
	batches []batch
}

func (t *table) newPartReader(request data.Request) *partReader {
	r := new(partReader)
	r.Reader = columnar.NewReader(t.Schema(), request, func(j int) columnar.Cursor {
		w := window{cells: columnar.Cells{Type: t.types[j]}}
		return func(row int64) (*columnar.Cells, error) {
			b := &r.batches[sort.Search(len(r.batches), func(i int) bool { return r.batches[i].end > row })]
			return w.show(b.columns[j], b.first, b.end, row), nil
		}
	})
	return r
}

// Parts shares a large batch among several parts, and gathers small ones into one.
func (t *table) Parts(ctx context.Context, request data.Request) iter.Seq2[data.Part, error] {
	readers := pool.Pool[*partReader]{New: func() *partReader { return t.newPartReader(request) }}
	newPart := func(batches []batch, first, end int64) data.Part {
		return func(use func(*data.Block) error) error {
			reader := readers.Get()
			defer func() { reader.batches = nil; readers.Put(reader) }()
			reader.batches = batches
			return reader.Read(first, end, use)
		}
	}
	partRows := int64(pass.PartRows(len(request.Numbers) + len(request.Texts)))
	return func(yield func(data.Part, error) bool) {
		var held []batch // those with the rows [first, end)
		var first, end int64
		for b, err := range t.batches(ctx, request) {
			if err != nil {
				yield(nil, data.InFile(t.schema.Name, err))
				return
			}
			for held, end = append(held, b), b.end; end-first >= partRows; first += partRows {
				if !yield(newPart(held, first, first+partRows), nil) {
					return
				}
				held = []batch{b}
			}
		}
		if first < end {
			yield(newPart(held, first, end), nil)
		}
	}
}

// batches lists the batches that have rows.
func (t *table) batches(ctx context.Context, request data.Request) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		source, err := t.begin(request)
		if err != nil {
			yield(batch{}, err)
			return
		}
		defer func() { _ = source.close() }() // it was only read
		for first := int64(0); ; {
			record, err := source.read(ctx)
			if record == nil && err == nil {
				t.finish(source, first)
				return
			}
			var b batch
			if err == nil {
				err = columnar.Guard(func() error { b = newBatch(record, first, request); return nil })
			}
			if (err != nil || b.end > first) && !yield(b, err) || err != nil {
				return
			}
			first = b.end
		}
	}
}

func (t *table) begin(request data.Request) (*source, error) {
	if err := columnar.CheckReadable(&t.schema, request, t.unreadable); err != nil {
		return nil, err
	}
	if source := t.unread; source != nil {
		t.unread = nil
		return source, nil
	}
	return openSource(t.input)
}

// finish notes how a reading ended.
func (t *table) finish(source *source, rows int64) {
	found := t.schema
	found.Rows, found.Counted = rows, true
	if source.unmarked {
		found.Warnings = []string{found.Name + ": the Arrow stream has no end marker, so it may have been cut short between two batches"}
	}
	t.found.Store(&found)
}

func newBatch(record arrow.RecordBatch, first int64, request data.Request) batch {
	b := batch{first: first, end: first + record.NumRows(), columns: map[int]column{}}
	for _, j := range slices.Concat(request.Numbers, request.Texts) {
		b.columns[j] = columnOf(record.Column(j))
	}
	return b
}
