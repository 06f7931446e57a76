// Package sparse brings the layouts of sparse matrices in files to the one that data.Sparse has.
package sparse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// FromEntries returns the matrix with values[k] in row i[k] and column j[k],
// counted from 0. The entries may be in any order, and repeated ones add up.
func FromEntries(ctx context.Context, rows, columns int, i, j []int32, values []float64) (*data.Sparse, error) {
	if len(i) != len(values) || len(j) != len(values) {
		return nil, errors.New("the matrix has different numbers of indices and values")
	}
	// While the entries are placed, next[row+1] is where the row's next one goes.
	next := make([]int64, rows+2)
	for _, row := range i {
		if row < 0 || int(row) >= rows {
			return nil, fmt.Errorf("row index %d lies outside the matrix's %d rows", row, rows)
		}
		next[row+2]++
	}
	for row := range rows {
		next[row+2] += next[row+1]
	}
	s := &data.Sparse{Rows: rows, Columns: columns, Starts: next[:rows+1]}
	s.Indices, s.Values = linalg.Make[int32](len(values)), linalg.Make[float64](len(values))
	for k, row := range i {
		s.Indices[next[row+1]], s.Values[next[row+1]] = j[k], values[k]
		next[row+1]++
	}
	return s, Order(ctx, s)
}

// CheckStarts returns an error unless starts divides some of the values among count rows or columns.
func CheckStarts(starts []int64, count, values int) error {
	if len(starts) != count+1 || starts[0] != 0 || starts[count] > int64(values) || !slices.IsSorted(starts) {
		return errors.New("the matrix's index pointers do not fit its shape and values")
	}
	return nil
}

// Order checks each row's indices, sorts them, and adds up the values of repeated ones.
func Order(ctx context.Context, s *data.Sparse) error {
	const pieceRows = 1 << 13
	var repeats atomic.Bool
	err := team.New(ctx, 0, nil).Try((s.Rows+pieceRows-1)/pieceRows, func(_, piece int) error {
		var scratch []entry
		for row := piece * pieceRows; row < min((piece+1)*pieceRows, s.Rows); row++ {
			indices := s.Indices[s.Starts[row]:s.Starts[row+1]]
			if !Increases(indices) {
				if scratch = sortRow(indices, s.Values[s.Starts[row]:], scratch); !Increases(indices) {
					repeats.Store(true)
				}
			}
			if n := len(indices); n > 0 && (indices[0] < 0 || int(indices[n-1]) >= s.Columns) {
				return fmt.Errorf("row %d has an index outside the matrix's %d columns", row+1, s.Columns)
			}
		}
		return nil
	})
	if err == nil && repeats.Load() {
		addRepeats(s)
	}
	return err
}

// Increases reports whether each index is above the one before.
func Increases(indices []int32) bool {
	for k := 1; k < len(indices); k++ {
		if indices[k] <= indices[k-1] {
			return false
		}
	}
	return true
}

type entry struct {
	index int32
	value float64
}

// sortRow sorts a row by index, and returns its scratch for the next.
func sortRow(indices []int32, values []float64, scratch []entry) []entry {
	scratch = scratch[:0]
	for k, index := range indices {
		scratch = append(scratch, entry{index, values[k]})
	}
	slices.SortStableFunc(scratch, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
	for k, e := range scratch {
		indices[k], values[k] = e.index, e.value
	}
	return scratch
}

func addRepeats(s *data.Sparse) {
	var from, to int64
	for row := range s.Rows {
		for start := to; from < s.Starts[row+1]; from++ {
			if to > start && s.Indices[to-1] == s.Indices[from] {
				s.Values[to-1] += s.Values[from]
			} else {
				s.Indices[to], s.Values[to] = s.Indices[from], s.Values[from]
				to++
			}
		}
		s.Starts[row+1] = to
	}
	s.Indices, s.Values = s.Indices[:to], s.Values[:to]
}

// Join returns one field of every piece of a file, end to end.
func Join[Piece any, E int32 | float64](pieces []Piece, field func(Piece) []E) []E {
	total := 0
	for _, piece := range pieces {
		total += len(field(piece))
	}
	joined := linalg.Make[E](total)[:0]
	for _, piece := range pieces {
		joined = append(joined, field(piece)...)
	}
	return joined
}
