// Package columnar turns typed columns, as Parquet and Arrow store them, into blocks of rows.
package columnar

import (
	"encoding/binary"
	"math"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/pool"
)

// Values is a list of stored values, none of them null.
type Values struct {
	Count int
	// Fixed holds them one after another, unless they vary in length, when Varying gives each.
	Fixed   []byte
	Varying func(i int) string
}

// Cells is a run of a column's rows, such as a page.
type Cells struct {
	Type   Type
	First  int64 // the first row's index in the table
	Rows   int
	Values Values
	// Places gives each row's value, or -1 for a null. It is nil where row i has value i.
	Places []int32
}

func (c *Cells) place(row int) int {
	if c.Places == nil {
		return row
	}
	return int(c.Places[row])
}

// numbers fills dst from the given row on. If a cell is no number, it says which element of dst.
func (c *Cells) numbers(dst []float64, row int, scratch *[]byte) (failed int, err error) {
	size := c.Type.Element.Size
	if c.Values.Varying != nil || c.Values.Count == 0 || c.Type.kind() == data.Text {
		for i := range dst {
			if dst[i], err = c.number(c.place(row + i)); err != nil {
				return i, err
			}
		}
		return 0, nil
	}
	if c.Places == nil {
		c.Type.numbers(dst, c.Values.Fixed[row*size:])
		return 0, nil
	}
	places := c.Places[row:][:len(dst)]
	*scratch = pool.Resized(*scratch, len(dst)*size)
	gather(*scratch, c.Values.Fixed, places, size)
	c.Type.numbers(dst, *scratch)
	for i, place := range places {
		if place < 0 {
			dst[i] = math.NaN()
		}
	}
	return 0, nil
}

// number converts one value that is not stored as a fixed number.
func (c *Cells) number(place int) (float64, error) {
	switch {
	case place < 0:
		return math.NaN(), nil
	case c.Type.Meaning == Decimal:
		return c.Type.decimal([]byte(c.Values.Varying(place))), nil
	case c.Type.Meaning == Opaque:
		return 0, errOpaque
	}
	return data.TextAsNumber(c.Values.Varying(place))
}

// gather copies the values at the places to dst, with the first value for a null.
func gather(dst, values []byte, places []int32, size int) {
	switch size {
	case 8:
		for i, place := range places {
			binary.NativeEndian.PutUint64(dst[8*i:], binary.NativeEndian.Uint64(values[8*int(max(place, 0)):]))
		}
	case 4:
		for i, place := range places {
			binary.NativeEndian.PutUint32(dst[4*i:], binary.NativeEndian.Uint32(values[4*int(max(place, 0)):]))
		}
	default:
		for i, place := range places {
			copy(dst[size*i:][:size], values[size*int(max(place, 0)):])
		}
	}
}

// labels adds the rows [row, row+count) to labeler.
func (c *Cells) labels(labeler *data.Labeler, row, count int, scratch *[]int32) {
	// A small dictionary's entries are converted once each: known holds 1 + the row that did so.
	var known []int32
	if c.Values.Count <= 4*count {
		*scratch = pool.Resized(*scratch, c.Values.Count)
		known = *scratch
		clear(known)
	}
	for i := row; i < row+count; i++ {
		place := c.place(i)
		if place >= 0 && known != nil && known[place] > 0 {
			labeler.Codes = append(labeler.Codes, labeler.Codes[known[place]-1])
			continue
		}
		c.label(labeler, place)
		if place >= 0 && known != nil {
			known[place] = int32(len(labeler.Codes))
		}
	}
}

func (c *Cells) label(labeler *data.Labeler, place int) {
	switch size := c.Type.Element.Size; {
	case place < 0:
		labeler.Add("")
	case c.Type.Meaning == String:
		labeler.Add(c.Values.Varying(place))
	case c.Values.Varying != nil:
		c.Type.label(labeler, []byte(c.Values.Varying(place)))
	default:
		c.Type.label(labeler, c.Values.Fixed[place*size:][:size])
	}
}
