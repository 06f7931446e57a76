package arrow

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ridge/ridge/data"
)

// A writer writes float64 and strings with nulls: a stream for .arrows, else a file.
type writer struct {
	records interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
	schema *arrow.Schema
	places []int
}

func newWriter(output data.Output) (_ data.Writer, err error) {
	fields := make([]arrow.Field, len(output.Columns))
	for j, column := range output.Columns {
		fields[j] = arrow.Field{Name: column.Name, Type: arrow.PrimitiveTypes.Float64, Nullable: true}
		if column.Kind == data.Text {
			fields[j].Type = arrow.BinaryTypes.String
		}
	}
	w := &writer{schema: arrow.NewSchema(fields, nil), places: output.Places()}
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
		field := b.record.Field(j)
		texts, isText := field.(*array.StringBuilder)
		for i := range block.Rows {
			switch {
			case isText && block.Texts[place].Codes[i] >= 0:
				texts.Append(block.Texts[place].At(i))
			case !isText && !math.IsNaN(block.Numbers[i*block.Stride+place]):
				field.(*array.Float64Builder).Append(block.Numbers[i*block.Stride+place])
			default:
				field.AppendNull()
			}
		}
	}
	return nil
}

func (b *builder) Flush() error {
	record := b.record.NewRecordBatch()
	defer record.Release()
	if record.NumRows() == 0 {
		return nil
	}
	return b.writer.records.Write(record)
}
