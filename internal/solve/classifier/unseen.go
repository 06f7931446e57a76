package classifier

import (
	"errors"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/spec"
)

// unseenScores returns each row's scores (fits × rows) from a fit that has not
// seen it: by leaving it out alone where the solver can, and otherwise with its fold.
// It keeps only the labels of the rows that it scores.
func (r *restatement) unseenScores(solution *plan.Solution, solve Solver) (linalg.Dense, error) {
	if solution.LeaveOneOut != nil {
		scores, index, err := solution.LeaveOneOut()
		if err != nil {
			return scores, err
		}
		rows := make([]int, len(index))
		for i := range rows {
			rows[i] = r.place(index[i])
		}
		r.labels = r.labels.Subset(r.Team, rows)
		return scores.Transposed(r.Team), nil
	}
	if r.Spec.Kernel.Kind != "" {
		return linalg.Dense{}, errors.New("this kernel fit gives no leave-one-out scores to calibrate probabilities on; leave out --solver, or use fewer --features")
	}
	const count = 5
	folds, err := r.folds(spec.Folds{Count: count, GroupColumn: r.Spec.Folds.GroupColumn}, nil)
	if err != nil {
		return linalg.Dense{}, err
	}
	scores := linalg.New(len(r.Targets), r.labels.Y.Rows)
	for fold := range folds.Count {
		p := *r.Problem
		train, test := folds.Split(r.Data, fold)
		p.Data, p.LeavesOut = train, false
		p.Spec.Lambda, p.Spec.Select, p.Spec.Folds, p.Spec.DF = []float64{solution.Fits[0].Lambda}, "", spec.Folds{}, 0
		p.Spec.Inference = spec.NoInference
		refit, err := solve(&p)
		if err != nil {
			return linalg.Dense{}, err
		}
		if err := r.score(refit, test, scores); err != nil {
			return linalg.Dense{}, err
		}
	}
	return scores, nil
}

// place returns where a row of the source is among the labels.
func (r *restatement) place(index int64) int {
	place, _ := slices.BinarySearch(r.labels.Index, index)
	return place
}

// score fills in a linear solution's scores at some of the rows.
func (r *restatement) score(solution *plan.Solution, rows design.Data, scores linalg.Dense) error {
	held, err := rows.Hold(r.Team)
	if err != nil {
		return err
	}
	own := linalg.New(1, len(held.Index))
	for k, fit := range solution.Fits {
		slopes := fit.Estimates[len(fit.Estimates)-len(r.Terms):]
		held.X.Mul(r.Team, linalg.Of(1, len(slopes), slopes), own)
		for i, score := range own.Data {
			if r.Intercept {
				score += fit.Estimates[0]
			}
			scores.Set(k, r.place(held.Index[i]), score)
		}
	}
	return nil
}
