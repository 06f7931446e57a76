package glm

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/solve/iterative"
)

// A stepper solves the weighted least-squares problems that stand for the loss near a point.
type stepper interface {
	// visit moves to θ, which it keeps and does not change, and returns the loss there.
	visit(theta []float64, p progress) (float64, error)
	// propose returns the point that minimises the cost plus a quadratic model of
	// the loss at the last θ visited. If that visit was exact it is Newton's point.
	propose(c *cost) ([]float64, error)
	// widen takes in any coordinates that propose has wrongly left alone, and reports whether there were some.
	widen(c *cost) bool
}

// progress tells a stepper how the step that leads to a visit went.
type progress struct {
	size  float64 // relative to θ
	rate  float64 // the size over that of the step before; 0 for a first step
	exact bool    // the next step must be Newton's own
	leap  bool    // the point was not reached by a step at all
}

// A goal is how near its minimum a fit must be.
type goal struct {
	tolerance float64 // the relative error allowed
	// certified says that the error must be measured by a Newton step with the exact
	// Hessian, which is then taken too. Otherwise it is judged from the rate of convergence.
	certified bool
}

var (
	reported = goal{tolerance: 1e-8, certified: true}
	scored   = goal{tolerance: 1e-6}
)

var (
	errSeparated = errors.New("the terms that are not penalised predict some rows perfectly (separation), so their estimates have no finite value; " +
		"use a positive --lambda, penalise those terms, or leave them out")
	errStalled = errors.New("the fit does not converge to 8 digits: the terms are too nearly dependent, or the target too nearly predictable, " +
		"for so small a penalty; use a larger --lambda or fewer terms")
)

// A loop is the reweighting loop, standing at the last point that its stepper visited.
type loop struct {
	stepper
	theta []float64
	loss  float64
}

// A solution is a minimum of the loss plus a cost.
type solution struct {
	theta []float64
	loss  float64
}

// leapTo puts the loop at θ.
func (l *loop) leapTo(theta []float64) (err error) {
	l.theta = theta
	l.loss, err = l.visit(theta, progress{leap: true})
	return err
}

// minimise takes damped Newton or quasi-Newton steps until the goal is met.
func (l *loop) minimise(c *cost, g goal) (solution, error) {
	const mostSteps = 500
	var last progress
	watch := watchdog{cost: c}
	objective := l.loss + c.value(l.theta)
	for range mostSteps {
		target, err := l.propose(c)
		if err != nil {
			return solution{}, watch.explain(err)
		}
		c.level(target, false)
		now := progress{size: c.distance(l.theta, target)}
		if last.size > 0 {
			now.rate = now.size / last.size
		}
		met := now.remaining() <= g.tolerance
		if last.exact && now.size <= g.tolerance || met && !g.certified {
			if !l.widen(c) {
				// The objective is stationary, so what the cost gains the loss gives up.
				return solution{target, max(objective-c.value(target), 0)}, c.team.Err()
			}
			last = progress{}
			continue
		}
		if err := watch.check(last.exact, now, objective); err != nil {
			return solution{}, err
		}
		now.exact = met || watch.flat && now.rate > slow
		before := objective
		if objective, err = l.search(c, target, objective, now); err != nil {
			return solution{}, watch.explain(err)
		}
		last, watch.flat = now, before-objective <= negligible*objective
	}
	return solution{}, watch.explain(errStalled)
}

// remaining estimates the error that is left after a step, as if each later step shrank as much, or twentyfold at best.
func (p progress) remaining() float64 {
	switch {
	case p.rate == 0:
		return 10 * p.size
	case p.rate >= 0.99:
		return 100 * p.size
	default:
		rate := max(p.rate, 0.05)
		return p.size * rate / (1 - rate)
	}
}

// search moves towards a target, halving the step until the objective falls, and returns that.
func (l *loop) search(c *cost, target []float64, objective float64, p progress) (float64, error) {
	// The objective's rounding hides the gain of a shorter step than this.
	const unseen = 1e-5
	// A model with no curvature in some direction may propose any length of step.
	farthest, step := 10*(1+simd.MaxAbs(l.theta)), make([]float64, len(target))
	simd.Sub(step, target, l.theta)
	if !simd.AllFinite(step) {
		return 0, errStalled
	}
	for size := p.size; ; size = c.distance(l.theta, target) {
		if simd.MaxAbs(step) <= farthest {
			loss, err := l.visit(target, p)
			if err != nil {
				return 0, err
			}
			if reached := loss + c.value(target); reached <= objective*(1+1e-12) || size < unseen {
				l.theta, l.loss = target, loss
				return reached, nil
			}
		}
		simd.Scale(0.5, step)
		target = slices.Clone(l.theta)
		simd.Axpy(1, step, target)
	}
}

// distance returns the size of a step: the larger of its slopes' relative change
// and its intercepts'. What it adds to every class alike does not count.
func (s *sample) distance(from, to []float64) float64 {
	// Slopes that are far smaller than this change no prediction, and are rounding noise.
	const leastSlopes = 1e-5
	step, terms := make([]float64, len(to)), s.terms()
	simd.Sub(step, to, from)
	shared := s.shared(step)
	var moved, slopes, intercepts float64
	for k := range s.loss.Fits {
		change, own := s.byFit(step).Row(k), s.byFit(to).Row(k)
		simd.Axpy(-1, shared, change)
		moved, slopes = moved+simd.SumSquares(change[:terms]), slopes+simd.SumSquares(own[:terms])
		intercepts = max(intercepts, math.Abs(change[terms])/(1+math.Abs(own[terms])))
	}
	return max(math.Sqrt(moved)/(math.Sqrt(slopes)+leastSlopes), intercepts)
}

const (
	slow       = 0.5  // the rate at which steps no longer converge
	negligible = 1e-9 // a share of the objective
)

// A watchdog notices when Newton's steps go on without gaining anything.
type watchdog struct {
	*cost
	flat   bool // the last step gained next to nothing
	stalls int
	size   float64 // of the last step
}

// check returns why the loop should give up, if it should, before it takes a step.
func (w *watchdog) check(exact bool, step progress, objective float64) error {
	const patience = 5
	if w.size = step.size; exact && step.rate > slow {
		w.stalls++
	}
	perfect := w.loss.Family.HasClasses() && objective < negligible*slices.Min(w.totals)
	switch {
	case (perfect && w.strength.Squared+w.strength.Absolute == 0 || w.stalls > patience) && w.diverges():
		return errSeparated
	case w.stalls > patience && step.size < drifting:
		return errStalled
	}
	return nil
}

// Steps that do not shrink are rounding noise below this size, and above it are heading somewhere.
const drifting = 1e-6

// diverges reports whether the estimates are on the move where no penalty stops them.
func (w *watchdog) diverges() bool { return w.size >= drifting && len(w.unpenalised()) > 0 }

// explain returns the cause of a failure to take a step.
func (w *watchdog) explain(err error) error {
	if cause := w.team.Err(); cause != nil {
		return cause
	}
	if stalled(err) && w.flat && w.diverges() {
		return errSeparated
	}
	return err
}

// stalled reports whether an error is a solver's failure to converge.
func stalled(err error) bool {
	return errors.Is(err, errStalled) || errors.As(err, new(*iterative.StallError)) || errors.As(err, new(*descent.StallError))
}
