package shrink

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// earlyStop fits a target by the given or the chosen number of steps β += Zᵀr/d₁².
// After T of them the fit keeps the share 1 − (1 − d²/d₁²)ᵀ of each singular
// direction, so any number of steps costs the same.
func (s *study) earlyStop(target int) (result.Fit, error) {
	whole, err := s.whole.directions(s.Team)
	if err != nil {
		return result.Fit{}, err
	}
	steps := []int{s.Spec.Steps}
	if s.Spec.Steps == 0 {
		steps = whole.stepsToTry()
	}
	fit, ladder, rung, err := s.choose(target, steps, func(t team.Team, r *sample) (*ladder, error) {
		d, err := r.directions(t)
		if err != nil {
			return nil, err
		}
		return d.descents(t, r, target, steps), nil
	})
	if err != nil {
		return fit, err
	}
	fit.Settings = []result.Setting{{Name: "steps", Value: float64(steps[rung])}, {Name: "nearest_lambda", Value: whole.nearestLambda(target, steps[rung])}}
	s.describe(&fit, target, ladder.slopes.Row(rung), ladder.df[rung], ladder.rss[rung], ladder.noise)
	return fit, nil
}

// kept returns the share of direction j that some steps keep.
func (d *directions) kept(j, steps int) float64 {
	if steps == 0 {
		return 0
	}
	return -math.Expm1(float64(steps) * math.Log1p(-d.values[j]/d.values[len(d.values)-1]))
}

// stepsToTry returns numbers of steps, from enough to reach least squares down to none.
func (d *directions) stepsToTry() []int {
	const ratio, most = 1.15, 1e9
	steps := []int{0, 1}
	for last := 1; len(d.values) > 0 && d.kept(0, last) < 0.999 && last < most; steps = append(steps, last) {
		last = max(last+1, int(ratio*float64(last)))
	}
	slices.Reverse(steps)
	return steps
}

// descents returns the fits after each number of steps.
func (d *directions) descents(t team.Team, r *sample, target int, steps []int) *ladder {
	z := d.coordinates.Row(target)
	rest := max(r.totals[target]-simd.SumSquares(z), 0)
	l := &ladder{df: make([]float64, len(steps)), rss: slices.Repeat([]float64{rest}, len(steps)), noise: r.noise(rest, len(z))}
	fitted := linalg.New(len(steps), len(z))
	for rung, count := range steps {
		for j := range z {
			kept := d.kept(j, count)
			fitted.Set(rung, j, kept*z[j])
			l.df[rung] += kept
			l.rss[rung] += (1 - kept) * (1 - kept) * z[j] * z[j]
		}
	}
	l.slopes = d.slopes(t, fitted)
	return l
}

// nearestLambda returns the λ at which ridge regression's standardised slopes
// lie nearest those after some steps, or NaN if those are all 0.
func (d *directions) nearestLambda(target, steps int) float64 {
	z := d.coordinates.Row(target)
	if steps == 0 || simd.MaxAbs(z) == 0 {
		return math.NaN()
	}
	near := slices.Max(d.values) / float64(steps)
	curve := tune.Curve{Lambdas: tune.Grid(near*1e-6, near*10), Smooth: true}
	for _, lambda := range curve.Lambdas {
		var distance float64
		for j, e := range d.values {
			gap := (d.kept(j, steps) - e/(e+lambda)) * z[j]
			distance += gap * gap / e
		}
		curve.Scores = append(curve.Scores, distance)
	}
	choice, err := curve.Best(false)
	if err != nil {
		return math.NaN()
	}
	return choice.Lambda
}
