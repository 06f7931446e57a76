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
	width     int       // the elements of each row that count; the rest just follow the rotations
	squares   []float64 // the squared norms of those
	tolerance float64   // the cosine below which two rows are orthogonal
}

// A span is the rows [first, end).
type span struct{ first, end int }

// orthogonalize rotates pairs of rows until their first width elements are orthogonal.
// Blocks of rows meet as in a round-robin tournament, so the meetings of a round are independent.
func orthogonalize(t team.Team, rows Dense, width int) error {
	if err := headStart(t, rows, width); err != nil {
		return err
	}
	j := jacobi{rows, width, make([]float64, rows.Rows), 2 * roundoff * math.Sqrt(float64(width))}
	blocks := ceilDiv(rows.Rows, jacobiBlock) | 1 // an odd number: in each round one block meets itself
	block := func(i int) span { return span{min(i*jacobiBlock, rows.Rows), min((i+1)*jacobiBlock, rows.Rows)} }
	workers := staffed(t, rows.Rows*jacobiBlock*rows.Cols*elementWork)
	for range jacobiSweeps {
		var rotated atomic.Bool
		for round := range blocks {
			workers.Each(blocks/2+1, func(_, piece int) {
				distance := blocks/2 - piece
				a, b := (round+distance)%blocks, (round-distance+blocks)%blocks
				if j.meet(block(min(a, b)), block(max(a, b))) {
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

// meet takes each pair of a row of a and a later row of b, and reports whether it rotated any.
// Successive pairs share no row, so the processor can overlap their rotations.
func (j *jacobi) meet(a, b span) (rotated bool) {
	for _, s := range []span{a, b} {
		for i := s.first; i < s.end; i++ {
			j.measure(i)
		}
	}
	for sum := a.first + b.first; sum < a.end+b.end; sum++ {
		for p := max(a.first, sum-b.end+1); p < a.end && sum-p >= max(b.first, p+1); p++ {
			rotated = j.rotate(p, sum-p) || rotated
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

// similarSquares is the largest ratio of squared norms at which rows may be mixed
// freely: the shorter one then loses about as much as Jacobi's own sweeps cost it.
const similarSquares = 100 * 100

// headStart makes each run of rows of similar length nearly orthogonal, with the
// eigenvectors of its Gram matrix. That is far cheaper than the sweeps which it saves.
func headStart(t team.Team, rows Dense, width int) error {
	for first, end := 0, 0; first < rows.Rows; first = end {
		least, most := math.Inf(1), 0.0
		for ; end < rows.Rows; end++ {
			squares := simd.SumSquares(rows.Row(end)[:width])
			if least, most = min(least, squares), max(most, squares); most > similarSquares*least {
				break
			}
		}
		if n := end - first; n > 2 && least >= negligibleSquares {
			run, gram := rows.View(first, 0, n, rows.Cols), New(n, n)
			Syrk(t, 1, run.View(0, 0, n, width), AsIs, 0, gram)
			_, vectors, err := SymEigen(t, gram)
			if err != nil {
				return err
			}
			Mul(t, 1, vectors, AsIs, run.Clone(), AsIs, 0, run)
		}
	}
	return nil
}
