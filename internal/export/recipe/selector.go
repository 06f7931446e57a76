package recipe

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ridge/ridge/internal/formula"
)

// None is the choice that leaves a row without a prediction.
const None = -1

// A Selector puts each row in one of Count choices: a factor's levels, or a spline's pieces.
type Selector struct {
	Count           int
	Missing, Unseen int // the choices for a missing value, and for one that is not listed

	// Without an Expr, the text input Text is looked for among the Spellings.
	Text      int
	Spellings []Spelling

	// An Expr is looked for among the Ranges, which are in order and do not overlap.
	Expr   *formula.Expr
	Filled bool // Expr reads inputs whose missing values are filled
	Ranges []Range
	// Origins is each choice's knot, for a spline.
	Origins []float64
}

// A Spelling is a text that means a choice.
type Spelling struct {
	Text   string
	Choice int
}

// A Range is the numbers from Low to High, with both, that mean a choice.
type Range struct {
	Low, High float64
	Choice    int
}

// levels returns the selector of a factor. v.Levels may end with one that has no share: the training average.
func (b *builder) levels(v *formula.Variable) Selector {
	s := Selector{Count: len(v.Levels), Missing: None, Unseen: None, Text: v.Text, Expr: v.Expr}
	seen := v.Levels[:len(v.Shares)]
	if b.unseenMean {
		s.Unseen = len(seen)
	}
	if b.Inputs.Fills {
		if s.Missing = slices.Index(seen, formula.MissingLevel); s.Missing < 0 {
			s.Missing = len(seen)
		}
	}
	for level, name := range seen {
		if v.Expr == nil {
			s.Spellings = append(s.Spellings, Spelling{name, level})
		} else if value, err := strconv.ParseFloat(name, 64); err == nil {
			s.Ranges = append(s.Ranges, rangeOf(value, level))
		}
	}
	for _, text := range slices.Sorted(maps.Keys(v.Spellings)) {
		s.Spellings = append(s.Spellings, Spelling{text, v.Spellings[text]})
	}
	s.Spellings = slices.DeleteFunc(s.Spellings, func(s Spelling) bool { return b.Missing.Has([]byte(s.Text)) })
	slices.SortFunc(s.Ranges, func(a, b Range) int { return cmp.Compare(a.High, b.High) })
	return s
}

// rangeOf returns the numbers that share a level's name, which has 15 digits unless it is whole.
func rangeOf(value float64, level int) Range {
	if value == math.Trunc(value) && math.Abs(value) < 1e18 {
		return Range{value, value, level}
	}
	half := math.Pow(10, math.Floor(math.Log10(math.Abs(value)))-14) / 2
	return Range{value - half, value + half, level}
}

// pieces returns the selector of a spline's pieces.
func pieces(v *formula.Variable) Selector {
	knots := v.Spline.Knots
	s := Selector{Count: len(knots) + 1, Missing: None, Unseen: None, Expr: v.Expr, Filled: true, Origins: slices.Concat(knots[:1], knots)}
	low := math.Inf(-1)
	for piece, high := range append(slices.Clip(knots), math.Inf(1)) {
		s.Ranges, low = append(s.Ranges, Range{low, high, piece}), math.Nextafter(high, math.Inf(1))
	}
	return s
}
