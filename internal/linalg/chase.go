package linalg

import (
	"slices"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A band is the lower triangle of a symmetric band matrix, with room for a bulge as wide again.
type band []float64

const bandStride = 2 * bandWidth

func newBand(n int) band { return make(band, (n+1)*(bandStride+1)) }

// block returns a view, of which only the elements on or below the matrix's diagonal may be used.
func (b band) block(i, j, rows, cols int) Dense {
	return Dense{Rows: rows, Cols: cols, Stride: bandStride, Data: b[(i+1)*bandStride+j:]}
}

// A sweep is the reflections that made one row of a band tridiagonal, and then chased the bulge that this
// raised up the band. Each acts on bandWidth coordinates, counting back from the last, so their vectors lie side by side.
type sweep struct{ u, tau []float64 }

// reflection returns the k-th of the sweep's reflections, and the first coordinate that it acts on.
func (s sweep) reflection(k int) (first int, u []float64) {
	end := len(s.u) - k*bandWidth
	first = max(end-bandWidth, 0)
	return first, s.u[first:end]
}

// chase reduces the band to a tridiagonal matrix, from its last row up.
//
// A sweep's k-th reflection waits only for the one after it in the sweep before. So a convoy of sweeps
// moves up the band together, where it stays in the cache, and another worker's convoy follows behind.
func (b band) chase(t team.Team, diagonal, offDiagonal []float64) []sweep {
	const convoy = 8
	n := len(diagonal)
	sweeps, vectors := make([]sweep, n), Make[float64](n*n/2)
	for s := range sweeps {
		row := n - 1 - s
		sweeps[s], vectors = sweep{u: vectors[:row], tau: make([]float64, ceilDiv(row, bandWidth))}, vectors[row:]
	}
	convoys := slices.Collect(slices.Chunk(sweeps, convoy))
	moved := make([]chan struct{}, len(convoys)+1) // each step of the convoy before, until it has finished
	for c := range moved {
		moved[c] = make(chan struct{}, n/bandWidth+convoy+1)
	}
	close(moved[0])
	t.Each(len(convoys), func(_, c int) {
		defer close(moved[c+1])
		for step := -convoy; step < len(convoys[c][0].tau)+convoy-1; step++ {
			if <-moved[c]; step < 0 {
				continue
			}
			for place, s := range convoys[c] {
				if k := step - place; k >= 0 && k < len(s.tau) {
					b.reflect(s, k)
				}
			}
			moved[c+1] <- struct{}{}
		}
	})
	for i := range diagonal {
		if diagonal[i] = b.block(i, i, 1, 1).Data[0]; i > 0 {
			offDiagonal[i-1] = b.block(i, i-1, 1, 1).Data[0]
		}
	}
	return sweeps
}

// reflect finds and applies a sweep's k-th reflection, once it has raised the bulge of the one before.
func (b band) reflect(s sweep, k int) {
	first, u := s.reflection(k)
	block, last := b.block(first+len(u), first, 1, len(u)), len(u)-1
	if k > 0 {
		_, before := s.reflection(k - 1)
		block.Rows = len(before)
		reflectColumns(block, before, s.tau[k-1])
	}
	row := block.Row(block.Rows - 1)
	row[last], s.tau[k] = householder(row[last], row[:last])
	copy(u, row)
	clear(row[:last])
	u[last] = 1
	reflectEach(block.View(0, 0, block.Rows-1, len(u)), u, s.tau[k])
	reflectBoth(b.block(first, first, len(u), len(u)), u, s.tau[k])
}

// reflectColumns multiplies a block on the left by I − tau·u·uᵀ.
func reflectColumns(block Dense, u []float64, tau float64) {
	var memory [bandWidth]float64
	sums := memory[:block.Cols]
	simd.AddRows(sums, block.Data, block.Stride, u)
	for i, share := range u {
		simd.Axpy(-tau*share, sums, block.Row(i))
	}
}

// reflectBoth multiplies a symmetric block on both sides by I − tau·u·uᵀ.
func reflectBoth(block Dense, u []float64, tau float64) {
	var memory [bandWidth]float64
	w := memory[:len(u)]
	simd.AddSymmetricRows(w, block.Data, block.Stride, 0, len(u), u)
	finishUpdate(w, u, tau)
	for i := range u {
		row := block.Data[i*block.Stride:][:i+1]
		simd.Axpy(-u[i], w[:i+1], row)
		simd.Axpy(-w[i], u[:i+1], row)
	}
}

// applySweeps reflects each row by the sweeps, in their order or else in reverse.
func applySweeps(t team.Team, sweeps []sweep, rows Dense, reverse bool) {
	if sweeps == nil {
		return
	}
	order := slices.All(sweeps)
	if reverse {
		order = slices.Backward(sweeps)
	}
	t.Each(rows.Rows, func(_, r int) {
		for _, s := range order {
			for k, tau := range s.tau {
				first, u := s.reflection(k)
				y := rows.Row(r)[first:][:len(u)]
				simd.Axpy(-tau*simd.Dot(u, y), u, y)
			}
		}
	})
}
