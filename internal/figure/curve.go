package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
)

func (s *Study) curveFigure(k int) (*chart.Figure, error) {
	f := &s.summary.Fits[k]
	points, pooled := s.decidingCurve(k)
	points = slices.DeleteFunc(points, func(p result.Point) bool { return math.IsNaN(p.Score) || math.IsInf(p.Score, 0) })
	if len(points) < 2 {
		return nil, &Refusal{Curve, "its rule has a score at fewer than two values"}
	}
	figure := &chart.Figure{Title: "Choice of λ for " + f.Target}
	if s.Problem.Spec.Estimator != "" {
		s.estimatorCurve(figure, f, points)
	} else {
		s.lambdaCurve(figure, k, points)
	}
	if !math.IsNaN(points[0].SE) {
		figure.Caption += " Bars reach one standard error to each side."
	}
	if pooled {
		figure.Caption += " All is averaged over the " + present.Count(len(s.summary.Fits), "fit") + " that share λ."
	}
	if len(f.Settings) > 0 && s.Model.Kernel != nil || len(s.Problem.Spec.L1Ratio) > 1 {
		figure.Caption += " The other settings are held at their chosen values."
	}
	return figure, nil
}

// decidingCurve returns the curve that chose the λ of fit k. Fits that share one are pooled.
func (s *Study) decidingCurve(k int) (points []result.Point, pooled bool) {
	fits, asked := s.summary.Fits, &s.Problem.Spec
	points = slices.Clone(fits[k].Curve)
	if len(fits) == 1 || !asked.SharedLambda && asked.Family != spec.Classifier {
		return points, false
	}
	for i := range points {
		var score, se, count float64
		for _, f := range fits {
			if i < len(f.Curve) && !math.IsInf(f.Curve[i].Score, -1) { // as a constant target's is
				score, se, count = score+f.Curve[i].Score, se+f.Curve[i].SE, count+1
			}
		}
		points[i].Score, points[i].SE = score/count, se/count
	}
	return points, true
}

func lambdaOf(p result.Point) float64 { return p.Lambda }
func dfOf(p result.Point) float64     { return p.DF }
func scoreOf(p result.Point) float64  { return p.Score }

func (s *Study) lambdaCurve(figure *chart.Figure, k int, points []result.Point) {
	lambda, listed := s.summary.Fits[k].Lambda, len(s.Problem.Spec.Lambda) > 0
	panel := func(points []result.Point) chart.Panel {
		lambdas := each(points, lambdaOf)
		p := s.alongLambda(lambdas, each(points, dfOf))
		p.Y.Title, p.Series = s.scoreTitle(), append(scores(lambdas, points, listed), chosenMark(lambda))
		return p
	}
	if !listed {
		points = withoutFlatEnds(points, lambda)
	}
	own, _ := slices.BinarySearchFunc(points, lambda, func(p result.Point, lambda float64) int { return cmp.Compare(p.Lambda, lambda) })
	points, own = Thinned(points, min(own, len(points)-1), mostSteps)
	figure.Panels = []chart.Panel{panel(points)}
	figure.Caption = s.aboutMark(k, &figure.Panels[0], each(points, lambdaOf))
	if near := nearMinimum(points, own); near != nil {
		figure.Panels = append(figure.Panels, panel(near))
		figure.Caption += " The second panel is a close-up of the minimum."
	}
}

// withoutFlatEnds leaves out the values of λ, far from the chosen one, at which the fit no longer changes.
func withoutFlatEnds(points []result.Point, chosen float64) []result.Point {
	most, least := points[0].DF, points[len(points)-1].DF
	kept := slices.DeleteFunc(slices.Clone(points), func(p result.Point) bool {
		return p.Lambda < chosen/30 && p.DF > most-0.05 || p.Lambda > chosen*30 && p.DF < least+0.02
	})
	if len(kept) < 2 {
		return points
	}
	return kept
}

// nearMinimum returns the points around one, if its dip is too shallow to see among all and no error bars say that it is noise.
func nearMinimum(points []result.Point, at int) []result.Point {
	const side = 3
	if at < side || at+side >= len(points) || !math.IsNaN(points[at].SE) {
		return nil
	}
	all := each(points, scoreOf)
	low, high, best := at-side, at+side, slices.Min(all)
	for low > 0 && points[low].Lambda > points[at].Lambda/20 {
		low--
	}
	rise := all[low] - best
	if !(rise > 0 && rise < 0.04*(slices.Max(all)-best)) {
		return nil
	}
	for high+1 < len(points) && all[high+1]-best < 3*rise {
		high++
	}
	return points[low : high+1]
}

// estimatorCurve draws the scores of an estimator that has no λ against its degrees of freedom.
func (s *Study) estimatorCurve(figure *chart.Figure, f *result.Fit, points []result.Point) {
	x, what := chart.Axis{Title: "Effective degrees of freedom"}, "when to stop"
	if s.Problem.Spec.Estimator == spec.Subset {
		x, what = chart.Axis{Title: "Terms in the subset", Whole: true}, "the subset's size"
	}
	chosen := chart.Series{Shape: chart.Upright, X: []float64{f.DF}, Style: mark, Label: "df = " + present.Brief(f.DF)}
	figure.Title, figure.Caption = "Choice of "+what+" for "+f.Target, "The dashed line marks the choice of "+present.RuleName(s.rule())+"."
	figure.Panels = []chart.Panel{{X: x, Y: chart.Axis{Title: s.scoreTitle()}, Series: append(scores(each(points, dfOf), points, x.Whole), chosen)}}
}

// scores returns the line of the scores, with bars where they have standard errors. A few separate values get dots.
func scores(xs []float64, points []result.Point, separate bool) []chart.Series {
	const mostBars = 60
	bars := chart.Series{Shape: chart.Bars, Style: chart.Style{Color: chart.Tint(chart.Grey, 0.7), Width: 1}}
	dots := chart.Series{Shape: chart.Dots, Style: chart.Style{Color: blue, Width: 4.5}}
	for i := 0; i < len(points); i += (len(points) + mostBars - 1) / mostBars {
		p := points[i]
		bars.X, bars.Y, bars.Upper = append(bars.X, xs[i]), append(bars.Y, p.Score-p.SE), append(bars.Upper, p.Score+p.SE)
		if separate && len(points) <= mostBars || !math.IsNaN(p.SE) {
			dots.X, dots.Y = append(dots.X, xs[i]), append(dots.Y, p.Score)
		}
	}
	return []chart.Series{bars, {X: xs, Y: each(points, scoreOf), Style: chart.Style{Color: blue, Width: 1.8}}, dots}
}

// rule returns the one that was used, which a solver may have picked in place of the default.
func (s *Study) rule() spec.Rule { return spec.Rule(s.summary.Fits[0].Select) }

func (s *Study) scoreTitle() string {
	if s.rule() == spec.CV && s.summary.Family.IsGLM() {
		return "Held-out mean deviance"
	}
	return map[spec.Rule]string{
		spec.REML: "−log restricted likelihood", spec.LOO: "Leave-one-out mean squared error", spec.CV: "Held-out mean squared error",
		spec.GCV: "GCV", spec.AIC: "AIC", spec.BIC: "BIC", spec.Cp: "Mallows's Cp",
	}[s.rule()]
}
