package delimited

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/ridge/ridge/internal/data/cell"
)

// totals recognises a row of totals by its label.
type totals struct {
	typed  []bool       // the columns of numbers or dates
	levels map[int]bool // the columns in which such a label is an ordinary value
}

// totalsBytes is how much of a row is searched for the label.
const totalsBytes = 4096

var (
	// sums label a row of totals in any column.
	sums = []string{
		"total", "totals", "grand total", "sum", "totaal", "totale", "totales", "totaux", "total général", "totalt",
		"summe", "gesamt", "gesamtergebnis", "insgesamt", "suma", "summa", "razem", "итого", "всего", "合计", "总计", "合計", "합계",
	}
	// summaries do so only where a number belongs, since elsewhere they may be levels.
	summaries = []string{"all", "overall", "mean", "average", "median", "subtotal"}
)

func newTotals(rows []record, typed []bool) totals {
	t := totals{typed: typed, levels: map[int]bool{}}
	end := t.footer(len(rows), func(row int) [][]byte { return rows[row].cells })
	for _, r := range rows[:min(end, max(len(rows)-1, 0))] {
		for j, text := range r.cells {
			if sum, _ := t.label(text, j); sum && r.classes[j] == cell.Text && !typed[j] {
				t.levels[j] = true
			}
		}
	}
	return t
}

// label reports whether a cell marks a row of totals, or else one that may follow it, such as an average.
func (t totals) label(text []byte, column int) (sum, summary bool) {
	if len(text) == 0 || text[0] <= '9' || t.levels[column] {
		return false, false
	}
	words, _, _ := strings.Cut(strings.ToLower(string(normalised(text))), "(")
	words = strings.TrimRight(words, ":. ")
	first, _, _ := strings.Cut(words, " ")
	misplaced := column < len(t.typed) && t.typed[column]
	return slices.Contains(sums, words) || misplaced && (slices.Contains(sums, first) || slices.Contains(summaries, first)),
		slices.Contains(summaries, words)
}

// footer returns the first of some rows' last few that are no data: a row of totals, and after it
// any other summaries and notes. It returns rows if there is none.
func (t totals) footer(rows int, cells func(row int) [][]byte) int {
	const longest = 12
	first, labels := rows, []string{}
	for row, taken := rows-1, 0; row >= 0 && taken < longest; row-- {
		filled, label, isSum := 0, "", false
		for j, text := range cells(row) {
			if len(text) > 0 {
				filled++
			}
			if sum, summary := t.label(text, j); !isSum && (sum || summary) {
				label, isSum = string(text), sum
			}
		}
		switch {
		case label != "" && slices.Contains(labels, label): // it is a level
			return rows
		case label != "":
			labels = append(labels, label)
		case filled > 1 || filled == 1 && !t.isNote(cells(row)):
			return first
		}
		if taken += min(filled, 1); isSum {
			first = row
		}
	}
	return first
}

// isNote reports whether a row of one value is text where a row of data would have numbers too.
func (t totals) isNote(cells [][]byte) bool {
	return slices.Contains(t.typed, true) && slices.ContainsFunc(cells, func(text []byte) bool { return bytes.ContainsFunc(text, unicode.IsLetter) })
}
