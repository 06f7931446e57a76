// Package npz reads the sparse matrices that scipy.sparse.save_npz writes.
// Importing it registers the format with package data.
package npz

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/sparse"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

func init() {
	data.Register(data.Format{Name: "SciPy .npz", Extensions: []string{".npz"}, Open: open})
}

func open(ctx context.Context, input *data.Input) (data.Table, error) {
	file, err := input.Section()
	if err != nil {
		return nil, err
	}
	matrix, err := load(ctx, file)
	if err != nil {
		return nil, data.InFile(input.Name, err)
	}
	return data.NewSparseTable(data.Schema{Name: input.Name}, matrix), nil
}

func load(ctx context.Context, file *io.SectionReader) (*data.Sparse, error) {
	a, err := openArchive(ctx, file)
	if err != nil {
		return nil, err
	}
	layout, err := a.layout()
	if err != nil {
		return nil, err
	}
	var shape []int64
	if err := a.read("shape", &shape); err != nil {
		return nil, err
	}
	if len(shape) != 2 {
		return nil, fmt.Errorf("the sparse array has %d dimensions; reshape it to rows × columns", len(shape))
	}
	if err := data.CheckSparse(shape[0], shape[1], 0); err != nil {
		return nil, err
	}
	rows, columns := int(shape[0]), int(shape[1])
	switch layout {
	case "csr":
		return a.compressedRows(rows, columns)
	case "csc":
		return a.compressedColumns(rows, columns)
	case "coo":
		return a.coordinates(rows, columns)
	}
	return nil, fmt.Errorf("cannot read SciPy's %.20q layout; save the matrix after .tocsr()", layout)
}

// together runs the loads at the same time.
func (a *archive) together(loads ...func() error) error {
	return team.New(a.ctx, 0, nil).Try(len(loads), func(_, k int) error { return loads[k]() })
}

// compressed reads a matrix in compressed rows, or the transpose of one in compressed columns.
func (a *archive) compressed(major, minor int) (*data.Sparse, error) {
	s := &data.Sparse{Rows: major, Columns: minor}
	if err := a.together(
		func() error { return a.read("data", &s.Values) },
		func() error { return a.readIndices("indices", &s.Indices) },
		func() error { return a.read("indptr", &s.Starts) },
	); err != nil {
		return nil, err
	}
	if len(s.Indices) != len(s.Values) {
		return nil, errors.New("the matrix has different numbers of indices and values")
	}
	if err := sparse.CheckStarts(s.Starts, major, len(s.Values)); err != nil {
		return nil, err
	}
	s.Indices, s.Values = s.Indices[:s.Starts[major]], s.Values[:s.Starts[major]]
	return s, nil
}

func (a *archive) compressedRows(rows, columns int) (*data.Sparse, error) {
	s, err := a.compressed(rows, columns)
	if err != nil {
		return nil, err
	}
	return s, sparse.Order(a.ctx, s)
}

func (a *archive) compressedColumns(rows, columns int) (*data.Sparse, error) {
	s, err := a.compressed(columns, rows)
	if err != nil {
		return nil, err
	}
	j := linalg.Make[int32](len(s.Values))
	for column := range columns {
		for k := s.Starts[column]; k < s.Starts[column+1]; k++ {
			j[k] = int32(column)
		}
	}
	return sparse.FromEntries(a.ctx, rows, columns, s.Indices, j, s.Values)
}

func (a *archive) coordinates(rows, columns int) (*data.Sparse, error) {
	var i, j []int32
	var values []float64
	readIndices := func() error { return errors.Join(a.readIndices("row", &i), a.readIndices("col", &j)) }
	if err := a.together(func() error { return a.read("data", &values) }, readIndices); err != nil {
		return nil, err
	}
	return sparse.FromEntries(a.ctx, rows, columns, i, j, values)
}
