package document

import "github.com/ridge/ridge/internal/formula"

// An expr is one of: an input, a constant, an operation on others, or a column of a variable.
type expr struct {
	Input    string     `json:"input,omitempty"`
	Constant *float64   `json:"constant,omitempty"`
	Op       formula.Op `json:"op,omitempty"`
	Args     []*expr    `json:"args,omitempty"`
	Variable *int       `json:"variable,omitempty"`
	Column   *int       `json:"column,omitempty"`
}

// A variable turns one value into several columns.
type variable struct {
	Name        string               `json:"name"`
	Kind        formula.Kind         `json:"kind"`
	Of          *expr                `json:"of"`
	Levels      []string             `json:"levels,omitempty"`
	Shares      []float64            `json:"shares,omitempty"`
	Spellings   map[string]int       `json:"spellings,omitempty"`
	Degree      int                  `json:"degree,omitempty"`
	Polynomials *formula.Polynomials `json:"polynomials,omitempty"`
	Spline      *formula.Spline      `json:"spline,omitempty"`
}

type term struct {
	Name    string  `json:"name"`
	Product []*expr `json:"product"`
}

func expression(side *formula.Side, x *formula.Expr) *expr {
	switch x.Op {
	case formula.Input:
		return &expr{Input: side.Numbers[x.Input]}
	case formula.Constant:
		return &expr{Constant: new(x.Value)}
	}
	e := &expr{Op: x.Op}
	for _, arg := range x.Args {
		e.Args = append(e.Args, expression(side, arg))
	}
	return e
}

func terms(encoding *formula.Encoding) (variables []variable, terms []term) {
	side, positions := &encoding.Right, map[*formula.Variable]int{}
	for i := range side.Variables {
		v := &side.Variables[i]
		if v.Kind == formula.Numeric {
			continue
		}
		var of *expr
		if v.Expr == nil {
			of = &expr{Input: side.Texts[v.Text]}
		} else {
			of = expression(side, v.Expr)
		}
		positions[v] = len(variables)
		variables = append(variables, variable{v.Name, v.Kind, of, v.Levels, v.Shares, v.Spellings, v.Degree, v.Polynomials, v.Spline})
	}
	names := encoding.Terms()
	terms = make([]term, 0, len(names))
	for product := range side.Products() {
		t := term{Name: names[len(terms)]}
		for _, c := range product {
			if c.Variable.Kind == formula.Numeric {
				t.Product = append(t.Product, expression(side, c.Variable.Expr))
			} else {
				t.Product = append(t.Product, &expr{Variable: new(positions[c.Variable]), Column: new(c.Column)})
			}
		}
		terms = append(terms, t)
	}
	return variables, terms
}
