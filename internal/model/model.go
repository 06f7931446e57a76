// Package model is the fitted model: prediction, scoring and the model file.
package model

import (
	"sync"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

// A Model is a fit with all that is needed to use it on new data.
// Once filled in it does not change, and it is safe for concurrent use.
type Model struct {
	Spec     spec.Spec
	Source   string        // the name of the training data
	Reading  Reading       // how the command was told to read it
	Indexing data.Indexing // of svmlight training data
	Encoding *formula.Encoding
	Summary  result.Summary

	Kernel      *kernel.Machine // nil for a model that has a coefficient for each term
	Posterior   *Posterior      // nil without inference; for an approximate kernel it is over the features
	Calibration []float64       // turns a classifier's scores into probabilities

	prepare   sync.Once
	predictor predictor
}

// Reading is what the command line said about the training data's files.
type Reading struct {
	Targets       string   `json:"targets,omitempty"`
	PenaltyMatrix string   `json:"penalty_matrix,omitempty"`
	NA            []string `json:"na,omitempty"`
	Decimal       string   `json:"decimal,omitempty"`
	DateOrder     string   `json:"date_order,omitempty"`
	Encoding      string   `json:"encoding,omitempty"`
	Sheet         string   `json:"sheet,omitempty"`
}

// ReadOptions returns the options that read new data by the conventions of the
// training data, where the new data does not show its own.
func (m *Model) ReadOptions() data.Options {
	return data.Options{
		FallbackNA: m.Reading.NA, FallbackDecimal: m.Encoding.Decimal, FallbackDateOrder: m.Encoding.DateOrder,
		Indexing: m.Indexing,
	}
}

// terms returns the names that the summary lists. A kernel model lists only its intercept.
func (m *Model) terms() []string {
	var terms []string
	if m.Encoding.Intercept {
		terms = []string{result.Intercept}
	}
	if m.Kernel != nil {
		return terms
	}
	return append(terms, m.Encoding.Terms()...)
}

// A Handle holds a Model where users cannot reach it. The public type
// ridge.Model is defined as a Handle, so that any package of this module can
// convert one and call Unwrap: (*model.Handle)(m).Unwrap().
type Handle struct{ model *Model }

// Wrap returns a handle on m.
func Wrap(m *Model) *Handle { return &Handle{m} }

// Unwrap returns the model.
func (h *Handle) Unwrap() *Model { return h.model }
