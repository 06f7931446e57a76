package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A Writer writes a table as its rows arrive.
type Writer interface {
	// NewBatch returns an empty batch of rows. It is not called concurrently.
	NewBatch() Batch
	// Close ends the table. It does not close the stream that was written to.
	Close() error
}

// A Batch gathers consecutive rows on their way to a Writer, and may be reused.
type Batch interface {
	// Add takes in a block whose Texts are the Text columns and whose Numbers
	// are the others, in order and with no Tail. Different batches may add at the same time.
	Add(*Block) error
	// Flush writes the batch's rows and empties it. Only one batch may flush at a time.
	Flush() error
}

// An Output is a table to be written.
type Output struct {
	Name      string    // for messages
	Extension string    // in lower case, with the dot
	Stream    io.Writer // a .npy array needs an io.WriterAt too
	Columns   []Column  // each a Number or Text
}

// Places returns where a block holds each column: its index among the block's
// Texts, or among its Numbers.
func (o Output) Places() []int {
	places, counts := make([]int, len(o.Columns)), map[bool]int{}
	for j, column := range o.Columns {
		places[j] = counts[column.Kind == Text]
		counts[column.Kind == Text]++
	}
	return places
}

// A Cell is a value on its way into a format that has types. Its column's
// Stored form says which field holds it.
type Cell struct {
	Missing bool
	Float   float64
	Integer int64
	Text    string
}

// Stored returns the type that a column is written as: Floats, Integers, or Words for text.
func (c Column) Stored() Form {
	switch {
	case c.Kind != Text:
		return Floats
	case c.Form == Numerals:
		return Words
	}
	return c.Form
}

// Cell returns row i of a column that the block holds at the given place.
func (c Column) Cell(block *Block, place, i int) (cell Cell, err error) {
	if c.Kind != Text {
		number := block.Numbers[i*block.Stride+place]
		return Cell{Float: number, Missing: math.IsNaN(number)}, nil
	}
	cell.Text = block.Texts[place].At(i)
	switch cell.Missing = cell.Text == ""; {
	case cell.Missing:
	case c.Form == Floats:
		cell.Float, err = strconv.ParseFloat(cell.Text, 64)
	case c.Form == Integers:
		cell.Integer, err = strconv.ParseInt(cell.Text, 10, 64)
	}
	return cell, err
}

// WriterFor returns the function that begins a table in the format of a path's
// extension, which is CSV if it has none. Text may be compressed, as in .csv.gz.
func WriterFor(path string) (func(stream io.Writer, columns []Column) (Writer, error), error) {
	extension, last := cmp.Or(extensionOf(path), textExtension), strings.ToLower(filepath.Ext(path))
	format, _ := formatWithExtension(extension)
	compressed := last == ".gz" || last == ".zst"
	if format.NewWriter == nil || compressed && !slices.Contains(format.Extensions, textExtension) {
		return nil, fmt.Errorf("cannot write a table as %s; the name must end in %s", filepath.Base(path), writable())
	}
	return func(stream io.Writer, columns []Column) (Writer, error) {
		output := Output{Name: cmp.Or(path, "standard output"), Extension: extension, Stream: stream, Columns: columns}
		if compressed {
			return compress(output, last, format)
		}
		return format.NewWriter(output)
	}, nil
}

// writable lists an extension of each format that can be written.
func writable() string {
	registry.RLock()
	defer registry.RUnlock()
	var extensions []string
	for _, format := range registry.formats {
		if format.NewWriter != nil {
			extensions = append(extensions, format.Extensions[0])
		}
	}
	slices.Sort(extensions)
	return "one of " + strings.Join(extensions, ", ")
}

func compress(output Output, extension string, format Format) (_ Writer, err error) {
	var compressor io.WriteCloser
	if extension == ".gz" {
		compressor = gzip.NewWriter(output.Stream)
	} else if compressor, err = zstd.NewWriter(output.Stream); err != nil {
		return nil, err
	}
	output.Stream = compressor
	writer, err := format.NewWriter(output)
	if err != nil {
		return nil, err
	}
	return compressedWriter{writer, compressor}, nil
}

type compressedWriter struct {
	Writer
	compressor io.Closer
}

func (w compressedWriter) Close() error { return errors.Join(w.Writer.Close(), w.compressor.Close()) }
