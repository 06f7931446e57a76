package spectrum

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// reflections is an orthogonal change of the rows' coordinates after which the
// unpenalised columns lie in the first few. The rest is then a problem without them.
type reflections struct {
	normals linalg.Dense // reflection i is I − vvᵀ for row i, which is 0 before position i
	lower   linalg.Dense // row i holds the first coordinates of column i
}

// newReflections takes the unpenalised columns as the rows of fixed.
func newReflections(fixed linalg.Dense) (reflections, error) {
	count := fixed.Rows
	if count > fixed.Cols {
		return reflections{}, ErrDependent
	}
	r := reflections{normals: fixed.Clone(), lower: linalg.New(count, count)}
	for i := range count {
		v := r.normals.Row(i)
		copy(r.lower.Row(i), v[:i])
		clear(v[:i])
		length := math.Sqrt(simd.SumSquares(v))
		if length <= 1e-12*math.Sqrt(simd.SumSquares(fixed.Row(i))) {
			return reflections{}, ErrDependent
		}
		image := -math.Copysign(length, v[i])
		r.lower.Set(i, i, image)
		v[i] -= image
		simd.Scale(1/(math.Sqrt(length)*math.Sqrt(math.Abs(v[i]))), v)
		for k := i + 1; k < count; k++ {
			reflect(v, r.normals.Row(k))
		}
	}
	return r, nil
}

func reflect(v, x []float64) { simd.Axpy(-simd.Dot(v, x), v, x) }

// apply restates each row of a in the new coordinates.
func (r reflections) apply(t team.Team, a linalg.Dense) {
	t.Each(a.Rows, func(_, row int) {
		for i := range r.normals.Rows {
			reflect(r.normals.Row(i), a.Row(row))
		}
	})
}

// undo is the inverse of apply.
func (r reflections) undo(t team.Team, a linalg.Dense) {
	t.Each(a.Rows, func(_, row int) {
		for i := r.normals.Rows - 1; i >= 0; i-- {
			reflect(r.normals.Row(i), a.Row(row))
		}
	})
}

// applyBoth restates the rows and the columns of a symmetric matrix, in place.
func (r reflections) applyBoth(t team.Team, a linalg.Dense) {
	u := make([]float64, a.Rows)
	for i := range r.normals.Rows {
		// (I − vvᵀ)A(I − vvᵀ) = A − vuᵀ − uvᵀ, where u = Av − (vᵀAv/2)·v.
		v := r.normals.Row(i)
		linalg.MulVec(t, a, linalg.AsIs, v, u)
		simd.Axpy(-simd.Dot(v, u)/2, v, u)
		t.Each(a.Rows, func(_, row int) {
			simd.Axpy(-v[row], u, a.Row(row))
			simd.Axpy(-u[row], v, a.Row(row))
		})
	}
}
