package delimited

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/ridge/ridge/data/internal/cell"
)

// A layout is where a table lies in its text, and what its columns are called.
type layout struct {
	dialect      dialect
	names        []string
	unnamed      bool  // there is no header
	fewest       int   // the cells that a row must have; the columns after them have no names
	offset, line int64 // of the first row of data
	rowBytes     int   // typically
	totals       totals
}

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
	fits := named <= s.width && len(r.cells) >= s.width-1 || named <= s.width && named >= s.used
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
	} else if name, ok := bytes.CutPrefix(r.cells[0], []byte("# ")); ok && !bytes.HasPrefix(name, []byte("of ")) {
		r.cells = append([][]byte{name}, r.cells[1:]...)
	}
	return r
}

// namesColumns reports whether a record with numbers in it is a header all the
// same, as one of wavelengths or years is, or pandas's 0, 1, 2.
func (s sample) namesColumns(index int) bool {
	r := s.records[index]
	if _, words := s.typedCells(r); words > 0 {
		return true
	}
	var numbers []float64
	whole := true
	for j, text := range r.cells {
		recurs := func(other record) bool { return j < len(other.cells) && bytes.Equal(other.cells[j], text) }
		if r.classes[j] == cell.Text && slices.ContainsFunc(s.records[index+1:], recurs) {
			return false
		}
		if x, err := strconv.ParseFloat(string(text), 64); err == nil {
			numbers, whole = append(numbers, x), whole && !bytes.ContainsAny(text, ".-")
		}
	}
	if r.count(cell.Text) == 0 {
		counts := whole && len(numbers) >= max(len(r.cells)-1, 2) && isIncreasing(numbers)
		return counts && numbers[0] == 0 && numbers[len(numbers)-1] == float64(len(numbers)-1) && s.hasFractions()
	}
	rising := isIncreasing(numbers)
	slices.Reverse(numbers)
	return (rising || len(numbers) > 2 && isIncreasing(numbers)) && (whole || len(numbers) > 2)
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

// hasRowNames reports whether the rows begin as those of R's write.table do.
// Between commas, numbers must also rise, since 1,5 may be one cell split in two.
func hasRowNames(rows []record, d dialect) bool {
	seen := map[string]bool{}
	var numbers []float64
	for _, r := range rows {
		name := string(r.cells[0])
		number, err := strconv.ParseUint(name, 10, 64)
		if seen[name] || err != nil && r.classes[0] != cell.Text && r.classes[0] != cell.Date {
			return false
		}
		if seen[name] = true; err == nil {
			numbers = append(numbers, float64(number))
		}
	}
	return d != ',' || len(numbers) == 0 || isIncreasing(numbers) && (numbers[0] == 1 || len(numbers) > 3)
}

// findLayout finds the header below any titles. There is at least one record.
func findLayout(records []record, d dialect) layout {
	s := newSample(records)
	index, headed := s.header()
	top, rows := records[index], records[index:]
	l := layout{dialect: d, unnamed: !headed, offset: top.offset, line: top.line}
	if headed {
		top, rows = uncommented(top), rows[1:]
		l.offset, l.line = top.end, top.endLine
	}
	for j, text := range top.cells {
		if headed {
			l.names = append(l.names, string(normalised(text)))
		} else {
			l.names = append(l.names, "x"+strconv.Itoa(j+1))
		}
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return len(r.cells) != s.width })
	if extra := s.width - len(l.names); extra > 0 && len(rows) > 0 {
		spills := func(r record) bool {
			return slices.ContainsFunc(r.cells[len(l.names):], func(text []byte) bool { return len(text) > 0 })
		}
		if !slices.ContainsFunc(rows, spills) {
			l.names = append(l.names, make([]string, extra)...)
		} else if extra == 1 && hasRowNames(rows, d) {
			l.names = append([]string{""}, l.names...)
		}
	}
	for l.fewest = len(l.names); l.fewest > 1 && l.names[l.fewest-1] == ""; {
		l.fewest--
	}
	l.rowBytes = int((records[len(records)-1].end - top.offset) / int64(len(records)-index))
	l.totals = newTotals(rows, s.typed)
	return l
}
