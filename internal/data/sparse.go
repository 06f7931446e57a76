package data

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data/pool"
)

// Dims returns the matrix's shape. With At and T it makes a *Sparse a mat.Matrix.
func (s *Sparse) Dims() (rows, columns int) { return s.Rows, s.Columns }

// At returns element (i, j).
func (s *Sparse) At(i, j int) float64 {
	if k, ok := slices.BinarySearch(s.Indices[s.Starts[i]:s.Starts[i+1]], int32(j)); ok {
		return s.Values[s.Starts[i]+int64(k)]
	}
	return 0
}

// T returns the transpose, as a view.
func (s *Sparse) T() mat.Matrix { return mat.Transpose{Matrix: s} }

// check returns an error if the matrix is not as its type describes.
func (s *Sparse) check() error {
	if err := CheckSparse(int64(s.Rows), int64(s.Columns), 0); err != nil {
		return err
	}
	if len(s.Starts) != s.Rows+1 || s.Starts[0] != 0 || !slices.IsSorted(s.Starts) ||
		s.Starts[s.Rows] != int64(len(s.Values)) || len(s.Indices) != len(s.Values) {
		return errors.New("needs an index for each value, and Rows+1 Starts that rise from 0 to the number of values")
	}
	for i := range s.Rows {
		previous := int32(-1)
		for _, j := range s.Indices[s.Starts[i]:s.Starts[i+1]] {
			if j <= previous || int(j) >= s.Columns {
				return fmt.Errorf("the indices from Starts[%d] must increase and lie in [0, %d)", i, s.Columns)
			}
			previous = j
		}
	}
	return nil
}

// NewSparseTable is NewGridTable for a sparse matrix.
func NewSparseTable(schema Schema, matrix *Sparse, vectors ...Vector) SparseTable {
	return sparseTable{NewGridTable(schema, sparseGrid{matrix}, vectors...), matrix}
}

type sparseTable struct {
	*GridTable
	matrix *Sparse
}

func (t sparseTable) Sparse(context.Context) (*Sparse, error) { return t.matrix, nil }

type sparseGrid struct{ matrix *Sparse }

func (g sparseGrid) Dims() (int64, int) { return int64(g.matrix.Rows), g.matrix.Columns }

func (g sparseGrid) Reader(columns []int) GridReader {
	s, width := g.matrix, len(columns)
	lowest, highest := int32(columns[0]), int32(columns[width-1])
	places := make([]int32, highest-lowest+1) // from 1; 0 for a column that is not wanted
	for k, j := range columns {
		places[int32(j)-lowest] = int32(k) + 1
	}
	var numbers []float64
	return func(first int64, rows int, use func([]float64, int) error) error {
		numbers = pool.Resized(numbers, rows*width)
		clear(numbers)
		for i := range rows {
			for k := s.Starts[int(first)+i]; k < s.Starts[int(first)+i+1]; k++ {
				if j := s.Indices[k]; j >= lowest && j <= highest && places[j-lowest] > 0 {
					numbers[i*width+int(places[j-lowest])-1] = s.Values[k]
				}
			}
		}
		return use(numbers, width)
	}
}
