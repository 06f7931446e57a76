// Package ndarray reads and writes arrays in NumPy's .npy format, versions 1
// to 3, as the documentation of numpy.lib.format describes it. Its errors
// describe the fault and leave the caller to name the file.
package ndarray

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Magic begins every array.
const Magic = "\x93NUMPY"

// The limits on what a header may declare.
const (
	maxHeaderBytes = 1 << 20
	maxArrayBytes  = 1 << 56
)

// ErrShort reports an array with less data than its header declares.
var ErrShort = errors.New("the array is cut short")

// A Header describes an array.
type Header struct {
	Type    Type
	Fortran bool // the first index varies fastest
	Shape   []int64
	Offset  int64 // where the data begins
}

// Count returns the number of elements.
func (h Header) Count() int64 {
	count := int64(1)
	for _, length := range h.Shape {
		count *= length
	}
	return count
}

// ReadHeader reads the header of an array that takes size bytes in all, and
// checks that the data it declares fits in them.
func ReadHeader(r io.Reader, size int64) (Header, error) {
	var start [len(Magic) + 2]byte
	if err := readFull(r, start[:]); err != nil && !errors.Is(err, ErrShort) {
		return Header{}, err
	} else if string(start[:len(Magic)]) != Magic {
		return Header{}, errors.New("not a NumPy array")
	}
	var length [4]byte
	width := 4
	switch version := start[len(Magic)]; version {
	case 1:
		width = 2
	case 2, 3:
	default:
		return Header{}, fmt.Errorf("the array is in version %d of NumPy's format, and only 1 to 3 are known", version)
	}
	if err := readFull(r, length[:width]); err != nil {
		return Header{}, err
	}
	textBytes := binary.LittleEndian.Uint32(length[:])
	if textBytes > maxHeaderBytes {
		return Header{}, fmt.Errorf("the array's header declares %d bytes, past the limit of %d", textBytes, maxHeaderBytes)
	}
	text := make([]byte, textBytes)
	if err := readFull(r, text); err != nil {
		return Header{}, err
	}
	h, err := parseHeader(string(text))
	if err != nil {
		return Header{}, err
	}
	h.Offset = int64(len(start) + width + len(text))
	if need := h.Offset + h.Count()*int64(h.Type.Size); need > size {
		return Header{}, fmt.Errorf("%w: its shape %v needs %d bytes, but there are %d", ErrShort, h.Shape, need, size)
	}
	return h, nil
}

func readFull(r io.Reader, p []byte) error {
	_, err := io.ReadFull(r, p)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return ErrShort
	}
	return err
}

// field returns the value of a key in the Python dictionary that a header holds.
func field(text, key, pattern string) (value string, ok bool) {
	match := regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + pattern).FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	return match[1], true
}

func parseHeader(text string) (Header, error) {
	if _, ok := field(text, "descr", `(\[)`); ok {
		return Header{}, errors.New("the array holds records; save a plain array of numbers, or a table as Parquet")
	}
	descr, hasType := field(text, "descr", `['"]([^'"]*)['"]`)
	order, hasOrder := field(text, "fortran_order", `(True|False)`)
	shape, hasShape := field(text, "shape", `\(([^()]*)\)`)
	if !hasType || !hasOrder || !hasShape {
		return Header{}, errors.New("the array's header is damaged")
	}
	element, err := parseType(descr)
	if err != nil {
		return Header{}, err
	}
	h := Header{Type: element, Fortran: order == "True"}
	room := int64(maxArrayBytes / element.Size)
	for _, word := range strings.Fields(strings.ReplaceAll(shape, ",", " ")) {
		length, err := strconv.ParseInt(strings.TrimSuffix(word, "L"), 10, 64) // Python 2 wrote 3L
		if err != nil || length < 0 || length > room {
			return Header{}, fmt.Errorf("the array's shape (%.80s) is impossible", shape)
		}
		h.Shape, room = append(h.Shape, length), room/max(length, 1)
	}
	return h, nil
}

// FloatHeader returns the header of a row-major array of little-endian float64.
// It is 128 bytes long for any vector or matrix, so it can be written again in
// place once the number of rows is known.
func FloatHeader(shape ...int) []byte {
	lengths := ""
	for _, length := range shape {
		lengths += strconv.Itoa(length) + ", "
	}
	text := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }", strings.TrimSuffix(lengths, " "))
	const before, alignment = len(Magic) + 4, 128
	text += strings.Repeat(" ", alignment-1-(before+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
}
