package delimited

import (
	"slices"
	"strconv"

	"github.com/ridge/ridge/internal/data/cell"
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
		rows, l.offset, l.line = rows[1:], top.end, top.endLine
		for _, text := range uncommented(top).cells {
			l.names = append(l.names, string(normalised(text)))
		}
	} else {
		for j := range top.cells {
			l.names = append(l.names, "x"+strconv.Itoa(j+1))
		}
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r record) bool { return len(r.cells) != s.width })
	l.addUnnamed(rows)
	l.rowBytes = int((records[len(records)-1].end - top.offset) / int64(len(records)-index))
	l.totals = newTotals(rows, s.typed)
	return l
}

// addUnnamed adds the columns that rows of one width have beyond the header's:
// empty ones at the end, or row names in front. Any others leave the rows ragged.
func (l *layout) addUnnamed(rows []record) {
	if len(rows) > 0 && len(rows[0].cells) > len(l.names) {
		extra := len(rows[0].cells) - len(l.names)
		spills := func(r record) bool {
			return slices.ContainsFunc(r.cells[len(l.names):], func(text []byte) bool { return len(text) > 0 })
		}
		if !slices.ContainsFunc(rows, spills) {
			l.names = append(l.names, make([]string, extra)...)
		} else if extra == 1 && hasRowNames(rows, l.dialect) {
			l.names = append([]string{""}, l.names...)
		}
	}
	for l.fewest = len(l.names); l.fewest > 1 && l.names[l.fewest-1] == ""; {
		l.fewest--
	}
}
