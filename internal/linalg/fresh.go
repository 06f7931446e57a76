package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Product returns op(a)·op(b) in a new matrix.
func Product(t team.Team, a Dense, opA Op, b Dense, opB Op) Dense {
	rows, cols := a.Rows, b.Cols
	if opA == Transposed {
		rows = a.Cols
	}
	if opB == Transposed {
		cols = b.Rows
	}
	c := New(rows, cols)
	Mul(t, 1, a, opA, b, opB, 0, c)
	return c
}

// Transposed returns mᵀ in a new matrix.
func (m Matrix[T]) Transposed(t team.Team) Matrix[T] {
	transposed := Matrix[T]{}.Resized(m.Cols, m.Rows)
	Transpose(t, m, transposed)
	return transposed
}

// RowVector returns a matrix of one row that shares memory with values.
func RowVector(values []float64) Dense { return Of(1, len(values), values) }

// ScaleBoth multiplies row i and column i of a square matrix by factors[i].
func ScaleBoth(t team.Team, factors []float64, a Dense) {
	t.Each(a.Rows, func(_, i int) {
		simd.MulElem(a.Row(i), a.Row(i), factors)
		simd.Scale(factors[i], a.Row(i))
	})
}
