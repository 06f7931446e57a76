package delimited

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ridge/ridge/internal/data/cell"
)

// A sample is a table's first records, with what most of them have in common.
type sample struct {
	records []record
	width   int
	used    int    // the most cells that a record of that width fills
	typed   []bool // the columns that hold mostly numbers or dates
}

func newSample(records []record) sample {
	s := sample{records: records, width: usualWidth(records)}
	surplus := make([]int, s.width)
	for _, r := range records {
		if len(r.cells) != s.width {
			continue
		}
		s.used = max(s.used, r.filled())
		for j, class := range r.classes {
			switch class {
			case cell.Number, cell.Date:
				surplus[j] += 4 // a few rows outweigh the titles and the header
			case cell.Text:
				surplus[j]--
			}
		}
	}
	for _, n := range surplus {
		s.typed = append(s.typed, n > 0)
	}
	return s
}

// substantial reports whether a record fills more than a title would.
func (s sample) substantial(r record) bool {
	filled := r.filled()
	if len(r.cells) > 0 && len(r.cells[0]) == 0 && filled == s.used-1 || len(r.cells) == s.width-1 && filled == len(r.cells) {
		filled++ // the row names have no heading
	}
	return 2*filled > s.used
}

// typedCells counts a record's values and words in the typed columns.
func (s sample) typedCells(r record) (values, words int) {
	for j, class := range r.classes[:min(len(r.classes), s.width)] {
		switch {
		case !s.typed[j]:
		case class == cell.Number || class == cell.Date:
			values++
		case class == cell.Text:
			words++
		}
	}
	return values, words
}

// firstData returns the index of the first record that looks like data, or -1.
func (s sample) firstData() int {
	first := slices.IndexFunc(s.records, func(r record) bool {
		values, words := s.typedCells(r)
		return values > words && 2*r.filled() > s.used && len(r.cells) >= s.width-1 && (len(r.cells) >= s.width || r.words() == 0)
	})
	for first > 0 && len(s.records[first-1].cells) == s.width && s.records[first-1].words() == 0 {
		first--
	}
	return first
}

// header returns the index of the header, or else of the first row of data.
func (s sample) header() (index int, found bool) {
	data, best, bestScore := s.firstData(), -1, 0
	for i, r := range s.records {
		if i == data || data < 0 && best >= 0 && len(s.records[best].cells) == s.width {
			break
		}
		score := s.headerScore(r)
		// Of two equals the first is the header and the second its units, unless they stand apart.
		apart := best >= 0 && (r.line > s.records[i-1].endLine || isComment(s.records[best]))
		if score > bestScore || score == bestScore && apart {
			best, bestScore = i, score
		}
	}
	switch {
	case best >= 0:
		return best, true
	case data < 0:
		return 0, true
	}
	if s.namesColumns(data) {
		return data, true
	}
	// A few names right above wider rows are a header that the rows do not fit.
	if data > 0 {
		if above := s.records[data-1]; above.filled() > 1 && above.endLine == s.records[data].line && !isComment(above) {
			return data - 1, true
		}
	}
	return data, false
}

func isComment(r record) bool { return bytes.HasPrefix(r.cells[0], []byte("#")) }

// headerScore is 0 for a title, and highest for a full row of the table's width.
func (s sample) headerScore(r record) int {
	r = uncommented(r)
	named := len(r.cells)
	for named > 0 && len(r.cells[named-1]) == 0 {
		named--
	}
	fits := named <= s.width && (len(r.cells) >= s.width-1 || named >= s.used)
	switch {
	case !s.substantial(r):
		return 0
	case !fits:
		return 1
	}
	// The first column counts whether or not it has a name.
	return 2 + len(r.cells[1:]) - record{classes: r.classes[1:]}.count(cell.Missing, cell.Gap)
}

// uncommented drops the "# " that NumPy writes before a header.
func uncommented(r record) record {
	if string(r.cells[0]) == "#" && len(r.cells) > 1 && r.spaced {
		r.cells, r.classes = r.cells[1:], r.classes[1:]
	} else if name, ok := bytes.CutPrefix(r.cells[0], []byte("# ")); ok && !bytes.Contains(name, []byte{' '}) {
		r.cells = append([][]byte{name}, r.cells[1:]...)
	}
	return r
}

// namesColumns reports whether a record with numbers in it is a header all the
// same, as one of wavelengths or years is, or pandas's 0, 1, 2.
func (s sample) namesColumns(index int) bool {
	// Ten numbers are in order by chance about once in two million rows.
	const several, many = 3, 10
	r, below := s.records[index], s.records[index+1:]
	if _, words := s.typedCells(r); words > 0 {
		return true
	}
	for j, text := range r.cells {
		recurs := func(other record) bool { return j < len(other.cells) && bytes.Equal(other.cells[j], text) }
		if r.classes[j] == cell.Text && slices.ContainsFunc(below, recurs) {
			return false
		}
	}
	numbers := r.numbers()
	whole := !slices.ContainsFunc(numbers, func(x float64) bool { return x < 0 || x != math.Trunc(x) })
	if r.count(cell.Text) > 0 {
		return whole && isIncreasing(numbers) || len(numbers) >= several && isMonotonic(numbers)
	}
	n := len(numbers)
	if n >= max(len(r.cells)-1, 2) && whole && isIncreasing(numbers) && numbers[n-1] == float64(n-1) {
		return n > several || n < len(r.cells) || s.hasFractions()
	}
	return n >= many && isMonotonic(numbers) && len(below) > 0 &&
		!slices.ContainsFunc(below, func(other record) bool { return isMonotonic(other.numbers()) })
}

// numbers returns the record's plain numbers, with either decimal mark.
func (r record) numbers() (numbers []float64) {
	for _, text := range r.cells {
		if x, err := strconv.ParseFloat(strings.Replace(string(text), ",", ".", 1), 64); err == nil && !math.IsNaN(x) {
			numbers = append(numbers, x)
		}
	}
	return numbers
}

func isMonotonic(numbers []float64) bool {
	reversed := slices.Clone(numbers)
	slices.Reverse(reversed)
	return isIncreasing(numbers) || isIncreasing(reversed)
}

func (s sample) hasFractions() bool {
	return slices.ContainsFunc(s.records, func(r record) bool {
		return slices.ContainsFunc(r.cells, func(text []byte) bool { return bytes.ContainsAny(text, ".,") })
	})
}

func isIncreasing(numbers []float64) bool {
	for i := 1; i < len(numbers); i++ {
		if numbers[i] <= numbers[i-1] {
			return false
		}
	}
	return true
}
