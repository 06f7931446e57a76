package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// Codes of a factor that are not levels.
const (
	averaged int32 = -1 - iota // every level, each at its share
	unseen
)

// An Encoder turns cells into columns, by a plan. It belongs to one goroutine.
// What its methods return lasts until they are next called, and every error is a *Fault.
type Encoder struct {
	*Plan
	reader  reader
	cells   *Cells
	values  [][]float64 // each variable's Expr in each row
	codes   [][]int32   // each factor's level in each row
	offsets []float64
	dense   linalg.Dense

	row, other, next entries
}

// entries are the columns of a row that may be other than 0, in order.
type entries struct {
	columns []int32
	values  []float64
}

func (e *entries) reset() { e.columns, e.values = e.columns[:0], e.values[:0] }

func (e *entries) add(column int32, value float64) {
	e.columns, e.values = append(e.columns, column), append(e.values, value)
}

// Encoder returns a new encoder.
func (p *Plan) Encoder() *Encoder {
	count := len(p.side.Variables)
	e := &Encoder{Plan: p, values: make([][]float64, count), codes: make([][]int32, count)}
	e.reader.side = p.side
	return e
}

// Load works out the variables for some cells, which the other methods then encode.
func (e *Encoder) Load(cells *Cells) error {
	e.cells = cells
	for i := range e.side.Variables {
		v := &e.side.Variables[i]
		if v.Kind == Factor {
			if err := e.loadFactor(i); err != nil {
				return err
			}
			continue
		}
		values, err := e.reader.finite(v.Name, v.Expr, cells)
		if err != nil {
			return err
		}
		e.values[i] = append(e.values[i][:0], values...)
	}
	for i, offset := range e.side.Offsets {
		values, err := e.reader.finite("the offset", offset, cells)
		if err != nil {
			return err
		}
		if i == 0 {
			e.offsets = append(e.offsets[:0], values...)
		} else {
			simd.Add(e.offsets, e.offsets, values)
		}
	}
	return nil
}

func (e *Encoder) loadFactor(variable int) error {
	v := &e.side.Variables[variable]
	labels, err := e.reader.labels(v, e.cells)
	if err != nil {
		return err
	}
	codes := resized(e.codes[variable], e.cells.Rows)
	e.codes[variable] = codes
	refused := false
	e.reader.recode(labels, codes, func(spelling string) int32 {
		if level, ok := e.dictionaries[variable].find(spelling); ok {
			return level
		}
		switch {
		case e.unseen == RefuseUnseen && (!e.side.Fills || spelling != MissingLevel):
			refused = true
			return unseen
		case v.endsWithAverage:
			return int32(len(v.Levels) - 1)
		default:
			return averaged
		}
	})
	for row, lacking := range e.cells.Lacking {
		if lacking {
			codes[row] = 0
		}
	}
	if !refused {
		return nil
	}
	row := slices.Index(codes, unseen)
	if row < 0 {
		return nil
	}
	return &Fault{
		Row: row, Column: e.side.columnOf(v), Unseen: true,
		Cause:  fmt.Sprintf("the model has never seen the level %q", labels.Levels[labels.Codes[row]]),
		Remedy: "correct the cell, or use --unseen mean for the training average",
	}
}

// Offsets returns each row's offset, or nil if the side has none.
func (e *Encoder) Offsets() []float64 { return e.offsets }

// Codes returns each row's level of the first variable, which is a factor.
func (e *Encoder) Codes() []int32 { return e.codes[0] }

// View returns all the rows without copying them, if the columns lie side by side in the cells.
func (e *Encoder) View() (linalg.Dense, bool) {
	if len(e.steps) != 1 || e.steps[0].product != nil || e.cells.Gaps || e.cells.Lacking != nil {
		return linalg.Dense{}, false
	}
	view := e.cells.Run(e.side.Columns.Numbers[e.steps[0].input], e.width)
	return view, view.Cols == e.width
}

// Dense returns the rows [first, first+count).
func (e *Encoder) Dense(first, count int) (linalg.Dense, error) {
	if view, ok := e.View(); ok {
		return view.View(first, 0, count, e.width), nil
	}
	e.dense = e.dense.Resized(count, e.width)
	return e.dense, e.encode(first, e.dense)
}

// encode sets out, whose rows have no gaps between them, to the rows from first on.
func (e *Encoder) encode(first int, out linalg.Dense) error {
	for _, s := range e.steps {
		columns := out.View(0, s.at, out.Rows, s.width)
		switch {
		case s.product == nil:
			e.copyInputs(s.input, first, columns)
		case s.numeric:
			e.multiply(s.product, first, columns)
		case len(s.product) == 1:
			e.expand(s.product[0], first, columns)
		default:
			columns.Zero()
			for i := range out.Rows {
				row := columns.Row(i)
				e.product(s.product, first+i)
				for k, column := range e.row.columns {
					row[column] = e.row.values[k]
				}
			}
		}
	}
	if e.cells.Lacking != nil {
		for i := range out.Rows {
			if e.cells.Lacking[first+i] {
				clear(out.Row(i))
			}
		}
	}
	if e.overflows && !simd.AllFinite(out.Data) {
		at := slices.IndexFunc(out.Data, func(x float64) bool { return !isFinite(x) })
		return e.overflow(first+at/out.Cols, e.stepOf(at%out.Cols))
	}
	return nil
}

func (e *Encoder) overflow(row int, s step) error {
	var names []string
	for _, coding := range s.product {
		names = append(names, e.side.Variables[coding.Variable].Name)
	}
	return &Fault{
		Row: row, Column: e.side.columnOf(&e.side.Variables[s.product[0].Variable]),
		Cause: strings.Join(names, ":") + " is too large to hold", Remedy: "rescale the column",
	}
}

// copyInputs sets out to the inputs from input on, in the rows from first on.
func (e *Encoder) copyInputs(input, first int, out linalg.Dense) {
	for done := 0; done < out.Cols; {
		run := e.cells.Run(e.side.Columns.Numbers[input+done], out.Cols-done)
		from, to := run.Data[first*run.Stride:], out.Data[done:]
		for i := range out.Rows {
			if run.Cols == 1 {
				to[i*out.Stride] = from[i*run.Stride]
			} else {
				copy(to[i*out.Stride:][:run.Cols], from[i*run.Stride:])
			}
		}
		done += run.Cols
	}
	if !e.cells.Gaps || input >= len(e.side.Means) {
		return
	}
	means := e.side.Means[input:]
	for i := range out.Rows {
		row := out.Row(i)
		for j, x := range row[:min(len(row), len(means))] {
			if math.IsNaN(x) {
				row[j] = means[j]
			}
		}
	}
}

// multiply sets one column to a product of numeric variables.
func (e *Encoder) multiply(product []Coding, first int, out linalg.Dense) {
	e.row.values = append(e.row.values[:0], e.values[product[0].Variable][first:][:out.Rows]...)
	for _, coding := range product[1:] {
		simd.MulElem(e.row.values, e.row.values, e.values[coding.Variable][first:][:out.Rows])
	}
	for i, x := range e.row.values {
		out.Data[i*out.Stride] = x
	}
}

// expand sets out to the columns of one variable.
func (e *Encoder) expand(coding Coding, first int, out linalg.Dense) {
	v := &e.side.Variables[coding.Variable]
	if v.Kind != Factor {
		for i, x := range e.values[coding.Variable][first:][:out.Rows] {
			v.Expand(x, out.Row(i))
		}
		return
	}
	for i, code := range e.codes[coding.Variable][first:][:out.Rows] {
		row := out.Row(i)
		clear(row)
		if code == averaged {
			copy(row, v.Shares[coding.Skip:])
		} else if column := int(code) - coding.Skip; column >= 0 {
			row[column] = 1
		}
	}
}

// Expand sets out to the columns of a variable that is no factor, where its Expr is x.
func (v *Variable) Expand(x float64, out []float64) {
	switch v.Kind {
	case Powers:
		for j := range out {
			out[j] = power(x, float64(j+1))
		}
	case Orthogonal:
		v.Polynomials.evaluate(x, out)
	case Smoothed:
		v.Spline.Evaluate(x, out)
	default:
		out[0] = x
	}
}

// product sets e.row to one row of a product of variables.
func (e *Encoder) product(product []Coding, row int) {
	stride := e.variable(product[0], row, &e.row)
	for _, coding := range product[1:] {
		width := e.variable(coding, row, &e.other)
		e.next.reset()
		for k, outer := range e.other.columns {
			for j, inner := range e.row.columns {
				e.next.add(outer*stride+inner, e.row.values[j]*e.other.values[k])
			}
		}
		e.row, e.next = e.next, e.row
		stride *= width
	}
}

// variable sets out to one row of a variable, and returns its number of columns.
func (e *Encoder) variable(coding Coding, row int, out *entries) int32 {
	v := &e.side.Variables[coding.Variable]
	width := v.width() - coding.Skip
	out.reset()
	if v.Kind != Factor {
		for column := range width {
			out.add(int32(column), 0)
		}
		v.Expand(e.values[coding.Variable][row], out.values)
	} else if code := e.codes[coding.Variable][row]; code == averaged {
		for column, share := range v.Shares[coding.Skip:] {
			out.add(int32(column), share)
		}
	} else if column := code - int32(coding.Skip); column >= 0 {
		out.add(column, 1)
	}
	return int32(width)
}

// AppendSparse adds rows to m, from first on, until there are no more or m has at least budget entries.
func (e *Encoder) AppendSparse(m *data.Sparse, first, budget int) error {
	if len(m.Starts) == 0 {
		m.Starts = append(m.Starts, 0)
	}
	m.Columns = e.width
	for row := first; row < e.cells.Rows && len(m.Values) < budget; row++ {
		if !e.cells.lacks(row) {
			if err := e.appendRow(m, row); err != nil {
				return err
			}
		}
		m.Rows++
		m.Starts = append(m.Starts, int64(len(m.Values)))
	}
	return nil
}

func (e *Encoder) appendRow(m *data.Sparse, row int) error {
	for _, s := range e.steps {
		if s.product == nil {
			e.row.values = resized(e.row.values, s.width)
			e.copyInputs(s.input, row, linalg.Of(1, s.width, e.row.values))
		} else {
			e.product(s.product, row)
		}
		for k, x := range e.row.values {
			if x == 0 {
				continue
			}
			column := int32(k)
			if s.product != nil {
				column = e.row.columns[k]
				if !isFinite(x) {
					return e.overflow(row, s)
				}
			}
			m.Indices, m.Values = append(m.Indices, int32(s.at)+column), append(m.Values, x)
		}
	}
	return nil
}
