// Package document writes a model as JSON that explains itself. docs/export.md describes the keys, which are frozen.
package document

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/export/recipe"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/spec"
)

type document struct {
	Format  string      `json:"format"`
	Version int         `json:"version"`
	Formula string      `json:"formula"`
	Family  spec.Family `json:"family"`
	Link    string      `json:"link"`
	Outputs []string    `json:"outputs"`
	Fits    []fit       `json:"fits"`

	Classes     []string     `json:"classes,omitempty"`
	Calibration *calibration `json:"calibration,omitempty"`

	Inputs         []input    `json:"inputs"`
	MissingTexts   []string   `json:"missing_texts"`
	MissingNumbers []float64  `json:"missing_numbers,omitempty"`
	Fills          bool       `json:"fills"`
	Variables      []variable `json:"variables,omitempty"`
	Terms          []term     `json:"terms"`
	Offsets        []*expr    `json:"offsets,omitempty"`
	Kernel         *machine   `json:"kernel,omitempty"`
}

type fit struct {
	Target    string  `json:"target"`
	Class     string  `json:"class,omitempty"`
	Intercept float64 `json:"intercept"`
	// Coefficients has one for each term, or for each of a kernel's points.
	Coefficients []float64 `json:"coefficients"`
}

type calibration struct {
	Slope      float64   `json:"slope"`
	Intercepts []float64 `json:"intercepts"`
}

type input struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Fill    *float64 `json:"fill,omitempty"`
	Alleles []string `json:"alleles,omitempty"`
}

type machine struct {
	kernel.Function
	Centre  []float64   `json:"centre"`
	Factors []float64   `json:"factors"`
	Points  [][]float64 `json:"points"`
	Phases  []float64   `json:"phases,omitempty"`
}

var links = map[spec.Family]string{
	spec.Gaussian: "identity", spec.Poisson: "log", spec.Binomial: "logit", spec.Multinomial: "softmax", spec.Classifier: "calibrated",
}

// Write writes the document.
func Write(w io.Writer, m *model.Model) error {
	side, missing := &m.Encoding.Right, cell.NewTokens(m.Reading.NA)
	d := document{
		Format: "ridge export", Version: 1, Formula: m.Summary.Formula, Family: m.Summary.Family, Link: links[m.Summary.Family],
		Outputs: m.Columns(), Classes: m.Encoding.Classes,
		Inputs: inputs(side), MissingTexts: missing.Texts(), MissingNumbers: missing.Numbers(), Fills: side.Fills,
	}
	d.Variables, d.Terms = terms(m.Encoding)
	for _, offset := range side.Offsets {
		d.Offsets = append(d.Offsets, expression(side, offset))
	}
	if m.Calibration != nil {
		d.Calibration = new(calibration)
		d.Calibration.Slope, d.Calibration.Intercepts = recipe.Logits(m)
	}
	intercepts, coefficients := m.Coefficients()
	if k := m.Kernel; k != nil {
		d.Kernel, coefficients = &machine{k.Function.Plain(), k.Centre, k.Factors, rows(k.Points), k.Phases}, k.Coefficients
	}
	for k, row := range rows(coefficients) {
		d.Fits = append(d.Fits, fit{m.Summary.Fits[k].Target, m.Summary.Fits[k].Class, intercepts[k], row})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(d)
}

func rows(m linalg.Dense) [][]float64 {
	all := make([][]float64, m.Rows)
	for i := range all {
		all[i] = append([]float64{}, m.Row(i)...)
	}
	return all
}

func inputs(side *formula.Side) []input {
	all := []input{}
	for j, name := range side.Numbers {
		in := input{Name: name, Type: "number"}
		if slices.Contains(side.Dates, j) {
			in.Type = "date"
		}
		if j < len(side.Means) {
			in.Fill = &side.Means[j]
		}
		if j < len(side.Alleles) {
			in.Alleles = side.Alleles[j][:]
		}
		all = append(all, in)
	}
	for _, name := range side.Texts {
		all = append(all, input{Name: name, Type: "text"})
	}
	return all
}
