package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
)

// A trace labels every line up to mostLabels, and of more than that the largest few.
const (
	mostLabels = 12
	fewLabels  = 10
	mostSteps  = 200 // of a long list of λ
)

// Labelled returns the terms whose lines have a label in the trace of fit k, in the order of chart.Palette.
func (s *Study) Labelled(k int, steps []result.Step) ([]int, error) {
	switch {
	case len(s.Terms) > 0:
		return s.namedTerms()
	case len(s.Problem.Terms) > mostLabels:
		return s.ranked(k, steps, fewLabels), nil
	default:
		return s.ranked(k, steps, mostLabels), nil
	}
}

func (s *Study) traceFigure(k int) (*chart.Figure, error) {
	all, own, err := s.Path(k)
	if err != nil {
		return nil, err
	}
	labelled, err := s.Labelled(k, all)
	if err != nil {
		return nil, err
	}
	steps, _ := Thinned(all, own, mostSteps)
	lambdas := each(steps, func(step result.Step) float64 { return step.Lambda })
	p := s.alongLambda(lambdas, each(steps, func(step result.Step) float64 { return step.DF }))
	p.Y.Title = s.coefficientTitle()
	line := func(j int, c color.NRGBA, width float64) chart.Series {
		values := each(steps, func(step result.Step) float64 { return s.standardized(&step, j) })
		return chart.Series{X: lambdas, Y: values, Style: chart.Style{Color: c, Width: width}}
	}

	lines := s.Lines
	if len(s.Problem.Terms) <= lines+lines/4 { // too few more to be worth a band
		lines = len(s.Problem.Terms)
	}
	drawn := slices.DeleteFunc(s.ranked(k, steps, lines), func(j int) bool { return slices.Contains(labelled, j) })
	hidden := len(s.Problem.Terms) - len(drawn) - len(labelled)
	if hidden > 0 {
		p.Series = append(p.Series, s.envelope(steps, lambdas, slices.Concat(drawn, labelled)))
	}
	for _, j := range drawn {
		p.Series = append(p.Series, line(j, chart.Tint(chart.Grey, max(0.16, min(0.5, 3/math.Sqrt(float64(len(drawn)))))), 0.8))
	}
	p.Series = append(p.Series, level(0, guide, ""))
	for i, j := range slices.Backward(labelled) {
		series := line(j, chart.Palette[i], 1.6)
		series.Label, series.Side = unquoted(s.summary.Terms[j]), chart.Left
		p.Series = append(p.Series, series)
	}
	f := &s.summary.Fits[k]
	p.Series = append(p.Series, chosenMark(f.Lambda))

	caption, title := s.aboutMark(k, &p, lambdas), "Ridge trace"
	if len(drawn) > 0 && len(s.Terms) == 0 {
		caption += fmt.Sprintf(" Of %s, the %d largest there are labelled.", present.Count(len(s.Problem.Terms), "term"), len(labelled))
	}
	if hidden > 0 {
		caption += fmt.Sprintf(" The shaded band holds the %s that are smallest there.", present.Count(hidden, "term"))
	}
	if f.L1Ratio > 0 {
		title = "Coefficient path"
	}
	return &chart.Figure{Title: title + " of " + Name(f), Caption: caption, Panels: []chart.Panel{p}}, nil
}

func (s *Study) coefficientTitle() string {
	if s.Problem.Spec.NoStandardize {
		return "Coefficient"
	}
	return "Standardized coefficient"
}

// envelope returns the band that holds the lines of all terms but some.
func (s *Study) envelope(steps []result.Step, lambdas []float64, except []int) chart.Series {
	band := chart.Series{Shape: chart.Band, X: lambdas, Style: chart.Style{Color: chart.Tint(chart.Grey, 0.2)}}
	excepted := make([]bool, len(s.summary.Terms))
	for _, j := range except {
		excepted[j] = true
	}
	for i := range steps {
		low, high := math.Inf(1), math.Inf(-1)
		for j := present.Slopes(s.summary.Terms); j < len(excepted); j++ {
			if value := s.standardized(&steps[i], j); !excepted[j] {
				low, high = min(low, value), max(high, value)
			}
		}
		band.Y, band.Upper = append(band.Y, low), append(band.Upper, high)
	}
	return band
}

// Thinned returns about limit evenly spaced items at most, among them the one at own, and where that now is.
func Thinned[T any](items []T, own, limit int) (kept []T, at int) {
	picked := present.Spread(len(items), limit)
	at, found := slices.BinarySearch(picked, own)
	if !found {
		picked = slices.Insert(picked, at, own)
	}
	for _, i := range picked {
		kept = append(kept, items[i])
	}
	return kept, at
}
