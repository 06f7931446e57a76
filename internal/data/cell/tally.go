package cell

import (
	"bytes"
	"cmp"
	"math"

	"github.com/ridge/ridge/internal/data"
)

// A Tally is what has been seen of a column.
type Tally struct {
	counts [classes]int64
	// points and commas count the numbers that read with only that decimal mark.
	points, commas int64
	// orders counts the dates that read in only that order.
	orders [2]int64
	// unit is the first word that followed a number, and measured counts the Text cells with it.
	unit     string
	measured int64

	decimalComma bool // as in 12,5
	commaGroups  bool // as in 1,234.5
	twoWayPoint  bool // as in 1.234
	twoWayComma  bool // as in 1,234
	twoWayDate   bool // as in 01/02/2024
}

// Add takes in a trimmed cell, and returns its class.
func (t *Tally) Add(text []byte, missing *Tokens) Class {
	class := Missing
	if !missing.Has(text) {
		class = t.classify(text)
	}
	t.counts[class]++
	return class
}

// AddClass takes in cells that show nothing of a convention.
func (t *Tally) AddClass(class Class, count int64) { t.counts[class] += count }

// HasPoints reports whether the column holds a number that can only have a decimal point.
func (t *Tally) HasPoints() bool { return t.points > 0 }

// AddPoint takes in a number with a decimal point, in a column that HasPoints.
func (t *Tally) AddPoint() {
	t.counts[Number]++
	t.points++
}

func (t *Tally) classify(text []byte) Class {
	if class, _ := word(text); class != Text {
		return class
	}
	if n, ok := numeralOf(text); ok && t.addNumeral(n) {
		return Number
	}
	if d, ok := dateOf(text); ok {
		switch {
		case !d.valid[monthFirst]:
			t.orders[dayFirst]++
		case !d.valid[dayFirst]:
			t.orders[monthFirst]++
		case d.days[dayFirst] != d.days[monthFirst]:
			t.twoWayDate = true
		}
		return Date
	}
	unit, known := unitOf(text)
	if known {
		return Number
	}
	if unit != nil && t.unit == "" {
		t.unit = string(unit)
	}
	if unit != nil && bytes.Equal(unit, []byte(t.unit)) {
		t.measured++
	}
	return Text
}

func (t *Tally) addNumeral(n numeral) bool {
	point, comma := n.reads(Point), n.reads(Comma)
	switch {
	case point && comma:
		t.twoWayPoint = t.twoWayPoint || n.has(Point)
		t.twoWayComma = t.twoWayComma || n.has(Comma)
	case point:
		t.points++
		t.commaGroups = t.commaGroups || n.has(Comma)
	case comma:
		t.commas++
		t.decimalComma = t.decimalComma || n.has(Comma)
	}
	return point || comma
}

// Kind returns what most of the column's values are.
func (t *Tally) Kind() data.Kind {
	numbers, dates := t.counts[Number]+t.measured, t.counts[Date]
	words, placeholders := t.counts[Text]-t.measured, t.counts[Placeholder]
	// Placeholders alone do not make a column text, however many there are.
	if words == 0 && numbers+dates > 0 {
		placeholders = 0
	}
	switch {
	case numbers > dates+words+placeholders:
		return data.Number
	case dates > numbers+words+placeholders:
		return data.Date
	case numbers+dates+words+placeholders > 0:
		return data.Text
	}
	return data.Empty
}

// Tokens are the cells that are missing in any column: an empty one, NA and the user's own.
type Tokens struct {
	texts   []string
	numbers []float64
}

// NewTokens returns the tokens with the user's added. One that is a number
// stands for that number, however it is written.
func NewTokens(texts []string) *Tokens {
	t := new(Tokens)
	for _, text := range texts {
		trimmed := Trim([]byte(text))
		t.texts = append(t.texts, string(trimmed))
		if n, ok := numeralOf(trimmed); ok {
			point, _ := n.value(Point)
			if comma, _ := n.value(Comma); n.twoWays() != Comma && (n.reads(Point) || n.reads(Comma)) {
				t.numbers = append(t.numbers, cmp.Or(point, comma))
			}
		}
	}
	return t
}

// Has reports whether a trimmed cell is one of the tokens.
func (t *Tokens) Has(text []byte) bool {
	if len(text) == 0 || string(text) == "NA" {
		return true
	}
	for _, token := range t.texts {
		if string(text) == token {
			return true
		}
	}
	return false
}

// Texts lists the cells that Has accepts.
func (t *Tokens) Texts() []string { return append([]string{"", "NA"}, t.texts...) }

// Numbers lists the values that Erase replaces.
func (t *Tokens) Numbers() []float64 { return t.numbers }

// Erase looks at every stride-th value, and replaces it by NaN if it is a token.
func (t *Tokens) Erase(values []float64, stride int) {
	for _, token := range t.numbers {
		for i := 0; i < len(values); i += stride {
			if values[i] == token {
				values[i] = math.NaN()
			}
		}
	}
}
