package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// bandWidth is the number of diagonals below the main one that the first of two stages leaves.
const bandWidth = 64

// StagedOrder is the order from which a matrix outgrows the cache, so that TridiagonalizeInStages is the quicker.
const StagedOrder = 2800

// TridiagonalizeInStages is Tridiagonalize by way of a band matrix, as in Bischof, Lang and Sun,
// "A framework for symmetric band reduction" (2000). It reads the matrix once for each panel of rows and
// not for each row, but its Q is slow to apply to more than a few rows, so it does not suit Eigen.
func TridiagonalizeInStages(t team.Team, a Dense) *Tridiagonal {
	n := a.Rows
	f, band := newTridiagonal(a), newBand(n)
	r := newReduction(f, bandWidth)
	defer r.memory.release()
	images := New(bandWidth, n)
	for size := n; size > 0 && t.Err() == nil; size -= bandWidth {
		rest := max(size-bandWidth, 0)
		f.reflectPanel(t, rest, size, band)
		u, products := a.View(rest, 0, size-rest, rest), images.View(0, 0, size-rest, rest)
		mulSymmetric(t, u, a.View(0, 0, rest, rest), products)
		r.held = 0
		for k := u.Rows - 1; k >= 0 && rest > 0; k-- {
			r.hold(u.Row(k), f.tau[rest+k], func(w []float64) {
				copy(w, products.Row(k))
				r.subtractHeld(w)
			})
		}
		r.update(t, rest)
	}
	f.chase = band.chase(t, f.Diagonal, f.OffDiagonal)
	return f
}

// reflectPanel finds the reflections that bring the rows [first, end) into the band, and moves those rows to it.
func (f *Tridiagonal) reflectPanel(t team.Team, first, end int, band band) {
	const groupRows = 16 // whose reflections reach the rows above them together
	a := f.vectors
	for last := end; last > first; last -= groupRows {
		top := max(last-groupRows, first)
		for i := last - 1; i >= top; i-- {
			row, edge := a.Row(i), max(i-bandWidth, 0)
			row[edge], f.tau[i] = householder(row[edge], row[:edge])
			copy(band.block(i, edge, 1, i+1-edge).Row(0), row[edge:])
			clear(row[edge:min(len(row), i+reflectorBlock)])
			if f.tau[i] != 0 {
				row[edge] = 1
				reflectEach(a.View(top, 0, i-top, edge+1), row[:edge+1], f.tau[i])
			}
		}
		reflectRows(t, a.View(first, 0, top-first, first), a.View(top, 0, last-top, first), f.tau[top:last], Transposed)
	}
}

// reflectEach multiplies rows on the right by I − tau·u·uᵀ.
func reflectEach(rows Dense, u []float64, tau float64) {
	var dots [bandWidth]float64
	simd.DotRows(dots[:rows.Rows], rows.Data, rows.Stride, u)
	for i, dot := range dots[:rows.Rows] {
		simd.Axpy(-tau*dot, u, rows.Row(i))
	}
}

// mulSymmetric sets out = u·A for the symmetric A whose lower triangle is in a.
func mulSymmetric(t team.Team, u, a, out Dense) {
	const step = 384
	n := a.Rows
	t.Each(ceilDiv(n, step), func(_, piece int) {
		first, solo := piece*step, t.Solo()
		count := min(step, n-first)
		end := first + count
		memory := borrow[float64](count * count)
		defer memory.release()
		square, part := Of(count, count, memory.data), out.View(0, first, u.Rows, count)
		square.CopyFrom(a.View(first, first, count, count))
		Mirror(solo, square)
		Mul(solo, 1, u.View(0, first, u.Rows, count), AsIs, square, AsIs, 0, part)
		Mul(solo, 1, u.View(0, 0, u.Rows, first), AsIs, a.View(first, 0, count, first), Transposed, 1, part)
		Mul(solo, 1, u.View(0, end, u.Rows, n-end), AsIs, a.View(end, first, n-end, count), AsIs, 1, part)
	})
}
