package spectrum

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// LeaveOneOut returns, for each target and λ, the weighted sum of squared leave-one-out errors.
// Row i's error is αᵢ over element i of the diagonal of (K + λI)⁻¹, apart from F. The tridiagonal
// form gives both without eigenvectors, unless some λ leaves that matrix all but singular.
func (d *Dual) LeaveOneOut(t team.Team, lambdas []float64) (linalg.Dense, error) {
	if d.tridiagonal != nil && (len(d.Values) == 0 || !(slices.Min(lambdas)+slices.Min(d.Values) > 10*resolution*d.Top)) {
		if err := d.findVectors(t); err != nil {
			return linalg.Dense{}, err
		}
	}
	if d.tridiagonal == nil {
		return d.Rowwise(t).LeaveOneOut(t, lambdas), t.Err()
	}
	basis := linalg.New(len(d.Values), d.gram.k.Rows)
	d.tridiagonal.FormQT(t, basis.View(0, d.Fixed, basis.Rows, basis.Rows))
	d.gram.undo(t, basis)
	diagonals, err := d.tridiagonal.InverseForms(t, lambdas, basis)
	if err != nil {
		return linalg.Dense{}, err
	}
	sums := linalg.New(len(d.Rest), len(lambdas))
	for target := range sums.Rows {
		solved, err := d.Solve(t, Along(target, lambdas))
		if err != nil {
			return linalg.Dense{}, err
		}
		for l := range lambdas {
			errors := solved.Alpha.Row(l)
			simd.Div(errors, errors, diagonals.Row(l))
			sums.Set(target, l, simd.SumSquares(errors))
		}
	}
	return sums, t.Err()
}
