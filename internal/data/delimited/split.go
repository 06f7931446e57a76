package delimited

import (
	"errors"
	"fmt"
	"io"

	"github.com/ridge/ridge/internal/data"
)

// The limits of a table.
const (
	longestRow  = 64 << 20 // bytes
	mostColumns = 2_000_000
)

// largestChunk is the most that a splitter is asked to read at a time.
const largestChunk = 24 << 20

// A splitter cuts text into chunks and counts their rows. A chunk ends with the
// last whole row before a multiple of size, so the cuts depend on the text alone.
type splitter struct {
	name    string
	dialect dialect
	fillers *[256]bool
	size    int64
	partial bool    // the reader ends in the middle of the table
	sheet   bool    // a row is one line, whatever it holds
	totals  *totals // nil if none are looked for

	reader  io.Reader
	carried []byte // the text between offset and the reader
	progress
}

// progress is how far a text has been split.
type progress struct {
	offset, line, rows int64 // of the next chunk
	boundary           int64 // the last one that a chunk was read up to
	ended              bool
	totalsLine         int64 // of the row of totals that was left out, or 0
	underTotals        bool  // rows after it were left out too
}

func newSplitter(name string, reader io.Reader, d dialect, size int) *splitter {
	return &splitter{name: name, dialect: d, fillers: d.fillers(), size: int64(size), reader: reader, progress: progress{line: 1}}
}

// attach makes a splitter read a stream that stands at the start of the text.
func (s *splitter) attach(stream io.Reader) error {
	s.reader = stream
	// The offset lies one past the end where the header lacks a line break.
	if _, err := io.CopyN(io.Discard, stream, s.offset); !errors.Is(err, io.EOF) {
		return data.InFile(s.name, err)
	}
	return nil
}

// next returns the next chunk, or nil after the last.
func (s *splitter) next() (*chunk, error) {
	if s.ended {
		return nil, nil
	}
	c := chunks.Get().(*chunk)
	c.fillers, c.first, c.line, c.offset = s.fillers, s.rows, s.line, s.offset
	// A row that runs past the boundary takes the chunk ever further.
	for step, start := s.size, s.carried; ; step = min(3*step, largestChunk/s.size*s.size) {
		s.boundary += step
		end, err := s.fill(c, start)
		if err != nil {
			return nil, err
		}
		rows := s.wholeRows(c, end)
		switch {
		case rows == 0 && end > margin+longestRow || rows > 0 && c.rowEnds[0] > margin+longestRow:
			return nil, s.unfinished(c, c.line)
		case s.ended && !s.partial && c.scanner.inside != 0:
			return nil, s.unfinished(c, c.lineOf(len(c.rowEnds)))
		case rows > 0 || s.ended:
			s.cut(c, rows, end)
			return c, nil
		}
		start = c.text[margin:end]
	}
}

// fill gives a chunk the start of its text, and reads the rest up to the boundary,
// scanning each piece while it is in the cache. It returns where the text ends.
func (s *splitter) fill(c *chunk, start []byte) (int, error) {
	const piece = 512 << 10
	limit := margin + int(s.boundary-s.offset)
	c.reset(limit, s.dialect)
	end := margin + copy(c.text[margin:], start)
	for end < limit && !s.ended {
		n, err := io.ReadFull(s.reader, c.text[end:min(limit, end&^63+piece)])
		if s.ended = errors.Is(err, io.EOF) || err == io.ErrUnexpectedEOF; err != nil && !s.ended {
			return 0, data.InFile(s.name, err)
		}
		if end += n; s.ended && !s.partial {
			c.text[end] = '\n'
			end++
		}
		clear(c.text[end : end+64])
		c.scanner.scan(c, end)
	}
	if s.sheet {
		c.folds = c.folds[:0]
	}
	return end, nil
}

// wholeRows returns how many of a chunk's rows are sure to belong to the table.
// A row of totals waits until it is known whether data follows it.
func (s *splitter) wholeRows(c *chunk, end int) int {
	rows := len(c.rowEnds)
	// The last byte may be half of a CRLF.
	if rows > 0 && int(c.rowEnds[rows-1]) == end-1 && c.text[end-1] == '\r' {
		rows--
	}
	last := rows - 1
	for last >= 0 && c.isBlank(last) {
		last--
	}
	footer := last + 1
	if s.totals != nil {
		footer = s.totals.footer(last+1, func(row int) [][]byte { return c.cells(row, totalsBytes) })
	}
	switch {
	case footer <= last:
		if s.ended {
			s.totalsLine, s.underTotals = c.lineOf(footer), footer < last
		}
		return footer
	case s.ended:
		return last + 1
	}
	return rows
}

// cut ends a chunk after the given rows and keeps the rest for the next.
func (s *splitter) cut(c *chunk, rows, end int) {
	at := c.rowStart(rows)
	s.carried = append(s.carried[:0], c.text[at:end]...)
	c.rowEnds = c.rowEnds[:rows]
	c.blanks = c.countBlanks()
	s.rows, s.line, s.offset = s.rows+int64(rows-c.blanks), c.lineOf(rows), s.offset+int64(at-margin)
}

const quoteRemedy = `close it, or quote the whole cell and write each quote within it as ""`

func (s *splitter) unfinished(c *chunk, line int64) error {
	if c.scanner.inside != 0 {
		return &data.Error{File: s.name, Line: line, Cause: "a quote opens a cell and is never closed", Remedy: quoteRemedy}
	}
	return &data.Error{File: s.name, Line: line, Cause: fmt.Sprintf("the row is longer than the limit of %d MB", longestRow>>20)}
}
