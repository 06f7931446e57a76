// Package archive is the container of ridge's own files: a zip of one JSON
// manifest and some .npy arrays, all stored without compression.
package archive

import (
	"archive/zip"
	"bufio"
	"encoding/json"
	"io"
	"time"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/ndarray"
)

const (
	manifestName   = "manifest.json"
	arrayExtension = ".npy"
)

// A Kind is a type of file and its version. Every manifest embeds one.
type Kind struct {
	Format  string `json:"format"` // such as "ridge model"
	Version int    `json:"version"`
}

// A Writer writes one file. The same calls give the same bytes. After an
// error it does nothing, and Close reports the error.
type Writer struct {
	buffer *bufio.Writer
	zip    *zip.Writer
	err    error
}

// NewWriter begins a file with its manifest.
func NewWriter[Manifest any](out io.Writer, manifest *Manifest) *Writer {
	w := &Writer{buffer: bufio.NewWriterSize(out, 1<<18)}
	w.zip = zip.NewWriter(w.buffer)
	w.entry(manifestName, func(entry io.Writer) error {
		encoder := json.NewEncoder(entry)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(manifest)
	})
	return w
}

func (w *Writer) entry(name string, write func(io.Writer) error) {
	if w.err != nil {
		return
	}
	earliest := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
	var entry io.Writer
	if entry, w.err = w.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: earliest}); w.err == nil {
		w.err = write(entry)
	}
}

// Vector writes an array with one dimension.
func (w *Writer) Vector(name string, values []float64) {
	w.entry(name+arrayExtension, func(entry io.Writer) error { return ndarray.Write(entry, values, len(values)) })
}

// Matrix writes an array with two dimensions, asking for its rows in order.
func (w *Writer) Matrix(name string, rows, columns int, row func(i int) []float64) {
	w.entry(name+arrayExtension, func(entry io.Writer) error {
		_, err := entry.Write(ndarray.FloatHeader(rows, columns))
		for i := 0; i < rows && err == nil; i++ {
			err = ndarray.WriteFloats(entry, row(i)[:columns])
		}
		return err
	})
}

// Dense writes a matrix.
func (w *Writer) Dense(name string, m linalg.Dense) { w.Matrix(name, m.Rows, m.Cols, m.Row) }

// Close ends the file. It does not close the stream that was written to.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	if err := w.zip.Close(); err != nil {
		return err
	}
	return w.buffer.Flush()
}
