package data

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data/pool"
)

// An opener is a Source made of a function.
type opener func(ctx context.Context) (Table, error)

func (open opener) Open(ctx context.Context) (Table, error) { return open(ctx) }

// A Vector is a named column in memory.
type Vector struct {
	column  Column
	numbers []float64
	texts   []string
}

// Numbers returns a column of numbers, in which NaN is missing. It does not copy them.
func Numbers(name string, values []float64) Vector {
	return Vector{column: Column{Name: name, Kind: Number, Form: Floats}, numbers: values}
}

// Texts returns a column of text, in which "" is missing. It does not copy them.
func Texts(name string, values []string) Vector {
	return Vector{column: Column{Name: name, Kind: Text}, texts: values}
}

func (v *Vector) rows() int { return len(v.numbers) + len(v.texts) }

// label adds the rows [first, first+rows) to labeler.
func (v *Vector) label(labeler *Labeler, first, rows int) {
	for i := first; i < first+rows; i++ {
		if v.texts != nil {
			labeler.Add(v.texts[i])
		} else {
			labeler.AddNumber(v.numbers[i])
		}
	}
}

// Columns returns the table of the given columns, which are equally long.
func Columns(columns ...Vector) Source {
	const name = "the table"
	return opener(func(context.Context) (Table, error) {
		for _, v := range columns {
			if first := columns[0]; v.rows() != first.rows() {
				cause := fmt.Sprintf("has %d rows, but %q has %d", v.rows(), first.column.Name, first.rows())
				return nil, &Error{File: name, Column: v.column.Name, Cause: cause}
			}
		}
		return NewGridTable(Schema{Name: name}, nil, columns...), nil
	})
}

// Matrix returns the table whose columns are those of x, named x1, x2, …, and
// then the targets y, named y or y1, y2, …. y may be nil. NaN is missing.
// A *mat.Dense is read in place, and a *Sparse stays sparse.
func Matrix(x, y mat.Matrix) Source {
	if y == nil {
		return matrix("the matrix x", x)
	}
	return WithTargets(matrix("the matrix x", x), matrix("the matrix y", y))
}

func matrix(name string, m mat.Matrix) Source {
	return opener(func(context.Context) (Table, error) {
		switch m := m.(type) {
		case nil:
			return nil, &Error{File: name, Cause: "is nil"}
		case *Sparse:
			if err := m.check(); err != nil {
				return nil, &Error{File: name, Cause: err.Error()}
			}
			return NewSparseTable(Schema{Name: name}, m), nil
		}
		return NewGridTable(Schema{Name: name}, MatrixGrid(m)), nil
	})
}

// MatrixGrid returns the grid of a matrix in memory.
func MatrixGrid(m mat.Matrix) Grid { return matrixGrid{m} }

type matrixGrid struct{ matrix mat.Matrix }

func (g matrixGrid) Dims() (int64, int) {
	rows, columns := g.matrix.Dims()
	return int64(rows), columns
}

func (g matrixGrid) Reader(columns []int) GridReader {
	if dense, ok := g.matrix.(mat.RawMatrixer); ok && IsRun(columns) {
		raw := dense.RawMatrix()
		return func(first int64, _ int, use func([]float64, int) error) error {
			return use(raw.Data[int(first)*raw.Stride+columns[0]:], raw.Stride)
		}
	}
	var numbers []float64
	return func(first int64, rows int, use func([]float64, int) error) error {
		numbers = pool.Resized(numbers, rows*len(columns))
		for i := range rows {
			for k, j := range columns {
				numbers[i*len(columns)+k] = g.matrix.At(int(first)+i, j)
			}
		}
		return use(numbers, len(columns))
	}
}
