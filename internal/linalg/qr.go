package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// qrRows is the most rows that are folded into R at once, so that a panel of their columns stays in cache.
const qrRows = 1024

// QRUpdate replaces the square upper-triangular r by the R of the Householder QR factorisation
// of r stacked on rows, which it may destroy. Start from zeros. The diagonal may have either sign.
func QRUpdate(t team.Team, r, rows Dense) {
	n := r.Rows
	if r.Cols != n || rows.Cols != n {
		panic("linalg: the shapes of a QR update do not match")
	}
	if n == 0 || rows.Rows == 0 {
		return
	}
	step := evenStep(rows.Rows, qrRows)
	stride := roundUp(step, 16) + 8 // aligned, and never a power of two
	memory := borrow[float64](n*stride + n)
	defer memory.release()
	for i := 0; i < rows.Rows && t.Err() == nil; i += step {
		columns := Dense{n, min(step, rows.Rows-i), stride, memory.data}
		Transpose(t, rows.View(i, 0, columns.Cols, n), columns)
		foldColumns(t, r, columns, memory.data[n*stride:][:n])
	}
}

// foldColumns reflects the columns, which are the rows of v, into r.
// Reflection i has the vector (eᵢ, vᵢ), where vᵢ is left in row i.
func foldColumns(t team.Team, r, v Dense, tau []float64) {
	n := r.Rows
	if n <= 12 {
		foldColumnsSingly(r, v, tau)
		return
	}
	h := min(halve(n), reflectorBlock)
	done, rest, corner := v.View(0, 0, h, v.Cols), v.View(h, 0, n-h, v.Cols), r.View(0, h, h, n-h)
	foldColumns(t, r.View(0, 0, h, h), done, tau[:h])

	memory := borrow[float64](h * n)
	w, l := Of(n-h, h, memory.data), reflectorTriangle(t, done, tau, memory.data[h*(n-h):])
	Transpose(t, corner, w)
	for i := range h {
		if tau[i] == 0 {
			w.View(0, i, w.Rows, 1).Zero()
		}
	}
	Mul(t, 1, rest, AsIs, done, Transposed, 1, w)
	SolveTriangular(t, Right, Transposed, l, w)
	Mul(t, -1, w, AsIs, done, AsIs, 1, rest)
	for i := range h {
		row := corner.Row(i)
		for j := range row {
			row[j] -= w.At(j, i)
		}
	}
	memory.release()
	foldColumns(t, r.View(h, h, n-h, n-h), rest, tau[h:])
}

func foldColumnsSingly(r, v Dense, tau []float64) {
	for i := range r.Rows {
		row := r.Row(i)
		row[i], tau[i] = householder(row[i], v.Row(i))
		for j := i + 1; j < len(row); j++ {
			w := tau[i] * (row[j] + simd.Dot(v.Row(i), v.Row(j)))
			row[j] -= w
			simd.Axpy(-w, v.Row(i), v.Row(j))
		}
	}
}
