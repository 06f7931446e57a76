package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spectrum"
)

func (s *Study) shrinkageFigure(k int) (*chart.Figure, error) {
	trace, _, err := s.traceOf(k)
	if err != nil {
		return nil, err
	}
	f, all := &s.summary.Fits[k], trace.Spectrum.Values
	squares := slices.DeleteFunc(slices.Sorted(slices.Values(all)), func(e float64) bool { return e <= 0 })
	if slices.Reverse(squares); len(squares) == 0 {
		return nil, &Refusal{Shrinkage, "no penalised term varies"}
	}
	lambda := f.Lambda * trace.Unit
	directions := each(present.Spread(len(squares), len(squares)), func(i int) float64 { return float64(i + 1) })
	panel := func(y chart.Axis, of func(e float64) float64, guides ...chart.Series) chart.Panel {
		const mostDots = 100
		series := chart.Series{X: directions, Y: each(squares, of), Style: chart.Style{Color: blue, Width: 1.8}}
		if len(squares) <= mostDots {
			series.Shape, series.Width = chart.Dots, max(4, 7-float64(len(squares))/12)
		}
		edge := 0.5 + float64(len(squares))/50
		x := chart.Axis{Title: "Direction", Whole: true, Min: 1 - edge, Max: float64(len(squares)) + edge}
		return chart.Panel{X: x, Y: y, Series: append(guides, series)}
	}
	caption := fmt.Sprintf("Along a direction of singular value d, the fit keeps the share d²/(d² + λ) of least squares. At λ = %s the shares add up to %s of %s.",
		present.Brief(f.Lambda), present.Brief(trace.Spectrum.Shrinkage(lambda)), present.Count(len(squares), "direction"))
	if len(squares) < len(all) {
		caption += " Those with d = 0 are left out."
	}
	if trace.Unit != 1 {
		caption += fmt.Sprintf(" Off glmnet's scale, that λ is %s.", present.Brief(lambda))
	}
	return &chart.Figure{Title: "Shrinkage of each direction for " + f.Target, Caption: caption, Panels: []chart.Panel{
		panel(chart.Axis{Title: "Singular value d", Log: true}, math.Sqrt, level(math.Sqrt(lambda), mark, "√λ: half is kept")),
		panel(chart.Axis{Title: "Share kept, d²/(d² + λ)", Min: -0.04, Max: 1.04}, func(e float64) float64 { return e / (e + lambda) }),
	}}, nil
}

func (s *Study) biasVarianceFigure(k int) (*chart.Figure, error) {
	trace, target, err := s.traceOf(k)
	if err != nil {
		return nil, err
	}
	steps, own, err := s.Path(k)
	if err != nil {
		return nil, err
	}
	f, d := &s.summary.Fits[k], trace.Spectrum
	noise, source := d.Noise(target), "least squares"
	if d.Interpolates() {
		noise, source = f.Sigma*f.Sigma, "the fit, since least squares leaves no residual"
	}
	if !(noise > 0) {
		return nil, &Refusal{BiasVariance, "it leaves no residual to estimate the noise from"}
	}
	risk := func(lambda float64) (bias, variance float64) {
		bias, variance = d.Risk(spectrum.Pick{Target: target, Lambda: lambda * trace.Unit}, noise)
		return bias / float64(d.Rows), variance / float64(d.Rows)
	}
	sum := func(lambda float64) float64 { bias, variance := risk(lambda); return bias + variance }

	// The bias soon dwarfs the rest, so the axes end a little after it has passed least squares and the fit.
	top := 2 * max(sum(0), sum(f.Lambda))
	for end := own + 1; end < len(steps) && len(s.Problem.Spec.Lambda) < 2; end++ {
		if sum(steps[end].Lambda) > 3*top {
			steps = steps[:end+1]
		}
	}
	steps, _ = Thinned(steps, own, mostSteps)
	lambdas := each(steps, func(step result.Step) float64 { return step.Lambda })
	p := s.alongLambda(lambdas, each(steps, func(step result.Step) float64 { return step.DF }))
	p.Y = chart.Axis{Title: "Mean squared error of the fitted values", Min: -0.04 * top, Max: top}
	line := func(label string, style chart.Style, of func(float64) float64) chart.Series {
		return chart.Series{X: lambdas, Y: each(lambdas, of), Style: style, Label: label, Side: chart.Left}
	}
	p.Series = []chart.Series{
		level(sum(0), guide, "least squares"),
		line("bias²", chart.Style{Color: orange, Width: 1.6}, func(lambda float64) float64 { bias, _ := risk(lambda); return bias }),
		line("sum", chart.Style{Color: green, Width: 3.2}, sum),
		line("variance", chart.Style{Color: blue, Width: 1.6}, func(lambda float64) float64 { _, variance := risk(lambda); return variance }),
		chosenMark(f.Lambda),
	}
	caption := fmt.Sprintf("Estimates at the training rows, with σ = %s from %s. The squared bias is corrected for noise, and held at 0 or above.", present.Brief(math.Sqrt(noise)), source)
	return &chart.Figure{Title: "Bias and variance for " + f.Target, Caption: sentences(caption, s.aboutMark(k, &p, lambdas)), Panels: []chart.Panel{p}}, nil
}
