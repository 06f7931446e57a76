package linalg

import (
	"errors"

	"github.com/ridge/ridge/internal/team"
)

// ErrNoConvergence means that a decomposition failed, which takes a NaN or an infinity in the matrix.
var ErrNoConvergence = errors.New("the matrix decomposition did not converge")

// SymEigen returns the eigenvalues, ascending, and the eigenvectors, as rows,
// of the symmetric matrix whose lower triangle is in a. It destroys a.
func SymEigen(t team.Team, a Dense) (values []float64, vectors Dense, err error) {
	return Tridiagonalize(t, a).Eigen(t)
}

// Tridiagonal is the factorisation A = Q·T·Qᵀ of a symmetric matrix, with Q orthogonal and T tridiagonal.
// Its methods leave it unchanged.
type Tridiagonal struct {
	Diagonal, OffDiagonal []float64 // of T

	// Qᵀ = H₀·H₁⋯, where Hᵢ = I − tauᵢ·uᵢ·uᵢᵀ and uᵢ is row i of vectors, up to its diagonal.
	// A block's worth of zeros follows in each row.
	vectors Dense
	tau     []float64
	// chase, where those reflections leave only a band, holds the rest of Q.
	chase []sweep
}

// ApplyQT replaces each row y of rows by Qᵀy.
func (f *Tridiagonal) ApplyQT(t team.Team, rows Dense) {
	f.reflect(t, rows, Transposed, false)
	applySweeps(t, f.chase, rows, false)
}

// ApplyQ replaces each row y of rows by Q·y.
func (f *Tridiagonal) ApplyQ(t team.Team, rows Dense) {
	applySweeps(t, f.chase, rows, true)
	f.reflect(t, rows, AsIs, false)
}

// FormQT fills a square of zeros with Qᵀ. It takes two thirds as long as ApplyQ would.
func (f *Tridiagonal) FormQT(t team.Team, square Dense) {
	square.setIdentity()
	applySweeps(t, f.chase, square, true)
	f.reflect(t, square, AsIs, f.chase == nil)
}

// reflect multiplies rows on the right by op(Qᵀ). Of an identity, a reflection changes only the rows that it reaches.
func (f *Tridiagonal) reflect(t team.Team, rows Dense, op Op, identity bool) {
	n := len(f.Diagonal)
	if rows.Cols != n {
		panic("linalg: the rows do not match the factorisation")
	}
	size := reflectorBlock
	if min(n, rows.Rows) < 4*reflectorBlock {
		size /= 2
	}
	blocks := ceilDiv(n, size)
	for block := range blocks {
		if op == AsIs {
			block = blocks - 1 - block
		}
		end := n - block*size
		first, changed := max(0, end-size), rows.Rows
		if identity {
			changed = end
		}
		reflectRows(t, rows.View(0, 0, changed, end), f.vectors.View(first, 0, end-first, end), f.tau[first:end], op)
	}
}

// Values returns the eigenvalues in ascending order.
func (f *Tridiagonal) Values(t team.Team) ([]float64, error) {
	values, _, err := f.Project(t, Dense{Cols: len(f.Diagonal)})
	return values, err
}

// Eigen returns the eigenvalues of A, ascending, and its eigenvectors as rows.
func (f *Tridiagonal) Eigen(t team.Team) (values []float64, vectors Dense, err error) {
	n := len(f.Diagonal)
	vectors = New(n, n)
	if values, err = divideAndConquer(t, f.Diagonal, f.OffDiagonal, newEigenvectors(vectors)); err != nil {
		return nil, Dense{}, err
	}
	f.ApplyQ(t, vectors)
	return values, vectors, t.Err()
}

// Project returns the eigenvalues of A, ascending, and the coordinates of each row of y in its eigenvectors:
// element (k, j) is the product of row k with eigenvector j. It never forms the eigenvectors, and leaves y unchanged.
func (f *Tridiagonal) Project(t team.Team, y Dense) (values []float64, coordinates Dense, err error) {
	coordinates = y.Clone()
	f.ApplyQT(t, coordinates)
	tracked := newProjections(t, coordinates)
	if values, err = divideAndConquer(t, f.Diagonal, f.OffDiagonal, tracked); err != nil {
		return nil, Dense{}, err
	}
	Transpose(t, tracked.rows.View(0, endColumns, y.Cols, y.Rows), coordinates)
	return values, coordinates, t.Err()
}
