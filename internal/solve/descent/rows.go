package descent

import (
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Rows is the loss Σw(y − b − xᵀβ)², where b is the best intercept or else 0.
// A row of weight 0 is predicted but not fitted, which is how a fold is held out.
type Rows struct {
	X         design.Matrix
	W, Y      []float64
	Intercept bool
}

// A RowSolver is a Solver that reads the rows themselves.
type RowSolver struct {
	*Solver
	// Residuals sets out to y − b − xᵀβ for every row.
	Residuals func(out []float64)
}

// OnRows returns a solver for a design in any storage. A sparse one stays
// sparse. Of any other it copies only the terms that come near to entering the fit.
func OnRows(t team.Team, rows Rows, penalty Penalty) RowSolver {
	weight := simd.Sum(rows.W)
	var mean, squares float64
	if rows.Intercept {
		mean = weightedMean(rows.Y, rows.W, weight)
	}
	y := make([]float64, len(rows.Y))
	for i := range y {
		y[i] = rows.Y[i] - mean
		squares += rows.W[i] * y[i] * y[i]
	}
	rows.Y = y
	if rows.X.Storage() == design.SparseStorage {
		loss := newSparse(rows, weight)
		return RowSolver{OnLoss(t, loss, len(penalty.Scales), math.Sqrt(squares), penalty), loss.residuals}
	}
	loss := newColumns(t, rows, weight)
	s := OnLoss(t, loss, 0, math.Sqrt(squares), penalty)
	s.screen = newScreen(s, loss)
	return RowSolver{s, loss.residuals}
}

// weightedMean measures from a value that counts, so it is exact where those are all equal.
func weightedMean(x, w []float64, weight float64) float64 {
	first := 0
	for w[first] == 0 {
		first++
	}
	var sum float64
	for i, v := range x {
		sum += w[i] * (v - x[first])
	}
	return x[first] + sum/weight
}
