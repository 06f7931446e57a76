package classifier

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A calibrator fits the logistic or multinomial model ηₖ = slope·scoreₖ + interceptₖ.
// Its parameters are the slope and then the intercepts, as in family.LogProbabilities.
//
// A row of a class with n rows counts as (n + 1)/(n + 2) of that class, and for
// the rest as the others, so that scores without a mistake still give a finite slope.
// See Platt, Probabilistic outputs for support vector machines, 1999.
type calibrator struct {
	team    team.Team
	loss    family.Loss
	scores  linalg.Dense // fits × rows
	labels  *design.Outcomes
	doubt   []float64 // what that sharing adds to the loss's gradient
	working family.Working
}

// calibrate returns the calibration of scores (fits × rows) from fits that did not see their rows.
// The slope is 0, and the probabilities are the classes' shares, if the scores are no better than chance.
func calibrate(t team.Team, scores linalg.Dense, labels *design.Outcomes, classes int) []float64 {
	const mostSteps, closeEnough = 100, 1e-12
	c := newCalibrator(t, scores, labels, classes)
	at, sloped := make([]float64, 1+scores.Rows), false
	loss := c.evaluate(at)
	for steps := 0; steps < mostSteps && t.Err() == nil; steps++ {
		gradient, step := c.newton(sloped)
		if !(simd.Dot(gradient, step) > closeEnough*loss) {
			if sloped || gradient[0] >= 0 {
				break
			}
			sloped = true
			continue
		}
		at, loss = c.descend(at, step, loss)
	}
	return at
}

func newCalibrator(t team.Team, scores linalg.Dense, labels *design.Outcomes, classes int) *calibrator {
	c := &calibrator{team: t, loss: family.NewLoss(spec.Multinomial, classes), scores: scores, labels: labels, doubt: make([]float64, 1+scores.Rows)}
	if scores.Rows == 1 {
		c.loss = family.NewLoss(spec.Binomial, classes)
	}
	// A row that alone determines a term has no score without it.
	for i, score := range scores.Data {
		if !(math.Abs(score) < math.Inf(1)) {
			scores.Data[i] = 0
		}
	}
	counts := make([]float64, classes)
	for i := range labels.Y.Rows {
		counts[int(labels.Y.At(i, 0))]++
	}
	for k := range scores.Rows {
		for i, score := range scores.Row(k) {
			class := int(labels.Y.At(i, 0))
			share := labels.Weight(i) / (counts[class] + 2)
			if class != classes-scores.Rows+k {
				share /= -float64(classes - 1)
			}
			c.doubt[0] += share * score
			c.doubt[1+k] += share
		}
	}
	c.working.Resize(scores.Rows, scores.Cols)
	return c
}

// evaluate returns the loss of some parameters.
func (c *calibrator) evaluate(at []float64) float64 {
	for k, intercept := range at[1:] {
		eta := c.working.Eta.Row(k)
		for i, score := range c.scores.Row(k) {
			eta[i] = at[0]*score + intercept
		}
	}
	return c.loss.Evaluate(c.labels, &c.working) + simd.Dot(c.doubt, at)
}

// newton returns the gradient at the parameters last evaluated, and the step to subtract
// from them. That is 0 if there is none, and leaves the slope alone unless told otherwise.
func (c *calibrator) newton(sloped bool) (gradient, step []float64) {
	fits, w := c.scores.Rows, &c.working
	gradient, hessian := slices.Clone(c.doubt), linalg.New(1+fits, 1+fits)
	gradient[0] += simd.Dot(w.Slope.Data, c.scores.Data)
	intercepts, scratch := hessian.View(1, 1, fits, fits), w.Eta
	if fits > 1 {
		linalg.Syrk(c.team, -1, w.Curvature, linalg.AsIs, 0, intercepts)
	}
	w.Weights(scratch)
	for k := range fits {
		gradient[1+k] += simd.Sum(w.Slope.Row(k))
		intercepts.Set(k, k, simd.Sum(scratch.Row(k)))
	}
	if fits > 1 {
		intercepts.Set(0, 0, 2*intercepts.At(0, 0)) // only their differences matter, so this holds the first still
	}
	step = slices.Clone(gradient)
	if sloped {
		scratch.CopyFrom(c.scores)
		w.Bend(scratch)
		hessian.Set(0, 0, simd.Dot(scratch.Data, c.scores.Data))
		for k := range fits {
			hessian.Set(1+k, 0, simd.Sum(scratch.Row(k)))
		}
	} else {
		hessian.Set(0, 0, 1)
		step[0] = 0
	}
	if linalg.Cholesky(c.team, hessian) != nil {
		return gradient, make([]float64, len(step))
	}
	linalg.CholeskySolve(c.team, hessian, linalg.Of(1, len(step), step))
	return gradient, step
}

// descend halves a step until subtracting it does not raise the loss.
func (c *calibrator) descend(from, step []float64, loss float64) (to []float64, reached float64) {
	to = make([]float64, len(from))
	for ; ; simd.Scale(0.5, step) {
		simd.Sub(to, from, step)
		if reached = c.evaluate(to); reached <= loss || slices.Equal(to, from) {
			return to, reached
		}
	}
}
