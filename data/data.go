// Package data supplies tables to package ridge, from a file or from memory.
//
// Importing package ridge lets [File] read CSV and its dialects, .npy, .npz,
// svmlight, Matrix Market and PLINK. Arrow, Parquet and workbooks bring large
// libraries, so each is read only by a program that imports its subpackage.
package data

import (
	"gonum.org/v1/gonum/mat"

	"github.com/ridge/ridge/internal/data"
)

// A Source is somewhere a table can be read from. It is opened anew for each use.
type Source = data.Source

// Options say how to read a file where its contents do not:
//
//	NA        []string // more cells that mean "missing"
//	Decimal   string   // "point" or "comma"
//	DateOrder string   // "dmy" or "mdy"
//	Encoding  string   // such as "windows-1252"
//	Sheet     string   // a workbook's sheet; the default is the first
type Options = data.Options

// File returns the table in a file, in the files that match a glob, or on
// standard input for "-". Any format may be compressed with gzip or Zstandard.
func File(path string) Source { return data.File(path) }

// FileWith is [File] with options.
func FileWith(path string, options Options) Source { return data.FileWith(path, options) }

// Matrix returns the table whose columns are those of x, named x1, x2, …, and
// then the targets y, named y or y1, y2, …. y may be nil. NaN is missing.
// A *mat.Dense is read in place, and a *[Sparse] stays sparse.
func Matrix(x, y mat.Matrix) Source { return data.Matrix(x, y) }

// Sparse is a mat.Matrix in compressed rows, with the fields Rows, Columns,
// Starts, Indices and Values. Row i has Values[k] in column Indices[k] for
// Starts[i] ≤ k < Starts[i+1]. Within a row the indices increase.
type Sparse = data.Sparse

// A Vector is a named column in memory.
type Vector = data.Vector

// Numbers returns a column of numbers, in which NaN is missing. It does not copy them.
func Numbers(name string, values []float64) Vector { return data.Numbers(name, values) }

// Texts returns a column of text, in which "" is missing. It does not copy them.
func Texts(name string, values []string) Vector { return data.Texts(name, values) }

// Columns returns the table of the given columns, which are equally long.
func Columns(columns ...Vector) Source { return data.Columns(columns...) }

// WithTargets returns the table of terms' columns followed by those of targets,
// which become the columns to predict and are not part of "." in a formula.
// Targets without names are y, or y1, y2, ….
//
// The two stand side by side and must have equally many rows, except that a
// table with an IID column is joined to genotypes on it, and on FID if it has that too.
func WithTargets(terms, targets Source) Source { return data.WithTargets(terms, targets) }

// An Error is a fault in the data. File, Line (or Row, where the format has no
// lines) and Column say where it is; Cause and Remedy, what it is and how to mend it.
type Error = data.Error

// An OptionError is one of the [Options] that has no such value or cannot apply
// to the file. It has the Flag that stands for the option, and the Cause.
type OptionError = data.OptionError
