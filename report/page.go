package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"slices"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/figure"
	"github.com/ridge/ridge/internal/fit"
	"github.com/ridge/ridge/internal/present"
)

// A page is all that the template shows. Only its pictures are markup.
type page struct {
	Method, Formula string
	Overview        string
	Warnings        []string
	// FitsOf is "Target" or "Class", and MoreFits tells of those that have no section.
	FitsOf, MoreFits string
	Sections         []*section
	Diagnosis        *diagnosis
	Omissions        []string
	Printed, Spec    string
}

// A section is about one target or class.
type section struct {
	Name    string
	Words   []string
	Table   *table
	Slider  *slider
	Moving  []picture // those that the slider moves
	Figures []picture
}

// A picture is a figure with each panel apart, so that they can stand side by side or beneath each other.
type picture struct {
	Kind           figure.Kind
	Title, Caption string
	Panels         []template.HTML
}

// A panel is laid out at about the width of a phone, so that its text stays readable on one.
const panelWidth, panelHeight = 420, 344

// mostFits is the number of targets or classes that get a section.
const mostFits = 6

// A writer fills in a page.
type writer struct {
	*figure.Study
	page *page
}

func newPage(fitted fit.Fitted) *page {
	summary, asked := &fitted.Model.Summary, fitted.Model.Spec
	p := &page{
		Method: present.MethodName(summary, asked), Formula: present.Shorten(summary.Formula, 300),
		Warnings: summary.Warnings, FitsOf: "Target", Printed: present.Summary(summary, asked),
	}
	if text, err := json.MarshalIndent(asked, "", "  "); err == nil {
		p.Spec = present.Shorten(string(text), 4000)
	}
	if summary.Family.HasClasses() {
		p.FitsOf = "Class"
	}
	count := min(len(summary.Fits), mostFits)
	if count < len(summary.Fits) {
		p.MoreFits = fmt.Sprintf("The first %d of %s can be picked here; the printed summary at the end covers the rest.", count, present.Grouped(len(summary.Fits)))
	}
	w := writer{figure.NewStudy(fitted, 0, count, figure.Detail{Lines: max(400/count/count, 60), Dots: max(2100/count, 600)}), p}
	p.Overview = w.overview()
	for k := range count {
		p.Sections = append(p.Sections, w.section(k))
	}
	p.Diagnosis = w.diagnosis()
	return p
}

func (w writer) section(k int) *section {
	summary := &w.Model.Summary
	s := &section{Name: figure.Name(&summary.Fits[k]), Words: words(summary, k, w.Model.Spec), Table: newTable(summary, k, w.Model.Spec)}
	w.addSlider(s, k)
	for _, kind := range []figure.Kind{figure.Smooth, figure.Curve, figure.BiasVariance, figure.Residuals, figure.Shrinkage} {
		if drawn, err := w.Figure(kind, k); w.succeeded(kind, err) {
			pictured, _ := newPicture(kind, drawn)
			s.Figures = append(s.Figures, pictured)
		}
	}
	return s
}

// succeeded notes on the page why a plot is left out, if there was an error.
func (w writer) succeeded(kind figure.Kind, err error) bool {
	if err == nil {
		return true
	}
	why := err.Error()
	if refusal, ok := errors.AsType[*figure.Refusal](err); ok {
		why = refusal.Why
	}
	w.omit(fmt.Sprintf("The plot %s: %s.", kind, why))
	return false
}

func (w writer) omit(note string) {
	if !slices.Contains(w.page.Omissions, note) {
		w.page.Omissions = append(w.page.Omissions, note)
	}
}

// newPicture draws a figure, and also returns the layout of its last panel.
func newPicture(kind figure.Kind, f *chart.Figure) (p picture, last *chart.Layout) {
	p = picture{Kind: kind, Title: f.Title, Caption: f.Caption}
	for i := range f.Panels {
		var svg string
		svg, last = f.Panels[i].SVG(f.Title, panelWidth, panelHeight)
		p.Panels = append(p.Panels, template.HTML(svg)) // package chart escapes every text
	}
	return p, last
}
