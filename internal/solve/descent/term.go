package descent

import "math"

// A Penalty is Σ fⱼ[Squared·(sⱼβⱼ)² + 2·Absolute·|sⱼβⱼ|] for some Strength,
// with bounds on β. β and its bounds are in the data's units.
type Penalty struct {
	Factors []float64
	// Scales holds each s. A term whose scale is 0 stays at 0, whatever its bounds.
	Scales       []float64
	Lower, Upper []float64 // both are nil without bounds
}

// A Strength multiplies the two parts of a Penalty: λ(1 − α) and λα.
type Strength struct{ Squared, Absolute float64 }

// term returns term j at the point nearest 0 that its bounds allow.
func (p *Penalty) term(j int) term {
	t := term{index: j}
	if p.Scales[j] == 0 {
		return t
	}
	t.scale, t.factor, t.lower, t.upper = p.Scales[j], p.Factors[j], math.Inf(-1), math.Inf(1)
	if p.Lower != nil {
		t.lower, t.upper = p.Lower[j], p.Upper[j]
	}
	t.beta = t.clamp(0)
	return t
}

// A term is one coordinate, whose penalty is l2·β² + 2·l1·|β|.
type term struct {
	beta, earlier   float64 // now, and at the strength before
	l1, l2          float64
	lower, upper    float64
	curvature, norm float64 // the loss's, and its root
	factor, scale   float64
	index           int  // among all the terms
	factored        bool // it is in the Cholesky factor
	spanned         bool // it is in the dual's Gram matrix
}

func (t *term) penalise(at Strength) {
	weight := t.factor * t.scale
	t.l1, t.l2 = finite(at.Absolute)*weight, finite(finite(at.Squared)*weight*t.scale)
}

// finite keeps a vast penalty from overflowing.
func finite(penalty float64) float64 {
	if penalty > 1e300 {
		return 1e300
	}
	return penalty
}

func (t *term) clamp(beta float64) float64 {
	if beta < t.lower {
		return t.lower
	} else if beta > t.upper {
		return t.upper
	}
	return beta
}

// best returns the β that minimises the objective along this coordinate, given the loss's gradient.
func (t *term) best(gradient float64) float64 {
	return t.threshold(gradient+t.curvature*t.beta, t.curvature+t.l2)
}

// threshold returns the β within the bounds that minimises stiffness·β² − 2·product·β + 2·l1·|β|.
func (t *term) threshold(product, stiffness float64) float64 {
	excess := math.Abs(product) - t.l1
	if excess <= 0 || stiffness == 0 {
		return t.clamp(0)
	}
	return t.clamp(math.Copysign(excess, product) / stiffness)
}

// violation returns the gradient that a move to best takes away, over the term's norm.
func (t *term) violation(best float64) float64 {
	return math.Abs(best-t.beta) * (t.curvature + t.l2) / t.norm
}

// face returns the interval about β on which the objective is smooth.
func (t *term) face() (low, high float64) {
	low, high = t.lower, t.upper
	if t.l1 > 0 && t.beta >= 0 && low < 0 {
		low = 0
	}
	if t.l1 > 0 && t.beta <= 0 && high > 0 {
		high = 0
	}
	return low, high
}

// free reports whether the term is held neither at 0 nor at a bound.
func (t *term) free() bool {
	return t.lower < t.beta && t.beta < t.upper && (t.beta != 0 || t.l1 == 0) && t.curvature > 0
}

// pull returns the whole objective's gradient at a free term, given the loss's.
func (t *term) pull(gradient float64) float64 {
	return gradient - t.l2*t.beta - math.Copysign(t.l1, t.beta)
}

// entry returns the least Absolute that holds a penalised term at the point nearest 0.
func (t *term) entry(gradient float64) float64 {
	if t.factor > 0 && (gradient > 0 && t.beta < t.upper || gradient < 0 && t.beta > t.lower) {
		return math.Abs(gradient) / (t.factor * t.scale)
	}
	return 0
}
