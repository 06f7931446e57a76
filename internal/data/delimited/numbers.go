package delimited

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/simd"
)

// A numberPlan says how the requested numbers go through the vector parser.
type numberPlan struct {
	mark   byte
	exotic []bool   // for each request, whether the parser could misread its column
	mixed  bool     // some column is exotic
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
	plan.mixed = slices.Contains(plan.exotic, true)
	return plan
}

// A converter is the scratch space for one tile's numbers.
type converter struct {
	chosen spans // the requested cells
	// The cells that get a second try, their places among the chosen, and their values.
	unread spans
	places []int32
	values []float64
	// The digits of cells, and their exponents.
	bare      spans
	exponents []int32
	// dressed says that most cells have needed the second try, so it now comes first.
	dressed bool
}

// readNumbers converts the tile's requested cells in up to three tries: as they
// stand, then without padding, quotes and exponent, then one by one.
func (w *worker) readNumbers(values []float64) error {
	if len(values) == 0 {
		return nil
	}
	c, cells, stride := &w.converter, w.choose(), w.block.Stride
	var all bool
	if c.dressed {
		all = c.parseDigits(values, w.tile.text, cells, w.numbers.mark)
	} else {
		all = simd.ParseDecimals(values, w.tile.text, cells.starts, cells.ends, nil, w.numbers.mark)
	}
	if !all || w.numbers.mixed {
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

// retry mends the values that the first try left as NaN or could have misread.
func (w *worker) retry(values []float64, cells spans) error {
	c, stride := &w.converter, w.block.Stride
	for k, exotic := range w.numbers.exotic {
		for i := k; exotic && i < len(values); i += stride {
			values[i] = math.NaN()
		}
	}
	c.findUnread(values, w.tile.text, cells)
	c.values = pool.Resized(c.values, len(values))[:len(c.places)]
	c.parseDigits(c.values, w.tile.text, c.unread, w.numbers.mark)
	mended := 0
	for n, i := range c.places {
		if values[i] = c.values[n]; !math.IsNaN(values[i]) && (!w.numbers.mixed || !w.numbers.exotic[int(i)%stride]) {
			mended++
			continue
		}
		var err error
		if values[i], err = w.readCell(int(i)/stride, w.request.Numbers[int(i)%stride]); err != nil {
			return err
		}
	}
	c.dressed = c.dressed || 2*mended > len(values)
	return nil
}

// findUnread lists the cells whose values are NaN, but for those that are plainly
// missing. Where those fall is anyone's guess, so the loops avoid branching on it.
func (c *converter) findUnread(values []float64, text []byte, cells spans) {
	places, n := pool.Resized(c.places, len(values)), 0
	for i, x := range values {
		if places[n] = int32(i); math.IsNaN(x) {
			n++
		}
	}
	c.unread.resize(n)
	places, n = places[:n], 0
	for _, i := range places {
		start, end := cells.starts[i], cells.ends[i]
		values[i], places[n], c.unread.starts[n], c.unread.ends[n] = math.NaN(), i, start, end
		size := uint64(end - start)
		if notNA := size<<16 ^ uint64(binary.BigEndian.Uint16(text[start:])) ^ (2<<16 | 'N'<<8 | 'A'); size*notNA != 0 {
			n++
		}
	}
	c.places, c.unread = places[:n], spans{c.unread.starts[:n], c.unread.ends[:n]}
}

// parseDigits is simd.ParseDecimals for cells that may have padding, quotes and exponents.
func (c *converter) parseDigits(values []float64, text []byte, cells spans, mark byte) (all bool) {
	c.bare.resize(len(values))
	c.exponents = pool.Resized(c.exponents, len(values))
	for i := range values {
		c.bare.starts[i], c.bare.ends[i], c.exponents[i] = digitsOf(text, cells.starts[i], cells.ends[i])
	}
	return simd.ParseDecimals(values, text, c.bare.starts, c.bare.ends, c.exponents, mark)
}

// digitsOf narrows a cell to what lies within its spaces and quotes and before
// an exponent of up to three digits.
func digitsOf(text []byte, start, end int32) (_, _, exponent int32) {
	for text[start] == ' ' && start < end {
		start++
	}
	for text[end-1] == ' ' && start < end {
		end--
	}
	if text[start] == '"' && text[end-1] == '"' && end-start >= 2 {
		start, end = start+1, end-1
	}
	// The margin covers a look before the cell. Of a number's bytes, only the e has this bit.
	last := binary.LittleEndian.Uint64(text[end-8 : end])
	letters := last & 0x0040404040000000
	if letters == 0 {
		return start, end, 0
	}
	at := end - 1 - int32(bits.LeadingZeros64(letters)/8)
	// The codes of + and − lie on either side of the comma's.
	first, sign := at+1, ','-int32(text[at+1])
	if sign*sign == 1 {
		first++
	} else {
		sign = 1
	}
	if at <= start || text[at]|0x20 != 'e' || first >= end {
		return start, end, 0
	}
	for _, c := range text[first:end] {
		if c-'0' > 9 {
			return start, end, 0
		}
		exponent = 10*exponent + int32(c-'0')
	}
	return start, at, sign * exponent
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
