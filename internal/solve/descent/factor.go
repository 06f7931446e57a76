package descent

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Factor is the Cholesky factor of the cross products of a changing set of
// terms, with a shift added to each diagonal element. The zero Factor has no terms.
type Factor struct {
	order    int
	l        linalg.Dense // in the lower triangle of its leading block
	diagonal []float64    // of L·Lᵀ
	// products holds the unshifted products in the same way, if shifts may change.
	products linalg.Dense
	shifting bool
}

// A term is dependent if the terms before it leave less than the first share of
// its sum of squares. Up to the second, what they leave may still be only rounding.
const dependentShare, doubtfulShare = 1e-13, 1e-6

func (f *Factor) clear(shifting bool) {
	f.order, f.diagonal, f.shifting = 0, f.diagonal[:0], shifting
}

func (f *Factor) lower() linalg.Dense { return f.l.View(0, 0, f.order, f.order) }

// grown returns m, or a copy of its leading triangle in a square with room for more rows.
func (f *Factor) grown(m linalg.Dense, more int) linalg.Dense {
	if f.order+more <= m.Rows {
		return m
	}
	room := (f.order+more)*3/2&^15 + 24 // an odd number of cache lines to a row
	larger := linalg.New(room, room)
	for i := range f.order {
		copy(larger.Row(i), m.Row(i)[:i+1])
	}
	return larger
}

// Append adds terms, given each one's products with the present terms and then
// with the new ones, and its shift. It stops at the first dependent term, and returns how many it added.
func (f *Factor) Append(t team.Team, products linalg.Dense, shifts []float64) int {
	old, count := f.order, products.Rows
	if f.l = f.grown(f.l, count); f.shifting {
		f.products = f.grown(f.products, count)
	}
	for i := range count {
		row := products.Row(i)[:old+i+1]
		if f.shifting {
			copy(f.products.Row(old+i), row)
		}
		f.load(old+i, row, shifts[i])
	}
	return f.extend(t, count)
}

// load readies row i for extend.
func (f *Factor) load(i int, products []float64, shift float64) {
	copy(f.l.Row(i), products)
	f.diagonal = append(f.diagonal[:i], products[i]+shift)
	f.l.Set(i, i, f.diagonal[i])
}

// extend factorises loaded rows up to the first that is dependent, and returns how many that is.
func (f *Factor) extend(t team.Team, count int) int {
	const blocked = 8 // rows
	old := f.order
	if count < blocked {
		for f.order < old+count && f.extendByOne() {
		}
		return f.order - old
	}
	below, corner := f.l.View(old, 0, count, old), f.l.View(old, old, count, count)
	if old > 0 {
		linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, f.lower(), below)
		linalg.Syrk(t, -1, below, linalg.AsIs, 1, corner)
	}
	if failed, ok := errors.AsType[*linalg.PivotError](linalg.Cholesky(t, corner)); ok {
		count = failed.Pivot
	}
	for f.order < old+count && f.independent(f.order) {
		f.order++
	}
	return f.order - old
}

func (f *Factor) extendByOne() bool {
	i, row := f.order, f.l.Row(f.order)
	f.forward(row[:i])
	if row[i] = math.Sqrt(row[i] - simd.SumSquares(row[:i])); !f.independent(i) {
		return false
	}
	f.order++
	return true
}

// share returns the part of term i's sum of squares that the terms before it leave.
func (f *Factor) share(i int) float64 { return f.l.At(i, i) * f.l.At(i, i) / f.diagonal[i] }

// independent judges row i. Its pivot is the squared length of the term less
// its regression on those before, so the rounding grows with that regression's coefficients.
func (f *Factor) independent(i int) bool {
	if share := f.share(i); !(share > dependentShare) || share > doubtfulShare {
		return share > doubtfulShare
	}
	coefficients := slices.Clone(f.l.Row(i)[:i])
	f.backward(coefficients)
	simd.MulElem(coefficients, coefficients, coefficients)
	return f.l.At(i, i)*f.l.At(i, i) > 4*rounding*simd.Dot(coefficients, f.diagonal)
}

// reshift factorises again with other shifts, and reports whether it could.
func (f *Factor) reshift(t team.Team, shifts []float64) bool {
	if !f.shifting {
		return false
	}
	for i, shift := range shifts {
		f.load(i, f.products.Row(i)[:i+1], shift)
	}
	count := f.order
	f.order = 0
	return f.extend(t, count) == count
}

func (f *Factor) leastShare() float64 {
	least := 1.0
	for i := range f.order {
		least = min(least, f.share(i))
	}
	return least
}

// Remove takes out term k. The rows below move up, and plane rotations fold their column k into the rest.
func (f *Factor) Remove(k int) {
	f.order--
	f.diagonal = slices.Delete(f.diagonal, k, k+1)
	cosines, sines := make([]float64, 0, f.order-k), make([]float64, 0, f.order-k)
	for i := k; i < f.order; i++ {
		if f.shifting {
			from, to := f.products.Row(i+1), f.products.Row(i)
			copy(to, from[:k])
			copy(to[k:], from[k+1:i+2])
		}
		from, to := f.l.Row(i+1), f.l.Row(i)
		copy(to, from[:k])
		spill := rotate(cosines, sines, from[k], from[k+1:], to[k:])
		to[i] = math.Hypot(from[i+1], spill)
		cosines, sines = append(cosines, from[i+1]/to[i]), append(sines, spill/to[i])
	}
}

// rotate turns each element of from in turn against spill, and returns what is left of that.
func rotate(cosines, sines []float64, spill float64, from, to []float64) float64 {
	sines, from, to = sines[:len(cosines)], from[:len(cosines)], to[:len(cosines)]
	for j, c := range cosines {
		s, v := sines[j], from[j]
		to[j], spill = c*v+s*spill, c*spill-s*v
	}
	return spill
}

// forward replaces x by L⁻¹x.
func (f *Factor) forward(x []float64) {
	for i := range x {
		row := f.l.Row(i)
		x[i] = (x[i] - simd.Dot(row[:i], x)) / row[i]
	}
}

// backward replaces x by L⁻ᵀx.
func (f *Factor) backward(x []float64) {
	for i := len(x) - 1; i >= 0; i-- {
		row := f.l.Row(i)
		x[i] /= row[i]
		simd.Axpy(-x[i], row[:i], x)
	}
}

// Solve returns (L·Lᵀ)⁻¹b.
func (f *Factor) Solve(b []float64) []float64 {
	x := slices.Clone(b)
	f.forward(x)
	f.backward(x)
	return x
}

// inverseDiagonal returns the diagonal of (L·Lᵀ)⁻¹.
func (f *Factor) inverseDiagonal(t team.Team) []float64 {
	inverse, diagonal := f.lower().Clone(), make([]float64, f.order)
	linalg.InvertTriangular(t, inverse)
	for i := range f.order {
		row := inverse.Row(i)[:i+1]
		simd.MulElem(row, row, row)
		simd.Axpy(1, row, diagonal)
	}
	return diagonal
}
