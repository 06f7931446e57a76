package present

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/ridge/ridge/internal/result"
)

// longTable is the number of terms or rows that a table shows at most.
const longTable = 30

// A column is a title and its cells. Labels are aligned left and numbers on their decimal points.
type column struct {
	title   string
	cells   []string
	numeric bool
}

// labels returns a column of text about the given items.
func labels[T any](title string, items []T, label func(T) string) column {
	c := column{title: Printable(title)}
	for _, item := range items {
		c.cells = append(c.cells, Printable(label(item)))
	}
	return c
}

// numbers returns a column of numbers about the given items.
func numbers[T any](title string, items []T, value func(T) float64) column {
	return numeric(labels(title, items, func(item T) string { return Formatted(value(item)) }))
}

// numeric aligns a column as numbers.
func numeric(c column) column {
	c.numeric = true
	return c
}

// table writes the columns that have something in them.
func (p *page) table(columns ...column) {
	var lines []string
	for _, c := range columns {
		if widest(c.cells) == 0 {
			continue
		}
		cells := c.aligned()
		if lines == nil {
			lines = cells
			continue
		}
		for i := range lines {
			lines[i] += "  " + cells[i]
		}
	}
	for _, line := range lines {
		p.line("%s", line)
	}
}

// aligned returns the title and the cells, padded to one width.
func (c column) aligned() []string {
	cells := append([]string{c.title}, c.cells...)
	if c.numeric {
		fractions := make([]string, len(c.cells))
		for i, cell := range c.cells {
			if point := strings.IndexByte(cell, '.'); point >= 0 {
				fractions[i] = cell[point:]
			}
		}
		room := widest(fractions)
		for i, fraction := range fractions {
			cells[i+1] += strings.Repeat(" ", room-len(fraction))
		}
	}
	room := widest(cells)
	for i, cell := range cells {
		if padding := strings.Repeat(" ", room-width(cell)); c.numeric {
			cells[i] = padding + cell
		} else {
			cells[i] = cell + padding
		}
	}
	return cells
}

// width returns the terminal columns that text takes.
func width(text string) int { return uniseg.StringWidth(text) }

func widest(cells []string) int {
	room := 0
	for _, cell := range cells {
		room = max(room, width(cell))
	}
	return room
}

// Slopes returns the position of the first term that is not the intercept.
func Slopes(terms []string) int {
	if len(terms) > 0 && terms[0] == result.Intercept {
		return 1
	}
	return 0
}

// Largest returns up to limit of the positions in [first, end), from the largest |size|.
func Largest(first, end, limit int, size func(j int) float64) []int {
	var best []int
	order := func(j int, value float64) int { return cmp.Or(cmp.Compare(value, math.Abs(size(j))), -1) }
	for j := first; j < end; j++ {
		value := math.Abs(size(j))
		if len(best) == limit && order(best[limit-1], value) < 0 {
			continue
		}
		place, _ := slices.BinarySearchFunc(best, value, order)
		best = slices.Insert(best, place, j)
		best = best[:min(len(best), limit)]
	}
	return best
}

// Shown returns the terms that a table lists: all in order, or of a long one the intercept and the largest.
func Shown(terms []string, size func(j int) float64) []int {
	first := Slopes(terms)
	if len(terms)-first <= longTable {
		return positions(len(terms))
	}
	return append(positions(first), Largest(first, len(terms), longTable, size)...)
}

// positions returns 0, 1, …, n−1.
func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Spread returns up to limit positions below n, evenly spaced and with both ends.
func Spread(n, limit int) []int {
	picked := positions(min(n, limit))
	if n > limit {
		for i := range picked {
			picked[i] = i * (n - 1) / (limit - 1)
		}
	}
	return picked
}

func termColumn(terms []string, listed []int) column {
	return labels("Term", listed, func(j int) string { return terms[j] })
}

// noteCut says, under a table that does not list every term, which it lists and where the rest are.
func (p *page) noteCut(terms []string, listed []int, measure, flag string) {
	if first := Slopes(terms); len(listed) < len(terms) {
		p.line("The %d largest of %s by %s; %s gives them all.", len(listed)-first, Count(len(terms)-first, "term"), measure, flag)
	}
}

// levelled returns a column of numbers with the same decimals throughout, as
// many as give the largest four digits. It suits values that shrink towards 0.
func levelled[T any](title string, items []T, value func(T) float64) column {
	size := 0.0
	for _, item := range items {
		size = max(size, math.Abs(value(item)))
	}
	if !(size >= 1e-4 && size < 1e9) {
		return numbers(title, items, value)
	}
	decimals := max(0, 3-int(math.Floor(math.Log10(size))))
	return numeric(labels(title, items, func(item T) string {
		if value(item) == 0 {
			return "0"
		}
		return strconv.FormatFloat(value(item), 'f', decimals, 64)
	}))
}
