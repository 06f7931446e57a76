// Package plot draws a fit, as SVG, PNG or PDF or as text for a terminal.
//
//	p, err := plot.New(ctx, plot.Trace, data.File("diabetes.csv"), ridge.Spec{Formula: "progression ~ ."}, plot.Options{})
//	if err != nil {
//		return err
//	}
//	return p.Save("trace.svg")
//
// It is apart from package ridge so that a program which draws nothing needs no font and no image library.
package plot

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/chart/printed"
	"github.com/ridge/ridge/internal/figure"
	"github.com/ridge/ridge/internal/fit"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/output"
	"github.com/ridge/ridge/internal/spec"
)

// A Kind is a kind of plot.
type Kind = figure.Kind

// The kinds.
const (
	Trace        = figure.Trace        // the coefficients against λ
	Curve        = figure.Curve        // the criterion that chose λ
	Geometry     = figure.Geometry     // the contours of the RSS and the constraint, for two terms
	Shrinkage    = figure.Shrinkage    // the singular values, and the share of each direction that is kept
	BiasVariance = figure.BiasVariance // estimates of squared bias and variance against λ
	Residuals    = figure.Residuals    // residuals against fitted values and normal quantiles
	Smooth       = figure.Smooth       // each spline, or a kernel of one term, with its bands
)

// A Refusal is the error for a Kind that does not apply to the model that was fitted. It says Why.
// Where the spec alone shows that, the error is a [*ridge.SpecError] and nothing is fitted.
type Refusal = figure.Refusal

// A Format is a kind of file.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png" // with two pixels for each of the plot's
	PDF Format = "pdf"
)

// FormatOf returns the format that a path's extension names.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != SVG && format != PNG && format != PDF {
		return "", spec.Errorf("%s must end in .svg, .png or .pdf", path)
	}
	return format, nil
}

// Options say what to draw. Each has a flag in the command, and errors name the flag.
type Options struct {
	// Of names the target or class. The default is the first.
	Of string
	// Terms names the lines to label in a Trace, the pair of a Geometry, or the splines of a Smooth.
	Terms []string
	// Width and Height are a file's size in pixels, from 300 to 5,000. The defaults suit the kind.
	Width, Height int
}

// A Plot is a picture of a fit. It is safe for concurrent use, and gives the same bytes each time.
type Plot struct {
	model         *ridge.Model
	figure        *chart.Figure
	width, height int
}

// New fits a model as [ridge.Fit] does, and plots it. It opens the source once.
func New(ctx context.Context, kind Kind, source data.Source, s ridge.Spec, options Options) (*Plot, error) {
	if err := figure.Check(kind, s, options.Terms); err != nil {
		return nil, err
	}
	for _, length := range []int{options.Width, options.Height} {
		if length != 0 && (length < 300 || length > 5000) {
			return nil, spec.Errorf("--width and --height must be from 300 to 5000 pixels, not %d", length)
		}
	}
	return fit.Examine(ctx, source, s, func(fitted fit.Fitted) (*Plot, error) {
		k, err := figure.FindFit(&fitted.Model.Summary, options.Of)
		if err != nil {
			return nil, err
		}
		study := figure.NewStudy(fitted, k, 1, figure.Detail{Lines: 500, Dots: 4000})
		study.Terms = options.Terms
		drawn, err := study.Figure(kind, k)
		if err != nil {
			return nil, err
		}
		width, height := drawn.Size()
		return &Plot{(*ridge.Model)(model.Wrap(fitted.Model)), drawn, cmp.Or(options.Width, width), cmp.Or(options.Height, height)}, nil
	})
}

// Model returns the model that is plotted. Its summary holds the warnings.
func (p *Plot) Model() *ridge.Model { return p.model }

// Write writes the plot in a format.
func (p *Plot) Write(w io.Writer, format Format) error {
	switch format {
	case SVG:
		_, err := io.WriteString(w, p.figure.SVG(p.width, p.height))
		return err
	case PNG:
		return printed.PNG(w, p.figure, p.width, p.height)
	case PDF:
		return printed.PDF(w, p.figure, p.width, p.height)
	default:
		return spec.Errorf("a plot has no format %q; use svg, png or pdf", format)
	}
}

// Save writes the plot in the format of a path's extension. The file appears whole or not at all.
func (p *Plot) Save(path string) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return output.Save(path, func(w io.Writer) error { return p.Write(w, format) })
}

// A Terminal says how to draw a plot as text.
type Terminal struct {
	Columns int  // 80 by default; held from 40 to 500
	Rows    int  // of each panel: 22 by default; held from 12 to 200
	Color   bool // use ANSI escapes
}

// Text returns the plot drawn with braille characters.
func (p *Plot) Text(t Terminal) string {
	return p.figure.Text(min(max(cmp.Or(t.Columns, 80), 40), 500), min(max(cmp.Or(t.Rows, 22), 12), 200), t.Color)
}

// String returns the plot as text for a plain terminal.
func (p *Plot) String() string { return p.Text(Terminal{}) }
