package figure

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
)

func (s *Study) geometryFigure(k int) (*chart.Figure, error) {
	p, err := s.Plane(k)
	if err != nil {
		return nil, err
	}
	figure, own := p.Figure(nil), stepOf(&s.summary.Fits[k])
	estimate, centre := p.estimate(&own), p.centre(&own)
	labelled := func(panel chart.Panel) chart.Panel {
		shapes := p.Shapes(&panel, &own)
		shapes[len(shapes)-2].Label, shapes[len(shapes)-1].Label = "least squares", "λ = "+present.Brief(own.Lambda)
		panel.Series = slices.Concat(panel.Series, shapes)
		return panel
	}
	whole := figure.Panels[0]
	figure.Panels[0] = labelled(whole)
	if gap, span := cmplx.Abs(centre-estimate), whole.X.Max-whole.X.Min; gap < 0.025*span && gap > 1e-5*span {
		figure.Panels = append(figure.Panels, labelled(p.panel((centre+estimate)/2, 3*gap)))
		figure.Caption += " The second panel is a close-up."
	}
	return figure, nil
}

// Figure returns the plane without its Shapes. It has room for the fit's, and for those of any steps that are not far larger.
func (p *Plane) Figure(steps []result.Step) *chart.Figure {
	f := &p.study.summary.Fits[p.k]
	own := stepOf(f)
	var held []complex128
	for quarter := range 4 {
		held = append(held, p.constraint(p.estimate(&own))(float64(quarter)*math.Pi/2))
	}
	size, centre := max(real(held[0]), imag(held[1])), p.centre(&own)
	if size == 0 {
		size = cmplx.Abs(centre)
	}
	if cmplx.Abs(centre) < 6*size {
		held = append(held, centre, centre+(centre-p.estimate(&own))/2)
	}
	for i := range steps {
		for _, place := range []complex128{p.estimate(&steps[i]), p.centre(&steps[i])} {
			if cmplx.Abs(place) < 2*size {
				held = append(held, place)
			}
		}
	}
	xs, ys := each(held, func(z complex128) float64 { return real(z) }), each(held, func(z complex128) float64 { return imag(z) })
	low, high := complex(slices.Min(xs), slices.Min(ys)), complex(slices.Max(xs), slices.Max(ys))

	shape := "region"
	if factors := p.study.Problem.Penalty.Factors; f.L1Ratio == 1 {
		shape = "diamond"
	} else if first := present.Slopes(p.study.summary.Terms); f.L1Ratio == 0 && factors[p.terms[0]-first] == factors[p.terms[1]-first] {
		shape = "circle"
	}
	caption := fmt.Sprintf("The ellipses join points of equal residual sum of squares, around least squares. The fit lies where one touches the %s that the penalty allows.", shape)
	if others := len(p.study.Problem.Terms) - 2; others > 0 {
		caption += fmt.Sprintf(" All is with the other %s held as in the fit.", present.Count(others, "term"))
	}
	panel := p.panel((low+high)/2, 0.62*max(real(high-low), imag(high-low)))
	return &chart.Figure{Title: "Geometry of the fit of " + Name(f), Caption: caption, Panels: []chart.Panel{panel}}
}

// panel returns the axes that reach so far to each side of a place.
func (p *Plane) panel(middle complex128, reach float64) chart.Panel {
	axis := func(i int, middle float64) chart.Axis {
		return chart.Axis{Title: p.study.coefficientTitle() + " of " + unquoted(p.study.summary.Terms[p.terms[i]]), Min: middle - reach, Max: middle + reach}
	}
	panel := chart.Panel{X: axis(0, real(middle)), Y: axis(1, imag(middle)), Square: true}
	across := []float64{-1e3 * reach, 1e3 * reach}
	panel.Series = []chart.Series{{X: across, Y: []float64{0, 0}, Style: guide}, {X: []float64{0, 0}, Y: across, Style: guide}}
	return panel
}

// Shapes returns what changes with λ, each with a name. The last two are least squares and the estimate.
func (p *Plane) Shapes(panel *chart.Panel, step *result.Step) []chart.Series {
	estimate, centre := p.estimate(step), p.centre(step)
	arcs := 8
	if panel.X.Min > 0 || panel.X.Max < 0 || panel.Y.Min > 0 || panel.Y.Max < 0 { // a close-up
		arcs = 64
	}
	shapes := []chart.Series{loop(chart.Region, arcs, p.constraint(estimate), chart.Style{Color: blue, Width: 1.6, Name: "constraint"})}
	// These keep their size, so that the ellipses' shape shows however small the touching one is.
	unit := 0.09 * (panel.X.Max - panel.X.Min) * math.Sqrt(math.Sqrt(p.determinant())/p.a)
	for i := 1; i <= 3; i++ {
		style := chart.Style{Color: chart.Tint(orange, 0.4), Width: 0.9, Faint: true, Name: fmt.Sprint("contour", i)}
		shapes = append(shapes, loop(chart.Loop, 4, p.contour(centre, complex(float64(i)*unit, 0)), style))
	}
	return append(shapes,
		loop(chart.Loop, 4, p.contour(centre, estimate-centre), chart.Style{Color: orange, Width: 1.8, Name: "touching"}),
		dot(real(centre), imag(centre), chart.Style{Color: orange, Width: 10, Name: "centre"}, ""),
		dot(real(estimate), imag(estimate), chart.Style{Color: chart.Ink, Width: 7, Name: "estimate"}, ""),
	)
}

// loop returns a closed curve as some Bézier arcs. It may have corners between them.
func loop(shape chart.Shape, arcs int, at func(angle float64) complex128, style chart.Style) chart.Series {
	const nudge = 1e-6
	turn := 2 * math.Pi / float64(arcs)
	handle := 4.0 / 3 * math.Tan(turn/4) / nudge // the best length for a circle, and so for an ellipse
	points := []complex128{at(0)}
	for arc := range arcs {
		from, to := float64(arc)*turn, float64(arc+1)*turn
		points = append(points, at(from)+times(handle, at(from+nudge)-at(from)), at(to)+times(handle, at(to-nudge)-at(to)), at(to))
	}
	return chart.Series{Shape: shape, Style: style, X: each(points, func(z complex128) float64 { return real(z) }), Y: each(points, func(z complex128) float64 { return imag(z) })}
}
