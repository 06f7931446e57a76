package sql

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ridge/ridge/internal/export/recipe"
	"github.com/ridge/ridge/internal/formula"
)

// Engines refuse an expression that is about 1,000 operations deep.
const (
	maxDepth = 500
	runSize  = 32 // the most items that are added in a row
	// maxLength bounds one function of the inputs, which can repeat its arguments.
	maxLength = 1 << 24
)

// refuse notes the first thing that SQL cannot express.
func (q *query) refuse(format string, args ...any) {
	if q.err == nil {
		q.err = &recipe.UnsupportedError{Format: "SQL", Feature: fmt.Sprintf(format, args...)}
	}
}

func (q *query) quoted(text, mark string) string {
	if strings.ContainsRune(text, 0) {
		q.refuse("the NUL character in %q", text)
	}
	return mark + strings.ReplaceAll(text, mark, mark+mark) + mark
}

func (q *query) identifier(name string) string { return q.quoted(name, `"`) }

func (q *query) text(value string) string { return q.quoted(value, "'") }

// number has an exponent, which makes it floating-point, and brackets if it is negative, since "--" begins a comment.
func number(value float64) string {
	text := strconv.FormatFloat(value, 'g', -1, 64)
	if !strings.Contains(text, "e") {
		text += "e0"
	}
	if text[0] == '-' {
		return "(" + text + ")"
	}
	return text
}

// sum adds items in nested runs, so that its depth grows with the logarithm of their number.
func sum(items []string, plus string) string {
	for len(items) > runSize {
		var runs []string
		for first := 0; first < len(items); first += runSize {
			runs = append(runs, "("+strings.Join(items[first:min(first+runSize, len(items))], plus)+")")
		}
		items = runs
	}
	return strings.Join(items, plus)
}

var functions = map[formula.Op]string{
	formula.Negate: "(-%s)", formula.Log: "LN(%s)", formula.Log10: "LOG10(%s)", formula.Log2: "(LN(%s) / LN(2e0))",
	formula.Exp: "EXP(%s)", formula.Sqrt: "SQRT(%s)", formula.Abs: "ABS(%s)", formula.Sin: "SIN(%s)", formula.Cos: "COS(%s)",
	// 1 + x would round away the digits of a small x.
	formula.Log1p: "CASE WHEN ABS(%[1]s) < 1e-5 THEN %[1]s * (1e0 - %[1]s * (0.5e0 - %[1]s / 3e0)) ELSE LN(1e0 + %[1]s) END",
}

// precedence ranks the operators that are written between their arguments. Any other has 0.
var precedence = map[formula.Op]int{formula.Add: 1, formula.Subtract: 1, formula.Multiply: 2, formula.Divide: 2}

// expression returns x as an operand. input names an input's column.
func (q *query) expression(x *formula.Expr, input func(int) string, depth int) string {
	text := q.bare(x, input, depth)
	if len(text) > maxLength {
		q.refuse("functions nested as deeply as this formula's")
		return ""
	}
	if precedence[x.Op] > 0 {
		return "(" + text + ")"
	}
	return text
}

// bare is expression without the outer brackets, of which old parsers can hold only about a hundred.
func (q *query) bare(x *formula.Expr, input func(int) string, depth int) string {
	if depth > maxDepth {
		q.refuse("a term of more than %d operations in a row", maxDepth)
		return ""
	}
	operand := func(i int) string { return q.expression(x.Args[i], input, depth+1) }
	switch {
	case x.Op == formula.Input:
		return input(x.Input)
	case x.Op == formula.Constant:
		return number(x.Value)
	case x.Op == recipe.PastKnot:
		s := &q.Selectors[x.Input]
		knot := q.lookUp([]int{x.Input}, func(piece int) float64 { return s.Origins[piece] })
		return "(" + q.expression(s.Expr, input, depth+1) + " - " + knot + ")"
	case x.Op == formula.Power:
		return "POWER(" + operand(0) + ", " + operand(1) + ")"
	case len(x.Args) == 1:
		return fmt.Sprintf(functions[x.Op], operand(0))
	case precedence[x.Args[0].Op] >= precedence[x.Op]:
		return q.bare(x.Args[0], input, depth+1) + " " + string(x.Op) + " " + operand(1)
	}
	return operand(0) + " " + string(x.Op) + " " + operand(1)
}
