package shrink

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A sample is the rows on which some fits are made: all of them, or a fold's.
type sample struct {
	rows                 int64
	fixed                int       // 1 with an intercept
	centre, targetCentre []float64 // the means, or zeros without an intercept
	scales               []float64
	totals               []float64 // each target's RSS without any term

	moments    *moments.Moments // with its products, or else
	xx, yx     linalg.Dense
	held       *design.Held
	decomposed *directions // once it is needed

	// errors returns the weighted squared errors of some fits on the held-out rows, and those rows' weight.
	errors func(t team.Team, target int, slopes linalg.Dense) ([]float64, float64)
}

func newSample(p *plan.Problem, rows int64, weight float64, means, squares, targetMeans, targetSquares []float64) (*sample, error) {
	r := &sample{rows: rows, fixed: 1, centre: means, targetCentre: targetMeans, scales: p.Penalty.Scales(weight, means, squares), totals: slices.Clone(targetSquares)}
	if !p.Intercept {
		r.fixed, r.centre, r.targetCentre = 0, make([]float64, len(means)), make([]float64, len(targetMeans))
		for k, mean := range targetMeans {
			r.totals[k] += weight * mean * mean
		}
	}
	return r, p.CheckRange(weight, means, squares, targetMeans, targetSquares)
}

func sampleOfMoments(p *plan.Problem, split plan.Split) (*sample, error) {
	m, tested := split()
	means, targetMeans := m.Means()
	r, err := newSample(p, m.Rows, m.Weight, means, m.Squares(), targetMeans, m.YY)
	r.moments = m
	r.xx, r.yx, _ = m.Products(p.Intercept)
	r.errors = func(_ team.Team, target int, slopes linalg.Dense) ([]float64, float64) {
		return tested.SquaredErrors(target, r.intercepts(target, slopes), slopes), tested.Weight
	}
	return r, err
}

func sampleOfRows(p *plan.Problem, train, test design.Data) (*sample, error) {
	held, err := train.Hold(p.Team)
	if err != nil {
		return nil, err
	}
	tested, err := test.Hold(p.Team)
	if err != nil {
		return nil, err
	}
	means, squares := held.X.Spread(p.Team, held.W)
	targetMeans, targetSquares := design.Dense(held.Response(new(linalg.Dense))).Spread(p.Team, held.W)
	r, err := newSample(p, int64(held.Y.Rows), held.TotalWeight(), means, squares, targetMeans, targetSquares)
	r.held = held
	r.errors = func(t team.Team, target int, slopes linalg.Dense) ([]float64, float64) {
		return tested.SquaredErrors(t, target, r.intercepts(target, slopes), slopes), tested.TotalWeight()
	}
	return r, err
}

func (r *sample) intercepts(target int, slopes linalg.Dense) []float64 {
	intercepts := make([]float64, slopes.Rows)
	for i := range intercepts {
		intercepts[i] = r.targetCentre[target] - simd.Dot(r.centre, slopes.Row(i))
	}
	return intercepts
}

// noise returns σ̂² given the RSS and rank of least squares, or NaN where that leaves no residual.
func (r *sample) noise(rss float64, rank int) float64 {
	if residual := r.rows - int64(r.fixed+rank); residual > 0 {
		return rss / float64(residual)
	}
	return math.NaN()
}
