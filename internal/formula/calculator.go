package formula

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/simd"
)

// A calculator evaluates a side's expressions a column at a time.
type calculator struct {
	side  Placed      // placed among the cells
	stack [][]float64 // one buffer for each depth
}

// evaluate returns x for each row, with the leading inputs' missing values
// replaced by means. The result lasts until the next call at that depth.
func (c *calculator) evaluate(x *Expr, cells *Cells, means []float64, depth int) []float64 {
	if len(x.Args) == 0 {
		if depth == len(c.stack) {
			c.stack = append(c.stack, nil)
		}
		c.stack[depth] = resized(c.stack[depth], cells.Rows)
		c.load(x, cells, means, c.stack[depth])
		return c.stack[depth]
	}
	out := c.evaluate(x.Args[0], cells, means, depth)
	if f := x.Op.function(); f != nil {
		for i, v := range out {
			out[i] = f(v)
		}
		return out
	}
	f := x.Op.operator()
	for i, v := range c.evaluate(x.Args[1], cells, means, depth+1) {
		out[i] = f(out[i], v)
	}
	return out
}

// load sets out to a constant or an input.
func (c *calculator) load(x *Expr, cells *Cells, means, out []float64) {
	if x.Op == Constant {
		for i := range out {
			out[i] = x.Value
		}
		return
	}
	column := cells.Run(c.side.Columns.Numbers[x.Input], 1)
	for i := range out {
		out[i] = column.Data[i*column.Stride]
	}
	if c.side.Swapped != nil && c.side.Swapped[x.Input] {
		for i, count := range out {
			out[i] = 2 - count
		}
	}
	if cells.Gaps && x.Input < len(means) {
		for i, v := range out {
			if math.IsNaN(v) {
				out[i] = means[x.Input]
			}
		}
	}
}

// missing reports whether a row lacks one of the inputs of x.
func (c *calculator) missing(x *Expr, cells *Cells, row int) bool {
	return !x.leaves(func(leaf *Expr) bool { return !math.IsNaN(c.cell(leaf.Input, cells, row)) })
}

func (c *calculator) cell(input int, cells *Cells, row int) float64 {
	return cells.Run(c.side.Columns.Numbers[input], 1).At(row, 0)
}

// finite returns x for each row, or the fault of the first row where it is no finite number.
func (c *calculator) finite(name string, x *Expr, cells *Cells) ([]float64, error) {
	values := c.evaluate(x, cells, c.side.Means, 0)
	for row, lacking := range cells.Lacking {
		if lacking {
			values[row] = 0
		}
	}
	if simd.AllFinite(values) {
		return values, nil
	}
	row := slices.IndexFunc(values, func(v float64) bool { return !isFinite(v) })
	return nil, c.undefined(name, x, cells, row)
}

// undefined describes a row where x has no finite value.
func (c *calculator) undefined(name string, x *Expr, cells *Cells, row int) error {
	fault := &Fault{Row: row, Remedy: "correct the cell or change the formula"}
	var inputs []string
	for input := range x.inputs() {
		fault.Column = cmp.Or(fault.Column, c.side.Numbers[input])
		if text := fmt.Sprintf("%s is %g", c.side.inputName(input), c.cell(input, cells, row)); !slices.Contains(inputs, text) {
			inputs = append(inputs, text)
		}
	}
	fault.Cause = fmt.Sprintf("%s has no finite value where %s", name, Some(inputs))
	return fault
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// resized returns a slice of length n that reuses s's memory if it can. Its contents are undefined.
func resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
