package lasso

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/solve/lars"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// studyMoments reads the rows once. Every fit and every error then comes from the folds' moments.
func studyMoments(p *plan.Problem, folds *tune.Folds) (*study, error) {
	splits, err := p.Splits(folds)
	if err != nil {
		return nil, err
	}
	trainings := make([]*training, len(splits))
	err = p.Team.Try(len(splits), func(_, i int) error {
		m, scored := splits[i]()
		r := &training{rows: m.Rows, weight: m.Weight, scoredWeight: scored.Weight, squares: m.Squares(), targetSquares: m.YY}
		r.means, r.targetMeans = m.Means()
		from := &reduced{scored: scored}
		if from.xx, from.yx, from.yy = m.Products(p.Intercept); p.Intercept {
			from.means, from.targetMeans = r.means, r.targetMeans
		}
		r.source, trainings[i] = from, r
		return r.scale(p)
	})
	return &study{Problem: p, whole: trainings[0], folds: trainings[1:]}, err
}

// reduced is a source of cross products.
type reduced struct {
	xx, yx             linalg.Dense
	yy                 []float64
	means, targetMeans []float64 // nil without an intercept
	scored             *moments.Moments
}

func (r *reduced) solver(t team.Team, target int, penalty descent.Penalty) (*descent.Solver, func(int) scorer) {
	solver := descent.OnProducts(t, r.xx, r.yx.Row(target), r.yy[target], penalty)
	return solver, func(steps int) scorer {
		intercepts, slopes := make([]float64, steps), linalg.New(steps, r.xx.Rows)
		return scorer{
			visit: func(step int) {
				if copy(slopes.Row(step), solver.Slopes()); r.targetMeans != nil {
					intercepts[step] = r.targetMeans[target] - simd.Dot(r.means, slopes.Row(step))
				}
			},
			sums: func() []float64 { return r.scored.SquaredErrors(target, intercepts, slopes) },
		}
	}
}

func (r *reduced) products(_ team.Team, target int) lars.Problem {
	return lars.Problem{Column: r.xx.Row, XY: r.yx.Row(target)}
}
