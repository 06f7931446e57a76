// Package descent is coordinate descent for least squares with absolute and
// squared penalties and bounds.
//
// Sweeps of the coordinates find which terms are held at 0 or at a bound. On
// the rest the objective is quadratic, so a Newton step finishes what sweeps
// would take long over when terms are correlated. A solution is accepted only
// when every term meets its optimality condition.
// See Friedman, Hastie and Tibshirani, J. Stat. Softw. 33(1), 2010.
package descent

import (
	"fmt"
	"math"

	"github.com/ridge/ridge/internal/team"
)

// A Loss is a convex quadratic βᵀHβ − 2cᵀβ that keeps track of a point β.
type Loss interface {
	// Curvature returns Hⱼⱼ.
	Curvature(j int) float64
	// Gradient returns (c − Hβ)ⱼ, which points downhill.
	Gradient(j int) float64
	// Move adds delta to βⱼ.
	Move(j int, delta float64)
	// Cost returns about how many multiply-adds one Gradient and one Move take.
	Cost() float64
}

// A restarter is a Loss that can go back to its first point, shedding the rounding of its moves.
type restarter interface{ restart() }

// Tolerances bound each term's violation of its optimality condition, as a
// share of the largest gradient that the term could have: ‖xⱼ‖·‖y‖.
const (
	Exact = 1e-14 // for a fit that is reported
	Rough = 1e-7  // for a fit that is only scored
)

// A Solver minimises a Loss plus a Penalty. Each solution is the start for the next.
type Solver struct {
	team    team.Team
	loss    Loss
	penalty Penalty
	size    float64 // ‖y‖
	// terms is the working set, in the loss's order. It is every term unless there is a screen.
	terms  []term
	screen *screen
	origin []float64 // the loss's first point; nil for 0

	at    Strength
	trend [2]float64 // the λ of the last two solutions, the later first
	slack float64    // the violation allowed a term of norm 1
	newton
}

// OnLoss returns a solver for a loss that stands at β = 0. size is the norm of
// the target, or anything else that bounds Gradient(j)/√Curvature(j).
func OnLoss(t team.Team, loss Loss, terms int, size float64, penalty Penalty) *Solver {
	s := &Solver{team: t, loss: loss, penalty: penalty, size: size, terms: make([]term, 0, terms)}
	for j := range terms {
		s.admit(j)
	}
	return s
}

// admit makes term j the next of the working set.
func (s *Solver) admit(j int) {
	k, t := len(s.terms), s.penalty.term(j)
	t.curvature = max(s.loss.Curvature(k), 0)
	t.norm = math.Sqrt(t.curvature)
	t.penalise(s.at)
	if s.terms = append(s.terms, t); t.beta != 0 {
		s.loss.Move(k, t.beta)
	}
}

// Start moves to the given slopes, or as near as the bounds allow.
func (s *Solver) Start(slopes []float64) {
	if s.screen != nil {
		s.screen.admitWhere(func(j int) bool { return slopes[j] != 0 })
	}
	for k := range s.terms {
		t := &s.terms[k]
		s.set(k, t.clamp(slopes[t.index]))
	}
	s.trend = [2]float64{}
}

// Assume is Start for a new solver whose loss was given as it is at the slopes, not at 0.
func (s *Solver) Assume(slopes []float64) {
	s.origin = append([]float64(nil), slopes...)
	for k := range s.terms {
		t := &s.terms[k]
		moved := t.beta
		t.beta = t.clamp(slopes[k])
		if delta := t.beta - slopes[k] - moved; delta != 0 {
			s.loss.Move(k, delta)
		}
	}
}

// Slopes returns a copy of β.
func (s *Solver) Slopes() []float64 {
	slopes := make([]float64, len(s.penalty.Scales))
	for k := range s.terms {
		slopes[s.terms[k].index] = s.terms[k].beta
	}
	return slopes
}

// Norms returns Σ|sβ| and Σ(sβ)².
func (s *Solver) Norms() (absolute, squared float64) {
	for k := range s.terms {
		standardized := s.terms[k].beta * s.terms[k].scale
		absolute, squared = absolute+math.Abs(standardized), squared+standardized*standardized
	}
	return absolute, squared
}

func (s *Solver) set(k int, beta float64) {
	if t := &s.terms[k]; beta != t.beta {
		s.loss.Move(k, beta-t.beta)
		t.beta = beta
	}
}

// A StallError says that the optimality conditions could not be met.
type StallError struct{ Sweeps int }

func (e *StallError) Error() string {
	return fmt.Sprintf("coordinate descent did not converge in %d sweeps: the terms are too nearly dependent for so small a penalty; "+
		"use a larger --lambda or fewer terms", e.Sweeps)
}

// Solve minimises the objective to a tolerance. The error is a *StallError or the team's.
func (s *Solver) Solve(at Strength, tolerance float64) error {
	return Follow(s.team, []Path{{Solver: s, Strengths: []Strength{at}, Tolerance: tolerance}})
}

// Reduce lowers the worst violation of the optimality conditions to a fraction
// of what it is, or as far as it can. It serves inexact Newton steps, and fails
// only if the team is cancelled.
func (s *Solver) Reduce(at Strength, fraction float64) error {
	const mostSweeps = 200
	s.penalise(at)
	var worst float64
	for k := range s.terms {
		if t := &s.terms[k]; t.norm > 0 {
			worst = max(worst, t.violation(t.best(s.loss.Gradient(k))))
		}
	}
	s.descend(fraction*worst, mostSweeps)
	return s.team.Err()
}

// Entry fits the unpenalised terms alone, and returns the least Absolute at which that is the solution.
func (s *Solver) Entry() (float64, error) {
	if err := s.settle(Strength{Absolute: math.MaxFloat64}, Exact); err != nil {
		return 0, err
	}
	if s.screen != nil {
		return s.screen.entry(), s.team.Err()
	}
	var entry float64
	for k := range s.terms {
		entry = max(entry, s.terms[k].entry(s.loss.Gradient(k)))
	}
	return entry, nil
}

func (s *Solver) penalise(at Strength) {
	s.at = at
	for k := range s.terms {
		s.terms[k].penalise(at)
	}
}

// settle solves the problem on the working set.
func (s *Solver) settle(at Strength, tolerance float64) error {
	const mostSweeps = 5000
	s.penalise(at)
	s.predict(tolerance * s.size)
	converged := s.descend(tolerance*s.size, mostSweeps)
	if converged && tolerance <= Exact {
		s.refresh()
		s.polish()
		converged = s.descend(tolerance*s.size, mostSweeps)
	}
	if err := s.team.Err(); err != nil || converged {
		return err
	}
	return &StallError{mostSweeps}
}

// refresh has the loss work out its gradients anew.
func (s *Solver) refresh() {
	loss, ok := s.loss.(restarter)
	if !ok {
		return
	}
	loss.restart()
	for k := range s.terms {
		delta := s.terms[k].beta
		if s.origin != nil {
			delta -= s.origin[k]
		}
		if delta != 0 {
			s.loss.Move(k, delta)
		}
	}
}

// descend reports whether it brought every violation in the working set within the slack.
func (s *Solver) descend(slack float64, mostSweeps int) bool {
	for round, sweeps := 0, 0; sweeps < mostSweeps && s.team.Err() == nil; round, sweeps = round+1, sweeps+1 {
		// Dependent terms magnify rounding, so a descent that drags on allows for more of it.
		noise := math.Ldexp(rounding*s.reach(), min(round/8, 10))
		if s.slack = max(slack, noise); !(s.slack < math.Inf(1)) {
			return false
		}
		if s.sweep(false) == 0 {
			return true
		}
		sweeps += s.solveFree()
	}
	return false
}

// solveFree works on the free terms alone, and returns how many sweeps that took. It
// takes a Newton step once sweeps have cost as much as that will, which is never much
// worse than the better of the two. If sweeps crawl before then, it takes an inexact one.
func (s *Solver) solveFree() (sweeps int) {
	const patience, mostSweeps, crawl = 3, 20, 0.6
	for last := math.Inf(1); sweeps < mostSweeps; sweeps++ {
		if s.stepPays(s.spent) {
			s.step()
			break
		}
		worst := s.sweep(true)
		if worst == 0 {
			break
		}
		if sweeps >= patience && worst > crawl*last {
			s.iterate()
			break
		}
		last = worst
	}
	return sweeps
}

// rounding is the relative error of a sum of products.
const rounding = 8 * 0x1p-52

// reach returns ‖y‖ + Σ‖xⱼβⱼ‖, the size of the numbers from which a gradient is summed.
func (s *Solver) reach() float64 {
	reach := s.size
	for k := range s.terms {
		reach += math.Abs(s.terms[k].beta) * s.terms[k].norm
	}
	return reach
}

// sweep minimises along each term that violates its condition, and returns the worst violation or 0.
func (s *Solver) sweep(onlyFree bool) (worst float64) {
	visited := 0
	for k := range s.terms {
		t := &s.terms[k]
		if t.lower == t.upper || onlyFree && !t.free() {
			continue
		}
		visited++
		beta := t.best(s.loss.Gradient(k))
		if beta == t.beta {
			continue
		}
		if violation := t.violation(beta); !(violation <= s.slack) {
			s.set(k, beta)
			worst = max(worst, violation)
		} else if beta == 0 || beta == t.lower || beta == t.upper {
			s.set(k, beta) // so that zeros and bounds are exact
		}
	}
	s.spent += float64(visited) * (s.loss.Cost() + visitCost)
	return worst
}

// visitCost is the overhead of visiting a term, in multiply-adds of vector arithmetic.
const visitCost = 100
