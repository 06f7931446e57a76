package glm

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/solve/search"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A walker takes one target's fits, on all the rows and on each fold, along λ.
type walker struct {
	*study
	all   *follower
	folds []*fold // nil where a fold is not open
	null  float64 // the loss at the start
	// bands, if not nil, holds the λ of each band, which any λ that is walked then multiplies.
	bands []float64
}

// A fold is a follower and the rows that it is scored on.
type fold struct {
	*follower
	test design.Data
}

func (st *study) newWalker(target int, alpha float64) (*walker, error) {
	if err := st.turnTo(target); err != nil {
		return nil, err
	}
	all, err := st.follow(st.whole, alpha)
	if err != nil {
		return nil, err
	}
	own := *st
	w := &walker{study: &own, all: all}
	if st.folds != nil {
		w.folds = make([]*fold, st.folds.Count)
	}
	err = all.restart()
	w.null = all.loop.loss
	return w, err
}

// openFold readies a fold. Its held-out rows stay in place with the weight 0, so the terms are not copied.
func (w *walker) openFold(t team.Team, k int) (*fold, error) {
	folds, rows := w.study.folds, w.whole.data
	training, err := w.like(t, design.MapOutcomes(rows, 1, func(o design.Outcomes) design.Outcomes {
		weights := make([]float64, o.Y.Rows)
		for i := range weights {
			if folds.Trains(k, folds.Segment(&o, i)) {
				weights[i] = o.Weight(i)
			}
		}
		o.W = weights
		return o
	}))
	if err != nil {
		return nil, err
	}
	s, err := w.newSample(t, training)
	if err != nil {
		return nil, err
	}
	f, err := w.follow(s, w.all.alpha)
	if err != nil {
		return nil, err
	}
	if f.basis != nil {
		rows = f.basis.rows(w.whole.held().Outcomes)
	}
	_, test := folds.Split(rows, k)
	test, err = w.like(t, test)
	return &fold{f, test}, err
}

// openFolds returns how many folds may stay open from one walk to the next.
func (w *walker) openFolds() int {
	const vectors, squares = 12, 4
	f := w.all
	rows, order := f.rows, int64(f.order())
	numbers := vectors * (order + rows*int64(f.loss.Fits))
	if order <= mostFactored {
		numbers += squares * order * order
	}
	if _, columns := f.loop.stepper.(*onColumns); f.basis != nil || columns && f.data.Shape().Storage != design.SparseStorage {
		numbers += 2 * rows * min(rows, int64(f.terms()))
	}
	return int(min(w.Spec.Memory/4, 2<<30) / (8 * numbers))
}

func (w *walker) Span() (search.Span, error) {
	const slowOrder, slowSweep = 300, 1_000_000
	span := search.Span{Dear: true, Sparing: w.all.order() > slowOrder || w.all.rows*int64(w.all.order()) > slowSweep}
	if w.all.alpha == 0 {
		span.Smallest, span.Largest = w.all.ridgeSpan()
		return span, nil
	}
	entry, err := w.all.entry()
	span.Largest = cmp.Or(entry, 1)
	span.Smallest = span.Largest * search.Depth(w.Wide)
	return span, err
}

func (w *walker) Walk(lambdas []float64) ([]search.Step, error) {
	steps := make([]search.Step, len(lambdas))
	for l := range steps {
		if w.folds != nil {
			steps[l].Losses, steps[l].Weights = make([]float64, len(w.folds)), make([]float64, len(w.folds))
		}
	}
	// Each fit has a worker to itself, unless there are workers to spare.
	inner := w.Team
	if 2*len(w.folds) >= inner.Workers() && w.folds != nil {
		inner = inner.Solo()
	}
	w.all.team = inner
	defer func() { w.all.team = w.Team }()
	return steps, w.Team.Try(1+len(w.folds), func(_, task int) error {
		if task == 0 {
			return w.walkAll(lambdas, steps)
		}
		if err := w.walkFold(inner, task-1, lambdas, steps); err != nil {
			return fmt.Errorf("fold %d: %w", task, err)
		}
		return nil
	})
}

func (w *walker) walkAll(lambdas []float64, steps []search.Step) error {
	g := reported
	if w.folds != nil {
		g = w.scoring()
	}
	if w.bands != nil {
		w.all.weigh(w.bands)
	}
	for l, lambda := range lambdas {
		step := &steps[l]
		if err := w.all.fit(lambda, g); w.outOfReach(lambda, err) {
			step.DF, step.Score, step.Norm = math.Inf(1), math.Inf(1), math.Inf(1)
			if w.Spec.DF == 0 {
				step.DF = math.NaN()
			}
			continue
		} else if err != nil {
			return err
		}
		step.Norm, step.Saturated = w.all.norm(), w.saturated(w.all)
		if w.Spec.Bound > 0 || w.bands != nil && w.folds != nil {
			continue
		}
		var err error
		if step.DF, err = w.degreesOfFreedom(w.all, mostStored); err != nil {
			return err
		}
		step.Score = w.all.criteria(step.DF)[w.Spec.Select]
	}
	return nil
}

func (w *walker) walkFold(t team.Team, k int, lambdas []float64, steps []search.Step) (err error) {
	f := w.folds[k]
	if f == nil {
		if f, err = w.openFold(t, k); err != nil {
			return err
		}
	}
	if w.bands != nil {
		f.weigh(w.bands)
	}
	if k < w.openFolds() {
		w.folds[k] = f
	}
	for l, lambda := range lambdas {
		loss, weight := math.Inf(1), 1.0
		if err = f.fit(lambda, w.scoring()); err == nil {
			loss, weight, err = f.coefficients(f.answer.theta, f.origin).heldOut(t, f.loss, f.test)
		}
		if err != nil && !w.outOfReach(lambda, err) {
			return err
		}
		steps[l].Losses[k], steps[l].Weights[k] = loss, weight
	}
	return nil
}

// scoring returns the goal of a fit that is only scored. Scores at the user's own values
// of λ get six digits or more. A search needs fewer, and fewer still where it takes short strides.
func (w *walker) scoring() goal {
	switch {
	case len(w.Spec.Lambda) > 0 || w.bands != nil:
		return scored
	case w.all.alpha == 0:
		return goal{tolerance: 1e-5}
	default:
		return goal{tolerance: 1e-4}
	}
}

// saturated reports whether a follower's last fit leaves next to nothing of the classes to explain.
func (w *walker) saturated(f *follower) bool {
	const share = 1e-3 // of the null deviance, as in glmnet
	return (w.Classes != nil || w.Wide) && f.answer.loss < share*w.null
}

// outOfReach reports whether an error only rules out one λ: there is no finite
// fit without a penalty, or the search has gone further down than can be solved.
func (w *walker) outOfReach(lambda float64, err error) bool {
	return lambda == 0 && errors.Is(err, errSeparated) || len(w.Spec.Lambda) == 0 && stalled(err)
}

// criteria returns AIC and BIC of the last fit, which has the given degrees of freedom.
func (f *follower) criteria(df float64) map[spec.Rule]float64 {
	deviance, m := 2*f.answer.loss, df+f.intercepts()
	return map[spec.Rule]float64{spec.AIC: deviance + 2*m, spec.BIC: deviance + m*math.Log(float64(f.rows))}
}

// intercepts returns how many intercepts are free.
func (s *sample) intercepts() float64 { return s.units[s.terms()] * float64(max(s.loss.Fits-1, 1)) }
