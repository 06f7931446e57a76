package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Shape returns the exact shape. Bytes is 0, as Hold allocates nothing.
func (h *Held) Shape() Shape {
	rows, terms := h.X.Dims()
	return Shape{Rows: int64(rows), Terms: terms, Targets: h.Y.Cols, Storage: h.X.Storage()}
}

// Hold returns h.
func (h *Held) Hold(team.Team) (*Held, error) { return h, nil }

// Parts streams the rows. The blocks of a dense matrix are views of it.
func (h *Held) Parts(team.Team) pass.Parts[*Block] {
	rows, terms := h.X.Dims()
	blockRows, partRows := pass.BlockRows(terms), pass.PartRows(terms)
	var blocks pool[Block]
	return func(list func(pass.Part[*Block], error) bool) {
		for start := 0; start < rows; start += partRows {
			end := min(start+partRows, rows)
			part := func(yield func(*Block) error) error {
				scratch := blocks.get()
				defer blocks.put(scratch)
				for first := start; first < end; first += blockRows {
					count := min(blockRows, end-first)
					if _, inPlace := h.X.(dense); !inPlace {
						scratch.X = scratch.X.Resized(count, terms)
					}
					if err := yield(&Block{h.X.Rows(first, count, scratch.X), h.slice(first, count)}); err != nil {
						return err
					}
				}
				return nil
			}
			if !list(part, nil) {
				return
			}
		}
	}
}

// Subset returns the given rows, which are in increasing order, in the same storage.
func (h *Held) Subset(t team.Team, rows []int) *Held {
	if all, _ := h.X.Dims(); len(rows) == all {
		return h
	}
	subset := &Held{X: h.X.Subset(t, rows)}
	subset.pick(&h.Outcomes, rows)
	return subset
}

// slice returns a view of the rows [first, first+count).
func (o *Outcomes) slice(first, count int) Outcomes {
	view := Outcomes{
		W: window(o.W, first, count), Offset: window(o.Offset, first, count),
		Group: window(o.Group, first, count), Index: window(o.Index, first, count),
	}
	if view.Y.Rows = count; o.Y.Cols > 0 {
		view.Y = o.Y.View(first, 0, count, o.Y.Cols)
	}
	return view
}

// pick overwrites o with the given rows of from, reusing o's memory.
func (o *Outcomes) pick(from *Outcomes, rows []int) {
	o.Y = pickRows(o.Y, from.Y, rows)
	o.W, o.Offset = pick(o.W, from.W, rows), pick(o.Offset, from.Offset, rows)
	o.Group, o.Index = pick(o.Group, from.Group, rows), pick(o.Index, from.Index, rows)
}

// window returns values[first:first+count], or nil for nil.
func window[E any](values []E, first, count int) []E {
	if values == nil {
		return nil
	}
	return values[first : first+count]
}

// pick returns the chosen values in the memory of scratch, or nil for nil.
func pick[E any](scratch, values []E, chosen []int) []E {
	if values == nil {
		return nil
	}
	if cap(scratch) < len(chosen) {
		scratch = make([]E, len(chosen))
	}
	scratch = scratch[:len(chosen)]
	for k, i := range chosen {
		scratch[k] = values[i]
	}
	return scratch
}

// pickRows returns the chosen rows of m in the memory of scratch.
func pickRows(scratch, m linalg.Dense, rows []int) linalg.Dense {
	scratch = scratch.Resized(len(rows), m.Cols)
	for k, i := range rows {
		copy(scratch.Row(k), m.Row(i))
	}
	return scratch
}
