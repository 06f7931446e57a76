// Package export writes a model in forms that predict without ridge: JSON, an
// SQL query or an ONNX graph. Each takes the data's own columns and holds the
// whole encoding: factors, transforms, splines, offsets, filling and the link.
package export

import (
	"cmp"
	"io"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/export/document"
	"github.com/ridge/ridge/internal/export/onnx"
	"github.com/ridge/ridge/internal/export/recipe"
	"github.com/ridge/ridge/internal/export/sql"
	"github.com/ridge/ridge/internal/model"
)

// An UnsupportedError says that a Format cannot express some Feature of a model. Nothing has then been written.
type UnsupportedError = recipe.UnsupportedError

// JSON writes any model's inputs, terms and coefficients as one JSON value.
func JSON(w io.Writer, m *ridge.Model) error { return document.Write(w, fitted(m)) }

// SQLOptions say what a query reads and gives.
type SQLOptions struct {
	// Table is the table or view to read; "data" by default. Periods separate its
	// parts, as in sales.homes, and a part that holds one goes in double quotes.
	Table string
	// Keep names columns of the table, such as its key, to select in front of the predictions.
	Keep []string
	// UnseenMean gives a level that training never saw the training average. Otherwise its predictions are null.
	UnseenMean bool
}

// SQL writes one SELECT of the columns that [ridge.Model.Predict] gives. Of kernels it can express only the linear one.
func SQL(w io.Writer, m *ridge.Model, options SQLOptions) error {
	options.Table = cmp.Or(options.Table, "data")
	return sql.Write(w, fitted(m), sql.Options(options))
}

// ONNXOptions say how a graph treats its inputs.
type ONNXOptions struct {
	// UnseenMean gives a level that training never saw the training average. Otherwise its predictions are NaN.
	UnseenMean bool
}

// ONNX writes a graph whose outputs are the columns that [ridge.Model.Predict] gives. Its inputs are a matrix
// "numbers" of doubles and a matrix "texts" of strings, with the columns that [ridge.RowPredictor] takes.
func ONNX(w io.Writer, m *ridge.Model, options ONNXOptions) error {
	return onnx.Write(w, fitted(m), options.UnseenMean)
}

func fitted(m *ridge.Model) *model.Model { return (*model.Handle)(m).Unwrap() }
