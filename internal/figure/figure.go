// Package figure turns a fitted model into charts: one file for each kind of plot.
package figure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/fit"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
)

// Kind names a kind of plot.
type Kind string

// The kinds.
const (
	Trace        Kind = "trace"
	Curve        Kind = "curve"
	Geometry     Kind = "geometry"
	Shrinkage    Kind = "shrinkage"
	BiasVariance Kind = "bias-variance"
	Residuals    Kind = "residuals"
	Smooth       Kind = "smooth"
)

// Kinds lists them all.
var Kinds = []Kind{Trace, Curve, Geometry, Shrinkage, BiasVariance, Residuals, Smooth}

// Detail bounds what a figure holds, so that its size does not grow with the data.
type Detail struct {
	Lines int // of a trace
	Dots  int // that stand for rows
}

// A Study draws some consecutive fits of a model. What several figures need is computed once.
type Study struct {
	fit.Fitted
	Detail
	// Terms, if not empty, names the terms to label in a trace, the pair of a geometry or the splines to draw.
	Terms []string

	summary      *result.Summary
	first, count int

	trace    *plan.Trace // of all the fits, or else of the one that traced names
	traced   int
	traceErr error
	products func(k, term int) column
	rows     *sample
}

// NewStudy returns the study of the fits [first, first+count).
func NewStudy(f fit.Fitted, first, count int, detail Detail) *Study {
	return &Study{Fitted: f, Detail: detail, summary: &f.Model.Summary, first: first, count: count, traced: -1}
}

// Figure returns a plot of fit k, or the reason that it has none of that kind.
func (s *Study) Figure(kind Kind, k int) (*chart.Figure, error) {
	if err := s.Refusal(kind); err != nil {
		return nil, err
	}
	draw := map[Kind]func(int) (*chart.Figure, error){
		Trace: s.traceFigure, Curve: s.curveFigure, Geometry: s.geometryFigure, Shrinkage: s.shrinkageFigure,
		BiasVariance: s.biasVarianceFigure, Residuals: s.residualsFigure, Smooth: s.smoothFigure,
	}
	return draw[kind](k)
}

// Name returns what a fit is of: its target, or its target and class.
func Name(f *result.Fit) string {
	if f.Class != "" {
		return f.Target + " = " + f.Class
	}
	return f.Target
}

// FindFit returns the position of the fit of a target or class, or of the first for no name.
func FindFit(summary *result.Summary, name string) (int, error) {
	names := make([]string, len(summary.Fits))
	for k, f := range summary.Fits {
		if names[k] = f.Target; f.Class != "" {
			names[k] = f.Class
		}
	}
	if name == "" {
		return 0, nil
	}
	return find("--of", name, names)
}

// find returns the position of a name, which may leave out backticks.
func find(flag, name string, names []string) (int, error) {
	at := slices.Index(names, name)
	if at < 0 {
		at = slices.IndexFunc(names, func(other string) bool { return unquoted(other) == name })
	}
	if at < 0 {
		return 0, fmt.Errorf("%s %q is not one of %s", flag, name, result.List(names))
	}
	return at, nil
}

// namedTerms returns the positions of Terms in the summary.
func (s *Study) namedTerms() (terms []int, err error) {
	first := present.Slopes(s.summary.Terms)
	for _, name := range s.Terms {
		j, err := find("--term", name, s.summary.Terms[first:])
		if err != nil {
			return nil, err
		}
		terms = append(terms, first+j)
	}
	return terms, nil
}

// unquoted returns a name without the backticks and escapes that only a formula needs.
func unquoted(name string) string {
	return strings.NewReplacer(`\\`, `\`, "\\`", "`", "`", "").Replace(name)
}

// The looks that the figures share.
var (
	blue, orange, green = chart.Palette[0], chart.Palette[1], chart.Palette[2]

	guide = chart.Style{Color: chart.Grey, Width: 1}
	mark  = chart.Style{Color: chart.Ink, Width: 1, Dashed: true}
)

func level(y float64, style chart.Style, label string) chart.Series {
	return chart.Series{Shape: chart.Level, Y: []float64{y}, Style: style, Label: label}
}

func dot(x, y float64, style chart.Style, label string) chart.Series {
	return chart.Series{Shape: chart.Dots, X: []float64{x}, Y: []float64{y}, Style: style, Label: label}
}

// each returns a number for each item.
func each[T any](items []T, of func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = of(item)
	}
	return values
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" }), " ")
}
