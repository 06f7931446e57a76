package formula

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A Component is one column of a variable: the indicator of Levels[Column], the
// power or polynomial of degree Column+1, or that column of a spline.
type Component struct {
	Variable *Variable
	Column   int
}

// Products yields each column of the side as the components whose product it
// is. What it yields is valid only until the next one.
func (s *Side) Products() iter.Seq[[]Component] {
	return func(yield func([]Component) bool) {
		plain := Variable{Kind: Numeric, Expr: &Expr{Op: Input}}
		var product []Component
		for _, effect := range s.Effects {
			for column := range s.width(effect) {
				product = product[:0]
				if effect.Product == nil {
					plain.Expr.Input = effect.First + column
					plain.Name = s.inputName(plain.Expr.Input)
					product = append(product, Component{Variable: &plain})
				}
				for _, coding := range effect.Product {
					v := &s.Variables[coding.Variable]
					width := v.width() - coding.Skip
					product = append(product, Component{v, coding.Skip + column%width})
					column /= width
				}
				if !yield(product) {
					return
				}
			}
		}
	}
}

// inputName returns a numeric input's name as it stands in a term.
func (s *Side) inputName(input int) string {
	if input < len(s.Alleles) {
		return s.Numbers[input]
	}
	return quote(s.Numbers[input])
}

// String returns the component's name, as R gives it.
func (c Component) String() string {
	switch v := c.Variable; {
	case v.Kind == Factor:
		return v.Name + v.Levels[c.Column]
	case v.Kind == Smoothed || v.Degree > 1:
		return v.Name + strconv.Itoa(c.Column+1)
	default:
		return v.Name
	}
}

// Terms returns the names of the terms, without the intercept. It builds them on each call.
func (e *Encoding) Terms() []string {
	terms := make([]string, 0, e.Right.Width())
	var parts []string
	for product := range e.Right.Products() {
		parts = parts[:0]
		for _, component := range product {
			parts = append(parts, component.String())
		}
		terms = append(terms, strings.Join(parts, ":"))
	}
	return terms
}

// Targets returns the names of the targets. A plain column's name has no backticks.
func (e *Encoding) Targets() []string {
	var targets []string
	for _, effect := range e.Left.Effects {
		if effect.Product == nil {
			targets = append(targets, e.Left.Numbers[effect.First:][:effect.Count]...)
			continue
		}
		switch v := e.Left.Variables[effect.Product[0].Variable]; {
		case v.Expr == nil:
			targets = append(targets, e.Left.Texts[v.Text])
		case v.Expr.Op == Input:
			targets = append(targets, e.Left.Numbers[v.Expr.Input])
		default:
			targets = append(targets, v.Name)
		}
	}
	return targets
}

// Covariates lists the terms that are unpenalised by rule: in a model of
// genotypes, those that involve no variant.
func (e *Encoding) Covariates() []int {
	variants := len(e.Right.Alleles)
	if variants == 0 {
		return nil
	}
	isVariant := func(c Component) bool {
		for input := range c.Variable.Expr.inputs() {
			if input < variants {
				return true
			}
		}
		return false
	}
	var covariates []int
	term := 0
	for product := range e.Right.Products() {
		if !slices.ContainsFunc(product, isVariant) {
			covariates = append(covariates, term)
		}
		term++
	}
	return covariates
}
