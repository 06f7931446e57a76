package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/spec"
)

func fittedOf(o observation) float64   { return o.fitted }
func residualOf(o observation) float64 { return o.residual }

func (s *Study) residualsFigure(k int) (*chart.Figure, error) {
	found, err := s.sample()
	if err != nil {
		return nil, err
	}
	rows := slices.SortedStableFunc(slices.Values(found.random[k-s.first]), func(a, b observation) int { return cmp.Compare(a.fitted, b.fitted) })
	figure := &chart.Figure{Title: "Residuals of " + Name(&s.summary.Fits[k])}
	if s.Problem.Classes != nil {
		s.binnedResiduals(figure, rows)
		return figure, nil
	}
	x, y := chart.Axis{Title: "Fitted value"}, chart.Axis{Title: "Residual"}
	if s.summary.Family == spec.Poisson {
		x, y = chart.Axis{Title: "Expected count", Log: true}, chart.Axis{Title: "Deviance residual"}
	} else if s.Problem.Spec.Weights != "" {
		y.Title = "Residual × √weight"
	}
	drawn, which := s.drawnRows(found, k, s.Dots)
	against := chart.Panel{X: x, Y: y, Series: []chart.Series{level(0, guide, ""), cloud(each(drawn, fittedOf), each(drawn, residualOf))}}
	figure.Caption = "Numbers name the rows with the largest residuals."
	if bins := binned(rows); len(bins) >= 4 {
		mean := func(of func(observation) float64) []float64 {
			return each(bins, func(bin []observation) float64 { return stat.Mean(each(bin, of), nil) })
		}
		against.Series = append(against.Series, chart.Series{X: mean(fittedOf), Y: mean(residualOf), Style: chart.Style{Color: orange, Width: 2}})
		figure.Caption = "The line joins the mean residuals of groups of neighbouring rows. " + figure.Caption
	}
	for _, o := range found.extreme[k-s.first][:min(3, len(found.extreme[k-s.first]))] {
		against.Series = append(against.Series, dot(o.fitted, o.residual, chart.Style{Color: chart.Ink, Width: 4}, fmt.Sprint(o.row)))
	}
	figure.Panels = []chart.Panel{against, normalQuantiles(each(rows, residualOf), y)}
	chart.ShareY(figure.Panels)
	figure.Caption = sentences(figure.Caption, "Normal residuals would follow the dashed line through the quartiles.", which, s.aboutSample("Means and quantiles", len(rows)))
	return figure, nil
}

// drawnRows returns about limit rows at most, and says which they are if they are not all.
func (s *Study) drawnRows(found *sample, k, limit int) (rows []observation, which string) {
	if s.summary.Rows <= 2*int64(limit) { // too few to be worth a sample
		limit *= 2
	}
	left := func(o observation) bool { return o.lot >= float64(limit) }
	rows = slices.DeleteFunc(slices.Clone(found.random[k-s.first]), left)
	if int64(len(rows)) == s.summary.Rows {
		return rows, ""
	}
	which = fmt.Sprintf("Drawn are %s at random of %s", present.Count(len(rows), "row"), present.Grouped(s.summary.Rows))
	for _, o := range found.extreme[k-s.first] {
		if left(o) {
			rows = append(rows, o)
		}
	}
	if s.Problem.Classes == nil {
		which += fmt.Sprintf(", and the %d with the largest residuals", extremeRows)
	}
	return rows, which + "."
}

func (s *Study) aboutSample(what string, rows int) string {
	if int64(rows) == s.summary.Rows {
		return ""
	}
	return fmt.Sprintf("%s are of %s at random.", what, present.Count(rows, "row"))
}

// cloud returns dots that are smaller and paler the more they are.
func cloud(xs, ys []float64) chart.Series {
	crowding := math.Sqrt(float64(len(xs)))
	return chart.Series{Shape: chart.Dots, X: xs, Y: ys, Style: chart.Style{Color: chart.Tint(blue, max(0.3, min(0.7, 9/crowding))), Width: max(3, 5.5-crowding/15)}}
}

// binned cuts rows, which are in the order of their fitted values, into groups. Equal values
// stay together. Those at the ends are smaller, since there the rows are farther apart.
func binned(rows []observation) (bins [][]observation) {
	const fewest = 25
	n := float64(len(rows))
	count := math.Ceil(math.Cbrt(n))
	for i := 0.5; len(rows) > 0; i++ {
		end := max(int(n*math.Pi/2/count*math.Sin(math.Pi*i/count)), fewest)
		if end+fewest > len(rows) {
			end = len(rows)
		}
		for end < len(rows) && rows[end].fitted == rows[end-1].fitted {
			end++
		}
		bins, rows = append(bins, rows[:end]), rows[end:]
	}
	return bins
}

// normalQuantiles returns the normal Q–Q plot. Of many values it draws the tails and some of the crowded middle.
func normalQuantiles(values []float64, y chart.Axis) chart.Panel {
	slices.Sort(values)
	dots := chart.Series{Shape: chart.Dots, Style: chart.Style{Color: blue, Width: 3.5}}
	for i, value := range values {
		z := distuv.UnitNormal.Quantile((float64(i) + 0.5) / float64(len(values)))
		if i == 0 || z-dots.X[len(dots.X)-1] > 0.015 {
			dots.X, dots.Y = append(dots.X, z), append(dots.Y, value)
		}
	}
	lower, upper := stat.Quantile(0.25, stat.Empirical, values, nil), stat.Quantile(0.75, stat.Empirical, values, nil)
	ends := []float64{dots.X[0], -dots.X[0]}
	line := each(ends, func(z float64) float64 { return (lower+upper)/2 + z*(upper-lower)/2/distuv.UnitNormal.Quantile(0.75) })
	return chart.Panel{X: chart.Axis{Title: "Normal quantile"}, Y: y, Series: []chart.Series{dots, {X: ends, Y: line, Style: mark}}}
}

// binnedResiduals draws a class's residuals as means of groups, since one row's says only which class it has.
// See Gelman and Hill, Data Analysis Using Regression and Multilevel/Hierarchical Models, §5.6.
func (s *Study) binnedResiduals(figure *chart.Figure, rows []observation) {
	bars := chart.Series{Shape: chart.Bars, Style: chart.Style{Color: chart.Tint(chart.Grey, 0.3), Width: 6}}
	dots := chart.Series{Shape: chart.Dots, Style: chart.Style{Color: blue, Width: 7}}
	// Groups of equal width, since a good classifier's equal counts would all lie at 0 or 1.
	groups := max(4, min(20, math.Round(math.Cbrt(float64(len(rows))))))
	sums := make([]struct{ weight, fitted, missed, variance float64 }, int(groups))
	for _, o := range rows {
		sum := &sums[min(int(o.fitted*groups), len(sums)-1)]
		sum.weight, sum.fitted, sum.missed = sum.weight+o.weight, sum.fitted+o.weight*o.fitted, sum.missed+o.weight*(o.y-o.fitted)
		sum.variance += o.weight * o.weight * o.fitted * (1 - o.fitted)
	}
	for _, sum := range sums {
		if p := sum.fitted / sum.weight; sum.weight > 0 {
			reach := 2 * math.Sqrt(sum.variance) / sum.weight
			dots.X, dots.Y = append(dots.X, p), append(dots.Y, sum.missed/sum.weight)
			bars.Y, bars.Upper = append(bars.Y, max(-reach, -p)), append(bars.Upper, min(reach, 1-p))
		}
	}
	bars.X = dots.X
	figure.Panels = []chart.Panel{{
		X: chart.Axis{Title: "Fitted probability", Min: -0.03, Max: 1.03}, Y: chart.Axis{Title: "Observed share − fitted probability"},
		Series: []chart.Series{bars, level(0, guide, ""), dots},
	}}
	figure.Caption = sentences("Each dot is the mean of the training rows with about that probability. "+
		"If the probabilities are right, about 95% of the dots lie within their bars, which reach two standard errors.", s.aboutSample("The means", len(rows)))
	if s.Problem.Spec.BalancedClasses {
		figure.Caption += " Balanced class weights move the probabilities from the observed shares on purpose."
	}
}
