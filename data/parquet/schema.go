package parquet

import (
	"errors"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/ndarray"
)

// A field is a column of plain values.
type field struct {
	leaf     int // its position in a row group
	physical format.Type
	optional bool
	kind     columnar.Type
}

// describe lists the top-level columns of a schema, which is a tree in depth-first
// order, and returns the number of its leaves.
func (t *table) describe(tree []format.SchemaElement) (leaves int, err error) {
	if len(tree) < 2 {
		return 0, errors.New("the table has no columns")
	}
	for next := 1; next < len(tree); {
		element := &tree[next]
		f := field{leaf: leaves, physical: element.Type.V, optional: element.RepetitionType.V == format.Optional}
		for unseen := 1; unseen > 0; next++ {
			if next == len(tree) {
				return 0, columnar.Damaged("its schema ends early")
			}
			children := max(int(tree[next].NumChildren.V), 0)
			if unseen += children - 1; children == 0 && tree[next].Type.Valid {
				leaves++
			}
		}
		holds := "lists or records"
		if element.Type.Valid && element.NumChildren.V <= 0 && element.RepetitionType.V != format.Repeated {
			f.kind, holds = typeOf(element)
		}
		column := f.kind.Column(element.Name)
		if holds != "" {
			t.unreadable[len(t.fields)], column.Kind = holds, data.Text
		}
		t.fields, t.schema.Columns = append(t.fields, f), append(t.schema.Columns, column)
	}
	return leaves, nil
}

// typeOf returns a leaf's type, or what it holds if that cannot be read.
// The specification's LogicalTypes.md gives the annotations.
func typeOf(element *format.SchemaElement) (t columnar.Type, unreadable string) {
	t, ok := physicalType(element)
	if !ok {
		return t, "values of an unknown type"
	}
	isInteger := t.Meaning == columnar.Number && t.Element.Kind == ndarray.Int
	switch logical := logicalType(element).(type) {
	case *format.NullType:
		t.Meaning = columnar.Null
	case *format.DecimalType:
		t.Meaning, t.Scale, t.Element.BigEndian = columnar.Decimal, int(logical.Scale), !isInteger
	case *format.Float16Type:
		t.Meaning, t.Element.Kind, ok = columnar.Number, ndarray.Float, t.Element.Size == 2
	case *format.IntType:
		if ok = isInteger; !logical.IsSigned {
			t.Element.Kind = ndarray.Uint
		}
	case *format.DateType:
		t.Meaning, t.Tick, ok = columnar.Instant, columnar.Day, isInteger
	case *format.TimestampType:
		t.Meaning, t.Tick = columnar.Instant, tick(logical.Unit)
		ok = isInteger && t.Tick > 0
	case *format.TimeType:
		t.Meaning, t.Tick = columnar.TimeOfDay, tick(logical.Unit)
		ok = isInteger && t.Tick > 0
	case *format.GeometryType, *format.GeographyType:
		return t, "shapes"
	}
	if !ok {
		return t, "values of an unknown type"
	}
	if element.ConvertedType.Valid && element.ConvertedType.V == deprecated.Interval {
		return t, "intervals of months and days"
	}
	return t, ""
}

func tick(unit format.TimeUnit) time.Duration {
	if unit.Value == nil {
		return 0
	}
	return unit.Value.Duration()
}

func physicalType(element *format.SchemaElement) (t columnar.Type, ok bool) {
	of := func(meaning columnar.Meaning, kind ndarray.Kind, size int) (columnar.Type, bool) {
		return columnar.Type{Meaning: meaning, Element: ndarray.Type{Kind: kind, Size: size}}, true
	}
	switch length := int(element.TypeLength.V); element.Type.V {
	case format.Boolean:
		return of(columnar.Number, ndarray.Bool, 1)
	case format.Int32:
		return of(columnar.Number, ndarray.Int, 4)
	case format.Int64:
		return of(columnar.Number, ndarray.Int, 8)
	case format.Float:
		return of(columnar.Number, ndarray.Float, 4)
	case format.Double:
		return of(columnar.Number, ndarray.Float, 8)
	case format.Int96:
		return of(columnar.Julian, ndarray.Bytes, 12)
	case format.ByteArray:
		return of(columnar.String, ndarray.Bytes, 0)
	case format.FixedLenByteArray:
		if length > 0 && length <= 1<<15 {
			return of(columnar.Opaque, ndarray.Bytes, length)
		}
	}
	return t, false
}

// logicalType returns a leaf's annotation, from its older form if it has only that.
func logicalType(element *format.SchemaElement) format.LogicalTypeValue {
	if element.LogicalType.Value != nil || !element.ConvertedType.Valid {
		return element.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch element.ConvertedType.V {
	case deprecated.Decimal:
		return &format.DecimalType{Scale: element.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{}
	}
	return nil
}
