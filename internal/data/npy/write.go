package npy

import (
	"io"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/ndarray"
)

// A writer writes a matrix of float64, or a vector for one column. Missing is NaN.
type writer struct {
	output data.Output
	start  io.WriterAt
	places []int
	rows   int
}

func newWriter(output data.Output) (data.Writer, error) {
	start, ok := output.Stream.(io.WriterAt)
	if !ok {
		return nil, &data.Error{File: output.Name, Cause: "a .npy array can be written only to a regular file"}
	}
	w := &writer{output: output, start: start, places: output.Places()}
	_, err := output.Stream.Write(w.header())
	return w, err
}

func (w *writer) header() []byte {
	if len(w.places) == 1 {
		return ndarray.FloatHeader(w.rows)
	}
	return ndarray.FloatHeader(w.rows, len(w.places))
}

func (w *writer) NewBatch() data.Batch { return &batch{writer: w} }

// Close writes the header again, now that the number of rows is known.
func (w *writer) Close() error {
	_, err := w.start.WriteAt(w.header(), 0)
	return err
}

type batch struct {
	writer *writer
	raw    []byte
	rows   int
}

func (b *batch) Add(block *data.Block) error {
	output := b.writer.output
	for i := range block.Rows {
		for j, place := range b.writer.places {
			if output.Columns[j].Kind != data.Text {
				b.raw = ndarray.AppendFloat(b.raw, block.Numbers[i*block.Stride+place])
				continue
			}
			number, err := data.TextAsNumber(block.Texts[place].At(i))
			if err != nil {
				return &data.Error{
					File: output.Name, Column: output.Columns[j].Name, Cause: err.Error(),
					Remedy: "a .npy array holds only numbers, so write .csv or .parquet",
				}
			}
			b.raw = ndarray.AppendFloat(b.raw, number)
		}
	}
	b.rows += block.Rows
	return nil
}

func (b *batch) Flush() error {
	_, err := b.writer.output.Stream.Write(b.raw)
	b.writer.rows += b.rows
	b.raw, b.rows = b.raw[:0], 0
	return err
}
