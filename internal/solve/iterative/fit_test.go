package iterative

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// An example is a sparse problem with two targets. Its term x0 is nearly full, and x1 is empty.
type example struct {
	name                string
	rows, terms         int
	spec                spec.Spec
	noIntercept, extras bool    // extras are weights and an offset
	level, unit         float64 // the mean of x0, and the size of x2
}

var free = []spec.TermValue{{Glob: "x0", Value: 0}, {Glob: "x3", Value: 0}, {Glob: "x1?", Value: 5}}

var examples = []example{
	{name: "plain", rows: 200, terms: 30, level: 1, unit: 1},
	{name: "wide", rows: 40, terms: 70, level: 1, unit: 1},
	{name: "wide and unscaled", rows: 40, terms: 70, level: 1, unit: 1e4, spec: spec.Spec{NoStandardize: true}},
	{name: "far from zero", rows: 200, terms: 30, level: 1e9, unit: 1e130, extras: true},
	{name: "no intercept", rows: 200, terms: 30, level: 3, unit: 1e-130, extras: true, noIntercept: true},
	{name: "factors", rows: 200, terms: 30, level: 100, unit: 50, extras: true, spec: spec.Spec{NoStandardize: true, PenaltyFactors: free}},
	{name: "glmnet", rows: 200, terms: 30, level: 1, unit: 1, extras: true, spec: spec.Spec{GlmnetScale: true}},
}

func (e example) problem(t *testing.T, lambdas ...float64) *plan.Problem {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	x, held := &data.Sparse{Rows: e.rows, Columns: e.terms, Starts: []int64{0}}, &design.Held{}
	held.Y = linalg.New(e.rows, 2)
	for i := range e.rows {
		signal := 0.0
		for j := range e.terms {
			if v := rng.NormFloat64(); j == 0 || j > 1 && rng.IntN(4) == 0 {
				signal += v * math.Sin(float64(j+1))
				x.Indices, x.Values = append(x.Indices, int32(j)), append(x.Values, []float64{v + e.level, 0, v * e.unit, v}[min(j, 3)])
			}
		}
		x.Starts, held.Index = append(x.Starts, int64(len(x.Values))), append(held.Index, int64(i))
		copy(held.Y.Row(i), []float64{5 + signal + rng.NormFloat64(), signal/4 + rng.NormFloat64()})
		if e.extras {
			held.W, held.Offset = append(held.W, 0.1+rng.ExpFloat64()), append(held.Offset, rng.Float64())
		}
	}
	held.X = design.Sparse(x)
	p := &plan.Problem{Team: team.New(context.Background(), 2, nil), Spec: e.spec, Data: held, Targets: []string{"a", "b"}, Intercept: !e.noIntercept}
	p.Spec.Lambda, p.Spec.Memory, p.Spec.Folds.Count = lambdas, 1<<30, 4
	for j := range e.terms {
		p.Terms = append(p.Terms, fmt.Sprint("x", j))
	}
	if len(lambdas) != 1 {
		p.Spec.Select = spec.CV
	}
	var err error
	if p.Penalty, err = penalty.Resolve(p.Spec, penalty.Terms{Names: p.Terms, Intercept: p.Intercept}); err != nil {
		t.Fatal(err)
	}
	return p
}

// A reference is a fit by gonum's QR of the scaled rows stacked on the penalty's root.
type reference struct {
	slopes, centre []float64
	mean           float64
}

func columns(h *design.Held, target int) (x linalg.Dense, y []float64) {
	rows, terms := h.X.Dims()
	return h.X.Rows(0, rows, linalg.New(rows, terms)), h.Response(new(linalg.Dense)).Column(target)
}

func refit(t *testing.T, p *plan.Problem, h *design.Held, target int, lambda float64) reference {
	t.Helper()
	x, y := columns(h, target)
	spread := func(v []float64) (centre, scale float64) {
		if p.Intercept {
			centre = stat.Mean(v, h.W)
		}
		return centre, math.Sqrt(stat.MomentAbout(2, v, centre, h.W))
	}
	r, scales := reference{centre: make([]float64, x.Cols)}, make([]float64, x.Cols)
	mean, size := spread(y)
	if r.mean = mean; p.Spec.GlmnetScale {
		lambda *= h.TotalWeight() / size
	}
	a, b := mat.NewDense(x.Rows+x.Cols, x.Cols, nil), mat.NewVecDense(x.Rows+x.Cols, nil)
	for j := range x.Cols {
		r.centre[j], scales[j] = spread(x.Column(j))
		if a.Set(x.Rows+j, j, math.Sqrt(lambda*p.Penalty.Factors[j])); scales[j] == 0 {
			a.Set(x.Rows+j, j, 1)
		}
		if scales[j] == 0 || p.Spec.NoStandardize {
			scales[j] = 1
		}
		for i := range x.Rows {
			a.Set(i, j, math.Sqrt(h.Weight(i))*(x.At(i, j)-r.centre[j])/scales[j])
			b.SetVec(i, math.Sqrt(h.Weight(i))*(y[i]-mean))
		}
	}
	var beta mat.VecDense
	if err := beta.SolveVec(a, b); err != nil {
		t.Fatal(err)
	}
	for j, scale := range scales {
		r.slopes = append(r.slopes, beta.AtVec(j)/scale)
	}
	return r
}

func (r reference) loss(h *design.Held, target int) (sum float64) {
	x, y := columns(h, target)
	for i, residual := range y {
		for j, slope := range r.slopes {
			residual -= slope * (x.At(i, j) - r.centre[j])
		}
		sum += h.Weight(i) * (residual - r.mean) * (residual - r.mean)
	}
	return sum
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func checkFit(t *testing.T, p *plan.Problem, target int, lambda float64, estimates []float64, rss float64) {
	t.Helper()
	held := p.Data.(*design.Held)
	want := refit(t, p, held, target, lambda)
	intercept := want.mean
	for j, slope := range want.slopes {
		intercept -= slope * want.centre[j]
	}
	for j, estimate := range p.Estimates(intercept, want.slopes) {
		near(t, fmt.Sprintf("estimate %d at λ = %g", j, lambda), estimates[j], estimate, 1e-7)
	}
	near(t, "RSS", rss, want.loss(held, target), 1e-7)
}

func mustFit(t *testing.T, p *plan.Problem) *plan.Solution {
	t.Helper()
	solution, err := Fit(p)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

func eachExample(t *testing.T, test func(*testing.T, example)) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { test(t, e) })
	}
}

func TestFitsAndPathsMatchQR(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		p := e.problem(t, 2.5)
		for target, fit := range mustFit(t, p).Fits {
			checkFit(t, p, target, 2.5, fit.Estimates, fit.RSS)
		}
		if p.Spec.Lambda = []float64{300, 0.1, 7}; e.rows > e.terms {
			p.Spec.Lambda = append(p.Spec.Lambda, 0)
		}
		trace, err := Paths(p)
		if err != nil {
			t.Fatal(err)
		}
		for l, lambda := range slices.Sorted(slices.Values(p.Spec.Lambda)) {
			step := trace.Paths[1].Steps[l]
			checkFit(t, p, 1, lambda, step.Estimates, step.RSS)
		}
	})
}

// heldOut returns the score of cross-validation by refitting.
func heldOut(t *testing.T, p *plan.Problem, target int, lambda float64) float64 {
	t.Helper()
	folds, err := p.Folds()
	if err != nil {
		t.Fatal(err)
	}
	var loss, weight float64
	for fold := range folds.Count {
		train, test := folds.Split(p.Data, fold)
		trained, _ := train.Hold(p.Team)
		tested, _ := test.Hold(p.Team)
		loss, weight = loss+refit(t, p, trained, target, lambda).loss(tested, target), weight+tested.TotalWeight()
	}
	return loss / weight
}

func TestCurvesMatchRefits(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		// So little memory leaves the shared iterations no room, and each λ is solved alone.
		for _, memory := range []int64{1 << 30, 20_000} {
			p := e.problem(t, 0.1, 3, 50, 1e4)
			p.Spec.Memory, p.Spec.Folds.TimeOrdered = memory, e.extras
			for _, point := range mustFit(t, p).Fits[1].Curve {
				near(t, fmt.Sprint("the score at ", point.Lambda), point.Score, heldOut(t, p, 1, point.Lambda), 1e-7)
			}
		}
	})
}

func TestSearchFindsTheLeastHeldOutError(t *testing.T) {
	eachExample(t, func(t *testing.T, e example) {
		p := e.problem(t)
		solution := mustFit(t, p)
		for target, fit := range solution.Fits {
			best := heldOut(t, p, target, fit.Lambda)
			near(t, "the score", fit.Criteria[spec.CV], best, 1e-5)
			for _, ratio := range []float64{1e-3, 0.1, 0.95, 1.05, 10, 1e3} {
				if other := heldOut(t, p, target, ratio*fit.Lambda); other < best*(1-flat) {
					t.Errorf("λ = %g scores %v, and %g times that scores %v", fit.Lambda, best, ratio, other)
				}
			}
		}
		p.Team = team.New(context.Background(), 16, nil)
		if again := mustFit(t, p); !reflect.DeepEqual(again.Fits[0].Estimates, solution.Fits[0].Estimates) {
			t.Error("the number of workers changed the estimates")
		}
	})
}

func TestSharedLambda(t *testing.T) {
	p := examples[0].problem(t)
	p.Spec.SharedLambda = true
	fits := mustFit(t, p).Fits
	near(t, "the second λ", fits[1].Lambda, fits[0].Lambda, 0)
	near(t, "the score", fits[0].Criteria[spec.CV], (heldOut(t, p, 0, fits[0].Lambda)+heldOut(t, p, 1, fits[0].Lambda))/2, 1e-5)
}

func TestConstantTarget(t *testing.T) {
	p := examples[0].problem(t)
	y := p.Data.(*design.Held).Y
	copy(y.Data, slices.Repeat([]float64{0.1}, len(y.Data)))
	fit := mustFit(t, p).Fits[0]
	if fit.Estimates[0] != 0.1 || slices.ContainsFunc(fit.Estimates[1:], isNonzero) || !math.IsNaN(fit.R2) {
		t.Errorf("estimates %v and R² %v", fit.Estimates, fit.R2)
	}
}

func TestDependentTermsWithoutAPenaltyAreRefused(t *testing.T) {
	if _, err := Fit(examples[1].problem(t, 0)); err == nil || !strings.Contains(err.Error(), "depend on each other") {
		t.Errorf("got %v", err)
	}
}

func TestCancelling(t *testing.T) {
	p := examples[0].problem(t)
	ctx, cancel := context.WithCancel(context.Background())
	p.Team = team.New(ctx, 2, func(string, float64) { cancel() })
	if _, err := Fit(p); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// Rounding in ZᵀWy alone is more than so small a penalty can bound.
func TestWideDesignWithATinyPenalty(t *testing.T) {
	for _, lambda := range []float64{1e-5, 1e-7} {
		p := examples[1].problem(t, lambda)
		want := refit(t, p, p.Data.(*design.Held), 0, lambda)
		for j, slope := range mustFit(t, p).Fits[0].Estimates[1:] {
			near(t, fmt.Sprint("slope ", j), slope, want.slopes[j], 1e-7)
		}
	}
}

func TestSquaresThatOverflowAreReported(t *testing.T) {
	e := examples[0]
	e.unit = 1e200
	if _, err := Fit(e.problem(t, 1)); !errors.As(err, new(*plan.RangeError)) {
		t.Errorf("got %v", err)
	}
}
