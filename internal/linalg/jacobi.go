package linalg

import (
	"math"
	"sync/atomic"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

const (
	jacobiBlock  = 16 // rows that meet another block's while both are in cache
	jacobiSweeps = 60
)

// A jacobi is a run of one-sided Jacobi rotations on the rows of a matrix.
type jacobi struct {
	rows      Dense
	width     int
	squares   []float64 // of the first width elements of each row
	tolerance float64   // the cosine below which two rows are orthogonal
}

// orthogonalize rotates pairs of rows until their first width elements are orthogonal.
// Blocks of rows meet as in a round-robin tournament, so the meetings of a round are independent.
func orthogonalize(t team.Team, rows Dense, width int) error {
	j := jacobi{rows, width, make([]float64, rows.Rows), 2 * roundoff * math.Sqrt(float64(width))}
	blocks := ceilDiv(rows.Rows, jacobiBlock) | 1 // an odd number: in each round one block meets itself
	workers := staffed(t, rows.Rows*jacobiBlock*rows.Cols*4)
	for range jacobiSweeps {
		var rotated atomic.Bool
		for round := range blocks {
			workers.Each(blocks/2+1, func(_, piece int) {
				distance := blocks/2 - piece
				a, b := (round+distance)%blocks, (round-distance+blocks)%blocks
				if j.meet(min(a, b), max(a, b)) {
					rotated.Store(true)
				}
			})
		}
		if !rotated.Load() {
			return t.Err()
		}
	}
	return ErrNoConvergence
}

// meet takes each pair of a row of block a and a later row of block b, and reports whether it rotated any.
func (j *jacobi) meet(a, b int) (rotated bool) {
	aEnd, bEnd := min((a+1)*jacobiBlock, j.rows.Rows), min((b+1)*jacobiBlock, j.rows.Rows)
	for p := a * jacobiBlock; p < aEnd; p++ {
		j.measure(p)
	}
	for q := b * jacobiBlock; q < bEnd; q++ {
		j.measure(q)
	}
	for p := a * jacobiBlock; p < aEnd; p++ {
		for q := max(b*jacobiBlock, p+1); q < bEnd; q++ {
			rotated = j.rotate(p, q) || rotated
		}
	}
	return rotated
}

func (j *jacobi) measure(i int) { j.squares[i] = simd.SumSquares(j.rows.Row(i)[:j.width]) }

// rotate makes rows p and q orthogonal, unless they already are.
func (j *jacobi) rotate(p, q int) bool {
	x, y, xx, yy := j.rows.Row(p), j.rows.Row(q), j.squares[p], j.squares[q]
	if xx < negligibleSquares || yy < negligibleSquares {
		return false
	}
	xy := simd.Dot(x[:j.width], y)
	if math.Abs(xy) <= j.tolerance*math.Sqrt(xx)*math.Sqrt(yy) {
		return false
	}
	cotangent := (xx - yy) / (2 * xy) // of twice the angle
	tangent := math.Copysign(1/(math.Abs(cotangent)+math.Hypot(1, cotangent)), cotangent)
	cosine := 1 / math.Sqrt(1+tangent*tangent)
	simd.Rotate(cosine, cosine*tangent, x, y)
	j.squares[p], j.squares[q] = xx+tangent*xy, yy-tangent*xy
	if j.squares[p] < xx/4 { // the update has cancelled
		j.measure(p)
	}
	if j.squares[q] < yy/4 {
		j.measure(q)
	}
	return true
}
