package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ridge/ridge/internal/data"
)

// A writer writes float64, int64 and strings with nulls: a stream for .arrows, else a file.
type writer struct {
	records interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
	schema  *arrow.Schema
	columns []data.Column
	places  []int
}

func newWriter(output data.Output) (_ data.Writer, err error) {
	fields := make([]arrow.Field, len(output.Columns))
	types := map[data.Form]arrow.DataType{
		data.Floats: arrow.PrimitiveTypes.Float64, data.Integers: arrow.PrimitiveTypes.Int64, data.Words: arrow.BinaryTypes.String,
	}
	for j, column := range output.Columns {
		fields[j] = arrow.Field{Name: column.Name, Type: types[column.Stored()], Nullable: true}
	}
	w := &writer{schema: arrow.NewSchema(fields, nil), columns: output.Columns, places: output.Places()}
	if output.Extension == ".arrows" {
		w.records = ipc.NewWriter(output.Stream, ipc.WithSchema(w.schema))
	} else {
		w.records, err = ipc.NewFileWriter(output.Stream, ipc.WithSchema(w.schema))
	}
	return w, err
}

func (w *writer) NewBatch() data.Batch {
	return &builder{writer: w, record: array.NewRecordBuilder(memory.DefaultAllocator, w.schema)}
}

func (w *writer) Close() error { return w.records.Close() }

type builder struct {
	writer *writer
	record *array.RecordBuilder
}

func (b *builder) Add(block *data.Block) error {
	for j, place := range b.writer.places {
		for i := range block.Rows {
			cell, err := b.writer.columns[j].Cell(block, place, i)
			if err != nil {
				return err
			}
			appendCell(b.record.Field(j), cell)
		}
	}
	return nil
}

func appendCell(field array.Builder, cell data.Cell) {
	if cell.Missing {
		field.AppendNull()
		return
	}
	switch field := field.(type) {
	case *array.Float64Builder:
		field.Append(cell.Float)
	case *array.Int64Builder:
		field.Append(cell.Integer)
	case *array.StringBuilder:
		field.Append(cell.Text)
	}
}

func (b *builder) Flush() error {
	record := b.record.NewRecordBatch()
	defer record.Release()
	if record.NumRows() == 0 {
		return nil
	}
	return b.writer.records.Write(record)
}
