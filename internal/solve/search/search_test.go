package search

import (
	"math"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
)

// A bowl is a Walker whose two folds score 1 + log²(λ/best), give or take 0.25.
type bowl struct {
	best, floor float64
	dear        bool
}

func (b *bowl) Span() (Span, error) { return Span{Largest: 100, Smallest: 0.01, Dear: b.dear}, nil }

func (b *bowl) Walk(lambdas []float64) (steps []Step, err error) {
	for _, lambda := range lambdas {
		score := 1 + b.floor + math.Pow(math.Log(lambda/b.best), 2)
		steps = append(steps, Step{DF: 1 + 9/(1+lambda), Losses: []float64{score - 0.25, score + 0.25}, Weights: []float64{1, 1}})
	}
	return steps, nil
}

func choose(s spec.Spec, open func(alpha float64) Walker) (Choice, []string, error) {
	choices, warnings, err := Choose(&plan.Problem{Spec: s, Targets: []string{"y"}}, func(_ int, alpha float64) (Walker, error) { return open(alpha), nil })
	if err != nil {
		return Choice{}, nil, err
	}
	return choices[0], warnings, nil
}

func TestChoices(t *testing.T) {
	for name, c := range map[string]struct {
		spec            spec.Spec
		bowl            bowl
		want, tolerance float64
		complaint       string
	}{
		"between the points of the sequence": {spec.Spec{Select: spec.CV}, bowl{best: 3.21}, 3.21, 3e-3, ""},
		"on a coarse sequence":               {spec.Spec{Select: spec.CV}, bowl{best: 3.21, dear: true}, 3.21, 3e-3, ""},
		"below the span":                     {spec.Spec{Select: spec.CV}, bowl{best: 1e-5}, 1e-5, 3e-3, ""},
		"above the span":                     {spec.Spec{Select: spec.CV}, bowl{best: 1e3}, 100, 0, "largest in the range"},
		"within one standard error":          {spec.Spec{Select: spec.CV, Folds: spec.Folds{OneSE: true}}, bowl{best: 2}, 2 * math.Exp(0.5), 5e-3, ""},
		"from a list":                        {spec.Spec{Select: spec.CV, Lambda: []float64{9, 4, 5}}, bowl{best: 2}, 4, 0, "smallest in the list"},
		"by df":                              {spec.Spec{DF: 4}, bowl{}, 2, 1e-8, ""},
		"by df outside the span":             {spec.Spec{DF: 1.001}, bowl{}, 8999, 1e-6, ""},
		"by too few df":                      {spec.Spec{DF: 0.5}, bowl{}, 0, 0, "less than the 1 "},
		"by too many df":                     {spec.Spec{DF: 11}, bowl{}, 0, 0, "more than the 10 "},
	} {
		choice, complaints, err := choose(c.spec, func(float64) Walker { return &c.bowl })
		if err != nil {
			complaints = []string{err.Error()}
		}
		if said := strings.Join(complaints, "; "); math.Abs(choice.Lambda-c.want) > c.tolerance*c.want || !strings.Contains(said, c.complaint) || (said == "") != (c.complaint == "") {
			t.Errorf("%s: λ = %v with %q, want %v with %q", name, choice.Lambda, said, c.want, c.complaint)
		}
	}
}

func TestTheBestAlphaWins(t *testing.T) {
	choice, _, err := choose(spec.Spec{Select: spec.CV, L1Ratio: []float64{1, 0.2, 0.5}}, func(alpha float64) Walker {
		return &bowl{best: 10 * alpha, floor: math.Abs(alpha - 0.6)}
	})
	if err != nil || choice.Alpha != 0.5 || math.Abs(choice.Lambda-5) > 0.02 {
		t.Errorf("α = %v, λ = %v, %v; want 0.5 and 5", choice.Alpha, choice.Lambda, err)
	}
}

func TestADearSearchStopsPastTheBest(t *testing.T) {
	choice, _, err := choose(spec.Spec{Select: spec.CV, L1Ratio: []float64{1}}, func(float64) Walker { return &bowl{best: 20, dear: true} })
	if smallest := choice.curve[0].Lambda; err != nil || smallest < 2 {
		t.Errorf("went on to λ = %v, %v", smallest, err)
	}
}
