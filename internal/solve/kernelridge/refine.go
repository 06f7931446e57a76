package kernelridge

import (
	"math"

	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spectrum"
)

// From this many rows, a factor in single precision saves more than refining costs.
const refinedRows = 1500

// byRefinement solves (K + λI)α = y from Cholesky's factor in single precision,
// in half the time and memory. It refines against the kernel in double
// precision, computed afresh, and reports whether that converged.
func (s *sample) byRefinement(f kernel.Function, lambda float64, solved *spectrum.Coefficients) bool {
	t, n, columns := s.Team, s.z.Rows, f.At(s.z)
	roots, y, _ := s.weighted()
	targets, fixed := y.Rows, len(s.Estimates(0, nil))
	if targets > n/100 {
		return false
	}
	lower := s.roughGram(columns, roots, lambda)
	if linalg.Cholesky(t, lower) != nil {
		return false
	}
	// The intercept's column is solved for as one more target.
	sides := linalg.Of(targets+fixed, n, append(y.Data, roots...))
	x, residuals, weighted := linalg.New(sides.Rows, n), sides.Clone(), linalg.New(sides.Rows, n)
	for last := math.Inf(1); ; {
		change := correct(s, lower, residuals, x)
		if change*min(change/last*4, 1) <= 1e-11 && last < math.Inf(1) {
			break
		} else if !(change < last/4) {
			return false
		}
		last = change
		for k := range x.Rows {
			simd.MulElem(weighted.Row(k), x.Row(k), roots)
		}
		columns.Combine(t, s.z, weighted, residuals)
		for k := range x.Rows {
			row := residuals.Row(k)
			simd.MulElem(row, row, roots)
			simd.Sub(row, sides.Row(k), row)
			simd.Axpy(-lambda, x.Row(k), row)
		}
	}
	solved.Alpha, solved.Gamma = x.View(0, 0, targets, n), linalg.New(targets, fixed)
	for k := 0; k < targets && fixed > 0; k++ {
		solved.Gamma.Set(k, 0, simd.Dot(roots, x.Row(k))/simd.Dot(roots, x.Row(targets)))
		simd.Axpy(-solved.Gamma.At(k, 0), x.Row(targets), x.Row(k))
	}
	return true
}

// roughGram returns the lower triangle of √w·K·√w + λI in single precision.
func (s *sample) roughGram(columns *kernel.Columns, roots []float64, lambda float64) linalg.Matrix[float32] {
	n := len(roots)
	lower, tiles := linalg.Matrix[float32]{}.Resized(n, n), make([]linalg.Dense, s.Team.Workers())
	kernel.EachTile(s.Team, n, func(worker, first, rows int) {
		for j := 0; j < first+rows; j += kernel.TileColumns {
			tile := tiles[worker].Resized(rows, min(kernel.TileColumns, first+rows-j))
			tiles[worker] = tile
			columns.Fill(s.z.View(first, 0, rows, s.z.Cols), j, tile)
			for i := range rows {
				values := tile.Row(i)
				if s.held.W != nil {
					simd.MulElem(values, values, roots[j:])
					simd.Scale(roots[first+i], values)
				}
				if diagonal := first + i - j; diagonal >= 0 && diagonal < len(values) {
					values[diagonal] += lambda
				}
				simd.Convert(lower.Row(first + i)[j:j+len(values)], values)
			}
		}
	})
	return lower
}

// correct adds to x the rough solution for the residuals, and returns the largest relative change.
func correct(s *sample, lower linalg.Matrix[float32], residuals, x linalg.Dense) (change float64) {
	rough, sizes := linalg.Matrix[float32]{}.Resized(x.Rows, x.Cols), make([]float64, x.Rows)
	for k := range sizes {
		if sizes[k] = simd.MaxAbs(residuals.Row(k)); sizes[k] > 0 {
			simd.Scale(1/sizes[k], residuals.Row(k))
		}
		simd.Convert(rough.Row(k), residuals.Row(k))
	}
	linalg.CholeskySolve(s.Team, lower, rough)
	for k, size := range sizes {
		step := residuals.Row(k)
		simd.Convert(step, rough.Row(k))
		if simd.Axpy(size, step, x.Row(k)); size > 0 {
			change = max(change, size*simd.MaxAbs(step)/simd.MaxAbs(x.Row(k)))
		}
	}
	if !simd.AllFinite(x.Data) {
		return math.NaN()
	}
	return change
}
