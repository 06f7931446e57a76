package spectrum

import (
	"slices"

	"github.com/ridge/ridge/internal/design"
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
	work := sweeper{sweep: newSweep(r.Coordinates, gains, r.Top == 0)}
	work.each(t, r.Vectors.Transposed(t), slices.Min(slack.Data), func(target, l, first int, residuals []float64) {
		simd.Div(residuals, residuals, slack.Row(l)[first:])
		sums.Row(target)[l] += simd.SumSquares(residuals)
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
// Only ratios of the shares matter, so the largest is made 1, and λ = 0 is taken as a limit.
func (r *Rowwise) gains(lambdas []float64) linalg.Dense {
	smallest, _ := r.Span()
	gains := linalg.New(len(lambdas), len(r.Values))
	for l, lambda := range lambdas {
		for j, e := range r.Values {
			gains.Set(l, j, dropped(e, max(lambda, smallest*1e-17)))
		}
		simd.Scale(1/simd.MaxAbs(gains.Row(l)), gains.Row(l))
	}
	return gains
}

// slack returns 1 − h for each row of gains and each row of the data.
func (r *Rowwise) slack(t team.Team, gains linalg.Dense) linalg.Dense {
	squares := r.Vectors.Clone()
	simd.MulElem(squares.Data, squares.Data, squares.Data)
	return linalg.Product(t, gains, linalg.AsIs, squares, linalg.AsIs)
}

// Predictions turns errors times √w (targets × rows) into the predictions that made them, row by row.
func Predictions(o *design.Outcomes, errors linalg.Dense) []float64 {
	predictions := make([]float64, 0, errors.Rows*errors.Cols)
	for i, root := range o.RootWeights() {
		for target, y := range o.Y.Row(i) {
			predictions = append(predictions, y-errors.At(target, i)/root)
		}
	}
	return predictions
}
