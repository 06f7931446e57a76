// Package report describes a fit as one web page, which needs no other file and no network.
//
//	r, err := report.New(ctx, data.File("diabetes.csv"), ridge.Spec{Formula: "progression ~ ."})
//	if err != nil {
//		return err
//	}
//	return r.Save("diabetes.html")
//
// The page has a summary in plain words, the coefficients, a diagnosis, the plots that suit the
// model, and a slider for λ. Its size does not grow with the rows or the terms.
package report

import (
	"context"
	_ "embed" // for the page's parts
	"html/template"
	"io"
	"strings"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/fit"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/output"
	"github.com/ridge/ridge/internal/present"
)

// A Report is a fitted model and its page. It gives the same bytes each time.
type Report struct {
	// Command is shown as what made the report. If it is empty, the page shows the spec.
	Command string

	model *ridge.Model
	page  *page
}

// New fits a model as [ridge.Fit] does, and reports on it. It opens the source once.
// A plot or a diagnosis that cannot be had is no error: the page says why it is left out.
func New(ctx context.Context, source data.Source, spec ridge.Spec) (*Report, error) {
	return fit.Examine(ctx, source, spec, func(fitted fit.Fitted) (*Report, error) {
		return &Report{model: (*ridge.Model)(model.Wrap(fitted.Model)), page: newPage(fitted)}, nil
	})
}

// Model returns the model that is reported on.
func (r *Report) Model() *ridge.Model { return r.model }

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Write writes the page.
func (r *Report) Write(w io.Writer) error {
	parts := func(name string) []string { return strings.SplitAfter(name, "_") } // between which a line may break
	t, err := template.New("page").Funcs(template.FuncMap{"text": present.Printable, "parts": parts}).Parse(layout)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		*page
		Command string
		Style   template.CSS
		Script  template.JS
	}{r.page, r.Command, template.CSS(style), template.JS(script)})
}

// Save writes the page to a file, which appears whole or not at all.
func (r *Report) Save(path string) error { return output.Save(path, r.Write) }
