package cell

import (
	"fmt"
	"math"

	"github.com/ridge/ridge/internal/data"
)

// unordered is the order of dates that nothing has settled.
const unordered = -1

// A Rule says how to read a column's cells.
type Rule struct {
	Kind data.Kind
	mark byte
	// pointSettled and commaSettled say whether mark also decides 1.234 and 1,234.
	pointSettled, commaSettled bool
	order                      int8
	// Guessed says that the column holds cells with two readings, and nothing in the table chose between them.
	Guessed bool
}

// Conventions are the decimal mark and order of dates that a table was found to
// follow, as in data.Options. Points count only beside commas between thousands,
// since nothing else tells what 1,234 would mean.
type Conventions struct{ Decimal, DateOrder string }

// evidence is what a table's columns of numbers and dates show, taken together.
type evidence struct {
	points, decimalCommas, commaGroups bool
	orders                             [2]bool
}

func gather(tallies []Tally) (e evidence) {
	for i := range tallies {
		switch t := &tallies[i]; t.Kind() {
		case data.Number:
			if t.commas > t.points {
				e.decimalCommas = e.decimalCommas || t.decimalComma
			} else {
				e.points, e.commaGroups = e.points || t.points > 0, e.commaGroups || t.commaGroups
			}
		case data.Date:
			if order := t.order(); order != unordered {
				e.orders[order] = true
			}
		}
	}
	return e
}

func (t *Tally) order() int8 {
	switch {
	case t.orders[dayFirst] > t.orders[monthFirst]:
		return dayFirst
	case t.orders[monthFirst] > 0:
		return monthFirst
	}
	return unordered
}

// conventions returns what the options give, or else the table shows without contradiction.
func (e evidence) conventions(options data.Options) Conventions {
	c := Conventions{options.Decimal, options.DateOrder}
	switch {
	case c.Decimal != "":
	case e.decimalCommas && !e.points:
		c.Decimal = "comma"
	case e.commaGroups && !e.decimalCommas:
		c.Decimal = "point"
	}
	if c.DateOrder == "" && e.orders[dayFirst] != e.orders[monthFirst] {
		c.DateOrder = map[bool]string{true: "dmy", false: "mdy"}[e.orders[dayFirst]]
	}
	return c
}

// Decide returns each column's rule. What a column's own cells prove comes
// first, then the options, then what the other columns show, then the fallbacks.
// commasLikely says that the table's dialect leaves room for decimal commas.
func Decide(tallies []Tally, options data.Options, commasLikely bool) ([]Rule, Conventions) {
	seen := gather(tallies)
	found := seen.conventions(options)
	// A table with nothing but 1.234 may yet show decimal commas, or have been trained with them.
	open := commasLikely && !seen.points && !seen.decimalCommas
	assumed := found
	if assumed.Decimal == "" && (open || options.FallbackDecimal == "point" && !seen.decimalCommas) {
		assumed.Decimal = options.FallbackDecimal
	}
	if assumed.DateOrder == "" {
		assumed.DateOrder = options.FallbackDateOrder
	}
	usual := Rule{mark: Point, pointSettled: !seen.decimalCommas, order: unordered}
	if assumed.Decimal != "" {
		usual.mark = map[string]byte{"point": Point, "comma": Comma}[assumed.Decimal]
		usual.pointSettled, usual.commaSettled = true, true
	}
	if assumed.DateOrder != "" {
		usual.order = map[string]int8{"dmy": dayFirst, "mdy": monthFirst}[assumed.DateOrder]
	}
	rules := make([]Rule, len(tallies))
	for i := range tallies {
		t, rule := &tallies[i], usual
		rule.Kind = t.Kind()
		if t.points+t.commas > 0 {
			rule.mark, rule.pointSettled, rule.commaSettled = Point, true, true
			if t.commas > t.points {
				rule.mark = Comma
			}
		} else if found.Decimal == "" {
			rule.Guessed = t.twoWayComma || t.twoWayPoint && (open || seen.decimalCommas)
		}
		if order := t.order(); order != unordered && options.DateOrder == "" {
			rule.order = order
		} else if found.DateOrder == "" {
			rule.Guessed = rule.Guessed || t.twoWayDate
		}
		rules[i] = rule
	}
	return rules, found
}

// ReadsLike reports whether two rules give the same number for any cell that both can read.
func (r Rule) ReadsLike(other Rule) bool {
	return r.mark == other.mark && (r.Kind != data.Date || r.order == other.order)
}

// PlainMark returns the mark with which any plain decimal in the column is
// read as it stands, or 0 if each cell needs Read.
func (r Rule) PlainMark() byte {
	if r.Kind == data.Date || r.mark == Point && !r.pointSettled || r.mark == Comma && !r.commaSettled {
		return 0
	}
	return r.mark
}

// Read returns a trimmed cell as a number, or NaN if it is missing. The error has
// only its cause and remedy.
func (r Rule) Read(text []byte, missing *Tokens) (float64, *data.Error) {
	if missing.Has(text) {
		return math.NaN(), nil
	}
	if r.Kind != data.Date {
		if n, ok := numeralOf(text); ok {
			if mark := n.twoWays(); mark == Point && !r.pointSettled || mark == Comma && !r.commaSettled {
				return 0, fault("%s could have a decimal mark or a separator of thousands", text, "say which with --decimal point or --decimal comma")
			}
			if x, ok := n.value(r.mark); ok && math.IsInf(x, 0) {
				return 0, infinite(text)
			} else if ok {
				return x, nil
			}
		}
	}
	if r.Kind != data.Number {
		if d, ok := dateOf(text); ok {
			return r.readDate(text, d)
		}
	}
	switch class, value := word(text); {
	case class == Gap:
		return math.NaN(), nil
	case class == Number && value < 0:
		return 0, infinite(text)
	case class == Number && r.Kind != data.Date:
		return value, nil
	}
	return 0, r.stray(text)
}

func (r Rule) readDate(text []byte, d date) (float64, *data.Error) {
	switch {
	case r.order == unordered && d.valid[dayFirst] && d.valid[monthFirst] && d.days[dayFirst] == d.days[monthFirst]:
		return d.days[dayFirst], nil
	case r.order == unordered:
		return 0, fault("in dates such as %s the day and the month could be swapped", text, "say which comes first with --date-order dmy or --date-order mdy")
	case !d.valid[r.order]:
		first := [...]string{dayFirst: "day", monthFirst: "month"}[r.order]
		return 0, fault("cannot read %s as a date with the "+first+" first", text, "correct the cell, or check --date-order")
	}
	return d.days[r.order], nil
}

// stray explains a cell that is not of its column's kind.
func (r Rule) stray(text []byte) *data.Error {
	const remedy = "correct the cell, name it with --na if it means missing, or use factor() if the column holds categories"
	if r.Kind == data.Date {
		return fault("cannot read %s as a date", text, remedy)
	}
	if unit, _ := unitOf(text); unit != nil {
		return fault("%s is a number with a unit", text, "remove the units, or use factor() if the column holds categories")
	}
	if n, ok := numeralOf(text); ok && (n.reads(Point) || n.reads(Comma)) {
		marks := map[byte]string{Point: "points", Comma: "commas"}[r.mark]
		return fault("cannot read %s among numbers with decimal "+marks, text, "correct the cell, or check --decimal")
	}
	return fault("cannot read %s as a number", text, remedy)
}

func infinite(text []byte) *data.Error {
	return fault("%s is not a finite number", text, "correct the cell, or name it with --na if it means missing")
}

// fault quotes the start of a cell in the cause.
func fault(cause string, text []byte, remedy string) *data.Error {
	return &data.Error{Cause: fmt.Sprintf(cause, Quote(string(text))), Remedy: remedy}
}

// Quote returns the start of a cell, made safe for a message.
func Quote(text string) string {
	const shown = 60
	if quoted := fmt.Sprintf("%.*q", shown, text); quoted != fmt.Sprintf("%.*q", shown+1, text) {
		return quoted + "…"
	}
	return fmt.Sprintf("%q", text)
}
