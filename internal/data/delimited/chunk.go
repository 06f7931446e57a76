package delimited

import (
	"bytes"
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// margin is the number of line feeds before a chunk's text, for kernels that read backwards.
const margin = 64 // one word of the index, and more than simd.DecimalMargin

// A chunk is a run of whole rows, blank ones included, with an index of its
// cells. Positions count from the start of text, margin and all.
type chunk struct {
	text         []byte
	starts, ends []uint64 // a bit at each cell's first byte, and at the byte after its last
	rowEnds      []int32  // where each row's line break begins
	folds        []int32  // the line breaks within quotes
	ascii        bool
	fillers      *[256]bool

	blanks int   // the number of blank rows
	first  int64 // the index of its first data row in the table
	line   int64 // of its first row
	offset int64 // of its first byte in the whole text

	scanner scanner
	row     spans // scratch space for one row's cells
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// release hands a chunk back for reuse.
func (c *chunk) release() { chunks.Put(c) }

// reset leaves nothing but the margin, and room for text up to a position.
func (c *chunk) reset(limit int, d dialect) {
	// A last line break and the rest of its word may follow.
	if size := limit + 128; len(c.text) < size {
		c.text = linalg.Make[byte](size + size/8)
		copy(c.text, bytes.Repeat([]byte{'\n'}, margin))
	}
	words := len(c.text) / 64
	c.starts, c.ends = append(slices.Grow(c.starts[:0], words), 0), append(slices.Grow(c.ends[:0], words), 0)
	c.rowEnds, c.folds, c.ascii = c.rowEnds[:0], c.folds[:0], true
	c.scanner.start(d)
}

// rowStart returns where a row begins, or the text ends for the one past the last.
func (c *chunk) rowStart(row int) int {
	if row == 0 {
		return margin
	}
	end := int(c.rowEnds[row-1])
	if c.text[end] == '\r' && c.text[end+1] == '\n' {
		return end + 2
	}
	return end + 1
}

func (c *chunk) isBlank(row int) bool {
	for _, b := range c.text[c.rowStart(row):c.rowEnds[row]] {
		if !c.fillers[b] {
			return false
		}
	}
	return true
}

// countBlanks counts the blank rows. Nearly every other shows by its last byte.
func (c *chunk) countBlanks() (blanks int) {
	text, fillers := c.text, c.fillers
	for row, end := range c.rowEnds {
		if fillers[text[end-1]] && c.isBlank(row) {
			blanks++
		}
	}
	return blanks
}

// lineOf returns the line on which a row begins.
func (c *chunk) lineOf(row int) int64 {
	folds, _ := slices.BinarySearch(c.folds, int32(c.rowStart(row)))
	return c.line + int64(row+folds)
}

// width returns the number of cells in a row.
func (c *chunk) width(row int) int {
	from, to := c.rowStart(row), int(c.rowEnds[row])
	count := -bits.OnesCount64(c.ends[from/64]&below(from)) - bits.OnesCount64(c.ends[to/64]&^through(to))
	for _, word := range c.ends[from/64 : to/64+1] {
		count += bits.OnesCount64(word)
	}
	return count
}

// below and through mask the bits of a position's word up to that position.
func below(position int) uint64   { return 1<<(position%64) - 1 }
func through(position int) uint64 { return below(position)<<1 | 1 }

// spans are cells, by where each starts and ends in a chunk.
type spans struct{ starts, ends []int32 }

// resize makes room for n cells, which are undefined.
func (s *spans) resize(n int) {
	s.starts, s.ends = slices.Grow(s.starts[:0], n)[:n], slices.Grow(s.ends[:0], n)[:n]
}

func (s *spans) add(start, end int32) {
	s.starts, s.ends = append(s.starts, start), append(s.ends, end)
}

// list sets cells to those that lie between two positions, both included.
func (c *chunk) list(cells *spans, from, to int) {
	between := func(positions []int32, words []uint64) []int32 {
		words = words[from/64 : to/64+1]
		first, last := words[0], words[len(words)-1]
		words[0] &^= below(from)
		words[len(words)-1] &= through(to)
		positions = simd.AppendBits(positions[:0], words, from&^63)
		words[0], words[len(words)-1] = first, last
		return positions
	}
	cells.starts, cells.ends = between(cells.starts, c.starts), between(cells.ends, c.ends)
}

// cells returns the contents of a row's cells, or of those in its first limit bytes.
func (c *chunk) cells(row, limit int) [][]byte {
	from := c.rowStart(row)
	c.list(&c.row, from, min(int(c.rowEnds[row]), from+limit))
	cells := make([][]byte, len(c.row.ends))
	for i, end := range c.row.ends {
		cells[i] = content(c.text[c.row.starts[i]:end])
	}
	return cells
}

// content returns a cell without its padding and quotes.
func content(raw []byte) []byte {
	text := cell.Trim(raw)
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text
	}
	text = cell.Trim(text[1 : len(text)-1])
	if bytes.IndexByte(text, '"') >= 0 {
		return bytes.ReplaceAll(text, []byte(`""`), []byte(`"`))
	}
	return text
}

// normalised returns a name or level in the one form of its accents and line breaks.
func normalised(text []byte) []byte {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	// No combining accent begins with an earlier byte.
	if slices.ContainsFunc(text, func(b byte) bool { return b >= 0xcc }) {
		return norm.NFC.Bytes(text)
	}
	return text
}

// checkEncoding finds the first bytes that are not UTF-8. The error lacks its file.
func (c *chunk) checkEncoding() *data.Error {
	if c.ascii || utf8.Valid(c.text[margin:c.rowStart(len(c.rowEnds))]) {
		return nil
	}
	row := 0
	for utf8.Valid(c.text[c.rowStart(row):c.rowEnds[row]]) {
		row++
	}
	return &data.Error{
		Line:   c.lineOf(row),
		Cause:  "the text is not UTF-8",
		Remedy: "if this is a text table, name its encoding, as in --encoding windows-1252",
	}
}
