package spectrum

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Projector works out the residuals and leverages of blocks of rows under a Primal.
// It keeps scratch memory, so each worker has its own.
type Projector struct {
	centre Centre
	basis  linalg.Dense // the directions that the rows span, scaled so that the rows' coordinates are orthonormal
	sweeper
	// Sums holds, for each target and λ, the weighted squared leave-one-out errors so far.
	Sums linalg.Dense

	centred, u, squares, y, slack linalg.Dense
}

// Projectors returns a maker of projectors for increasing values of λ.
func (p *Primal) Projectors(lambdas []float64) func() *Projector {
	count := p.free() + p.Rank()
	basis, z, shares := linalg.New(count, p.Basis.Cols), linalg.New(len(p.Rest), count), linalg.New(len(lambdas), count)
	kept := 0
	for r := range p.Basis.Rows {
		e, penalised := 1.0, 0.0
		if r >= p.free() {
			e, penalised = p.Values[r-p.free()], 1
		}
		if e == 0 {
			continue
		}
		simd.Axpy(1/math.Sqrt(e), p.Basis.Row(r), basis.Row(kept))
		for target := range z.Rows {
			z.Set(target, kept, p.loads.At(target, r)/math.Sqrt(e))
		}
		for l, lambda := range lambdas {
			shares.Set(l, kept, e/(e+penalised*lambda))
		}
		kept++
	}
	shared := newSweep(z, shares, p.Top == 0)
	return func() *Projector {
		return &Projector{centre: p.Centre, basis: basis, sweeper: sweeper{sweep: shared}, Sums: linalg.New(z.Rows, len(lambdas))}
	}
}

// Load takes in rows of terms x, targets y and weights w, which may be nil.
// It returns their 1 − h (λ × rows), which the caller may change.
func (r *Projector) Load(t team.Team, x, y linalg.Dense, w []float64) linalg.Dense {
	rows := x.Rows
	r.centred, r.y, r.slack = r.centred.Resized(rows, x.Cols), r.y.Resized(y.Cols, rows), r.slack.Resized(r.shares.Rows, rows)
	r.u, r.squares = r.u.Resized(rows, r.basis.Rows), r.squares.Resized(rows, r.basis.Rows)
	linalg.Transpose(t, y, r.y)
	roots := make([]float64, rows)
	for i := range rows {
		simd.Sub(r.centred.Row(i), x.Row(i), r.centre.Terms)
		if roots[i] = 1; w != nil {
			roots[i] = math.Sqrt(w[i])
			simd.Scale(roots[i], r.centred.Row(i))
		}
		r.slack.Set(0, i, 1-roots[i]*roots[i]*r.centre.Variance)
	}
	for target, mean := range r.centre.Targets {
		row := r.y.Row(target)
		for i, root := range roots {
			row[i] = root * (row[i] - mean)
		}
	}
	for l := 1; l < r.slack.Rows; l++ {
		copy(r.slack.Row(l), r.slack.Row(0))
	}
	linalg.Mul(t, 1, r.centred, linalg.AsIs, r.basis, linalg.Transposed, 0, r.u)
	simd.MulElem(r.squares.Data, r.u.Data, r.u.Data)
	linalg.Mul(t, -1, r.shares, linalg.AsIs, r.squares, linalg.Transposed, 1, r.slack)
	return r.slack
}

// AddErrors adds the loaded rows' squared leave-one-out errors to Sums.
func (r *Projector) AddErrors(t team.Team) {
	r.each(t, r.u, slices.Min(r.slack.Row(0)), func(target, l, first int, fitted []float64) {
		simd.Sub(fitted, r.y.Row(target)[first:], fitted)
		simd.Div(fitted, fitted, r.slack.Row(l)[first:])
		r.Sums.Row(target)[l] += simd.SumSquares(fitted)
	})
}

// Residuals returns the loaded rows' residuals, times √w (targets × rows), for a projector of one λ.
func (r *Projector) Residuals(t team.Team) linalg.Dense {
	residuals := r.y.Clone()
	r.eachExactly(t, r.u, func(target, _, _ int, fitted []float64) {
		simd.Sub(residuals.Row(target), residuals.Row(target), fitted)
	})
	return residuals
}
