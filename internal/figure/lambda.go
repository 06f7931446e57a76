package figure

import (
	"math"
	"slices"
	"strconv"

	"github.com/ridge/ridge/internal/chart"
	"github.com/ridge/ridge/internal/present"
	"github.com/ridge/ridge/internal/tune"
)

// alongLambda returns an empty panel along λ, with the degrees of freedom at some values above it.
func (s *Study) alongLambda(lambdas, df []float64) chart.Panel {
	p := chart.Panel{X: chart.Axis{Title: "λ", Log: !evenlySpaced(tune.Sorted(s.Problem.Spec.Lambda))}, TopTitle: "Effective degrees of freedom"}
	if s.Problem.Spec.GlmnetScale {
		p.X.Title = "λ on glmnet's scale"
	}
	for i, lambda := range lambdas {
		decimals := 1
		if df[i] >= 99.95 || df[i] == math.Round(df[i]) && s.Problem.Spec.HasL1() {
			decimals = 0
		}
		if !math.IsNaN(df[i]) {
			p.Top = append(p.Top, chart.Tick{At: lambda, Label: strconv.FormatFloat(max(df[i], 0), 'f', decimals, 64)})
		}
	}
	return p
}

// evenlySpaced reports whether a list is one that lin: gives. Two values are, if one is 0.
func evenlySpaced(lambdas []float64) bool {
	if len(lambdas) < 3 {
		return len(lambdas) == 2 && lambdas[0] == 0
	}
	step := (lambdas[len(lambdas)-1] - lambdas[0]) / float64(len(lambdas)-1)
	for i, lambda := range lambdas {
		if math.Abs(lambda-lambdas[0]-float64(i)*step) > 1e-6*step {
			return false
		}
	}
	return true
}

// chosenMark is the line at a fit's λ.
func chosenMark(lambda float64) chart.Series {
	return chart.Series{Shape: chart.Upright, X: []float64{lambda}, Style: mark, Label: "λ = " + present.Brief(lambda)}
}

// aboutMark explains the chosenMark of fit k, and any λ that the panel has no place for.
func (s *Study) aboutMark(k int, p *chart.Panel, lambdas []float64) string {
	text := "The dashed line marks " + present.Choice(&s.summary.Fits[k], s.Model.Spec) + "."
	if p.X.Log && (slices.Contains(lambdas, 0) || s.summary.Fits[k].Lambda == 0) {
		text += " λ = 0 lies beyond the left end of a logarithmic axis."
	}
	return text
}
