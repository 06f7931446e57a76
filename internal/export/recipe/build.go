package recipe

import (
	"fmt"

	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

var solo team.Team

// A builder gathers the terms that differ only in their levels into one summand.
type builder struct {
	*Recipe
	unseenMean bool
	selectors  map[*formula.Variable]int
	summands   map[string]int // by their selectors and numeric components
	bases      map[*formula.Variable][]*formula.Expr
}

// build returns the recipe of constants + slopes·terms, for slopes of sums × terms.
func build(m *model.Model, constants []float64, slopes linalg.Dense, unseenMean bool) *Recipe {
	encoding := m.Encoding
	if unseenMean || encoding.Right.Fills {
		encoding, slopes = encoding.WithAverages(slopes)
	}
	side := &encoding.Right
	b := builder{
		Recipe: &Recipe{Inputs: side, Missing: cell.NewTokens(m.Reading.NA), Constants: constants}, unseenMean: unseenMean,
		selectors: map[*formula.Variable]int{}, summands: map[string]int{}, bases: map[*formula.Variable][]*formula.Expr{},
	}
	term, weights := 0, make([]float64, len(constants))
	for product := range side.Products() {
		for k := range weights {
			weights[k] = slopes.At(k, term)
		}
		if product[0].Variable.Kind == formula.Smoothed { // never part of an interaction
			b.addCurve(product[0], weights)
		} else {
			b.addTerm(product, weights)
		}
		term++
	}
	// A factor of one level has no term, and yet a row that has another gets no prediction.
	for i := range side.Variables {
		if _, used := b.selectors[&side.Variables[i]]; !used && side.Variables[i].Kind == formula.Factor {
			b.addTerm([]formula.Component{{Variable: &side.Variables[i]}}, make([]float64, len(constants)))
		}
	}
	return b.Recipe
}

func (b *builder) addTerm(product []formula.Component, weights []float64) {
	var selectors []int
	var numeric []formula.Component
	key, at, cells := "", 0, 1
	for _, c := range product {
		if c.Variable.Kind != formula.Factor {
			numeric, key = append(numeric, c), key+fmt.Sprintf("%d %q %d;", c.Variable.Expr.Input, c.Variable.Name, c.Column)
			continue
		}
		selectors = append(selectors, b.selector(c.Variable, b.levels))
		at, cells = at+c.Column*cells, cells*len(c.Variable.Levels)
	}
	table := b.summand(key, selectors, cells, func() (value *formula.Expr) {
		for _, c := range numeric {
			value = times(value, b.column(c))
		}
		return value
	})
	simd.Axpy(1, weights, table.Row(at))
}

// addCurve adds a column of a spline. All its curves add up to one cubic on each piece.
func (b *builder) addCurve(c formula.Component, weights []float64) {
	if c.Column == 0 {
		b.addTerm([]formula.Component{c}, weights)
		return
	}
	spline, selector := c.Variable.Spline, b.selector(c.Variable, pieces)
	t := apply(formula.Divide, &formula.Expr{Op: PastKnot, Input: selector}, constant(spline.Span()))
	var value *formula.Expr
	for power := range 4 {
		table := b.summand(fmt.Sprint(power), []int{selector}, len(spline.Pieces), func() *formula.Expr { return value })
		for piece, curves := range spline.Pieces {
			simd.Axpy(curves[c.Column-1][power], weights, table.Row(piece))
		}
		value = times(value, t)
	}
}

// selector returns the position of a variable's selector, making it if it is new.
func (b *builder) selector(v *formula.Variable, create func(*formula.Variable) Selector) int {
	position, ok := b.selectors[v]
	if !ok {
		position = len(b.Selectors)
		b.selectors[v], b.Selectors = position, append(b.Selectors, create(v))
	}
	return position
}

// summand returns the weights of the summand with these selectors and this key, making it if it is new.
func (b *builder) summand(key string, selectors []int, cells int, value func() *formula.Expr) linalg.Dense {
	key += fmt.Sprint(selectors)
	position, ok := b.summands[key]
	if !ok {
		position = len(b.Summands)
		b.summands[key] = position
		b.Summands = append(b.Summands, Summand{value(), selectors, linalg.New(cells, len(b.Constants))})
	}
	return b.Summands[position].Weights
}
