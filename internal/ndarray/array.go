package ndarray

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
)

// chunk is how many elements are moved at a time: few enough to stay in cache.
const chunk = 1 << 15

// Write writes values as a row-major array of the given shape.
func Write(w io.Writer, values []float64, shape ...int) error {
	if _, err := w.Write(FloatHeader(shape...)); err != nil {
		return err
	}
	return WriteFloats(w, values)
}

// WriteFloats writes elements of the type that FloatHeader declares.
func WriteFloats(w io.Writer, values []float64) error {
	if !bigEndianHost {
		_, err := w.Write(Memory(values))
		return err
	}
	var raw []byte
	for run := range slices.Chunk(values, chunk) {
		raw = raw[:0]
		for _, v := range run {
			raw = AppendFloat(raw, v)
		}
		if _, err := w.Write(raw); err != nil {
			return err
		}
	}
	return nil
}

// AppendFloat appends an element of the type that FloatHeader declares.
func AppendFloat(raw []byte, value float64) []byte {
	return binary.LittleEndian.AppendUint64(raw, math.Float64bits(value))
}

// Read reads the elements that follow a header, in the order in which they are
// stored. It allocates h.Count() of them, so the size given to ReadHeader must
// be one that the caller can afford.
func Read[N Number](r io.Reader, h Header) ([]N, error) {
	if h.Type.IsText() {
		return nil, errors.New("the array holds text where numbers are needed")
	}
	numbers := linalg.Make[N](int(h.Count()))
	var raw []byte
	for run := range slices.Chunk(numbers, chunk) {
		if err := Fill(run, h.Type, &raw, func(p []byte) error { return readFull(r, p) }); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// Fill fills dst with numbers of type t whose bytes come from read: directly if
// they need no conversion, else by way of scratch, which grows as needed.
func Fill[N Number](dst []N, t Type, scratch *[]byte, read func([]byte) error) error {
	if t.Holds[N]() {
		return read(Memory(dst))
	}
	*scratch = slices.Grow((*scratch)[:0], len(dst)*t.Size)[:len(dst)*t.Size]
	if err := read(*scratch); err != nil {
		return err
	}
	Decode(dst, *scratch, t)
	return nil
}

// ReadTexts is Read for an array of strings.
func ReadTexts(r io.Reader, h Header) ([]string, error) {
	if !h.Type.IsText() {
		return nil, errors.New("the array holds numbers where text is needed")
	}
	var texts []string
	raw := make([]byte, h.Type.Size)
	for range h.Count() {
		if err := readFull(r, raw); err != nil {
			return nil, err
		}
		texts = append(texts, h.Type.text(raw))
	}
	return texts, nil
}
