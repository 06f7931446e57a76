package linalg

import (
	"math"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Tridiagonalize factorises the symmetric matrix whose lower triangle is in a. The result takes over all of a's memory.
//
// Rows are eliminated from the last, so that each reflection's vector is a row and what
// remains is the leading block. Updates are held back and applied a panel at a time, as in
// Dongarra, Sorensen and Hammarling, "Block reduction of matrices to condensed forms" (1989).
func Tridiagonalize(t team.Team, a Dense) *Tridiagonal {
	n := a.Rows
	f := newTridiagonal(a)
	if n == 0 {
		return f
	}
	r := newReduction(f, panelRows)
	defer r.memory.release()
	for size := n; size > 0 && t.Err() == nil; {
		rows := (size-1)%panelRows + 1
		r.reducePanel(t, size, rows)
		size -= rows
	}
	return f
}

func newTridiagonal(a Dense) *Tridiagonal {
	return &Tridiagonal{Diagonal: make([]float64, a.Rows), OffDiagonal: make([]float64, max(a.Rows-1, 0)), vectors: a, tau: make([]float64, a.Rows)}
}

const (
	panelRows      = 16  // rows eliminated between updates of the matrix
	productPieces  = 8   // pieces of each product with the matrix
	smallestShared = 384 // size from which that product is cut into pieces
)

// A reduction holds the matrix a − pairsᵀ·swapped, where a is the leading block of f.vectors.
type reduction struct {
	f       *Tridiagonal
	pairs   Dense // u₀, w₀, u₁, w₁, …
	swapped Dense // w₀, u₀, w₁, u₁, …
	held    int   // rows of those in use
	u       []float64
	partial Dense // each piece's share of the product with u
	memory  *buffer[float64]
}

func newReduction(f *Tridiagonal, rows int) *reduction {
	n := len(f.Diagonal)
	stride := roundUp(n, 16) + 8
	r := &reduction{f: f, memory: borrow[float64]((4*rows + productPieces) * stride)}
	all := Of(4*rows+productPieces, stride, r.memory.data)
	r.pairs, r.swapped = all.View(0, 0, 2*rows, n), all.View(2*rows, 0, 2*rows, n)
	r.partial = all.View(4*rows, 0, productPieces, n)
	return r
}

// reducePanel eliminates the last rows of the leading block of the given size, and updates the rest.
func (r *reduction) reducePanel(t team.Team, size, rows int) {
	multiply := r.multiplyAlone
	var workers *crew
	if size >= smallestShared {
		workers = newCrew(t, productPieces, r.multiplyPiece)
		multiply = func(w []float64) { r.multiplyTogether(workers, w) }
	}
	r.held = 0
	for i := size - 1; i >= size-rows; i-- {
		r.eliminate(i, multiply)
	}
	if workers != nil {
		workers.dismiss()
	}
	r.update(t, size-rows)
}

// update applies what is held to the leading block of the given size.
func (r *reduction) update(t team.Team, rest int) {
	newProduct(-1, r.pairs.View(0, 0, r.held, rest), Transposed, r.swapped.View(0, 0, r.held, rest), AsIs,
		1, r.f.vectors.View(0, 0, rest, rest), true).compute(t)
}

// eliminate reflects row i onto its subdiagonal.
func (r *reduction) eliminate(i int, multiply func(w []float64)) {
	f, row := r.f, r.f.vectors.Row(i)
	var column [2 * panelRows]float64
	for k := range r.held {
		column[k] = -r.swapped.At(k, i)
	}
	simd.AddRows(row[:i+1], r.pairs.Data, r.pairs.Stride, column[:r.held])
	f.Diagonal[i] = row[i]
	clear(row[i:min(len(row), i+reflectorBlock)])
	if i == 0 {
		return
	}
	f.OffDiagonal[i-1], f.tau[i] = householder(row[i-1], row[:i-1])
	if row[i-1] = 0; f.tau[i] == 0 {
		return
	}
	row[i-1] = 1
	r.hold(row[:i], f.tau[i], multiply)
}

// finishUpdate turns w = A·u into the w for which reflecting A on both sides gives A − u·wᵀ − w·uᵀ.
func finishUpdate(w, u []float64, tau float64) {
	simd.Scale(tau, w)
	simd.Axpy(-tau/2*simd.Dot(w, u), u, w)
}

// hold adds a reflection to the held updates. multiply gives the matrix's product with its vector.
func (r *reduction) hold(vector []float64, tau float64, multiply func(w []float64)) {
	u, w := r.pairs.Row(r.held)[:len(vector)], r.pairs.Row(r.held + 1)[:len(vector)]
	copy(u, vector)
	r.u = u
	multiply(w)
	finishUpdate(w, u, tau)
	copy(r.swapped.Row(r.held), w)
	copy(r.swapped.Row(r.held+1), u)
	r.held += 2
}

// multiplyAlone sets w to the product of the matrix with u.
func (r *reduction) multiplyAlone(w []float64) {
	clear(w)
	simd.AddSymmetricRows(w, r.f.vectors.Data, r.f.vectors.Stride, 0, len(w), r.u)
	r.subtractHeld(w)
}

// subtractHeld subtracts the product of the held updates with u from w.
func (r *reduction) subtractHeld(w []float64) {
	var dots [2 * max(panelRows, bandWidth)]float64
	simd.DotRows(dots[:r.held], r.pairs.Data, r.pairs.Stride, r.u)
	for k := 0; k < r.held; k += 2 {
		dots[k], dots[k+1] = -dots[k+1], -dots[k]
	}
	simd.AddRows(w, r.pairs.Data, r.pairs.Stride, dots[:r.held])
}

// pieceEnd returns the row at which a piece of the triangle ends. The pieces have
// equal areas, counting the held updates, which the first one takes.
func (r *reduction) pieceEnd(piece int) int {
	n := len(r.u)
	if piece == productPieces-1 {
		return n
	}
	held := float64(2 * r.held * n)
	area := (float64(n*n)/2+held)*float64(piece+1)/productPieces - held
	return int(math.Sqrt(2*max(area, 0))) &^ 7
}

// pieceLength returns how much of the product a piece adds to.
func (r *reduction) pieceLength(piece int) int {
	if piece == 0 {
		return len(r.u)
	}
	return r.pieceEnd(piece)
}

func (r *reduction) multiplyPiece(piece int) {
	share := r.partial.Row(piece)[:r.pieceLength(piece)]
	clear(share)
	simd.AddSymmetricRows(share, r.f.vectors.Data, r.f.vectors.Stride, r.pieceEnd(piece-1), r.pieceEnd(piece), r.u)
	if piece == 0 {
		r.subtractHeld(share)
	}
}

func (r *reduction) multiplyTogether(workers *crew, w []float64) {
	workers.run()
	copy(w, r.partial.Row(0))
	for piece := 1; piece < productPieces; piece++ {
		share := r.partial.Row(piece)[:r.pieceLength(piece)]
		simd.Add(w[:len(share)], w, share)
	}
}
