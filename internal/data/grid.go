package data

import (
	"context"
	"iter"
	"strconv"
	"strings"

	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/pass"
)

// A Grid is a matrix of numbers that can read any run of its rows without
// reading those before. It is all that a matrix format has to supply.
type Grid interface {
	Dims() (rows int64, columns int)
	// Reader returns a reader of the given columns, of which there is at least
	// one, in increasing order. Different readers may be used at the same time.
	Reader(columns []int) GridReader
}

// A GridReader hands the rows [first, first+rows) to use: row i of the k-th
// column is numbers[i*stride+k]. They are read-only, and valid until use returns.
type GridReader = func(first int64, rows int, use func(numbers []float64, stride int) error) error

// A GridTable is the table of a grid's columns followed by some vectors.
type GridTable struct {
	schema  Schema
	grid    Grid // nil where there are only vectors
	width   int  // of the grid
	vectors []Vector
}

// NewGridTable returns the table of grid, which may be nil, followed by vectors
// with as many rows. It completes the schema, whose Columns name the grid's
// alone; without any they are x1, x2, ….
func NewGridTable(schema Schema, grid Grid, vectors ...Vector) *GridTable {
	t := &GridTable{schema: schema, grid: grid, vectors: vectors}
	if grid != nil {
		t.schema.Rows, t.width = grid.Dims()
	} else if len(vectors) > 0 {
		t.schema.Rows = int64(vectors[0].rows())
	}
	t.schema.Counted = true
	if t.schema.Columns == nil && grid != nil {
		t.schema.Columns, t.schema.Unnamed = numbered("x", t.width), len(vectors) == 0
	}
	for _, vector := range vectors {
		t.schema.Columns = append(t.schema.Columns, vector.column)
	}
	return t
}

// numbered returns columns named prefix1, prefix2, ….
func numbered(prefix string, count int) []Column {
	columns := make([]Column, count, count+1)
	var names strings.Builder // one allocation serves millions of columns
	names.Grow(count * len(prefix+strconv.Itoa(count)))
	var digits [20]byte
	for j := range columns {
		start := names.Len()
		names.WriteString(prefix)
		names.Write(strconv.AppendInt(digits[:0], int64(j+1), 10))
		columns[j] = Column{Name: names.String()[start:], Form: Floats}
	}
	return columns
}

// Schema implements Table.
func (t *GridTable) Schema() *Schema { return &t.schema }

// Close implements Table. The grid belongs to the caller.
func (t *GridTable) Close() error { return nil }

// Parts implements Table.
func (t *GridTable) Parts(ctx context.Context, request Request) iter.Seq2[Part, error] {
	rows, width := t.schema.Rows, len(request.Numbers)+len(request.Texts)
	blockRows, partRows := int64(pass.BlockRows(width)), int64(pass.PartRows(width))
	readers := pool.Pool[*gridTableReader]{New: func() *gridTableReader { return t.reader(request) }}
	return func(yield func(Part, error) bool) {
		for start := int64(0); start < rows; start += partRows {
			part := func(use func(*Block) error) error {
				reader := readers.Get()
				defer readers.Put(reader)
				for first := start; first < min(start+partRows, rows); first += blockRows {
					if err := reader.read(first, int(min(blockRows, rows-first)), use); err != nil {
						return err
					}
				}
				return nil
			}
			if err := ctx.Err(); !yield(part, err) || err != nil {
				return
			}
		}
	}
}

// A gridTableReader makes blocks of one request, one at a time.
type gridTableReader struct {
	table   *GridTable
	request Request
	head    GridReader   // the requested numbers that the grid holds; nil for none
	tail    []int        // the vectors that hold the rest
	texts   []GridReader // for each requested text that the grid holds
	numbers []float64
	labeler []Labeler
	block   Block
}

func (t *GridTable) reader(request Request) *gridTableReader {
	r := &gridTableReader{table: t, request: request}
	head, tail := splitAt(request.Numbers, t.width)
	if r.tail = tail; len(head) > 0 {
		r.head = t.grid.Reader(head)
	}
	r.texts, r.labeler = make([]GridReader, len(request.Texts)), make([]Labeler, len(request.Texts))
	r.block.Texts = make([]Labels, len(request.Texts))
	for k, column := range request.Texts {
		if column < t.width {
			r.texts[k] = t.grid.Reader([]int{column})
		}
	}
	return r
}

// splitAt returns the columns before width, and the others counted from there.
func splitAt(columns []int, width int) (before, after []int) {
	for _, column := range columns {
		if column < width {
			before = append(before, column)
		} else {
			after = append(after, column-width)
		}
	}
	return before, after
}

// read hands the rows [first, first+rows) to use.
func (r *gridTableReader) read(first int64, rows int, use func(*Block) error) error {
	b := &r.block
	b.First, b.Rows, b.Done = first, rows, float64(first+int64(rows))/float64(r.table.schema.Rows)
	if err := r.readTexts(); err != nil {
		return err
	}
	if err := r.readVectors(); err != nil {
		return err
	}
	if r.head == nil {
		b.Numbers, b.Stride = r.numbers, len(r.tail)
		return use(b)
	}
	b.Tail = Tail{Numbers: r.numbers, Columns: len(r.tail), Stride: len(r.tail)}
	return r.head(first, rows, func(numbers []float64, stride int) error {
		b.Numbers, b.Stride = numbers, stride
		return use(b)
	})
}

func (r *gridTableReader) readTexts() error {
	b := &r.block
	for k, column := range r.request.Texts {
		labeler := &r.labeler[k]
		labeler.Reset()
		if r.texts[k] == nil {
			r.table.vectors[column-r.table.width].label(labeler, int(b.First), b.Rows)
		} else if err := r.texts[k](b.First, b.Rows, func(numbers []float64, stride int) error {
			for i := range b.Rows {
				labeler.AddNumber(numbers[i*stride])
			}
			return nil
		}); err != nil {
			return err
		}
		b.Texts[k] = labeler.Labels
	}
	return nil
}

func (r *gridTableReader) readVectors() error {
	b, stride := &r.block, len(r.tail)
	r.numbers = pool.Resized(r.numbers, b.Rows*stride)
	for k, v := range r.tail {
		vector := &r.table.vectors[v]
		for i := range b.Rows {
			row := int(b.First) + i
			if vector.texts == nil {
				r.numbers[i*stride+k] = vector.numbers[row]
				continue
			}
			var err error
			if r.numbers[i*stride+k], err = TextAsNumber(vector.texts[row]); err != nil {
				return &Error{File: r.table.schema.Name, Row: int64(row) + 1, Column: vector.column.Name, Cause: err.Error()}
			}
		}
	}
	return nil
}

// IsRun reports whether the increasing columns follow one another without a gap.
func IsRun(columns []int) bool { return columns[len(columns)-1]-columns[0] == len(columns)-1 }
