package model

import (
	"sync"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Posterior gives the variance of a fit's linear prediction at a row of terms x.
// With u = x − Centre, fit k has the variance
//
//	σₖ² · (Base[k] + Σⱼ Diagonal[k][j]·uⱼ² + Σᵣ Weights[k][r]·(Basis[r]·u)²)
//
// The basis is shared, so many targets cost little more than one. A wide design
// needs the diagonal, since its basis spans only the training rows.
type Posterior struct {
	Centre   []float64    // terms
	Base     []float64    // fits
	Basis    linalg.Dense // rank × terms
	Weights  linalg.Dense // fits × rank
	Diagonal linalg.Dense // fits × terms, or empty
}

var varianceScratch = sync.Pool{New: func() any { return new([2]linalg.Dense) }}

// variances sets out (fits × rows) to the bracket above at each row of x.
func (p *Posterior) variances(t team.Team, x design.Matrix, out linalg.Dense) {
	rows, terms := x.Dims()
	step := min(pass.BlockRows(terms), rows)
	memory := varianceScratch.Get().(*[2]linalg.Dense)
	defer varianceScratch.Put(memory)
	memory[0], memory[1] = memory[0].Resized(step, terms), memory[1].Resized(step, p.Basis.Rows)
	scratch, projected := memory[0], memory[1]
	for k, base := range p.Base {
		for i := range rows {
			out.Set(k, i, base)
		}
	}
	for first := 0; first < rows && terms > 0; first += step {
		count := min(step, rows-first)
		u, sums := scratch.View(0, 0, count, terms), out.View(0, first, out.Rows, count)
		raw := x.Rows(first, count, u)
		for i := range count {
			simd.Sub(u.Row(i), raw.Row(i), p.Centre)
		}
		if p.Basis.Rows > 0 {
			along := projected.View(0, 0, count, p.Basis.Rows)
			linalg.Mul(t, 1, u, linalg.AsIs, p.Basis, linalg.Transposed, 0, along)
			addSquares(t, p.Weights, along, sums)
		}
		if p.Diagonal.Rows > 0 {
			addSquares(t, p.Diagonal, u, sums)
		}
	}
}

// addSquares adds Σⱼ weights[k][j]·values[i][j]² to sums[k][i]. It squares values in place.
func addSquares(t team.Team, weights, values, sums linalg.Dense) {
	for i := range values.Rows {
		simd.MulElem(values.Row(i), values.Row(i), values.Row(i))
	}
	linalg.Mul(t, 1, weights, linalg.AsIs, values, linalg.Transposed, 1, sums)
}
