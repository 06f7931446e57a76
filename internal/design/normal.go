package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// NormalMul sets fitted = X·v − shift and out = XᵀW·fitted, and returns Σw·fitted.
// w may be nil. Dense and sparse matrices give both products in one sweep of their rows.
func NormalMul(t team.Team, x Matrix, w, v []float64, shift float64, fitted, out []float64) float64 {
	rows, terms := x.Dims()
	if x.Storage() == GenotypeStorage {
		x.Mul(t, linalg.Of(1, terms, v), linalg.Of(1, rows, fitted))
		weighted := make([]float64, rows)
		for i := range fitted {
			fitted[i] -= shift
			weighted[i] = fitted[i] * weightOf(w, i)
		}
		x.MulT(t, linalg.Of(1, rows, weighted), linalg.Of(1, terms, out))
		return simd.Sum(weighted)
	}
	byRow := x.(rowMajor)
	sumOfRuns(t, rows, byRow.runRows(), out, func(first, count int, sum []float64) {
		var weighted [sweepRows]float64
		for end := first + count; first < end; first += sweepRows {
			own := fitted[first:min(first+sweepRows, end)]
			for k := range own {
				own[k] = -shift
			}
			byRow.addMul(first, v, own)
			for k, value := range own {
				weighted[k] = value * weightOf(w, first+k)
			}
			byRow.addMulT(first, weighted[:len(own)], sum)
		}
	})
	if w == nil {
		return simd.Sum(fitted)
	}
	return simd.Dot(w, fitted)
}

// sweepRows is how many rows are read for one product before they are read again, from cache, for the other.
const sweepRows = 64

// rowMajor is a matrix that multiplies a few rows at a time.
type rowMajor interface {
	// runRows returns how many rows are worth handing to a worker.
	runRows() int
	// addMul adds the rows from first on, times v, to out.
	addMul(first int, v, out []float64)
	// addMulT adds the transpose of the rows from first on, times residuals, to out.
	addMulT(first int, residuals, out []float64)
}

func (d dense) addMul(first int, v, out []float64) {
	for k := range out {
		out[k] += simd.Dot(d.x.Row(first+k), v)
	}
}

func (d dense) addMulT(first int, residuals, out []float64) {
	for k, r := range residuals {
		simd.Axpy(r, d.x.Row(first+k), out)
	}
}

func (s *sparse) addMul(first int, v, out []float64) {
	for k := range out {
		indices, values := s.row(first + k)
		var sum float64
		for e, j := range indices {
			sum += values[e] * v[j]
		}
		out[k] += sum
	}
}

func (s *sparse) addMulT(first int, residuals, out []float64) {
	for k, r := range residuals {
		if r == 0 {
			continue
		}
		indices, values := s.row(first + k)
		for e, j := range indices {
			out[j] += r * values[e]
		}
	}
}

func (s beside) runRows() int { return max(s.a.(rowMajor).runRows(), s.b.(rowMajor).runRows()) }

func (s beside) addMul(first int, v, out []float64) {
	s.a.(rowMajor).addMul(first, v[:s.split], out)
	s.b.(rowMajor).addMul(first, v[s.split:], out)
}

func (s beside) addMulT(first int, residuals, out []float64) {
	s.a.(rowMajor).addMulT(first, residuals, out[:s.split])
	s.b.(rowMajor).addMulT(first, residuals, out[s.split:])
}
