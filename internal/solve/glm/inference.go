package glm

import (
	"errors"
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// An information is the loss's Hessian H at a fit, over the coordinates that are
// free, together with the inverse A of its sum with the cost's Hessian.
type information struct {
	*cost
	hessian, inverse linalg.Dense
	root             linalg.Dense // R, where A = RᵀR
}

// inform returns the information at a follower's last fit. It is valid until the next
// call, and nil if it has more coordinates than the given number and the request can do without.
func (st *study) inform(f *follower, most int) (*information, error) {
	c, theta := f.cost, f.answer.theta
	hessian := f.exactHessian()
	if _, ok := f.loop.stepper.(*cholesky); ok {
		most = f.order()
	}
	if !st.smoothPenalty(f.alpha) && c.matrix.Rows == 0 {
		c, theta = c.inUse(theta)
	}
	if crowded := st.affordHessian(c.order()); st.needsHessian() && crowded != nil {
		return nil, crowded
	} else if !st.needsHessian() && (crowded != nil || c.order() > most) {
		return nil, nil
	}
	if hessian.Rows == 0 {
		var err error
		if _, hessian, err = c.curvature(theta, nil, f.informed.hessian); err != nil {
			return nil, err
		}
		c.clearHeld(hessian, theta)
		f.informed.hessian = hessian
	}
	root, err := c.factor(hessian, f.informed.root)
	if errors.As(err, new(*linalg.PivotError)) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	linalg.InvertTriangular(c.team, root)
	inverse := f.informed.inverse.Resized(root.Rows, root.Rows)
	f.informed.root, f.informed.inverse = root, inverse
	linalg.Syrk(c.team, 1, root, linalg.Transposed, 0, inverse)
	linalg.Mirror(c.team, inverse)
	return &information{c, hessian, inverse, root}, nil
}

// exactHessian returns the Hessian that certified the last fit, if one did and there is no L1 part or bound.
func (f *follower) exactHessian() linalg.Dense {
	if s, ok := f.loop.stepper.(*cholesky); ok && s.exact && s.certify {
		return s.hessian
	}
	return linalg.Dense{}
}

// inUse restricts a cost and a point to the terms that are in the fit.
func (c *cost) inUse(theta []float64) (*cost, []float64) {
	terms := where(c.terms(), func(j int) bool {
		for i := j; i < len(theta); i += c.width() {
			if theta[i] != 0 || c.free(j, 0) {
				return true
			}
		}
		return false
	})
	places := append(terms[:len(terms):len(terms)], c.terms())
	var restricted []float64
	for k := range c.loss.Fits {
		restricted = append(restricted, pick(c.byFit(theta).Row(k), places)...)
	}
	return &cost{sample: c.restricted(terms), Penalty: c.over(places), strength: c.strength}, restricted
}

// clearHeld takes the coordinates that are not free at θ out of a Hessian.
func (c *cost) clearHeld(hessian linalg.Dense, theta []float64) {
	free := make([]float64, len(theta))
	for i, v := range theta {
		if c.free(i%c.width(), v) {
			free[i] = 1
		}
	}
	for i := range free {
		simd.MulElem(hessian.Row(i), hessian.Row(i), free)
		simd.Scale(free[i], hessian.Row(i))
	}
}

// df returns tr(AH), less the intercepts. It is NaN without information.
func (in *information) df() float64 {
	if in == nil {
		return math.NaN()
	}
	return max(simd.Dot(in.inverse.Data, in.hessian.Data)-in.intercepts(), 0)
}

// degreesOfFreedom returns those of a follower's last fit, or NaN if they would need a Hessian of more than the given order.
func (st *study) degreesOfFreedom(f *follower, most int) (float64, error) {
	if f.alpha < 1 || f.cost.strength.Absolute == 0 || f.cost.matrix.Rows > 0 {
		in, err := st.inform(f, most)
		return in.df(), err
	}
	// Coordinate descent leaves the lasso's free terms independent, but for one that is free in every class.
	var df int
	for j := range f.terms() {
		free := 0
		for i := j; i < f.order(); i += f.width() {
			if f.cost.free(j, f.answer.theta[i]) {
				free++
			}
		}
		df += min(free, max(f.loss.Fits-1, 1))
	}
	return float64(df), nil
}

// covariances returns each fit's covariance (width × width) over repeated samples, AHA, and its posterior one.
// Neither has any part in the directions that leave every prediction as it is.
func (in *information) covariances() (sampling, posterior []linalg.Dense) {
	fits, width := in.loss.Fits, in.width()
	mean := linalg.New(width, in.order())
	for k := 0; k < fits && fits > 1; k++ {
		simd.Axpy(1/float64(fits), in.inverse.View(k*width, 0, width, in.order()).Data, mean.Data)
	}
	product := linalg.New(width, in.order())
	for k := range fits {
		rows := in.inverse.View(k*width, 0, width, in.order()).Clone()
		simd.Sub(rows.Data, rows.Data, mean.Data)
		own := linalg.New(width, width)
		linalg.Mul(in.team, 1, rows, linalg.AsIs, in.hessian, linalg.AsIs, 0, product)
		linalg.Mul(in.team, 1, product, linalg.AsIs, rows, linalg.Transposed, 0, own)
		sampling = append(sampling, own)
		if in.strength.Squared == 0 {
			posterior = append(posterior, own)
		} else {
			posterior = append(posterior, rows.View(0, k*width, width, width))
		}
	}
	return sampling, posterior
}
