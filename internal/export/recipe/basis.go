package recipe

import (
	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/formula"
)

func constant(value float64) *formula.Expr { return &formula.Expr{Op: formula.Constant, Value: value} }

func apply(op formula.Op, args ...*formula.Expr) *formula.Expr {
	return &formula.Expr{Op: op, Args: args}
}

// times returns x·y, where an x of nil stands for 1.
func times(x, y *formula.Expr) *formula.Expr {
	if x == nil {
		return y
	}
	return apply(formula.Multiply, x, y)
}

// column returns a column of a variable that is no factor. Of a spline it knows only the first.
func (b *builder) column(c formula.Component) *formula.Expr {
	switch v := c.Variable; {
	case v.Kind == formula.Orthogonal:
		if b.bases[v] == nil {
			b.bases[v] = polynomials(v.Expr, v.Polynomials)
		}
		return b.bases[v][c.Column]
	case c.Column > 0:
		return apply(formula.Power, v.Expr, constant(float64(c.Column+1)))
	default:
		return new(*v.Expr) // Products reuses the Expr of plain inputs
	}
}

// polynomials returns each polynomial of x as a product over its roots, which are the eigenvalues
// of the recurrence's leading Jacobi matrix (Golub and Welsch, Mathematics of Computation 23, 1969).
// The recurrence itself, written out as one expression, would grow exponentially with the degree.
func polynomials(x *formula.Expr, p *formula.Polynomials) []*formula.Expr {
	u := apply(formula.Divide, apply(formula.Subtract, x, constant(p.Centre)), constant(p.Scale))
	jacobi := mat.NewSymDense(len(p.Alpha), nil)
	var columns []*formula.Expr
	for j, alpha := range p.Alpha {
		if jacobi.SetSym(j, j, alpha); j > 0 {
			jacobi.SetSym(j-1, j, p.Norms[j])
		}
		var eigen mat.EigenSym
		if !eigen.Factorize(jacobi.SliceSym(0, j+1), false) {
			panic("recipe: the eigenvalues of a finite tridiagonal matrix did not converge")
		}
		column := constant(1 / p.Norms[0])
		for i, root := range eigen.Values(nil) {
			column = apply(formula.Divide, times(column, apply(formula.Subtract, u, constant(root))), constant(p.Norms[i+1]))
		}
		columns = append(columns, column)
	}
	return columns
}
