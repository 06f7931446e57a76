package iterative

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// Each unpenalised term costs a step to eliminate.
const mostUnpenalised = 500

// An elimination solves for the unpenalised terms exactly, which leaves a system in the others.
type elimination struct {
	regression *regression
	terms      []int
	rows       linalg.Dense // those of ZᵀWZ that belong to the terms
	cholesky   linalg.Dense // of the terms' own block
}

// newElimination returns nil if the unpenalised terms are too many, or nearly dependent.
func newElimination(g *regression, bytes int64) *elimination {
	terms, all := g.unpenalised(), len(g.right)
	if len(terms) > mostUnpenalised || int64(8*len(terms)*all) > bytes {
		return nil
	}
	e := &elimination{g, terms, linalg.New(len(terms), all), linalg.New(len(terms), len(terms))}
	if len(terms) == 0 {
		return e
	}
	unit := make([]float64, all)
	for k, j := range terms {
		unit[j] = 1
		g.multiply(unit, e.rows.Row(k))
		unit[j] = 0
		for l, other := range terms {
			e.cholesky.Set(k, l, e.rows.At(k, other))
		}
	}
	norm := linalg.SymmetricNorm1(e.cholesky)
	if linalg.Cholesky(g.team, e.cholesky) != nil || linalg.CholeskyCondition(e.cholesky, norm)*rounding > tolerance {
		return nil
	}
	return e
}

// fit sets the unpenalised part of u to solve those terms' equations for the given right side.
func (e *elimination) fit(right, u []float64) {
	e.solve(u, func(k int) float64 { return right[e.terms[k]] })
}

// complete sets u to v, which is 0 in the unpenalised terms, and then those so that they cancel as much of Z·v as they can.
func (e *elimination) complete(v, u []float64) {
	copy(u, v)
	e.solve(u, func(k int) float64 { return -simd.Dot(e.rows.Row(k), v) })
}

func (e *elimination) solve(u []float64, right func(k int) float64) {
	if len(e.terms) == 0 {
		return
	}
	values := make([]float64, len(e.terms))
	for k := range values {
		values[k] = right(k)
	}
	linalg.CholeskySolve(e.regression.team.Solo(), e.cholesky, linalg.Of(1, len(values), values))
	for k, j := range e.terms {
		u[j] = values[k]
	}
}
