package glm

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// An example describes made-up data. Its terms are correlated and x1 is constant.
type example struct {
	seed                         uint64
	rows, terms, classes         int
	storage                      string // "dense", "streamed" or "sparse"
	weights, offset, noIntercept bool
	level, unit                  float64 // the mean of x0, and the size of x2 if not 0
	spec                         spec.Spec
}

// streamed hides that rows are in memory, and says that they would not fit.
type streamed struct{ design.Data }

func (s streamed) Shape() design.Shape {
	shape := s.Data.Shape()
	shape.Bytes = 1 << 40
	return shape
}

// draw returns the example's terms and outcomes.
func (e example) draw() (linalg.Dense, design.Outcomes) {
	rng := rand.New(rand.NewPCG(e.seed, 7))
	x, o := linalg.New(e.rows, e.terms), design.Outcomes{Y: linalg.New(e.rows, 1)}
	for i := range e.rows {
		common, eta := rng.NormFloat64(), make([]float64, max(e.classes, 1))
		for j := range e.terms {
			if j == 1 || e.storage == "sparse" && j > 0 && rng.IntN(3) > 0 {
				continue
			}
			x.Set(i, j, rng.NormFloat64()+common/2)
			for k := range eta {
				eta[k] += x.At(i, j) * math.Sin(float64((j+1)*(k+2))) / float64(1+j)
			}
		}
		if x.Row(i)[0] += e.level; e.unit != 0 {
			x.Row(i)[2] *= e.unit
		}
		if e.offset {
			o.Offset = append(o.Offset, rng.Float64())
		}
		if e.weights {
			o.W = append(o.W, 0.1+rng.ExpFloat64())
		}
		o.Index = append(o.Index, int64(i))
		o.Y.Data[i] = e.outcome(rng, i, eta)
	}
	return x, o
}

func (e example) outcome(rng *rand.Rand, row int, eta []float64) float64 {
	if e.classes == 0 {
		return distuv.Poisson{Lambda: math.Exp(1 + eta[0]/2), Src: rng}.Rand()
	}
	if row < 3*e.classes {
		return float64(row % e.classes)
	}
	for k := range eta {
		eta[k] -= math.Log(rng.ExpFloat64())
	}
	return float64(slices.Index(eta, slices.Max(eta)))
}

func (e example) problem(t testing.TB) *plan.Problem {
	x, o := e.draw()
	return e.pose(t, x, o)
}

// pose returns the problem of fitting some rows in the example's way.
func (e example) pose(t testing.TB, x linalg.Dense, o design.Outcomes) *plan.Problem {
	t.Helper()
	p := &plan.Problem{
		Team: team.New(context.Background(), 2, nil), Spec: e.spec, Data: &design.Held{X: design.Dense(x), Outcomes: o},
		Targets: []string{"y", "z"}[:o.Y.Cols], Intercept: !e.noIntercept, Wide: x.Cols >= x.Rows,
	}
	switch e.storage {
	case "streamed":
		p.Data = streamed{p.Data}
	case "sparse":
		p.Data = &design.Held{X: design.Sparse(compress(x)), Outcomes: o}
	}
	for j := range x.Cols {
		p.Terms = append(p.Terms, fmt.Sprint("x", j))
	}
	for k := range e.classes {
		p.Classes = append(p.Classes, fmt.Sprint(k))
	}
	p.Spec.Memory = 1 << 32
	var err error
	if p.Penalty, err = penalty.Resolve(p.Spec, penalty.Terms{Names: p.Terms, Intercept: p.Intercept}); err != nil {
		t.Fatal(err)
	}
	return p
}

func compress(x linalg.Dense) *data.Sparse {
	s := &data.Sparse{Rows: x.Rows, Columns: x.Cols, Starts: []int64{0}}
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			if v != 0 {
				s.Indices, s.Values = append(s.Indices, int32(j)), append(s.Values, v)
			}
		}
		s.Starts = append(s.Starts, int64(len(s.Values)))
	}
	return s
}

func mustFit(t testing.TB, p *plan.Problem) *plan.Solution {
	t.Helper()
	solution, err := Fit(p)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}
