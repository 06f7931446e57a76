package figure

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/model"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
)

// smooths lists the splines, or the one term of a kernel.
func (s *Study) smooths() []formula.Smooth {
	if s.Model.Kernel != nil && len(s.Problem.Terms) == 1 {
		return []formula.Smooth{{Name: s.Problem.Terms[0], Count: 1}}
	}
	return s.Model.Encoding.Smooths()
}

// smoothInputs returns the term that is each smooth's variable itself.
func (s *Study) smoothInputs() (terms []int) {
	for _, smooth := range s.smooths() {
		terms = append(terms, smooth.First)
	}
	return terms
}

// variableName returns x for s(x) and s(x, k = 5).
func (s *Study) variableName(smooth formula.Smooth) string {
	name := smooth.Name
	if s.Model.Kernel == nil {
		name, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimPrefix(name, "s("), ")"), ", k = ")
	}
	return unquoted(name)
}

// pickedSmooths returns the positions of those that Terms names by their variables, or of the first few.
func (s *Study) pickedSmooths() (picked []int, err error) {
	const most = 9
	var names []string
	for _, smooth := range s.smooths() {
		names = append(names, s.variableName(smooth))
	}
	if len(s.Terms) == 0 {
		return present.Spread(min(len(names), most), most), nil
	}
	for _, name := range s.Terms {
		i := slices.IndexFunc(s.smooths(), func(smooth formula.Smooth) bool { return smooth.Name == name })
		if i < 0 {
			if i, err = find("--term", name, names); err != nil {
				return nil, err
			}
		}
		picked = append(picked, i)
	}
	return picked, nil
}

func (s *Study) smoothFigure(k int) (*chart.Figure, error) {
	picked, err := s.pickedSmooths()
	if err != nil {
		return nil, err
	}
	found, err := s.sample()
	if err != nil {
		return nil, err
	}
	smooths := s.smooths()
	view := smoothView{Study: s, k: k, sample: found, alone: smooths[0].Count == len(s.Problem.Terms) && !s.Model.Encoding.HasOffset()}
	var which string
	view.drawn, which = s.drawnRows(found, k, max(s.Dots/len(picked), 1000))
	figure := &chart.Figure{Title: "Smooth fit of " + Name(&s.summary.Fits[k])}
	for _, i := range picked {
		figure.Panels = append(figure.Panels, view.panel(i))
	}
	chart.ShareY(figure.Panels)
	if figure.Caption = sentences(view.caption(), which); len(s.Terms) == 0 && len(picked) < len(smooths) {
		figure.Caption += fmt.Sprintf(" These are the first %d of %d splines.", len(picked), len(smooths))
	}
	return figure, nil
}

// A smoothView draws the prediction of one fit along a smooth's variable, with every other term at its mean.
type smoothView struct {
	*Study
	k      int
	sample *sample
	drawn  []observation
	alone  bool             // the smooth is the whole model
	bands  []model.Interval // those that the model could give
}

// smoothSteps is the number of points along a smooth.
const smoothSteps = 240

func (v *smoothView) panel(i int) chart.Panel {
	smooth := v.smooths()[i]
	xs := floats.Span(make([]float64, smoothSteps), v.sample.low[i], v.sample.high[i])
	terms := v.terms(smooth, xs)
	eta := v.Model.Linear(v.Problem.Team, terms)
	p := chart.Panel{X: chart.Axis{Title: v.variableName(smooth)}, Y: chart.Axis{Title: v.title()}}
	right := &v.Model.Encoding.Right
	if slices.Contains(right.Dates, slices.Index(right.Numbers, p.X.Title)) {
		p.X.Title += ", in days since 1970-01-01"
	}

	intervals := []model.Interval{model.Confidence}
	if v.alone && v.Problem.Spec.Weights == "" {
		intervals = []model.Interval{model.Prediction, model.Confidence}
	}
	v.bands = nil
	for _, interval := range intervals {
		reach, err := v.Model.Reach(v.Problem.Team, terms, interval)
		if err != nil {
			continue // the caption says so
		}
		band := chart.Series{Shape: chart.Band, X: xs, Style: chart.Style{Color: chart.Tint(orange, 0.3)}}
		if interval == model.Prediction {
			band.Color = chart.Tint(orange, 0.1)
		}
		for at, middle := range eta.Row(v.k) {
			lower, _ := family.Mean(v.summary.Family, middle-reach.At(v.k, at))
			upper, _ := family.Mean(v.summary.Family, middle+reach.At(v.k, at))
			band.Y, band.Upper = append(band.Y, lower), append(band.Upper, upper)
		}
		p.Series, v.bands = append(p.Series, band), append(v.bands, interval)
	}
	line := chart.Series{X: xs, Y: v.predictions(eta), Style: chart.Style{Color: orange, Width: 2}}
	p.Series = append(p.Series, v.data(i), line)
	return p
}

// terms returns the rows of terms at which a smooth's variable has some values.
func (v *smoothView) terms(smooth formula.Smooth, xs []float64) design.Matrix {
	variables := v.Model.Encoding.Right.Variables
	spline := slices.IndexFunc(variables, func(v formula.Variable) bool { return v.Name == smooth.Name && v.Spline != nil })
	terms := linalg.New(len(xs), len(v.sample.sums))
	for i, x := range xs {
		row := terms.Row(i)
		simd.Axpy(1/v.sample.weight, v.sample.sums, row)
		if row[smooth.First] = x; spline >= 0 {
			variables[spline].Spline.Evaluate(x, row[smooth.First:][:smooth.Count])
		}
	}
	return design.Dense(terms)
}

// predictions returns the fit's mean or probability at each column of η.
func (v *smoothView) predictions(eta linalg.Dense) []float64 {
	all, out := make([]float64, eta.Cols), make([]float64, max(eta.Rows, len(v.Problem.Classes)))
	for i := range all {
		v.Model.Respond(eta.Column(i), out)
		all[i] = out[v.k+len(out)-eta.Rows]
	}
	return all
}

// data returns what shows the rows of smooth i: the targets, the partial residuals, or a rug.
func (v *smoothView) data(i int) chart.Series {
	xs := each(v.drawn, func(o observation) float64 { return o.inputs[i] })
	switch {
	case v.alone:
		return cloud(xs, each(v.drawn, func(o observation) float64 { return o.y }))
	case v.summary.Family == spec.Gaussian:
		var ys []float64
		for some := range slices.Chunk(xs, smoothSteps) { // each takes a row of every term
			ys = append(ys, v.predictions(v.Model.Linear(v.Problem.Team, v.terms(v.smooths()[i], some)))...)
		}
		for at, o := range v.drawn {
			ys[at] += o.y - o.fitted
		}
		return cloud(xs, ys)
	}
	return chart.Series{Shape: chart.Rug, X: xs, Style: chart.Style{Color: chart.Tint(blue, 0.6), Width: 0.7}}
}

func (v *smoothView) title() string {
	if f := &v.summary.Fits[v.k]; f.Class == "" {
		return f.Target
	}
	return "Probability of " + Name(&v.summary.Fits[v.k])
}

func (v *smoothView) caption() string {
	line := "The line is the fit."
	if !v.alone {
		line = "The line is the fit with the other terms at their means"
		if v.Model.Encoding.HasOffset() {
			line += " and an offset of 0"
		}
		if v.summary.Family == spec.Gaussian {
			line += ", and each dot adds a row's residual to it."
		} else {
			line += ". The marks beneath it show where the rows lie."
		}
	}
	bands := []string{
		"The model has no standard errors, so there is no band.",
		"The band is its 95% interval at each point.",
		"The inner band is its 95% interval at each point, and the outer one that of a new row.",
	}
	return sentences(line, bands[len(v.bands)])
}
