package parquet

import (
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/ridge/ridge/data"
)

// groupCells is about how many cells a written row group holds, which bounds the writer's memory.
const groupCells = 1 << 21

// A writer writes optional doubles and strings, compressed with Snappy.
type writer struct {
	file    *parquet.Writer
	columns []data.Column
	places  []int
	cells   int // in the open row group
}

// orderedGroup is a group whose fields keep the order given, where the library's sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func newWriter(output data.Output) (data.Writer, error) {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range output.Columns {
		if _, ok := root.Group[column.Name]; ok {
			return nil, &data.Error{File: output.Name, Column: column.Name, Cause: "a Parquet file cannot hold two columns of one name"}
		}
		node := parquet.Optional(parquet.Leaf(parquet.DoubleType))
		if column.Kind == data.Text {
			node = parquet.Optional(parquet.Encoded(parquet.String(), &parquet.Plain))
		}
		root.Group[column.Name] = node
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	file := parquet.NewWriter(output.Stream, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy))
	return &writer{file: file, columns: output.Columns, places: output.Places()}, nil
}

func (w *writer) NewBatch() data.Batch {
	return &batch{writer: w, values: make([][]parquet.Value, len(w.columns))}
}

func (w *writer) Close() error { return w.file.Close() }

type batch struct {
	writer *writer
	values [][]parquet.Value // of each column
}

func (b *batch) Add(block *data.Block) error {
	for j, place := range b.writer.places {
		values := slices.Grow(b.values[j], block.Rows)
		for i := range block.Rows {
			value := parquet.NullValue().Level(0, 0, j)
			if b.writer.columns[j].Kind == data.Text {
				if text := block.Texts[place].At(i); text != "" {
					value = parquet.ByteArrayValue([]byte(text)).Level(0, 1, j)
				}
			} else if number := block.Numbers[i*block.Stride+place]; !math.IsNaN(number) {
				value = parquet.DoubleValue(number).Level(0, 1, j)
			}
			values = append(values, value)
		}
		b.values[j] = values
	}
	return nil
}

func (b *batch) Flush() error {
	w := b.writer
	for j, column := range w.file.ColumnWriters() {
		if _, err := column.WriteRowValues(b.values[j]); err != nil {
			return err
		}
		w.cells += len(b.values[j])
		b.values[j] = b.values[j][:0]
	}
	if w.cells < groupCells {
		return nil
	}
	w.cells = 0
	return w.file.Flush()
}
