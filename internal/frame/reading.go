package frame

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// A need says why a row must have a value in some column.
type need uint8

const (
	forTerms   need = 1 << iota // it is read by a term, and not filled
	forOutcome                  // it is a target, the weight or the group
)

// A reading is the columns that are asked of a table, and what each is needed for.
type reading struct {
	file    string
	catalog *formula.Catalog
	request data.Request
	needs   []need // for each requested number, and then each requested text
}

// newReading requests the inputs of some sides, and some other columns.
func newReading(schema *data.Schema, catalog *formula.Catalog, others data.Request, sides ...formula.Placed) *reading {
	request := data.Request{Numbers: slices.Clone(others.Numbers), Texts: slices.Clone(others.Texts)}
	for _, side := range sides {
		inputs := side.Inputs()
		request.Numbers = slices.Grow(request.Numbers, len(inputs.Numbers))
		for _, input := range inputs.Numbers {
			request.Numbers = append(request.Numbers, side.Columns.Numbers[input])
		}
		for _, input := range inputs.Texts {
			request.Texts = append(request.Texts, side.Columns.Texts[input])
		}
	}
	slices.Sort(request.Numbers)
	slices.Sort(request.Texts)
	request = data.Request{Numbers: slices.Compact(request.Numbers), Texts: slices.Compact(request.Texts)}
	return &reading{file: schema.Name, catalog: catalog, request: request, needs: make([]need, len(request.Numbers)+len(request.Texts))}
}

// place returns a side placed among the requested columns, and notes its need of those that it does not fill.
func (r *reading) place(side formula.Placed, why need) formula.Placed {
	inputs := side.Inputs()
	among := data.Request{Numbers: make([]int, len(side.Numbers)), Texts: make([]int, len(side.Texts))}
	at := -1
	for _, input := range inputs.Numbers {
		if column := side.Columns.Numbers[input]; at+1 < len(r.request.Numbers) && r.request.Numbers[at+1] == column {
			at++
		} else {
			at = position(r.request.Numbers, column)
		}
		among.Numbers[input] = at
		if input >= len(side.Means) {
			r.needs[at] |= why
		}
	}
	for _, input := range inputs.Texts {
		among.Texts[input] = position(r.request.Texts, side.Columns.Texts[input])
		if !side.Fills {
			r.needs[len(r.request.Numbers)+among.Texts[input]] |= why
		}
	}
	side.Columns = among
	return side
}

func position(sorted []int, column int) int {
	at, _ := slices.BinarySearch(sorted, column)
	return at
}

// name returns the name of a requested column, counted as in needs.
func (r *reading) name(k int) string {
	if k < len(r.request.Numbers) {
		return r.catalog.Name(r.request.Numbers[k])
	}
	return r.catalog.Name(r.request.Texts[k-len(r.request.Numbers)])
}

// cellsOf returns a view of a block that has so many numeric columns.
func cellsOf(block *data.Block, columns int) formula.Cells {
	view := func(numbers []float64, columns, stride int) linalg.Dense {
		return linalg.Dense{Rows: block.Rows, Cols: columns, Stride: stride, Data: numbers}.View(0, 0, block.Rows, columns)
	}
	return formula.Cells{
		Rows:    block.Rows,
		Numbers: view(block.Numbers, columns-block.Tail.Columns, block.Stride),
		Tail:    view(block.Tail.Numbers, block.Tail.Columns, block.Tail.Stride),
		Texts:   block.Texts,
	}
}

func allFinite(m linalg.Dense) bool {
	// The cells between the rows of a view are usually few and finite too.
	if m.Stride <= m.Cols+8 && simd.AllFinite(m.Data) {
		return true
	}
	for i := range m.Rows {
		if !simd.AllFinite(m.Row(i)) {
			return false
		}
	}
	return true
}

// gaps calls missing for each missing value in the cells, with its column counted
// as in needs, and sets cells.Gaps. An infinite number is a fault, unless its
// row is one that ignored marks; ignored may be nil.
func (r *reading) gaps(cells *formula.Cells, ignored []bool, missing func(row, k int)) error {
	skip := func(row int) bool { return ignored != nil && ignored[row] }
	first := 0
	for _, numbers := range [...]linalg.Dense{cells.Numbers, cells.Tail} {
		for row := range rowsToSearch(numbers) {
			if skip(row) || simd.AllFinite(numbers.Row(row)) {
				continue
			}
			for j, x := range numbers.Row(row) {
				if math.IsNaN(x) {
					cells.Gaps = true
					missing(row, first+j)
				} else if math.IsInf(x, 0) {
					return &formula.Fault{Row: row, Column: r.name(first + j), Cause: fmt.Sprintf("%v is not a finite number", x), Remedy: "correct the cell or make it missing"}
				}
			}
		}
		first += numbers.Cols
	}
	for k, labels := range cells.Texts {
		if r.needs[first+k] == 0 {
			continue
		}
		for row, code := range labels.Codes[:cells.Rows] {
			if code < 0 && !skip(row) {
				missing(row, first+k)
			}
		}
	}
	return nil
}

// rowsToSearch is the number of rows if any number is not finite, and else 0.
func rowsToSearch(m linalg.Dense) int {
	if allFinite(m) {
		return 0
	}
	return m.Rows
}

// locate turns a fault into an error that says where it is. block may be nil
// for a fault in no one row. rows lists the rows of the block that the fault
// counts among, or is nil for all.
func (r *reading) locate(err error, block *data.Block, rows []int) error {
	fault, ok := errors.AsType[*formula.Fault](err)
	if !ok {
		return err
	}
	located := &data.Error{File: r.file, Column: fault.Column, Cause: fault.Cause, Remedy: fault.Remedy}
	if block == nil {
		return located
	}
	row := fault.Row
	if rows != nil {
		row = rows[row]
	}
	if block.Lines == nil {
		located.Row = block.First + int64(row) + 1
		return located
	}
	located.Line = block.Lines[row]
	if block.File != "" {
		located.File = block.File
	}
	return located
}

// resized returns a slice of length n that reuses s's memory if it can. Its contents are undefined.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
