package linalg

import (
	"github.com/ridge/ridge/internal/team"
)

// A basis is what divide and conquer tracks of each eigenvector, one to a row: either the
// whole vector, or just its first and last elements and its products with a few given vectors.
type basis struct {
	rows, spare Dense
	whole       bool
}

// The columns of a basis that is not whole. The products follow them.
const (
	firstElement = iota
	lastElement
	endColumns
)

// newEigenvectors tracks whole vectors in a square matrix of zeros.
func newEigenvectors(zeros Dense) *basis {
	return &basis{rows: zeros, spare: New(zeros.Rows, zeros.Cols), whole: true}
}

// newProjections tracks products with the rows of y.
func newProjections(t team.Team, y Dense) *basis {
	rows := New(y.Cols, endColumns+y.Rows)
	Transpose(t, y, rows.View(0, endColumns, y.Cols, y.Rows))
	return &basis{rows: rows, spare: New(rows.Rows, rows.Cols)}
}

// start makes row i the eigenvector of a 1×1 matrix.
func (b *basis) start(i int) {
	if b.whole {
		b.rows.Set(i, i, 1)
		return
	}
	b.rows.Set(i, firstElement, 1)
	b.rows.Set(i, lastElement, 1)
}

// block returns the part of a matrix like the basis that belongs to a merge.
func (b *basis) block(m *merge, of Dense) Dense {
	n := m.end - m.first
	if b.whole {
		return of.View(m.first, m.first, n, n)
	}
	return of.View(m.first, 0, n, of.Cols)
}

// row returns what is tracked of vector i.
func (b *basis) row(m *merge, i int) []float64 {
	if b.whole {
		return b.rows.Row(i)[m.first:m.end]
	}
	return b.rows.Row(i)
}

// saved returns the old vectors as combine left them: the kept and then the deflated.
func (b *basis) saved(m *merge) Dense { return b.block(m, b.spare) }

// inner returns the element of vector i that lies next to the other half,
// and makes the row stand for that vector extended with zeros over both halves.
func (b *basis) inner(m *merge, i int) float64 {
	column, end := m.middle, firstElement
	if i < m.middle {
		column, end = m.middle-1, lastElement
	}
	if b.whole {
		return b.rows.At(i, column)
	}
	element := b.rows.At(i, end)
	b.rows.Set(i, end, 0)
	return element
}

// combine saves the old vectors, and puts the new ones in the first rows of the merge.
func (b *basis) combine(t team.Team, m *merge) {
	k, old, rows := len(m.kept), b.saved(m), b.block(m, b.rows)
	var counts [secondHalf + 1]int
	for i, pair := range m.kept {
		copy(old.Row(i), b.row(m, pair.row))
		counts[pair.support]++
	}
	for i, pair := range m.deflated {
		copy(old.Row(k+i), b.row(m, pair.row))
	}
	if k == 0 {
		return
	}
	step := evenStep(k, max(128, min(1024, rows.Cols)))
	memory := borrow[float64](step * k)
	defer memory.release()
	for i := 0; i < k; i += step {
		weights := Of(min(step, k-i), k, memory.data)
		if helpers := staffed(t, 2*elementWork*step*k); helpers.Workers() > 1 {
			m.eigenvectorsTogether(helpers, weights, i)
		} else {
			m.eigenvectors(weights, i)
		}
		// multiply takes old vectors [from, to) into columns [left, right).
		multiply := func(from, to, left, right int) {
			Mul(t, 1, weights.View(0, from, weights.Rows, to-from), AsIs, old.View(from, left, to-from, right-left), AsIs,
				0, rows.View(i, left, weights.Rows, right-left))
		}
		if !b.whole || k <= thin {
			multiply(0, k, 0, rows.Cols)
			continue
		}
		multiply(0, k-counts[secondHalf], 0, m.middle-m.first)
		multiply(counts[firstHalf], k, m.middle-m.first, rows.Cols)
	}
}
