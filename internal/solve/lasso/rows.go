package lasso

import (
	"cmp"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/solve/lars"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// studyRows holds the rows. The folds share them, and differ only in their weights.
func studyRows(p *plan.Problem, folds *tune.Folds) (*study, error) {
	all, err := p.Hold()
	if err != nil {
		return nil, err
	}
	shared := held{x: all.X, y: all.Response(new(linalg.Dense)), intercept: p.Intercept}
	train := func(trains, scores func(i int) bool) *training {
		from := shared
		from.w, from.scored = make([]float64, all.Y.Rows), make([]float64, all.Y.Rows)
		r := &training{source: &from}
		for i := range all.Y.Rows {
			if trains(i) {
				from.w[i] = all.Weight(i)
				r.rows++
			}
			if scores(i) {
				from.scored[i] = all.Weight(i)
			}
		}
		r.weight, r.scoredWeight = simd.Sum(from.w), simd.Sum(from.scored)
		r.means, r.squares = all.X.Spread(p.Team, from.w)
		r.targetMeans, r.targetSquares = design.Dense(from.y).Spread(p.Team, from.w)
		err = cmp.Or(err, r.scale(p))
		return r
	}
	every := func(int) bool { return true }
	s := &study{Problem: p, whole: train(every, every)}
	if all.X.Storage() != design.SparseStorage {
		s.copied = all.Y.Rows
	} else if p.Intercept {
		shared.x, _ = design.Centred(p.Team, all.X, s.whole.means)
		s.whole.source.(*held).x = shared.x
	}
	for fold := 0; folds != nil && fold < folds.Count && p.Team.Err() == nil; fold++ {
		s.folds = append(s.folds, train(
			func(i int) bool { return folds.Trains(fold, folds.Segment(&all.Outcomes, i)) },
			func(i int) bool { return folds.Segment(&all.Outcomes, i) == folds.Tested(fold) },
		))
	}
	return s, cmp.Or(p.Team.Err(), err)
}

// held is a source of rows in memory.
type held struct {
	x         design.Matrix
	y         linalg.Dense
	intercept bool
	w, scored []float64 // the weight of each row in the fit, and in its score
}

func (h *held) solver(t team.Team, target int, penalty descent.Penalty) (*descent.Solver, func(int) scorer) {
	solver := descent.OnRows(t, descent.Rows{X: h.x, W: h.w, Y: h.y.Column(target), Intercept: h.intercept}, penalty)
	residuals := make([]float64, len(h.w))
	return solver.Solver, func(steps int) scorer {
		sums := make([]float64, steps)
		return scorer{
			visit: func(step int) {
				solver.Residuals(residuals)
				simd.MulElem(residuals, residuals, residuals)
				sums[step] = simd.Dot(h.scored, residuals)
			},
			sums: func() []float64 { return sums },
		}
	}
}

func (h *held) products(t team.Team, target int) lars.Problem {
	rows, terms := h.x.Dims()
	means, _ := h.x.Spread(t, h.w)
	// pull returns the products of the terms with v, which it destroys.
	pull := func(v []float64) []float64 {
		if h.intercept {
			mean := simd.Dot(h.w, v) / simd.Sum(h.w)
			for i := range v {
				v[i] -= mean
			}
		}
		simd.MulElem(v, v, h.w)
		products := make([]float64, terms)
		if h.x.MulT(t, linalg.RowVector(v), linalg.RowVector(products)); h.intercept {
			simd.Axpy(-simd.Sum(v), means, products)
		}
		return products
	}
	column := linalg.New(1, rows)
	return lars.Problem{XY: pull(h.y.Column(target)), Column: func(j int) []float64 {
		h.x.Columns([]int{j}, column)
		return pull(column.Data)
	}}
}
