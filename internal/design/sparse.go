package design

import (
	"slices"
	"sync"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// Sparse returns the Matrix that x holds, which it shares.
func Sparse(x *data.Sparse) Matrix {
	return newSparse(x.Rows, x.Columns, x.Starts, x.Indices, x.Values)
}

// sparse is a matrix in compressed rows, laid out as data.Sparse is.
type sparse struct {
	rows, terms int
	starts      []int64
	indices     []int32
	values      []float64
	// Both are computed when first asked for.
	counts     func() []int   // the entries in each column
	transposed func() *sparse // for reading by column
}

func newSparse(rows, terms int, starts []int64, indices []int32, values []float64) *sparse {
	s := &sparse{rows: rows, terms: terms, starts: starts, indices: indices, values: values}
	s.counts, s.transposed = sync.OnceValue(s.countColumns), sync.OnceValue(s.transpose)
	return s
}

func (s *sparse) Dims() (rows, terms int) { return s.rows, s.terms }

func (*sparse) Storage() Storage { return SparseStorage }

func (s *sparse) row(i int) (indices []int32, values []float64) {
	first, end := s.starts[i], s.starts[i+1]
	indices = s.indices[first:end]
	return indices, s.values[first:][:len(indices)]
}

func (s *sparse) entries() int { return int(s.starts[s.rows] - s.starts[0]) }

// runRows returns how many rows are worth handing to a worker that then has a number to add for each term.
func (s *sparse) runRows() int { return s.rowsHolding(max(1<<15, 16*s.terms)) }

// rowsHolding returns about how many rows have the given number of entries.
func (s *sparse) rowsHolding(entries int) int { return max(entries*s.rows/(s.entries()+s.rows+1), 1) }

func (s *sparse) countColumns() []int {
	counts := make([]int, s.terms)
	for _, j := range s.indices[s.starts[0]:s.starts[s.rows]] {
		counts[j]++
	}
	return counts
}

func (s *sparse) transpose() *sparse {
	starts := make([]int64, s.terms+1)
	for j, count := range s.counts() {
		starts[j+1] = starts[j] + int64(count)
	}
	next := slices.Clone(starts)
	rows, values := linalg.Make[int32](s.entries()), linalg.Make[float64](s.entries())
	for i := range s.rows {
		indices, numbers := s.row(i)
		for k, j := range indices {
			rows[next[j]], values[next[j]] = int32(i), numbers[k]
			next[j]++
		}
	}
	return newSparse(s.terms, s.rows, starts, rows, values)
}

// rebuilt returns a matrix with the same terms, whose rows appendRow gives. It asks for each row twice.
func (s *sparse) rebuilt(t team.Team, rows int, appendRow func(i int, indices []int32, values []float64) ([]int32, []float64)) *sparse {
	const run = 1 << 10
	starts := make([]int64, rows+1)
	inRuns(t, rows, run, func(first, count int) {
		var indices []int32
		var values []float64
		for i := first; i < first+count; i++ {
			indices, values = appendRow(i, indices[:0], values[:0])
			starts[i+1] = int64(len(indices))
		}
	})
	for i := range rows {
		starts[i+1] += starts[i]
	}
	indices, values := linalg.Make[int32](int(starts[rows])), linalg.Make[float64](int(starts[rows]))
	inRuns(t, rows, run, func(first, count int) {
		for i := first; i < first+count; i++ {
			appendRow(i, indices[:starts[i]], values[:starts[i]])
		}
	})
	return newSparse(rows, s.terms, starts, indices, values)
}

func (s *sparse) Mul(t team.Team, coefficients, out linalg.Dense) {
	for k := range coefficients.Rows {
		beta, fitted := coefficients.Row(k), out.Row(k)
		inRuns(t, s.rows, s.rowsHolding(1<<15), func(first, count int) {
			clear(fitted[first : first+count])
			s.addMul(first, beta, fitted[first:first+count])
		})
	}
}

func (s *sparse) MulT(t team.Team, residuals, out linalg.Dense) {
	for k := range residuals.Rows {
		residual := residuals.Row(k)
		sumOfRuns(t, s.rows, s.runRows(), out.Row(k), func(first, count int, sum []float64) {
			s.addMulT(first, residual[first:first+count], sum)
		})
	}
}

// expand writes row i, zeros and all, to out.
func (s *sparse) expand(i int, out []float64) {
	clear(out)
	indices, values := s.row(i)
	for k, j := range indices {
		out[j] = values[k]
	}
}

func (s *sparse) Columns(terms []int, out linalg.Dense) {
	for k, j := range terms {
		s.transposed().expand(j, out.Row(k))
	}
}

func (s *sparse) Rows(first, count int, scratch linalg.Dense) linalg.Dense {
	for k := range count {
		s.expand(first+k, scratch.Row(k))
	}
	return scratch
}

func (s *sparse) Subset(t team.Team, rows []int) Matrix {
	return s.rebuilt(t, len(rows), func(k int, indices []int32, values []float64) ([]int32, []float64) {
		from, numbers := s.row(rows[k])
		return append(indices, from...), append(values, numbers...)
	})
}
