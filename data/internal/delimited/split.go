package delimited

import (
	"fmt"
	"io"

	"github.com/ridge/ridge/data"
)

// The limits of a table.
const (
	longestRow  = 64 << 20 // bytes
	mostColumns = 2_000_000
)

// A splitter cuts text into chunks and counts their rows. This is the only
// serial work of a reading. Where it cuts depends on the text alone.
type splitter struct {
	name     string
	reader   io.Reader
	size     int                    // of a chunk, in bytes
	partial  bool                   // the reader ends in the middle of the table
	sheet    bool                   // a row is one line, whatever it holds
	isTotals func(*chunk, int) bool // may be nil

	scanner scanner
	fillers [256]bool
	carried []byte // what was read beyond the last chunk
	ended   bool

	rows, line, offset int64 // of the next chunk
	totalsLine         int64 // of the row of totals that was left out, or 0
}

func newSplitter(name string, reader io.Reader, d dialect, size int) *splitter {
	return &splitter{name: name, reader: reader, size: size, scanner: scanner{dialect: d}, fillers: d.fillers(), line: 1}
}

// next returns the next chunk, or nil after the last.
func (s *splitter) next() (*chunk, error) {
	if s.ended {
		return nil, nil
	}
	c := newChunk()
	c.fillers, c.first, c.line, c.offset = &s.fillers, s.rows, s.line, s.offset
	s.scanner.start()
	end, rows := margin+len(s.carried), 0
	limit := (end + s.size) &^ 63
	c.reserve(margin, limit)
	copy(c.text[margin:], s.carried)
	for {
		var err error
		if end, err = s.fill(c, end, limit); err != nil {
			return nil, err
		}
		if rows = s.wholeRows(c, end); rows > 0 || s.ended {
			break
		}
		if end-margin >= longestRow {
			return nil, s.unfinished(c.line)
		}
		limit = min(2*limit, margin+longestRow)
		c.reserve(end, limit)
	}
	if s.ended && !s.partial && s.scanner.inside != 0 {
		return nil, s.unfinished(c.lineOf(len(c.rowEnds)))
	}
	s.cut(c, rows, end)
	return c, nil
}

// fill reads and scans up to the limit, a piece at a time so that each is
// scanned while it is in the cache. It returns where the text ends.
func (s *splitter) fill(c *chunk, end, limit int) (int, error) {
	const piece = 256 << 10
	for end < limit && !s.ended {
		n, err := io.ReadFull(s.reader, c.text[end:min(limit, end&^63+piece)])
		end += n
		if s.ended = err == io.EOF || err == io.ErrUnexpectedEOF; s.ended {
			if !s.partial {
				c.text[end] = '\n'
				end++
			}
			clear(c.text[end : end+64])
		} else if err != nil {
			return 0, data.InFile(s.name, err)
		}
		s.scanner.scan(c, end)
	}
	if s.sheet {
		c.folds = c.folds[:0]
	}
	return end, nil
}

// wholeRows returns how many of a chunk's rows are sure to belong to the table.
// A row of totals waits until it is known whether it is the last.
func (s *splitter) wholeRows(c *chunk, end int) int {
	rows := len(c.rowEnds)
	// The line break may be half of a CRLF.
	if rows > 0 && !s.ended && int(c.rowEnds[rows-1]) == end-1 {
		rows--
	}
	last := rows - 1
	for last >= 0 && c.isBlank(last) {
		last--
	}
	switch {
	case last >= 0 && s.isTotals != nil && s.isTotals(c, last):
		if s.ended {
			s.totalsLine = c.lineOf(last)
		}
		return last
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

func (s *splitter) unfinished(line int64) error {
	if s.scanner.inside != 0 {
		return &data.Error{File: s.name, Line: line, Cause: "a quote opens a cell and is never closed", Remedy: quoteRemedy}
	}
	return &data.Error{File: s.name, Line: line, Cause: fmt.Sprintf("the row is longer than the limit of %d MB", longestRow>>20)}
}
