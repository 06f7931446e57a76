package arrow

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/ndarray"
)

// typeOf returns how to read an Arrow type, or false if it has no plain values.
func typeOf(kind arrow.DataType) (t columnar.Type, ok bool) {
	t = columnar.Type{Meaning: columnar.Number, Element: ndarray.Type{Kind: ndarray.Int}}
	t.Element.BigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1 // the library gives this machine's order
	if fixed, ok := kind.(arrow.FixedWidthDataType); ok {
		t.Element.Size = (fixed.BitWidth() + 7) / 8
	}
	switch kind := kind.(type) {
	case arrow.ExtensionType:
		return typeOf(kind.StorageType())
	case *arrow.DictionaryType:
		return typeOf(kind.ValueType)
	case *arrow.RunEndEncodedType:
		return typeOf(kind.Encoded())
	case *arrow.NullType:
		t.Meaning = columnar.Null
	case *arrow.BooleanType, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type, *arrow.Uint64Type:
		t.Element.Kind = ndarray.Uint
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Int32Type, *arrow.Int64Type, *arrow.DurationType:
	case *arrow.Float16Type, *arrow.Float32Type, *arrow.Float64Type:
		t.Element.Kind = ndarray.Float
	case arrow.DecimalType:
		t.Meaning, t.Scale = columnar.Decimal, int(kind.GetScale())
	case *arrow.Date32Type:
		t.Meaning, t.Tick = columnar.Instant, columnar.Day
	case *arrow.Date64Type:
		t.Meaning, t.Tick = columnar.Instant, arrow.Millisecond.Multiplier()
	case *arrow.TimestampType:
		t.Meaning, t.Tick = columnar.Instant, kind.Unit.Multiplier()
	case arrow.TemporalWithUnit:
		t.Meaning, t.Tick = columnar.TimeOfDay, kind.TimeUnit().Multiplier()
	case arrow.BinaryDataType:
		t.Meaning = columnar.String
	case *arrow.FixedSizeBinaryType:
		t.Meaning = columnar.Opaque
	default:
		return t, false
	}
	return t, true
}

// A column is a batch's values, and the way from a row to its value.
type column struct {
	values columnar.Values
	place  func(row int) int // -1 for a null; nil where row i has value i
}

// through returns the column whose row i is c's row index(i).
func (c column) through(index func(int) int) column {
	if inner := c.place; inner != nil {
		return column{c.values, func(row int) int { return inner(index(row)) }}
	}
	return column{c.values, index}
}

// columnOf takes apart an array of a type that typeOf accepts.
func columnOf(a arrow.Array) column {
	c := column{values: columnar.Values{Count: a.Len()}}
	switch a := a.(type) {
	case array.ExtensionArray:
		return columnOf(a.Storage())
	case *array.Null:
		return column{place: func(int) int { return -1 }}
	case *array.RunEndEncoded:
		return columnOf(a.Values()).through(a.GetPhysicalIndex)
	case *array.Dictionary:
		c = columnOf(a.Dictionary()).through(a.GetValueIndex)
	case *array.Boolean:
		c = column{columnar.Values{Count: 2, Fixed: []byte{0, 1}}, func(row int) int {
			if a.Value(row) {
				return 1
			}
			return 0
		}}
	case interface{ Value(int) string }:
		c.values.Varying = a.Value
	case interface{ ValueString(int) string }:
		c.values.Varying = a.ValueString
	default:
		if size := a.DataType().(arrow.FixedWidthDataType).Bytes(); a.Len() > 0 {
			stored := a.Data().Buffers()[1].Bytes()
			c.values.Fixed = stored[:len(stored):len(stored)][a.Data().Offset()*size:][:a.Len()*size]
		}
	}
	if a.NullN() == 0 {
		return c
	}
	inner := c.through(func(row int) int { return row }).place
	return column{c.values, func(row int) int {
		if a.IsNull(row) {
			return -1
		}
		return inner(row)
	}}
}

// A window shows a few rows of a column at a time, so that their places take little memory.
type window struct {
	cells  columnar.Cells
	places []int32
}

// show returns cells from the given row on, of a column that holds the rows [first, end).
func (w *window) show(c column, first, end, row int64) *columnar.Cells {
	const rows = 256
	w.cells.Values = c.values
	if c.place == nil {
		w.cells.First, w.cells.Rows, w.cells.Places = first, int(end-first), nil
		return &w.cells
	}
	w.places = pool.Resized(w.places, int(min(rows, end-row)))
	for i := range w.places {
		w.places[i] = int32(c.place(int(row-first) + i))
	}
	w.cells.First, w.cells.Rows, w.cells.Places = row, len(w.places), w.places
	return &w.cells
}
