package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/figure"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
)

// A slider holds a section as it looks at each of some λ. The script computes nothing: it only shows a stop.
type slider struct {
	Stops []stop
	Own   int // the stop of the fit itself
}

// Last returns the position of the last stop.
func (s *slider) Last() int { return len(s.Stops) - 1 }

// A stop is one fit along the path.
type stop struct {
	Reading string            `json:"reading"`
	Rows    []values          `json:"rows"`  // of the table
	Paths   map[string]string `json:"paths"` // of the SVG elements, by their class
}

const mostStops = 48

// addSlider gives a section its trace and its geometry, and the slider that moves them with the table.
func (w writer) addSlider(s *section, k int) {
	trace, err := w.Figure(figure.Trace, k)
	if !w.succeeded(figure.Trace, err) {
		w.succeeded(figure.Geometry, w.Refusal(figure.Geometry))
		return
	}
	all, own, _ := w.Path(k) // the trace was drawn from it
	labelled, _ := w.Labelled(k, all)
	steps, own := figure.Thinned(all, own, mostStops)
	s.Table.follow(steps, labelled)

	cursor := func(step *result.Step) chart.Series {
		return chart.Series{Shape: chart.Upright, X: []float64{step.Lambda}, Style: chart.Style{Color: chart.Tint(chart.Ink, 0.25), Width: 6, Name: "cursor"}}
	}
	trace.Panels[0].Series = append(trace.Panels[0].Series, cursor(&steps[own]))
	trace.Caption += " The grey bar follows the slider."
	pictured, layout := newPicture(figure.Trace, trace)
	s.Moving, s.Slider = []picture{pictured}, &slider{Own: own}
	for i := range steps {
		s.Slider.Stops = append(s.Slider.Stops, stop{
			Reading: reading(&steps[i], i == own), Rows: s.Table.values(steps[i].Estimates), Paths: map[string]string{"cursor": layout.Path(cursor(&steps[i]))},
		})
	}
	if w.succeeded(figure.Geometry, w.Refusal(figure.Geometry)) {
		w.addGeometry(s, k, steps)
	}
}

func (w writer) addGeometry(s *section, k int, steps []result.Step) {
	plane, err := w.Plane(k)
	if !w.succeeded(figure.Geometry, err) {
		return
	}
	geometry := plane.Figure(steps)
	geometry.Caption += " The black dot is the fit, and the orange one least squares."
	panel := &geometry.Panels[0]
	panel.Series = slices.Concat(panel.Series, plane.Shapes(panel, &steps[s.Slider.Own]))
	pictured, layout := newPicture(figure.Geometry, geometry)
	s.Moving = append(s.Moving, pictured)
	for i := range steps {
		for _, shape := range plane.Shapes(panel, &steps[i]) {
			s.Slider.Stops[i].Paths[shape.Name] = layout.Path(shape)
		}
	}
}

// reading says where the slider stands.
func reading(step *result.Step, own bool) string {
	text := "λ = " + present.Brief(step.Lambda)
	if own {
		text += " (the fit)"
	}
	for _, figure := range []result.Setting{{Name: "df", Value: step.DF}, {Name: "RSS", Value: step.RSS}, {Name: "deviance", Value: step.Deviance}} {
		if !math.IsNaN(figure.Value) {
			text += fmt.Sprintf(" · %s %s", figure.Name, present.Brief(figure.Value))
		}
	}
	return text
}
