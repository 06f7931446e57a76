package delimited

import (
	"math"
	"slices"
	"strconv"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/data/internal/cell"
	"github.com/ridge/ridge/data/internal/pool"
	"github.com/ridge/ridge/internal/simd"
)

// A numberPlan says how the requested numbers go through the vector parser.
type numberPlan struct {
	mark   byte
	exotic []bool   // for each request, whether the parser could misread its column
	any    bool     // some column is exotic
	runs   [][2]int // the columns, as ranges
}

func planNumbers(columns []int, rules []cell.Rule, sheet bool) numberPlan {
	plan, commas := numberPlan{mark: cell.Point}, 0
	for k, j := range columns {
		if rules[j].PlainMark() == cell.Comma {
			commas++
		}
		if k > 0 && columns[k-1] == j-1 {
			plan.runs[len(plan.runs)-1][1]++
		} else {
			plan.runs = append(plan.runs, [2]int{j, j + 1})
		}
	}
	if 2*commas > len(columns) && !sheet {
		plan.mark = cell.Comma
	}
	for _, j := range columns {
		plan.exotic = append(plan.exotic, rules[j].PlainMark() != plan.mark)
	}
	plan.any = slices.Contains(plan.exotic, true)
	return plan
}

// A converter is the scratch space for one tile's numbers.
type converter struct {
	chosen spans // the requested cells
	// The cells that get a second try: their places among the chosen, their
	// digits alone, and the exponents and values of those.
	places    []int32
	bare      spans
	exponents []int32
	values    []float64
}

// readNumbers converts the tile's requested cells in up to three tries: as they
// stand, then without padding, quotes and exponent, then one by one.
func (w *worker) readNumbers(values []float64) error {
	if len(values) == 0 {
		return nil
	}
	cells, stride := w.choose(), w.block.Stride
	all := simd.ParseDecimals(values, w.tile.text, cells.starts, cells.ends, nil, w.numbers.mark)
	if !all || w.numbers.any {
		if err := w.retry(values, cells); err != nil {
			return err
		}
	}
	if len(w.text.Options.NA) > 0 {
		for k, j := range w.request.Numbers {
			if w.rules[j].Kind != data.Date {
				w.missing.Erase(values[k:], stride)
			}
		}
	}
	return nil
}

// choose returns the tile's cells in the requested columns.
func (w *worker) choose() spans {
	t, columns, chosen := &w.tile, w.request.Numbers, &w.converter.chosen
	if len(columns) == t.columns {
		return t.spans
	}
	pick := func(to, from []int32) []int32 {
		to = pool.Resized(to, t.rows()*len(columns))
		if shortRun := 8; len(columns) < shortRun*len(w.numbers.runs) {
			for k, j := range columns {
				for ; k < len(to); k, j = k+len(columns), j+t.columns {
					to[k] = from[j]
				}
			}
			return to
		}
		for rest := to; len(rest) > 0; from = from[t.columns:] {
			for _, run := range w.numbers.runs {
				rest = rest[copy(rest, from[run[0]:run[1]]):]
			}
		}
		return to
	}
	chosen.starts, chosen.ends = pick(chosen.starts, t.starts), pick(chosen.ends, t.ends)
	return *chosen
}

func (w *worker) retry(values []float64, cells spans) error {
	c, text, stride := &w.converter, w.tile.text, w.block.Stride
	c.places, c.exponents = c.places[:0], c.exponents[:0]
	c.bare.reset()
	for k, exotic := range w.numbers.exotic {
		for i := k; exotic && i < len(values); i += stride {
			values[i] = math.NaN()
		}
	}
	for i, x := range values {
		if !math.IsNaN(x) {
			continue
		}
		start, end := cells.starts[i], cells.ends[i]
		if start == end || string(text[start:end]) == "NA" {
			values[i] = math.NaN()
			continue
		}
		start, end, exponent := digitsOf(text, start, end)
		c.bare.add(start, end)
		c.places, c.exponents = append(c.places, int32(i)), append(c.exponents, exponent)
	}
	c.values = pool.Resized(c.values, len(values))[:len(c.places)]
	simd.ParseDecimals(c.values, text, c.bare.starts, c.bare.ends, c.exponents, w.numbers.mark)
	for n, i := range c.places {
		if values[i] = c.values[n]; math.IsNaN(values[i]) || w.numbers.any && w.numbers.exotic[int(i)%stride] {
			var err error
			if values[i], err = w.readCell(int(i)/stride, w.request.Numbers[int(i)%stride]); err != nil {
				return err
			}
		}
	}
	return nil
}

// digitsOf narrows a cell to what lies within its spaces and quotes and before its exponent.
func digitsOf(text []byte, start, end int32) (_, _, exponent int32) {
	for start < end && text[start] == ' ' {
		start++
	}
	for start < end && text[end-1] == ' ' {
		end--
	}
	if end-start >= 2 && text[start] == '"' && text[end-1] == '"' {
		start, end = start+1, end-1
	}
	at := end - 1 // the margin covers a step before the cell
	for place := int32(1); place <= 100 && text[at]-'0' <= 9; at, place = at-1, 10*place {
		exponent += place * int32(text[at]-'0')
	}
	if at == end-1 {
		return start, end, 0
	}
	// The codes of + and − lie on either side of the comma's.
	if sign := ',' - int32(text[at]); sign*sign == 1 {
		at, exponent = at-1, sign*exponent
	}
	if at <= start || text[at]|0x20 != 'e' {
		return start, end, 0
	}
	return start, at, exponent
}

// readCell reads any one cell of the tile as a number.
func (w *worker) readCell(row, column int) (float64, error) {
	raw, rule := w.tile.raw(row, column), w.rules[column]
	if w.isTyped(raw) && rule.Kind != data.Date {
		if x, err := strconv.ParseFloat(string(raw), 64); err == nil {
			return x, nil
		}
	}
	text := content(raw)
	x, fault := rule.Read(text, w.missing)
	if fault != nil {
		return 0, w.refuse(text, w.tile.lines[row], column, fault)
	}
	return x, nil
}
