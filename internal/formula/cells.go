package formula

import (
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
)

// Cells is a block of inputs. Its numeric columns are those of Numbers and then those of Tail.
type Cells struct {
	Rows          int
	Numbers, Tail linalg.Dense
	Texts         []data.Labels
	Gaps          bool   // some numbers may be missing; none is infinite
	Lacking       []bool // rows that are to be encoded as zeros; may be nil
}

// Run returns a view of at most count columns from first on: as many as are stored side by side.
func (c *Cells) Run(first, count int) linalg.Dense {
	store := c.Numbers
	if first >= store.Cols {
		store, first = c.Tail, first-store.Cols
	}
	return store.View(0, first, c.Rows, min(count, store.Cols-first))
}

func (c *Cells) lacks(row int) bool { return c.Lacking != nil && c.Lacking[row] }

// A Fault is a row that cannot be encoded.
type Fault struct {
	Row           int // in the cells
	Column        string
	Cause, Remedy string
	Unseen        bool // the cause is a level that the encoding does not have
}

func (f *Fault) Error() string {
	return (&data.Error{File: "the row", Column: f.Column, Cause: f.Cause, Remedy: f.Remedy}).Error()
}
