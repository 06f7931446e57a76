// Package data is what readers supply to the rest: named columns in blocks of
// rows, from memory or from a file.
package data

import (
	"context"
	"errors"
	"iter"
)

// A Source is somewhere a table can be read from.
type Source interface {
	Open(ctx context.Context) (Table, error)
}

// A Table is an open source. It can be read any number of times, unless it was
// opened for one reading only.
type Table interface {
	// Schema describes the table as far as it is known. Its columns change only
	// when a reading ends with ErrRevised. Ask again after a reading for the
	// warnings, conventions and count of rows that it found.
	Schema() *Schema
	// Parts lists the table's parts in order, for the requested columns alone.
	// Where parts and blocks begin depends only on the data and the request.
	Parts(ctx context.Context, request Request) iter.Seq2[Part, error]
	Close() error
}

// ErrRevised ends a reading that met something which contradicts the schema,
// such as text in a column that had been empty. The schema has been corrected,
// and the work must start again from it.
var ErrRevised = errors.New("the table's schema was revised")

// Kind says what a column holds.
type Kind uint8

// The kinds of column.
const (
	Number Kind = iota
	Date        // read as days since 1970-01-01
	Text
	Empty // no values at all; read as missing numbers
)

// A Column is a name and what is stored under it.
type Column struct {
	Name string // empty where the header has no name for it
	Kind Kind
	Form Form
}

// Form says what a column's cells spell when they are read as text, so that a
// copy of it can be written with its type.
type Form uint8

// The forms of a column.
const (
	Words    Form = iota // anything
	Numerals             // numbers as someone typed them, such as 007 or 1,5
	Floats               // each reads back as a float64
	Integers             // each reads back as an int64
)

// AsText returns the column that holds this one's cells as text.
func (c Column) AsText() Column {
	if c.Kind == Number && c.Form == Words {
		c.Form = Numerals
	}
	c.Kind = Text
	return c
}

// A Schema describes a table.
type Schema struct {
	Name    string // for messages: the path as given
	Columns []Column
	Unnamed bool // the source has no names, so the columns are x1, x2, …
	// Rows is the number of rows if Counted, else an estimate, or 0 if there is none.
	Rows    int64
	Counted bool
	// Targets lists the columns to predict when no formula is given.
	Targets []int
	// Aside lists columns that are not part of "." in a formula, because they
	// came from a file of targets or identify the rows.
	Aside []int
	// Keys lists the columns that identify a row, which predictions begin with.
	Keys []int
	// Decimal and DateOrder are the conventions that the text was found to
	// follow, as in Options; they are empty where it did not show.
	Decimal, DateOrder string
	Indexing           Indexing
	// Warnings are complete once the table has been read to its end.
	Warnings []string
}

// Indexing is what a svmlight file leaves unsaid, and a file for predictions must
// share with the training data. It is zero for other formats.
type Indexing struct {
	FromZero bool `json:"from_zero"` // x1 has index 0, not 1
	Columns  int  `json:"columns"`   // there are at least this many
}

// A Request names the columns to read, by their position in the schema.
type Request struct {
	Numbers []int // in increasing order; a cell that is no number is an error
	Texts   []int // of any kind
	// Bound says that the caller takes the columns' kinds from a saved model, so
	// a late change of kind is no reason to end with ErrRevised.
	Bound bool
}

// A Part is a run of consecutive rows. Different parts may be read at the same
// time. It hands its blocks to yield in order, and is called at most once.
type Part = func(yield func(*Block) error) error

// A Block holds a few rows of the requested columns. It is read-only, and valid
// only until the function that received it returns.
type Block struct {
	First int64 // the index of its first row among the table's data rows, from 0
	Rows  int
	// Numbers[i*Stride+k] is row i of Request.Numbers[k]. NaN is a missing value.
	Numbers []float64
	Stride  int
	// Tail holds the last of the requested numbers, in place of Numbers, where they
	// are stored apart from the rest, as targets from a second file are.
	Tail  Tail
	Texts []Labels // one for each of Request.Texts
	// Lines gives each row's line in a text file or sheet, from 1; it is nil for other formats.
	Lines []int64
	File  string  // the file that the rows came from, where a table has several
	Done  float64 // the fraction of the table that ends here, or 0 if unknown
}

// A Tail is the last Columns of a block's numbers: row i of the k-th of them
// is Numbers[i*Stride+k]. Most blocks have none.
type Tail struct {
	Numbers         []float64
	Columns, Stride int
}

// Column returns where Request.Numbers[k] is stored, of the count that were
// requested: its row i is numbers[i*stride].
func (b *Block) Column(k, count int) (numbers []float64, stride int) {
	if head := count - b.Tail.Columns; k >= head {
		return b.Tail.Numbers[k-head:], b.Tail.Stride
	}
	return b.Numbers[k:], b.Stride
}

// Labels is a block's column of text. Row i is Levels[Codes[i]], or missing for
// a code of -1. Levels may differ from block to block and hold unused entries.
type Labels struct {
	Codes  []int32
	Levels []string
}
