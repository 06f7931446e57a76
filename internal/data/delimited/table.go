// Package delimited reads a table from rows of separated cells.
//
// The dialect, the header and each column's rule are decided from the head of
// the text. A reading that meets a cell against its rule surveys the whole
// text and decides again, so a cell is treated alike wherever it stands.
package delimited

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
)

// A Text is the UTF-8 that a table is read from.
type Text struct {
	Name    string
	Options data.Options
	// Stream returns the text from its start. Unless Repeatable, it is called once.
	Stream     func() (io.ReadCloser, error)
	Repeatable bool
	// Section is the same text for reading in any order, or nil.
	Section *io.SectionReader
	// Sheet says that the text was written from a worksheet: commas separate the
	// cells, a cell without quotes is a number for strconv, and a row counts as one line.
	Sheet bool
}

type table struct {
	text    Text
	layout  layout
	missing *cell.Tokens
	// unread is the whole of a text that is not repeatable, until it is read.
	unread io.ReadCloser

	surveying sync.Mutex // one survey serves all who ask
	decision  atomic.Pointer[decision]
	updating  sync.Mutex
	schema    atomic.Pointer[data.Schema]
}

// A decision is how to read each column.
type decision struct {
	rules []cell.Rule
	final bool // it rests on every row
}

// Open reads the head of a text and returns its table.
func Open(ctx context.Context, text Text) (data.Table, error) {
	stream, err := text.Stream()
	if err != nil {
		return nil, err
	}
	t := &table{text: text, missing: cell.NewTokens(text.Options.NA), unread: stream}
	h, err := t.readHead()
	if err == nil {
		err = t.decideFromHead(ctx, h)
	}
	if err != nil || text.Repeatable {
		err = errors.Join(t.Close(), err)
	} else {
		t.unread = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(h.text), stream), stream}
	}
	if err != nil {
		return nil, data.InFile(text.Name, err)
	}
	return t, nil
}

// readHead reads enough for a few rows, however long. It reads more of a text
// that cannot be surveyed later.
func (t *table) readHead() (head, error) {
	const small, large, fewRows, someRows = 128 << 10, 4 << 20, 3, 20
	h, size := head{name: t.text.Name, missing: t.missing}, small
	if !t.text.Repeatable {
		size = large
	}
	for ; ; size = min(4*size, longestRow+small) {
		buffer := make([]byte, size)
		n, err := io.ReadFull(t.unread, buffer[copy(buffer, h.text):])
		h.text, h.whole = buffer[:len(h.text)+n], err == io.EOF || err == io.ErrUnexpectedEOF
		if h.whole {
			return h, nil
		}
		lines := max(bytes.Count(h.text, []byte{'\n'}), bytes.Count(h.text, []byte{'\r'}))
		if err != nil || lines >= someRows || lines >= fewRows && size >= large/2 || size >= longestRow {
			return h, err
		}
	}
}

func (t *table) decideFromHead(ctx context.Context, h head) (err error) {
	if start := h.text[:min(len(h.text), 64)]; 4*bytes.Count(start, []byte{0}) > len(start) {
		return &data.Error{File: h.name, Cause: "it is neither UTF-8 text nor a known format", Remedy: "if it is a text table, name its encoding, as in --encoding utf-16le"}
	}
	var records []record
	d := dialect(',')
	if t.text.Sheet {
		records, err = h.records(d, true)
	} else {
		d, records, err = h.sniff()
	}
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return &data.Error{File: h.name, Cause: "it holds no table"}
	}
	t.layout = findLayout(records, d)
	schema := &data.Schema{Name: h.name, Unnamed: t.layout.unnamed}
	if t.text.Section != nil {
		schema.Rows = (t.text.Section.Size() - t.layout.offset) / int64(t.layout.rowBytes)
	}
	t.schema.Store(schema)
	return t.survey(ctx, bytes.NewReader(h.text), h.whole)
}

func (t *table) Schema() *data.Schema { return t.schema.Load() }

// update changes a copy of the schema, since callers may be reading the old one.
func (t *table) update(change func(*data.Schema)) {
	t.updating.Lock()
	defer t.updating.Unlock()
	schema := *t.schema.Load()
	change(&schema)
	t.schema.Store(&schema)
}

func (t *table) Close() error {
	unread := t.unread
	if unread == nil {
		return nil
	}
	t.unread = nil
	return unread.Close()
}

// stream returns the text for one reading.
func (t *table) stream() (io.ReadCloser, error) {
	if t.text.Repeatable {
		return t.text.Stream()
	}
	stream := t.unread
	if stream == nil {
		return nil, &data.Error{File: t.text.Name, Cause: "a pipe can be read only once", Remedy: "save it to a file first"}
	}
	t.unread = nil
	return stream, nil
}

// splitter returns a splitter that stands at the table's first row of data.
func (t *table) splitter(size int) *splitter {
	s := newSplitter(t.text.Name, nil, t.layout.dialect, size)
	s.sheet, s.totals = t.text.Sheet, &t.layout.totals
	s.line, s.offset, s.boundary = t.layout.line, t.layout.offset, t.layout.offset
	return s
}

// counted records what splitting the whole text has found.
func (t *table) counted(end progress) {
	t.update(func(s *data.Schema) {
		s.Rows, s.Counted, s.Warnings = end.rows, true, nil
		if end.underTotals {
			s.Warnings = []string{fmt.Sprintf("%s:%d: left out this row, which is labelled as totals, and the summaries or notes under it", s.Name, end.totalsLine)}
		} else if end.totalsLine > 0 {
			s.Warnings = []string{fmt.Sprintf("%s:%d: left out the last row, which is labelled as totals", s.Name, end.totalsLine)}
		}
	})
}

// locate completes an error with the table's file.
func (t *table) locate(err *data.Error) error {
	if err == nil {
		return nil
	}
	err.File = t.text.Name
	return err
}
