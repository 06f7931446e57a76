package spectrum

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A Rowwise is a spectrum whose directions, with the unpenalised columns, span
// every pattern of the rows. A row's residual and its 1 − h are then sums over
// the directions, free of cancellation however closely the fit follows the rows.
type Rowwise struct {
	*Spectrum
	Vectors linalg.Dense // directions × rows
}

// LeaveOneOut returns, for each target and λ, the weighted sum of squared leave-one-out errors.
func (r *Rowwise) LeaveOneOut(t team.Team, lambdas []float64) linalg.Dense {
	sums := linalg.New(len(r.Rest), len(lambdas))
	gains := r.gains(lambdas)
	slack := r.slack(t, gains)
	var work crosser
	work.each(t, r.Vectors.Transposed(t), r.Coordinates, gains, sums, func(target, l int, residuals, sum []float64) {
		simd.Div(residuals, residuals, slack.Row(l))
		sum[0] += simd.SumSquares(residuals)
	})
	return sums
}

// Errors returns each row's leave-one-out error at λ, times √w (targets × rows).
func (r *Rowwise) Errors(t team.Team, lambda float64) linalg.Dense {
	gains := r.gains([]float64{lambda})
	shrunk, slack := r.Coordinates.Clone(), r.slack(t, gains)
	for target := range shrunk.Rows {
		simd.MulElem(shrunk.Row(target), shrunk.Row(target), gains.Data)
	}
	errors := linalg.Product(t, shrunk, linalg.AsIs, r.Vectors, linalg.AsIs)
	for target := range errors.Rows {
		simd.Div(errors.Row(target), errors.Row(target), slack.Data)
	}
	return errors
}

// gains returns the share of each direction left in the residual, for each λ.
// Only ratios of the shares matter, so λ = 0 is taken as a limit.
func (r *Rowwise) gains(lambdas []float64) linalg.Dense {
	smallest, _ := r.Span()
	gains := linalg.New(len(lambdas), len(r.Values))
	for l, lambda := range lambdas {
		for j, e := range r.Values {
			gains.Set(l, j, dropped(e, max(lambda, smallest*1e-17)))
		}
	}
	return gains
}

// slack returns 1 − h for each row of gains and each row of the data.
func (r *Rowwise) slack(t team.Team, gains linalg.Dense) linalg.Dense {
	squares := r.Vectors.Clone()
	simd.MulElem(squares.Data, squares.Data, squares.Data)
	return linalg.Product(t, gains, linalg.AsIs, squares, linalg.AsIs)
}

// A crosser forms Σⱼ uᵢⱼ·loadsₖⱼ·gainsₗⱼ for every row i, target k and λ l, as matrix products.
type crosser struct {
	scaled, products linalg.Dense
}

// each calls visit, in parallel, with the values of all rows for each target
// and λ. visit may change them, and is given that target and λ's place in sums.
func (c *crosser) each(t team.Team, u, loads, gains, sums linalg.Dense, visit func(target, l int, values, sum []float64)) {
	const batch = 1024 // pairs of a target and a λ
	pairs := loads.Rows * gains.Rows
	for first := 0; first < pairs; first += batch {
		count := min(batch, pairs-first)
		c.scaled, c.products = c.scaled.Resized(count, u.Cols), c.products.Resized(count, u.Rows)
		for i := range count {
			simd.MulElem(c.scaled.Row(i), loads.Row((first+i)/gains.Rows), gains.Row((first+i)%gains.Rows))
		}
		linalg.Mul(t, 1, c.scaled, linalg.AsIs, u, linalg.Transposed, 0, c.products)
		t.Each(count, func(_, i int) {
			target, l := (first+i)/gains.Rows, (first+i)%gains.Rows
			visit(target, l, c.products.Row(i), sums.Row(target)[l:l+1])
		})
	}
}

// A Projector works out the residuals and leverages of blocks of rows under a Primal.
// It keeps scratch memory, so each worker has its own.
type Projector struct {
	primal *Primal
	gains  linalg.Dense
	// Sums holds, for each target and λ, the weighted squared leave-one-out errors so far.
	Sums linalg.Dense

	centred, u, squares, y, slack linalg.Dense
	roots                         []float64
	crosser
}

// NewProjector returns a projector for increasing values of λ.
func (p *Primal) NewProjector(lambdas []float64) *Projector {
	gains := linalg.New(len(lambdas), p.Basis.Rows)
	for l, lambda := range lambdas {
		copy(gains.Row(l), p.gains(lambda))
	}
	return &Projector{primal: p, gains: gains, Sums: linalg.New(len(p.Rest), len(lambdas))}
}

// Load takes in rows of terms x, targets y and weights w, which may be nil.
// It returns their 1 − h (λ × rows), which the caller may change.
func (r *Projector) Load(t team.Team, x, y linalg.Dense, w []float64) linalg.Dense {
	p, rows := r.primal, x.Rows
	r.centred, r.y = r.centred.Resized(rows, x.Cols), r.y.Resized(y.Cols, rows)
	r.u, r.squares = r.u.Resized(rows, p.Basis.Rows), r.squares.Resized(rows, p.Basis.Rows)
	r.slack, r.roots = r.slack.Resized(r.gains.Rows, rows), append(r.roots[:0], make([]float64, rows)...)
	unexplained := r.slack.Row(0)
	for i := range rows {
		simd.Sub(r.centred.Row(i), x.Row(i), p.Centre.Terms)
		weight := 1.0
		if r.roots[i] = 1; w != nil {
			weight = w[i]
			simd.Sqrt(r.roots[i:i+1], w[i:i+1])
			simd.Scale(r.roots[i], r.centred.Row(i))
		}
		for k, value := range y.Row(i) {
			r.y.Set(k, i, r.roots[i]*(value-p.Centre.Targets[k]))
		}
		unexplained[i] = 1 - weight*p.Centre.Variance
	}
	for l := 1; l < r.slack.Rows; l++ {
		copy(r.slack.Row(l), unexplained)
	}
	linalg.Mul(t, 1, r.centred, linalg.AsIs, p.Basis, linalg.Transposed, 0, r.u)
	simd.MulElem(r.squares.Data, r.u.Data, r.u.Data)
	linalg.Mul(t, -1, r.gains, linalg.AsIs, r.squares, linalg.Transposed, 1, r.slack)
	return r.slack
}

// AddErrors adds the loaded rows' squared leave-one-out errors to Sums.
func (r *Projector) AddErrors(t team.Team) {
	r.each(t, r.u, r.primal.loads, r.gains, r.Sums, func(target, l int, fitted, sum []float64) {
		simd.Sub(fitted, r.y.Row(target), fitted)
		simd.Div(fitted, fitted, r.slack.Row(l))
		sum[0] += simd.SumSquares(fitted)
	})
}

// Residuals returns the loaded rows' residuals at the first λ, times √w (targets × rows).
func (r *Projector) Residuals(t team.Team) linalg.Dense {
	residuals := r.y.Clone()
	r.each(t, r.u, r.primal.loads, r.gains.View(0, 0, 1, r.gains.Cols), r.Sums, func(target, _ int, fitted, _ []float64) {
		simd.Sub(residuals.Row(target), residuals.Row(target), fitted)
	})
	return residuals
}
