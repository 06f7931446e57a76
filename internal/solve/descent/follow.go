package descent

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// A Path is a solver and the strengths, from the strongest, that it is to be taken through.
type Path struct {
	Solver    *Solver
	Strengths []Strength
	Tolerance float64
	// Guess, if not nil, gives the slopes from which to start each step.
	Guess func(step int) ([]float64, error)
	// Visit, if not nil, is called with the solver at Strengths[step]. A solution
	// may be visited before it is checked and again once mended: the last visit counts.
	Visit func(step int)
}

// Follow takes several solvers along their paths in parallel. Those made by
// OnRows must share one matrix: each solves a few steps ahead on its working
// set, and one product with the matrix then checks them all.
func Follow(t team.Team, paths []Path) error {
	var runs []*run
	for _, path := range paths {
		runs = append(runs, &run{Path: path})
	}
	for {
		if runs = slices.DeleteFunc(runs, func(r *run) bool { return r.done == len(r.Strengths) }); len(runs) == 0 {
			return t.Err()
		}
		ends, screened := make([]int, len(runs)+1), (*screen)(nil)
		for i, r := range runs {
			if ends[i+1] = ends[i]; r.screened() {
				ends[i+1], screened = ends[i]+r.ahead(), r.Solver.screen
			}
		}
		if screened == nil {
			return t.Try(len(runs), func(_, i int) error { return runs[i].finish() })
		}
		rows, terms := screened.loss.X.Dims()
		keeper := paths[0].Solver.screen
		if room := len(paths) * keeper.longestStride(); cap(keeper.gradients.Data) < ends[len(runs)]*terms {
			keeper.gradients = linalg.New(room, terms)
		}
		residuals, gradients := linalg.New(ends[len(runs)], rows), keeper.gradients.Resized(ends[len(runs)], terms)
		own := func(m linalg.Dense, i int) linalg.Dense { return m.View(ends[i], 0, ends[i+1]-ends[i], m.Cols) }
		if err := t.Try(len(runs), func(_, i int) error { return runs[i].propose(own(residuals, i)) }); err != nil {
			return err
		}
		screened.loss.X.MulT(t, residuals, gradients)
		t.Each(len(runs), func(_, i int) { runs[i].check(own(gradients, i)) })
		if err := t.Err(); err != nil {
			return err
		}
	}
}

// A run is a path under way.
type run struct {
	Path
	done int // the steps that have been checked
}

// screened reports whether any term is outside the working set.
func (r *run) screened() bool { return r.Solver.screen != nil && len(r.Solver.screen.waiting) > 0 }

func (r *run) ahead() int { return min(r.Solver.screen.stride, len(r.Strengths)-r.done) }

func (r *run) solve(step int) error {
	if r.Guess != nil {
		slopes, err := r.Guess(step)
		if err != nil {
			return err
		}
		r.Solver.Start(slopes)
	}
	if err := r.Solver.settle(r.Strengths[step], r.Tolerance); err != nil {
		return err
	}
	if r.Visit != nil {
		r.Visit(step)
	}
	return nil
}

// finish takes the remaining steps of a run that needs no checks.
func (r *run) finish() error {
	for ; r.done < len(r.Strengths); r.done++ {
		if err := r.solve(r.done); err != nil {
			return err
		}
	}
	return nil
}

// propose solves a step on the working set for each row of residuals, and fills that row.
func (r *run) propose(residuals linalg.Dense) error {
	if residuals.Rows == 0 {
		return r.finish()
	}
	for i := range residuals.Rows {
		if err := r.solve(r.done + i); err != nil {
			return err
		}
		r.Solver.screen.loss.weightedResiduals(residuals.Row(i))
	}
	return nil
}

// check accepts the proposed steps up to the first that a waiting term violates, and widens the working set.
func (r *run) check(gradients linalg.Dense) {
	if gradients.Rows == 0 {
		return
	}
	sc, last := r.Solver.screen, r.done+gradients.Rows-1
	sound := 0
	for sound < gradients.Rows && sc.holds(gradients.Row(sound), r.Strengths[r.done+sound]) {
		sound++
	}
	if r.done += sound; sound == gradients.Rows {
		sc.stride = min(sc.stride+1, sc.longestStride())
	} else {
		sc.stride = max(sound, sc.stride/2, 1)
		sc.widen(gradients.Row(sound), r.Strengths[r.done], r.Strengths[r.done])
	}
	until := r.Strengths[min(r.done+sc.stride, len(r.Strengths))-1]
	if r.done < len(r.Strengths) || len(r.Strengths) > 1 {
		sc.widen(gradients.Row(gradients.Rows-1), r.Strengths[last], until)
	}
}
