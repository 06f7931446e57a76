package delimited

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
)

// A record is one of a table's first rows that is not blank.
type record struct {
	cells        [][]byte
	classes      []cell.Class
	line, offset int64
	end, endLine int64 // the offset and line of the row after it
	spaced       bool  // spaces separate its cells
}

func (r record) count(classes ...cell.Class) (n int) {
	for _, class := range r.classes {
		if slices.Contains(classes, class) {
			n++
		}
	}
	return n
}

// values counts the cells that are numbers or dates, and words those that are text.
func (r record) values() int { return r.count(cell.Number, cell.Date) }
func (r record) words() int  { return r.count(cell.Text, cell.Placeholder) }
func (r record) filled() int { return len(r.cells) - r.count(cell.Missing, cell.Gap) }

// A head is the start of a table's text.
type head struct {
	name    string
	text    []byte
	whole   bool // there is no more
	missing *cell.Tokens
}

// records returns the first rows as a dialect reads them: enough to pass any
// titles and see the table's shape.
func (h head) records(d dialect, sheet bool) ([]record, error) {
	const mostRecords, enoughCells = 500, 3000
	s := newSplitter(h.name, bytes.NewReader(h.text), d, 16<<10)
	s.partial, s.sheet = !h.whole, sheet
	var records []record
	for cells, widest := 0, 0; ; {
		// The records' cells point into the chunk, so it is not released.
		c, err := s.next()
		if c == nil {
			return records, err
		}
		if err := c.checkEncoding(); err != nil {
			err.File = h.name
			return nil, err
		}
		for row := range c.rowEnds {
			if c.isBlank(row) {
				continue
			}
			if c.width(row) > mostColumns {
				return nil, &data.Error{File: h.name, Line: c.lineOf(row), Cause: fmt.Sprintf("the row has more than the limit of %d columns", mostColumns)}
			}
			r := h.record(c, row)
			r.spaced = d == spaces
			records, cells, widest = append(records, r), cells+len(r.cells), max(widest, len(r.cells))
			if len(records) == mostRecords || cells > enoughCells+2*widest {
				return records, nil
			}
		}
	}
}

func (h head) record(c *chunk, row int) record {
	offset := func(row int) int64 { return c.offset + int64(c.rowStart(row)-margin) }
	r := record{cells: c.cells(row, longestRow), line: c.lineOf(row), offset: offset(row), end: offset(row + 1), endLine: c.lineOf(row + 1)}
	r.classes = make([]cell.Class, len(r.cells))
	var tally cell.Tally
	for i, text := range r.cells {
		r.classes[i] = tally.Add(text, h.missing)
	}
	return r
}

// delimiters are the dialects with a visible separator, in order of preference.
const delimiters = "\t;|,"

// sniff chooses the dialect under which the head is most like a table, and returns its records.
func (h head) sniff() (dialect, []record, error) {
	lines, err := h.records(oneColumn, false)
	if err == nil && len(lines) > 0 {
		if d, ok := declaredDialect(lines[0].cells[0]); ok {
			records, err := h.records(d, false)
			return d, records[min(1, len(records)):], err
		}
		if isOneColumn(lines) {
			return oneColumn, lines, nil
		}
	}
	best, bestScore := oneColumn, 0.0
	for _, c := range []byte(delimiters + " ") {
		if bytes.IndexByte(h.text, c) < 0 {
			continue
		}
		records, failure := h.records(dialect(c), false)
		score := likeness(records, dialect(c))
		// A table too ragged to be recognised still has the delimiter in its header.
		if c != ' ' && bytes.IndexByte(firstLine(h.text), c) >= 0 {
			score = max(score, 0.01)
		}
		if score > bestScore {
			best, bestScore, lines, err = dialect(c), score, records, failure
		}
	}
	return best, lines, err
}

func firstLine(text []byte) []byte {
	text = bytes.TrimSpace(text)
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// declaredDialect reads Excel's first line "sep=;".
func declaredDialect(line []byte) (dialect, bool) {
	switch {
	case len(line) < 4 || !bytes.EqualFold(line[:4], []byte("sep=")):
		return 0, false
	case len(line) == 4: // the tab was trimmed
		return '\t', true
	}
	return dialect(line[4]), line[4] < unicode.MaxASCII && line[4] != '"' && len(bytes.Trim(line[4:], string(line[4:5]))) == 0
}

// isOneColumn recognises a name above values such as 1,5 that only look like two cells.
func isOneColumn(lines []record) bool {
	name := lines[0].cells[0]
	return !bytes.ContainsAny(name, delimiters) && (len(lines) > 1 || !bytes.Contains(name, []byte{' '})) &&
		!slices.ContainsFunc(lines[1:], func(r record) bool {
			return r.words() > 0 || bytes.Contains(name, []byte{' '}) && bytes.Contains(r.cells[0], []byte{' '})
		})
}

// usualWidth returns the number of cells whose repeats account for most separators.
func usualWidth(records []record) int {
	repeated, usual := map[int]int{1: 0}, 1
	for _, r := range records {
		width := len(r.cells)
		if _, seen := repeated[width]; seen {
			repeated[width] += width - 1
		} else {
			repeated[width] = 0
		}
		if repeated[width] > repeated[usual] || repeated[usual] == 0 && width > usual {
			usual = width
		}
	}
	return usual
}

// likeness scores how much records look like a table: rows of one width, under a
// header of that width, with no other delimiter in their cells. It is 0 for no table.
func likeness(records []record, d dialect) float64 {
	width := usualWidth(records)
	start := slices.IndexFunc(records, func(r record) bool { return len(r.cells) == width })
	if width == 1 {
		return 0
	}
	var rows, values, mixed, headed float64
	for i, r := range records {
		if len(r.cells) != width {
			continue
		}
		rows, values = rows+1, values+float64(r.values())
		if i == 0 || r.values() == 0 {
			headed = 1
		}
		for j, text := range r.cells {
			if r.classes[j] == cell.Text && looksUnsplit(text) {
				mixed++
			}
		}
	}
	total := float64(len(records))
	if 2*rows < total-float64(start) || rows == 1 && total > 1 || d == spaces && values == 0 && rows < total {
		return 0
	}
	score := rows/total + headed/2 - mixed/rows/float64(width)/2
	if d == spaces {
		score -= 0.1
	}
	return max(score, 0.02)
}

// looksUnsplit reports whether a cell of text may be several cells of another dialect.
func looksUnsplit(text []byte) bool {
	return bytes.ContainsAny(text, delimiters+`"`) || bytes.IndexByte(text, ' ') >= 0 && !bytes.ContainsFunc(text, unicode.IsLetter)
}
