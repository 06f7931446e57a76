package delimited

import (
	"slices"
	"strings"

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
	summaries = []string{"all", "overall", "mean", "average", "subtotal"}
)

func newTotals(rows []record, typed []bool) totals {
	t := totals{typed: typed, levels: map[int]bool{}}
	for _, r := range rows[:max(len(rows)-1, 0)] {
		for j, text := range r.cells {
			if r.classes[j] == cell.Text && !typed[j] && t.isLabel(text, j) {
				t.levels[j] = true
			}
		}
	}
	return t
}

func (t totals) isLabel(text []byte, column int) bool {
	if len(text) == 0 || text[0] <= '9' || t.levels[column] {
		return false
	}
	words := strings.TrimRight(strings.ToLower(string(normalised(text))), ":. ")
	first, _, _ := strings.Cut(words, " ")
	misplaced := column < len(t.typed) && t.typed[column]
	return slices.Contains(sums, words) || misplaced && (slices.Contains(sums, first) || slices.Contains(summaries, first))
}

// matches reports whether a row is labelled as totals.
func (t totals) matches(c *chunk, row int) bool {
	for j, text := range c.cells(row, totalsBytes) {
		if t.isLabel(text, j) {
			return true
		}
	}
	return false
}
