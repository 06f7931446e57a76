package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/ridge/ridge/internal/data"
)

// groupCells is about how many cells a written row group holds, which bounds the writer's memory.
const groupCells = 1 << 21

// A writer writes optional doubles, integers and strings, compressed with Snappy.
type writer struct {
	file    *parquet.GenericWriter[any]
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
		node := parquet.Optional(map[data.Form]parquet.Node{
			data.Floats: parquet.Leaf(parquet.DoubleType), data.Integers: parquet.Int(64), data.Words: parquet.Encoded(parquet.String(), &parquet.Plain),
		}[column.Stored()])
		root.Group[column.Name] = node
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	file := parquet.NewGenericWriter[any](output.Stream, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy))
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
		column, values := b.writer.columns[j], slices.Grow(b.values[j], block.Rows)
		for i := range block.Rows {
			cell, err := column.Cell(block, place, i)
			if err != nil {
				return err
			}
			var value parquet.Value
			defined := 1
			switch stored := column.Stored(); {
			case cell.Missing:
				defined = 0
			case stored == data.Floats:
				value = parquet.DoubleValue(cell.Float)
			case stored == data.Integers:
				value = parquet.Int64Value(cell.Integer)
			default:
				value = parquet.ByteArrayValue([]byte(cell.Text))
			}
			values = append(values, value.Level(0, defined, j))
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
