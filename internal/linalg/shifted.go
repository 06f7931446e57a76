package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// shifted returns the factors of T + lambda·I = L·D·Lᵀ: the diagonal of D, and the element left of L's diagonal in each row.
func (f *Tridiagonal) shifted(lambda float64) (pivots, multipliers []float64, err error) {
	n := len(f.Diagonal)
	pivots, multipliers = make([]float64, n), make([]float64, n)
	for i := range pivots {
		pivots[i] = f.Diagonal[i] + lambda
		if i > 0 {
			multipliers[i] = f.OffDiagonal[i-1] / pivots[i-1]
			pivots[i] -= multipliers[i] * f.OffDiagonal[i-1]
		}
		if !(pivots[i] > 0) {
			return nil, nil, &PivotError{Pivot: i}
		}
	}
	return pivots, multipliers, nil
}

// SolveShifted replaces each row y of rows by (A + λ·I)⁻¹y, with a λ for each.
// The error is a *PivotError if that matrix is not positive definite.
func (f *Tridiagonal) SolveShifted(t team.Team, lambdas []float64, rows Dense) error {
	f.ApplyQT(t, rows)
	for r, lambda := range lambdas {
		pivots, multipliers, err := f.shifted(lambda)
		if err != nil {
			return err
		}
		y := rows.Row(r)
		for i := 1; i < len(y); i++ {
			y[i] -= multipliers[i] * y[i-1]
		}
		for i, carried := len(y)-1, 0.0; i >= 0; i-- {
			y[i] = y[i]/pivots[i] - carried
			carried = multipliers[i] * y[i]
		}
	}
	f.ApplyQ(t, rows)
	return t.Err()
}

// InverseForms returns bᵀ·(T + λ·I)⁻¹·b for each λ and each column b of a matrix (λ × columns).
// Each is a sum of squares, so nothing cancels. It costs far less than the eigenvectors would.
func (f *Tridiagonal) InverseForms(t team.Team, lambdas []float64, columns Dense) (Dense, error) {
	pivots, multipliers := make([][]float64, len(lambdas)), make([][]float64, len(lambdas))
	for l, lambda := range lambdas {
		var err error
		if pivots[l], multipliers[l], err = f.shifted(lambda); err != nil {
			return Dense{}, err
		}
	}
	// A strip of the columns stays in the cache while every λ passes down it.
	const width, depth = 256, 64
	forms := New(len(lambdas), columns.Cols)
	t.Each(ceilDiv(columns.Cols, width), func(_, piece int) {
		first := piece * width
		count := min(width, columns.Cols-first)
		solved := New(len(lambdas), count) // the latest row of L⁻¹·columns
		for top := 0; top < columns.Rows; top += depth {
			for l := range lambdas {
				for i := top; i < min(top+depth, columns.Rows); i++ {
					simd.AddSubstituted(columns.Row(i)[first:first+count], multipliers[l][i], 1/pivots[l][i], solved.Row(l), forms.Row(l)[first:])
				}
			}
		}
	})
	return forms, t.Err()
}
