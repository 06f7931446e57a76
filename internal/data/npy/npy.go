// Package npy reads and writes NumPy's .npy arrays. Importing it registers the format with package data.
package npy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/ndarray"
)

func init() {
	data.Register(data.Format{
		Name: "NumPy .npy", Extensions: []string{".npy"}, Magic: []string{ndarray.Magic},
		Open: open, NewWriter: newWriter,
	})
}

func open(_ context.Context, input *data.Input) (data.Table, error) {
	file, err := input.Section()
	if err != nil {
		return nil, err
	}
	table, err := newTable(input.Name, file)
	return table, data.InFile(input.Name, err)
}

func newTable(name string, file *io.SectionReader) (data.Table, error) {
	header, err := ndarray.ReadHeader(file, file.Size())
	if err != nil {
		return nil, err
	}
	if axes := len(header.Shape); axes < 1 || axes > 2 {
		return nil, fmt.Errorf("the array has %d dimensions; reshape it to rows × columns", axes)
	}
	if header.Count() == 0 {
		return nil, fmt.Errorf("the array of shape %v is empty", header.Shape)
	}
	rows := header.Shape[0]
	columns := header.Count() / rows
	if columns > data.MaxMatrixColumns {
		return nil, fmt.Errorf("the array has %d columns, past the limit of %d", columns, data.MaxMatrixColumns)
	}
	a := &array{file: file, header: header, rows: rows, columns: int(columns)}
	if header.Type.IsText() {
		return a.textTable(name)
	}
	return data.NewGridTable(data.Schema{Name: name}, a), nil
}

// textTable reads an array of strings, such as class labels, into memory.
func (a *array) textTable(name string) (data.Table, error) {
	texts, err := ndarray.ReadTexts(bufio.NewReader(a.file), a.header)
	if err != nil {
		return nil, err
	}
	vectors := make([]data.Vector, a.columns)
	for j := range vectors {
		column := make([]string, a.rows)
		for i := range a.rows {
			column[i] = texts[a.index(i, j)]
		}
		vectors[j] = data.Texts("x"+strconv.Itoa(j+1), column)
	}
	return data.NewGridTable(data.Schema{Name: name, Unnamed: true}, nil, vectors...), nil
}
