package delimited

import (
	"bytes"
	"fmt"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
)

// tileCells is about how many cells are indexed at a time, so that their
// positions and values stay in the nearest cache.
const tileCells = 2048

// A tile is a few of a chunk's data rows, with exactly one cell for each column.
type tile struct {
	spans
	text    []byte
	columns int
	lines   []int64 // of each row
	spare   spans
}

func (t *tile) rows() int { return len(t.lines) }

// raw returns a cell as it stands in the text.
func (t *tile) raw(row, column int) []byte {
	i := row*t.columns + column
	return t.text[t.starts[i]:t.ends[i]]
}

// load indexes as many of the chunk's rows from first on as suit a tile, up to
// most, and returns the row after them. A faulty row is the last, and is left
// out. The error lacks its file.
func (t *tile) load(c *chunk, l *layout, first, most int) (int, *data.Error) {
	t.text, t.columns, t.lines = c.text, len(l.names), t.lines[:0]
	end := first + min(max(tileCells/t.columns, 1), most, len(c.rowEnds)-first)
	from, to := c.rowStart(first), int(c.rowEnds[end-1])
	// Only a long row can hold more cells than it is safe to list.
	if c.blanks == 0 && len(c.folds) == 0 && (to-from < mostColumns || end == first+1 && c.width(first) == t.columns) {
		if c.list(&t.spans, from, to); t.isRegular(c.rowEnds[first:end]) {
			for row := first; row < end; row++ {
				t.lines = append(t.lines, c.line+int64(row))
			}
			return end, nil
		}
	}
	t.resize(0)
	for row := first; row < end; row++ {
		if c.isBlank(row) {
			continue
		}
		if err := t.addRow(c, l, row); err != nil {
			err.Line = c.lineOf(row)
			return row + 1, err
		}
	}
	return end, nil
}

// isRegular reports whether the listed cells fall evenly into the rows.
func (t *tile) isRegular(rowEnds []int32) bool {
	if len(t.ends) != len(rowEnds)*t.columns {
		return false
	}
	for row, end := range rowEnds[:len(rowEnds)-1] {
		if next := (row + 1) * t.columns; t.ends[next-1] > end || t.starts[next] <= end {
			return false
		}
	}
	return true
}

func (t *tile) addRow(c *chunk, l *layout, row int) *data.Error {
	end, line := c.rowEnds[row], c.lineOf(row)
	if width := c.width(row); width < l.fewest || width > t.columns {
		return ragged(c.text[c.rowStart(row):end], width, l)
	}
	c.list(&t.spare, c.rowStart(row), int(end))
	if len(c.folds) > 0 && c.lineOf(row+1) > line+1 {
		if err := t.checkFolded(l, c.text[c.rowStart(row):end]); err != nil {
			return err
		}
	}
	for len(t.spare.ends) < t.columns {
		t.spare.add(end, end)
	}
	t.starts, t.ends, t.lines = append(t.starts, t.spare.starts...), append(t.ends, t.spare.ends...), append(t.lines, line)
	return nil
}

// checkFolded refuses a cell of several lines that does not end at its closing
// quote, for a stray quote has then swallowed the rows between.
func (t *tile) checkFolded(l *layout, row []byte) *data.Error {
	for j, end := range t.spare.ends {
		if text := cell.Trim(t.text[t.spare.starts[j]:end]); bytes.ContainsAny(text, "\r\n") && (text[len(text)-1] != '"' || hasDittos(row, j, l)) {
			return &data.Error{
				Column: l.names[j],
				Cause:  fmt.Sprintf("the quote that opens %s is not closed at the end of a cell", cell.Quote(string(text))),
				Remedy: quoteRemedy,
			}
		}
	}
	return nil
}

// hasDittos reports whether each of a row's lines is a row of the table by itself,
// and the first and last have a lone quote in a column, as a ditto mark.
func hasDittos(row []byte, column int, l *layout) bool {
	lines := bytes.FieldsFunc(row, func(r rune) bool { return r == '\r' || r == '\n' })
	for i, line := range lines {
		cells := bytes.Split(line, []byte{byte(l.dialect)})
		if len(cells) != len(l.names) || (i == 0 || i == len(lines)-1) && string(cell.Trim(cells[column])) != `"` {
			return false
		}
	}
	return len(l.names) > 1
}

func ragged(text []byte, width int, l *layout) *data.Error {
	expected, remedy := l.fewest, "complete the row or remove it"
	if width > expected {
		expected, remedy = len(l.names), "quote any cell that holds the separator"
	}
	return &data.Error{
		Cause:  fmt.Sprintf("the table has %d columns, but the row %s has %d", expected, cell.Quote(string(text[:min(len(text), 256)])), width),
		Remedy: remedy,
	}
}
