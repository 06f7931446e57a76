package linalg

import (
	"slices"

	"github.com/ridge/ridge/internal/team"
)

// An eigenvalue of at least this share of the largest is known to over 13 digits.
const layerShare = 1.0 / 256

// peel decomposes the matrix whose columns are the rows of columns, a layer of values at a time.
// The eigenvectors of the cross products give the largest values well. The others span what is left,
// whose image is formed anew from the matrix, cleared of the layers before it, and treated in the same way.
// All the work is in products and eigendecompositions, so it is far quicker than Jacobi's method.
func peel(t team.Team, columns Dense) (values []float64, u, v Dense, err error) {
	n := columns.Rows
	values, u, v = make([]float64, n), columns.Clone(), New(n, n)
	v.setIdentity()
	rank := 0
	for rank < n {
		found, images, rest := u.View(0, 0, rank, u.Cols), u.View(rank, 0, n-rank, u.Cols), v.View(rank, 0, n-rank, n)
		if rank > 0 {
			Mul(t, 1, rest, AsIs, columns, AsIs, 0, images)
			for range 2 {
				Mul(t, -1, Product(t, images, AsIs, found, Transposed), AsIs, found, AsIs, 1, images)
			}
		}
		cross := New(images.Rows, images.Rows)
		Syrk(t, 1, images, AsIs, 0, cross)
		squares, vectors, err := SymEigen(t, cross)
		if err != nil {
			return nil, Dense{}, Dense{}, err
		}
		slices.Reverse(squares)
		if squares[0] <= 1e-60*values[0]*values[0] {
			break
		}
		reverseRows(vectors)
		count := slices.IndexFunc(append(squares, 0), func(e float64) bool { return e < layerShare*squares[0] })
		layer := Product(t, vectors.View(0, 0, count, vectors.Cols), AsIs, images, AsIs)
		if rank > 0 {
			vectors = Product(t, vectors, AsIs, rest, AsIs)
		}
		rest.CopyFrom(vectors)
		// The layer's rows are orthogonal to those 13 digits, and Cholesky's factor makes up the rest.
		lower := cross.View(0, 0, count, count)
		Syrk(t, 1, layer, AsIs, 0, lower)
		if err := Cholesky(t, lower); err != nil {
			return nil, Dense{}, Dense{}, err
		}
		SolveTriangular(t, Left, AsIs, lower, layer)
		u.View(rank, 0, count, u.Cols).CopyFrom(layer)
		for i := range count {
			values[rank] = lower.At(i, i)
			values[rank] = min(values[rank], values[max(rank-1, 0)]) // rounding must not upset the order
			rank++
		}
	}
	u.View(rank, 0, n-rank, u.Cols).Zero()
	completeBasis(t, u, rank)
	return values, u, v, t.Err()
}

func reverseRows(m Dense) {
	for i := range m.Rows / 2 {
		swap(m.Row(i), m.Row(m.Rows-1-i))
	}
}

func swap(x, y []float64) {
	for k := range x {
		x[k], y[k] = y[k], x[k]
	}
}
