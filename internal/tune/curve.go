package tune

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/result"
)

// A Curve is a rule's scores along increasing λ.
type Curve struct {
	Lambdas, Scores []float64
	SEs             []float64 // nil without folds
	// Smooth says that Lambdas is a Grid and the score is a ridge criterion.
	// Those are analytic in log λ within π of the real line, so a polynomial
	// through neighbouring points gives the values between to about ten digits,
	// and a continuous search needs no further fits.
	Smooth bool
}

// Grid returns ten values of λ for each power of ten, from low or just below to high or just above.
func Grid(low, high float64) []float64 {
	first, last := int(math.Floor(10*math.Log10(low))), int(math.Ceil(10*math.Log10(high)))
	grid := make([]float64, max(last-first+1, stencil))
	for i := range grid {
		grid[i] = math.Pow(10, float64(first+i)/10)
	}
	return grid
}

// Sorted returns the distinct values of a list, from the smallest.
func Sorted(lambdas []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(lambdas)))
}

// Pool returns the curve of cross-validation. losses[k][l] is fold k's weighted
// sum of held-out losses at lambdas[l], and weights[k] its total weight.
func Pool(lambdas []float64, losses [][]float64, weights []float64) Curve {
	c := Curve{Lambdas: lambdas, Scores: make([]float64, len(lambdas)), SEs: make([]float64, len(lambdas))}
	var total float64
	for _, weight := range weights {
		total += weight
	}
	for l := range lambdas {
		for _, loss := range losses {
			c.Scores[l] += loss[l] / total
		}
		for k, loss := range losses {
			share := weights[k] / total / float64(len(weights)-1)
			c.SEs[l] = math.Hypot(c.SEs[l], (loss[l]/weights[k]-c.Scores[l])*math.Sqrt(share))
		}
	}
	return c
}

// A Choice is a place on a curve.
type Choice struct {
	Lambda float64
	Index  int     // the nearest point
	at     float64 // the position among the points, which is whole unless the curve is smooth
	// Edge is -1 or 1 where the best score lies at the smallest or largest λ, and otherwise 0.
	Edge int
}

// ErrUndefined means that a rule has no score at any λ.
var ErrUndefined = errors.New("the rule for choosing λ is undefined at every value tried; give --lambda a single value, or more rows")

// Best returns the λ with the lowest score, or with oneSE the largest λ whose
// score is within one standard error of that. Ties go to the larger λ.
func (c Curve) Best(oneSE bool) (Choice, error) {
	best, last := -1, len(c.Scores)-1
	for i, score := range c.Scores {
		if score < math.Inf(1) && (best < 0 || score <= c.Scores[best]) {
			best = i
		}
	}
	if best < 0 {
		return Choice{}, ErrUndefined
	}
	choice := Choice{at: float64(best)}
	switch {
	case last == 0:
	case best == 0:
		choice.Edge = -1
	case best == last:
		choice.Edge = 1
	case c.Smooth:
		// The slope's sign locates a minimum to twice the digits that values do.
		const step = 1e-3
		choice.at = bisect(choice.at-1, choice.at+1, func(at float64) bool {
			return interpolate(c.Scores, at+step) < interpolate(c.Scores, at-step)
		})
	}
	if oneSE {
		choice.at = c.lastBelow(choice.at, choice.Value(c.Scores)+choice.Value(c.SEs))
	}
	choice.Index = int(math.Round(choice.at))
	choice.Lambda = c.Lambdas[choice.Index] * math.Pow(10, (choice.at-float64(choice.Index))/10)
	return choice, nil
}

// lastBelow returns the last position, not before from, whose score is at most limit.
func (c Curve) lastBelow(from, limit float64) float64 {
	for i, score := range c.Scores {
		if float64(i) > from && score <= limit {
			from = float64(i)
		}
	}
	if next := math.Floor(from) + 1; c.Smooth && int(next) < len(c.Scores) {
		return bisect(from, next, func(at float64) bool { return interpolate(c.Scores, at) <= limit })
	}
	return from
}

// Value returns, at the choice, a quantity that is given at each point of its curve.
func (c Choice) Value(values []float64) float64 { return interpolate(values, c.at) }

// Points returns the curve as it is reported, given the degrees of freedom at each λ.
func (c Curve) Points(df []float64) []result.Point {
	points := make([]result.Point, len(c.Lambdas))
	for l, lambda := range c.Lambdas {
		points[l] = result.Point{Lambda: lambda, DF: df[l], Score: c.Scores[l], SE: math.NaN()}
		if c.SEs != nil {
			points[l].SE = c.SEs[l]
		}
	}
	return points
}

// An EdgeCount gathers the fits whose best λ lay at an end of those tried.
type EdgeCount struct{ smallest, largest []string }

// Note records the choice made for a target.
func (e *EdgeCount) Note(target string, c Choice) {
	if c.Edge < 0 {
		e.smallest = append(e.smallest, target)
	} else if c.Edge > 0 {
		e.largest = append(e.largest, target)
	}
}

// Warnings returns a warning for each end that was reached. listed says that the user gave the values.
func (e *EdgeCount) Warnings(listed bool) []string {
	var warnings []string
	warn := func(targets []string, end, advice, meaning string) {
		if len(targets) == 0 {
			return
		}
		who := targets[0]
		if len(targets) > 1 {
			who += fmt.Sprintf(" and %d more targets", len(targets)-1)
		}
		if listed {
			warnings = append(warnings, fmt.Sprintf("the best λ for %s is the %s in the list; add %s values, or leave out --lambda", who, end, advice))
		} else {
			warnings = append(warnings, fmt.Sprintf("the best λ for %s is the %s in the range searched: %s", who, end, meaning))
		}
	}
	warn(e.smallest, "smallest", "smaller", "shrinking does not help here")
	warn(e.largest, "largest", "larger", "the penalised terms explain little or nothing")
	return warnings
}

// stencil is the number of points through which a smooth curve is interpolated.
const stencil = 16

// interpolate evaluates the polynomial through the points nearest a position.
// It uses fewer of them near an end of the curve or a value that is not finite.
func interpolate(values []float64, at float64) float64 {
	nearest := int(math.Round(at))
	if at == float64(nearest) {
		return values[nearest]
	}
	finite := func(i int) bool { return i >= 0 && i < len(values) && math.Abs(values[i]) < math.Inf(1) }
	first, last := nearest, nearest
	for reach := 0; reach < stencil/2; reach++ {
		if finite(first - 1) {
			first--
		}
		if finite(last + 1) {
			last++
		}
	}
	var sum float64
	for i := first; i <= last; i++ {
		term := values[i] - values[nearest]
		for j := first; j <= last; j++ {
			if j != i {
				term *= (at - float64(j)) / float64(i-j)
			}
		}
		sum += term
	}
	return values[nearest] + sum
}

// bisect returns the point in [low, high] where below turns from true to false.
func bisect(low, high float64, below func(float64) bool) float64 {
	for range 40 {
		if middle := (low + high) / 2; below(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// Solve returns the λ in [low, high] at which a decreasing function falls to a value.
func Solve(low, high, value float64, f func(lambda float64) float64) float64 {
	below := func(logLambda float64) bool { return f(math.Exp(logLambda)) > value }
	coarse := bisect(math.Log(low), math.Log(high), below)
	return math.Exp(bisect(coarse, coarse+1e-8, below))
}
