package columnar

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
)

var errOpaque = errors.New("holds bytes, not numbers")

// A Cursor returns cells of one column that include the given row. They are
// valid until it is next called.
type Cursor = func(row int64) (*Cells, error)

// A Reader makes blocks of the requested columns, for one part at a time.
type Reader struct {
	schema  *data.Schema
	request data.Request
	cursors []Cursor // of the numbers, then of the texts

	panel    []float64 // the block's numbers, a column after another
	labelers []data.Labeler
	raw      []byte
	known    []int32
	block    data.Block
}

// NewReader returns a reader that has a cursor of its own for each requested column.
func NewReader(schema *data.Schema, request data.Request, newCursor func(column int) Cursor) *Reader {
	r := &Reader{schema: schema, request: request, labelers: make([]data.Labeler, len(request.Texts))}
	for _, column := range slices.Concat(request.Numbers, request.Texts) {
		r.cursors = append(r.cursors, newCursor(column))
	}
	r.block.Texts = make([]data.Labels, len(request.Texts))
	return r
}

// Read hands the rows [first, end) to yield in blocks.
func (r *Reader) Read(first, end int64, yield func(*data.Block) error) error {
	b := &r.block
	for b.First = first; b.First < end; b.First += int64(b.Rows) {
		b.Rows = int(min(int64(pass.BlockRows(len(r.cursors))), end-b.First))
		if r.schema.Rows > 0 {
			b.Done = min(float64(b.First+int64(b.Rows))/float64(r.schema.Rows), 1)
		}
		if err := Guard(r.fill); err != nil {
			return data.InFile(r.schema.Name, err)
		}
		if err := yield(b); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) fill() error {
	b, width := &r.block, len(r.request.Numbers)
	stride := b.Rows | 8 // a power of two would crowd the columns into a few cache sets
	r.panel = pool.Resized(r.panel, width*stride)
	for k, column := range r.request.Numbers {
		if err := r.walk(r.cursors[k], column, func(cells *Cells, row, done, count int) (int, error) {
			return cells.numbers(r.panel[k*stride+done:][:count], row, &r.raw)
		}); err != nil {
			return err
		}
	}
	if b.Numbers, b.Stride = pool.Resized(b.Numbers, b.Rows*width), width; width > 0 {
		simd.Transpose(b.Numbers, width, r.panel, stride, width, b.Rows)
	}
	for k, column := range r.request.Texts {
		labeler := &r.labelers[k]
		labeler.Reset()
		if err := r.walk(r.cursors[width+k], column, func(cells *Cells, row, _, count int) (int, error) {
			cells.labels(labeler, row, count, &r.known)
			return 0, nil
		}); err != nil {
			return err
		}
		b.Texts[k] = labeler.Labels
	}
	return nil
}

// walk visits the runs of cells that make up the block: count of them from
// their given row, which follow done rows of the block. A visit that fails says at which.
func (r *Reader) walk(cursor Cursor, column int, visit func(cells *Cells, row, done, count int) (int, error)) error {
	for done := 0; done < r.block.Rows; {
		at := r.block.First + int64(done)
		cells, err := cursor(at)
		if named, ok := errors.AsType[*data.Error](err); ok {
			return named
		} else if err != nil {
			return &data.Error{File: r.schema.Name, Column: r.schema.Columns[column].Name, Cause: err.Error()}
		}
		row := int(at - cells.First)
		count := min(cells.Rows-row, r.block.Rows-done)
		if failed, err := visit(cells, row, done, count); err != nil {
			return &data.Error{File: r.schema.Name, Row: at + int64(failed) + 1, Column: r.schema.Columns[column].Name, Cause: err.Error()}
		}
		done += count
	}
	return nil
}

// Guard runs a decoder, and returns as an error the panic that a damaged file may cause in it.
func Guard(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Damaged("%v", cause)
		}
	}()
	return decode()
}

// Damaged returns the error for a file that contradicts itself.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged or cut short (%w)", fmt.Errorf(format, args...))
}

// CheckReadable returns an error if a request names a column that cannot be
// read. unreadable says what each such column holds, such as "lists".
func CheckReadable(schema *data.Schema, request data.Request, unreadable map[int]string) error {
	for _, column := range slices.Concat(request.Numbers, request.Texts) {
		if holds, ok := unreadable[column]; ok {
			return &data.Error{
				File: schema.Name, Column: schema.Columns[column].Name, Cause: "holds " + holds + ", not numbers or text",
				Remedy: "leave it out of the formula, or spread it over plain columns",
			}
		}
	}
	return nil
}

// PandasIndex returns the columns that hold a data frame's index, according to
// the JSON that pandas saves under the key "pandas".
func PandasIndex(metadata string, columns []data.Column) (index []int) {
	var frame struct {
		Index []json.RawMessage `json:"index_columns"`
	}
	if json.Unmarshal([]byte(metadata), &frame) != nil {
		return nil
	}
	for j, column := range columns {
		if slices.ContainsFunc(frame.Index, func(entry json.RawMessage) bool {
			var name string // a range, which has no column, is an object
			return json.Unmarshal(entry, &name) == nil && name == column.Name
		}) {
			index = append(index, j)
		}
	}
	return index
}
