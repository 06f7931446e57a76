package lasso

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/solve/descent"
	"github.com/ridge/ridge/internal/solve/lars"
	"github.com/ridge/ridge/internal/solve/search"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// A walker fits one target at one α, on all the rows and on each fold.
type walker struct {
	*study
	target int
	alpha  float64
	runs   []*run // that of all the rows is first
	group  int    // how many runs go along together
	span   search.Span
	lambda float64 // where the runs stand
	noise  float64 // σ̂² of least squares, once it is known; NaN if it has none
}

// A run is the fits of one training.
type run struct {
	*training
	team   team.Team
	unit   descent.Strength
	solver *descent.Solver // nil while the run is at rest
	score  func(steps int) scorer
	rested []float64  // the slopes at which it came to rest
	guide  *lars.Path // nil unless the path is followed by its knots
}

func (s *study) newWalker(target int, alpha float64) (*walker, error) {
	w := &walker{study: s, target: target, alpha: alpha, noise: math.NaN()}
	for _, r := range slices.Concat([]*training{s.whole}, s.folds) {
		next := &run{training: r, team: s.Team, unit: s.unit(r, target, alpha)}
		if len(s.folds) > 0 {
			next.team = s.Team.Solo()
		}
		w.runs = append(w.runs, next)
	}
	bytes := w.runBytes()
	if err := s.Need(bytes, "the terms in the fit", "use fewer terms"); err != nil {
		return nil, err
	}
	const largestGroup = 16
	if w.group = int(max(min(s.Spec.Memory/2/(bytes+1), largestGroup), 1)); s.copied == 0 && bytes*int64(len(w.runs)) < s.Spec.Memory/2 {
		w.group = len(w.runs)
	}
	if tune.NeedsResidual(s.Spec.Select) {
		if w.noise = s.leastSquaresNoise(target); math.IsNaN(w.noise) {
			return nil, tune.NoResidualError{Rule: s.Spec.Select}
		}
	}
	return w, w.findSpan()
}

// runBytes returns about the most memory that one run takes.
func (w *walker) runBytes() int64 {
	const termBytes = 160
	terms, rows := int64(len(w.Terms)), w.whole.rows
	working := terms
	if w.alpha > 0 {
		working = min(terms, 3*rows)
	}
	bytes := termBytes*terms + 8*int64(w.copied)*working
	if w.guided() {
		bytes += 16 * terms * min(terms, rows)
	}
	return bytes
}

// guided reports whether fits come from the lasso's knots, which descent then only checks.
func (w *walker) guided() bool {
	// The criteria jump up as each term enters, so they are least at a knot.
	const mostKnotted = 500
	s := &w.Spec
	jagged := s.Select != "" && s.Select != spec.CV && len(s.Lambda) == 0 && !s.SharedLambda
	return s.Solver == spec.LARS || s.Solver == "" && jagged && w.alpha == 1 && !s.HasBounds() && !w.Wide && len(w.Terms) <= mostKnotted
}

// wake gives a run its solver.
func (w *walker) wake(r *run) {
	if r.solver != nil {
		return
	}
	if r.solver, r.score = r.source.solver(r.team, w.target, w.penalty(r.training)); r.rested != nil {
		r.solver.Start(r.rested)
	}
	if w.guided() {
		r.guide = w.lars(r.team, r.training, w.target)
	}
}

func (r *run) rest() { r.rested, r.solver, r.score, r.guide = r.solver.Slopes(), nil, nil, nil }

// Span implements search.Walker.
func (w *walker) Span() (search.Span, error) {
	span, whole := w.span, w.runs[0]
	if !w.guided() || w.Spec.Select == spec.CV {
		return span, nil
	}
	w.wake(whole)
	var err error
	span.Knots, err = whole.guide.Knots()
	for i := range span.Knots {
		span.Knots[i] /= whole.unit.Absolute
	}
	return span, err
}

// findSpan starts the span where the first penalised term enters, or without an
// absolute part where the fit is all but 0. It ends where both parts are slight.
func (w *walker) findSpan() error {
	whole, depth := w.runs[0], search.Depth(w.Wide)
	// A term's balance is the Squared that halves its slope; its pull, the Absolute that it can overcome.
	leastBalance, totalBalance, leastPull, mostPull := math.Inf(1), 0.0, math.Inf(1), 0.0
	for j, scale := range whole.scales {
		if weight := w.Penalty.Factors[j] * scale; weight > 0 {
			curvature := w.curvature(whole.training, j)
			balance, pull := curvature/weight/scale, math.Sqrt(curvature)/weight
			leastBalance, totalBalance = min(leastBalance, balance), totalBalance+balance
			leastPull, mostPull = min(leastPull, pull), max(mostPull, pull)
		}
	}
	if w.Wide { // the terms share as many directions as there are rows
		leastBalance = max(leastBalance, totalBalance/float64(whole.rows))
	}
	w.span = search.Span{Largest: 20 * totalBalance / whole.unit.Squared, Smallest: depth * leastBalance / whole.unit.Squared}
	if w.alpha > 0 {
		w.wake(whole)
		entry, err := whole.solver.Entry()
		if err != nil {
			return err
		}
		if !w.Wide {
			depth *= leastPull / mostPull
		}
		w.span.Largest = entry / whole.unit.Absolute
		w.span.Smallest = min(w.span.Smallest, depth*w.span.Largest)
	}
	if !(w.span.Largest > w.span.Smallest && w.span.Smallest > 0) { // no term can enter
		w.span = search.Span{Largest: 1, Smallest: search.Depth(w.Wide)}
	}
	const dearNumbers = 5e6
	_, onRows := whole.source.(*held)
	w.span.Dear = onRows && float64(whole.rows)*float64(len(w.Terms)) > dearNumbers
	w.lambda = w.span.Largest
	return nil
}

// Walk implements search.Walker.
func (w *walker) Walk(lambdas []float64) ([]search.Step, error) {
	steps := make([]search.Step, len(lambdas))
	sums, err := w.follow(w.runs, lambdas, w.tolerance(slices.Min(lambdas)), func(l int, solver *descent.Solver) {
		if w.Spec.Select == spec.CV || w.Spec.Bound > 0 {
			steps[l].DF = solver.QuickDF()
		} else {
			steps[l].DF = solver.DF()
		}
		absolute, squared := solver.Norms()
		if steps[l].Norm = squared; w.alpha == 1 {
			steps[l].Norm = absolute
		}
	})
	if err != nil {
		return nil, err
	}
	const saturation = 1e-10 // of the sum of squares
	for l := range steps {
		step, rss := &steps[l], sums[0][l]
		step.Score = w.gauge(step.DF, rss).Score(w.Spec.Select)
		step.Saturated = rss < saturation*w.total(w.whole, w.target)
		for fold, r := range w.folds {
			step.Losses, step.Weights = append(step.Losses, sums[1+fold][l]), append(step.Weights, r.scoredWeight)
		}
	}
	return steps, nil
}

// tolerance returns how closely fits down to some λ are solved while λ is being chosen.
func (w *walker) tolerance(lambda float64) float64 {
	const dear = 1e-5 // thirty times closer than glmnet's default
	switch {
	case w.Spec.Select == "":
		return descent.Exact
	case w.span.Dear && w.alpha > 0:
		return max(min(dear, 1e-3*lambda/w.span.Largest), descent.Rough)
	default:
		return descent.Rough
	}
}

func (w *walker) gauge(df, rss float64) tune.Gauge {
	rows := float64(w.whole.rows)
	return tune.Gauge{Rows: rows, Residual: rows - df - float64(len(w.Estimates(0, nil))), RSS: rss, Noise: w.noise}
}

// follow fits some runs, the first of which is that of all the rows, at each λ.
// It returns each run's squared errors, and lets visit see the first run's fits.
func (w *walker) follow(runs []*run, lambdas []float64, tolerance float64, visit func(l int, solver *descent.Solver)) ([][]float64, error) {
	stops, wanted := w.itinerary(lambdas)
	sums := make([][]float64, len(runs))
	for first := 0; first < len(runs); first += w.group {
		group := runs[first:min(first+w.group, len(runs))]
		paths, scorers := make([]descent.Path, len(group)), make([]scorer, len(group))
		w.Team.Each(len(group), func(_, i int) {
			r := group[i]
			w.wake(r)
			paths[i], scorers[i] = r.path(stops, tolerance), r.score(len(lambdas))
			paths[i].Visit = func(stop int) {
				if l := wanted[stop]; l >= 0 {
					if scorers[i].visit(l); r == runs[0] {
						visit(l, r.solver)
					}
				}
			}
		})
		if err := w.Team.Err(); err != nil {
			return nil, err
		}
		if err := descent.Follow(w.Team, paths); err != nil {
			return nil, err
		}
		w.Team.Each(len(group), func(_, i int) {
			if sums[first+i] = scorers[i].sums(); len(runs) > w.group {
				group[i].rest()
			}
		})
	}
	return sums, w.Team.Err()
}

// itinerary returns the values of λ with others between those that are far
// apart, as short steps are quicker than a leap. wanted holds each stop's place among the given values, or -1.
func (w *walker) itinerary(lambdas []float64) (stops []float64, wanted []int) {
	const ratio = 0.7
	for l, lambda := range lambdas {
		for w.lambda = min(w.lambda, w.span.Largest) * ratio; w.lambda > max(lambda, w.span.Smallest/100) && !w.guided(); w.lambda *= ratio {
			stops, wanted = append(stops, w.lambda), append(wanted, -1)
		}
		stops, wanted, w.lambda = append(stops, lambda), append(wanted, l), lambda
	}
	return stops, wanted
}

func (r *run) path(lambdas []float64, tolerance float64) descent.Path {
	path := descent.Path{Solver: r.solver, Tolerance: tolerance}
	for _, lambda := range lambdas {
		path.Strengths = append(path.Strengths, descent.Strength{Squared: lambda * r.unit.Squared, Absolute: lambda * r.unit.Absolute})
	}
	if r.guide != nil {
		// At a knot a term is on the point of entering, and must not be let in by rounding.
		path.Tolerance = 1e-11
		path.Guess = func(step int) ([]float64, error) { return r.guide.At(path.Strengths[step].Absolute) }
	}
	return path
}

// leastSquaresNoise returns σ̂² without penalty or bounds, or NaN where that fit leaves no residual.
func (s *study) leastSquaresNoise(target int) float64 {
	if s.Wide {
		return math.NaN()
	}
	solver, score := s.whole.solver(s.Team, target, descent.Penalty{Factors: make([]float64, len(s.Terms)), Scales: s.whole.scales})
	if solver.Solve(descent.Strength{}, descent.Exact) != nil {
		return math.NaN()
	}
	residual := float64(s.whole.rows) - solver.DF() - float64(len(s.Estimates(0, nil)))
	if residual <= 0 {
		return math.NaN()
	}
	scorer := score(1)
	scorer.visit(0)
	return scorer.sums()[0] / residual
}
