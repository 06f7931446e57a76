// Package archive is the container of ridge's own files: a zip of one JSON
// manifest and some arrays (.npy for numbers, lines for texts), all
// stored without compression.
package archive

import (
	"archive/zip"
	"bufio"
	"cmp"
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

// A Kind is a type of file and its version.
type Kind struct {
	Format  string `json:"format"` // such as "ridge model"
	Version int    `json:"version"`
}

// A Header begins every manifest.
type Header struct {
	Kind
	// Arrays names the file's arrays. No checksum covers the names in a zip, so
	// without it a damaged name would pass for an optional array that is absent.
	Arrays []string `json:"arrays"`
}

func (h *Header) header() *Header { return h }

// A Manifest is a pointer to a struct that embeds a Header, and marshals to JSON.
type Manifest interface{ header() *Header }

// Contents lists the arrays of a file that is to be written. They are not copied.
type Contents struct {
	names   []string
	entries []entry
}

type entry struct {
	name  string // with its extension
	write func(io.Writer) error
}

func (c *Contents) add(name, extension string, write func(io.Writer) error) {
	c.names, c.entries = append(c.names, name), append(c.entries, entry{name + extension, write})
}

// Vector adds an array with one dimension.
func (c *Contents) Vector(name string, values []float64) {
	c.add(name, arrayExtension, func(entry io.Writer) error { return ndarray.Write(entry, values, len(values)) })
}

// Matrix adds an array with two dimensions, whose rows will be asked for in order.
func (c *Contents) Matrix(name string, rows, columns int, row func(i int) []float64) {
	c.add(name, arrayExtension, func(entry io.Writer) error {
		_, err := entry.Write(ndarray.FloatHeader(rows, columns))
		for i := 0; i < rows && err == nil; i++ {
			err = ndarray.WriteFloats(entry, row(i)[:columns])
		}
		return err
	})
}

// Dense adds a matrix.
func (c *Contents) Dense(name string, m linalg.Dense) { c.Matrix(name, m.Rows, m.Cols, m.Row) }

// Write writes a file of the given kind. The same contents give the same bytes.
func (c *Contents) Write(out io.Writer, kind Kind, manifest Manifest) error {
	*manifest.header() = Header{kind, c.names}
	buffer := bufio.NewWriterSize(out, 1<<18)
	w := zip.NewWriter(buffer)
	err := store(w, manifestName, func(entry io.Writer) error {
		encoder := json.NewEncoder(entry)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(manifest)
	})
	for i := 0; i < len(c.entries) && err == nil; i++ {
		err = store(w, c.entries[i].name, c.entries[i].write)
	}
	if err != nil {
		return err
	}
	return cmp.Or(w.Close(), buffer.Flush())
}

func store(w *zip.Writer, name string, write func(io.Writer) error) error {
	earliest := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
	entry, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: earliest})
	if err != nil {
		return err
	}
	return write(entry)
}
