// Package onnx writes a model as an ONNX graph of doubles.
package onnx

import (
	"encoding/json"
	"io"

	"github.com/ridge/ridge/internal/export/recipe"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/spec"
)

// The graph's inputs. The metadata lists the columns of each under its name.
const (
	numbersInput = "numbers"
	textsInput   = "texts"
)

func unsupported(feature string) error {
	return &recipe.UnsupportedError{Format: "ONNX", Feature: feature}
}

var errTooLarge = unsupported("a model this large, which would take over 2 GB")

// Write writes the graph, or nothing if ONNX cannot express the model.
func Write(w io.Writer, m *model.Model, unseenMean bool) error {
	g := newGraph()
	scores, err := g.scores(m, unseenMean)
	if err != nil {
		return err
	}
	names := m.Columns()
	switch {
	case len(m.Encoding.Classes) > 0:
		var class value
		class, scores = g.classify(m, scores)
		g.output(names[0], stringType, class)
		names = names[1:]
	case m.Summary.Family == spec.Poisson:
		scores = g.apply("Exp", scores)
	}
	for j, name := range names {
		g.output(name, doubleType, g.columns(scores, g.index(int64(j))))
	}
	side := &m.Encoding.Right
	var dates []string
	for _, input := range side.Dates {
		dates = append(dates, side.Numbers[input])
	}
	encoded := g.model("formula", m.Summary.Formula, numbersInput, list(side.Numbers), textsInput, list(side.Texts), "dates", list(dates))
	if len(encoded) > recipe.MaxBytes {
		return errTooLarge
	}
	_, err = w.Write(encoded)
	return err
}

// list returns names as a JSON array.
func list(names []string) string {
	text, _ := json.Marshal(append([]string{}, names...)) // any string can be marshalled
	return string(text)
}

// scores returns the linear predictions, with a column for each fit.
func (g *graph) scores(m *model.Model, unseenMean bool) (value, error) {
	r, linear := recipe.Scores(m, unseenMean)
	if !linear {
		if points := m.Kernel.Points; 8*int64(points.Cols)*int64(points.Cols+points.Rows) > recipe.MaxBytes {
			return "", errTooLarge
		}
		r = recipe.Scaled(m, unseenMean)
	}
	f := follow(g, r)
	scores := f.sums()
	if !linear {
		columns, err := g.kernelColumns(m.Kernel, scores)
		if err != nil {
			return "", err
		}
		intercepts, _ := m.Coefficients()
		scores = g.apply("Add", g.apply("MatMul", columns, g.transposed(m.Kernel.Coefficients)), g.vector(intercepts))
	}
	for _, offset := range r.Inputs.Offsets {
		scores = g.apply("Add", scores, g.asColumn(f.expression(offset, true)))
	}
	return scores, nil
}

// classify returns each row's class, or "" if it has no scores, and the probability of each class.
func (g *graph) classify(m *model.Model, scores value) (class, probabilities value) {
	classes := m.Encoding.Classes
	known := g.isNumber(g.columns(scores, g.index(0)))
	if len(m.Summary.Fits) < len(classes) {
		scores = g.apply("Mul", scores, g.vector([]float64{0, 1}))
	}
	best := g.applyWith("ArgMax", []value{scores}, wholeAttribute("axis", 1), wholeAttribute("keepdims", 0))
	class = g.apply("Gather", g.strings(append([]string{""}, classes...)), g.apply("Where", known, g.apply("Add", best, g.index(1)), g.index(0)))
	slope, intercepts := recipe.Logits(m)
	return class, g.apply("Softmax", g.apply("Add", g.apply("Mul", scores, g.number(slope)), g.vector(intercepts)))
}
