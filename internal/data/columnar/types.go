package columnar

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/ndarray"
)

// Meaning says what a stored value stands for.
type Meaning uint8

// The meanings of values.
const (
	Null      Meaning = iota // there are none
	Number                   // itself
	Decimal                  // an integer of any size, times 10^−Scale
	Instant                  // ticks since 1970-01-01
	TimeOfDay                // ticks since midnight
	Julian                   // nanoseconds since midnight in 8 bytes, then the Julian day in 4
	String                   // text of any length
	Opaque                   // bytes of a fixed length, such as a UUID
)

// A Type says how a column's values are stored and what they mean.
type Type struct {
	Meaning Meaning
	Element ndarray.Type  // of a Decimal, only the size and byte order matter
	Scale   int           // of a Decimal
	Tick    time.Duration // of an Instant or TimeOfDay
}

// Day is the tick of a date.
const Day = 24 * time.Hour

// Column describes a column of this type.
func (t Type) Column(name string) data.Column {
	column := data.Column{Name: name, Kind: t.kind()}
	mayOverflow := t.Element.Size > 8 || t.Element.Size == 8 && t.Element.Kind == ndarray.Uint || t.Element.Size == 0
	switch {
	case column.Kind != data.Number:
	case !t.isWhole():
		column.Form = data.Floats
	case !mayOverflow:
		column.Form = data.Integers
	}
	return column
}

func (t Type) isWhole() bool {
	return t.Meaning == Decimal && t.Scale == 0 || t.Meaning == Number && t.Element.Kind != ndarray.Float
}

func (t Type) kind() data.Kind {
	switch t.Meaning {
	case Null:
		return data.Empty
	case Instant, Julian:
		return data.Date
	case String, Opaque:
		return data.Text
	}
	return data.Number
}

// numbers fills dst from the values that raw begins with. Times are in days.
func (t Type) numbers(dst []float64, raw []byte) {
	switch t.Meaning {
	case Decimal:
		for i := range dst {
			dst[i] = t.decimal(raw[i*t.Element.Size:][:t.Element.Size])
		}
	case Julian:
		for i := range dst {
			days, rest := julian(raw[i*t.Element.Size:])
			dst[i] = float64(days) + float64(rest)/float64(Day)
		}
	case Instant, TimeOfDay:
		ndarray.Decode(dst, raw, t.Element)
		for i := range dst {
			dst[i] /= float64(Day / t.Tick)
		}
	default:
		ndarray.Decode(dst, raw, t.Element)
	}
}

func julian(raw []byte) (days int64, rest time.Duration) {
	const epoch = 2440588 // the Julian day of 1970-01-01
	return int64(binary.LittleEndian.Uint32(raw[8:])) - epoch, time.Duration(binary.LittleEndian.Uint64(raw))
}

// decimal returns the float64 nearest to a decimal.
func (t Type) decimal(raw []byte) float64 {
	// Dividing two numbers that a float64 holds exactly rounds once.
	if small, ok := t.small(raw); ok && t.Scale >= 0 && t.Scale <= 22 {
		return float64(small) / math.Pow10(t.Scale)
	}
	number, _ := strconv.ParseFloat(t.digits(raw)+"e"+strconv.Itoa(-t.Scale), 64) // out of range gives ±Inf
	return number
}

// small returns a two's complement integer if it is below 2⁵³ in size.
func (t Type) small(raw []byte) (value int64, ok bool) {
	for i := range raw {
		b := raw[len(raw)-1-i]
		if t.Element.BigEndian {
			b = raw[i]
		}
		if value = value<<8 | int64(b); i == 0 {
			value = int64(int8(b))
		}
		if value >= 1<<53 || value <= -1<<53 {
			return 0, false
		}
	}
	return value, true
}

// digits returns an integer of any size in base ten.
func (t Type) digits(raw []byte) string {
	if raw = slices.Clone(raw); !t.Element.BigEndian {
		slices.Reverse(raw)
	}
	value := new(big.Int).SetBytes(raw)
	if t.Element.Kind != ndarray.Uint && len(raw) > 0 && raw[0] >= 0x80 {
		value.Sub(value, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	return value.String()
}

// label adds one value as text. Whole numbers keep every digit, as they may be identifiers.
func (t Type) label(labeler *data.Labeler, raw []byte) {
	if t.Meaning == Opaque {
		labeler.Add(hex.EncodeToString(raw))
		return
	}
	var number [1]float64
	t.numbers(number[:], raw)
	switch {
	case t.kind() == data.Date:
		labeler.Add(t.date(raw))
	case t.isWhole() && math.Abs(number[0]) >= 1<<53:
		labeler.Add(t.digits(raw))
	default:
		labeler.AddNumber(number[0])
	}
}

// date returns an instant as ISO 8601 writes it, in UTC and without a time at midnight.
func (t Type) date(raw []byte) string {
	var days int64
	var rest time.Duration
	if t.Meaning == Julian {
		days, rest = julian(raw)
	} else {
		var ticks [1]int64
		ndarray.Decode(ticks[:], raw, t.Element)
		perDay := int64(Day / t.Tick)
		days, rest = ticks[0]/perDay, time.Duration(ticks[0]%perDay)*t.Tick
	}
	instant := time.Unix(days*int64(Day/time.Second), 0).UTC().Add(rest)
	if rest == 0 {
		return instant.Format(time.DateOnly)
	}
	return instant.Format("2006-01-02T15:04:05.999999999")
}
