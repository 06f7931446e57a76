package result

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strconv"
)

// A jsonWriter streams one JSON value. encoding/json would hold it all in
// memory, which for millions of coefficients is gigabytes, and refuses NaN.
type jsonWriter struct {
	out    io.Writer
	buffer []byte
	first  bool // nothing has been written yet in the current object or list
	err    error
}

const jsonChunk = 1 << 16

// writeJSON writes an object, whose members are written by members, and a line break.
func writeJSON(out io.Writer, members func(*jsonWriter)) error {
	w := jsonWriter{out: out}
	w.object(func() { members(&w) })
	w.buffer = append(w.buffer, '\n')
	w.flush()
	return w.err
}

// marshal collects what write streams.
func marshal(write func(io.Writer) error) ([]byte, error) {
	var text bytes.Buffer
	err := write(&text)
	return text.Bytes(), err
}

func (w *jsonWriter) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

// next begins a member or an element.
func (w *jsonWriter) next() {
	if !w.first {
		w.buffer = append(w.buffer, ',')
	}
	w.first = false
}

// key begins a member whose name needs no escaping.
func (w *jsonWriter) key(name string) *jsonWriter {
	w.next()
	w.buffer = append(append(append(w.buffer, '"'), name...), '"', ':')
	return w
}

// anyKey begins a member whose name came from the user.
func (w *jsonWriter) anyKey(name string) *jsonWriter {
	w.next()
	w.buffer = append(appendText(w.buffer, name), ':')
	return w
}

func (w *jsonWriter) object(members func()) {
	w.buffer, w.first = append(w.buffer, '{'), true
	members()
	w.buffer, w.first = append(w.buffer, '}'), false
}

func (w *jsonWriter) list(length int, element func(i int)) {
	w.buffer, w.first = append(w.buffer, '['), true
	for i := 0; i < length && w.err == nil; i++ {
		w.next()
		element(i)
		if len(w.buffer) >= jsonChunk {
			w.flush()
		}
	}
	w.buffer, w.first = append(w.buffer, ']'), false
}

// objects writes a list of objects.
func (w *jsonWriter) objects(length int, members func(i int)) {
	w.list(length, func(i int) { w.object(func() { members(i) }) })
}

func (w *jsonWriter) integer(value int64) { w.buffer = strconv.AppendInt(w.buffer, value, 10) }

func (w *jsonWriter) text(value string) { w.buffer = appendText(w.buffer, value) }

func (w *jsonWriter) texts(values []string) {
	w.list(len(values), func(i int) { w.text(values[i]) })
}

func (w *jsonWriter) numbers(values []float64) {
	w.list(len(values), func(i int) { w.number(values[i]) })
}

// number writes the shortest decimal that reads back as value, or null if it is not finite.
func (w *jsonWriter) number(value float64) {
	switch size := math.Abs(value); {
	case size == 0:
		w.buffer = append(w.buffer, '0')
	case size >= 1e-6 && size < 1e15:
		w.buffer = strconv.AppendFloat(w.buffer, value, 'f', -1, 64)
	case size <= math.MaxFloat64:
		w.buffer = strconv.AppendFloat(w.buffer, value, 'e', -1, 64)
	default:
		w.buffer = append(w.buffer, "null"...)
	}
}

// optional writes a member unless its value is NaN.
func (w *jsonWriter) optional(name string, value float64) {
	if !math.IsNaN(value) {
		w.key(name).number(value)
	}
}

func appendText(buffer []byte, value string) []byte {
	for i := range len(value) {
		if c := value[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(value) // a string always marshals
			return append(buffer, quoted...)
		}
	}
	return append(append(append(buffer, '"'), value...), '"')
}
