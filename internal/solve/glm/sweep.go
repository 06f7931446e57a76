package glm

import (
	"cmp"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A batch is some rows, and the team that may work on them.
type batch struct {
	team team.Team
	x    design.Matrix
	*design.Outcomes
}

type reducer = pass.Reducer[batch]

// Workers cannot each keep the cross-products of more coordinates than this, so they split each product instead.
const sharedOrder = 1200

// readRows hands the rows to reducers in batches: dense rows a block at a time,
// so that all products with a block find it in the cache, and others all at once.
// order is the number of coordinates whose cross-products a reducer keeps.
func readRows(t team.Team, d design.Data, order int, newReducer func() reducer) error {
	shared := max(order, d.Shape().Terms) > sharedOrder
	if held, ok := d.(*design.Held); ok && (shared || held.X.Storage() != design.DenseStorage) {
		r := newReducer()
		if err := r.Add(batch{t, held.X, &held.Outcomes}); err != nil {
			return err
		}
		return cmp.Or(r.Flush(), t.Err())
	}
	outer, inner := t, t.Solo()
	if shared {
		outer, inner = inner, outer
	}
	return pass.Run(outer, d.Parts(t), func() pass.Reducer[*design.Block] {
		r := newReducer()
		add := func(b *design.Block) error { return r.Add(batch{inner, design.Dense(b.X), &b.Outcomes}) }
		return pass.Reducer[*design.Block]{Add: add, Flush: r.Flush}
	})
}

// A point is a θ with the loss and its gradient there.
type point struct {
	theta, gradient []float64
	loss            float64
}

// A reader is one worker's share of a sweep. It is kept from one sweep to the next for its memory.
type reader struct {
	working  family.Working
	loss     float64
	sums     linalg.Dense // fits × width
	products linalg.Dense // fits × terms
	crosses  crosses
}

// sweep evaluates the loss at θ in one pass over the rows. Unless it is nil, h gathers the Hessian.
func (s *sample) sweep(theta []float64, h *hessian) (point, error) {
	at, c, used := point{theta: theta, gradient: make([]float64, len(theta))}, s.coefficients(theta, s.centre), 0
	order := 0
	if h != nil {
		order = s.order()
	}
	err := readRows(s.team, s.data, order, func() reducer {
		if used == len(s.readers) {
			s.readers = append(s.readers, &reader{sums: s.byFit(make([]float64, s.order()))})
		}
		r := s.readers[used]
		used++
		return reducer{
			Add: func(b batch) error {
				r.loss += c.evaluate(s.loss, b, &r.working)
				r.addProducts(b, r.working.Slope)
				if h != nil {
					r.crosses.add(h, b, r.working.Curvature)
				}
				return nil
			},
			Flush: func() error {
				at.loss, r.loss = at.loss+r.loss, 0
				simd.Add(at.gradient, at.gradient, r.sums.Data)
				r.sums.Zero()
				if h != nil {
					r.crosses.flush(h)
				}
				return nil
			},
		}
	})
	s.standardise(at.gradient)
	return at, err
}

// evaluate returns the loss of a batch, and leaves its derivatives in w.
func (c coefficients) evaluate(loss family.Loss, b batch, w *family.Working) float64 {
	w.Resize(loss.Fits, b.Y.Rows)
	c.predict(b.team, b.x, w.Eta)
	return loss.Evaluate(b.Outcomes, w)
}

// addProducts adds each fit's [x, 1]ᵀ·values to the sums.
func (r *reader) addProducts(b batch, values linalg.Dense) {
	terms := r.sums.Cols - 1
	if r.products = r.products.Resized(values.Rows, terms); terms > 0 {
		b.x.MulT(b.team, values, r.products)
	}
	for k := range values.Rows {
		sums := r.sums.Row(k)
		simd.Axpy(1, r.products.Row(k), sums)
		sums[terms] += simd.Sum(values.Row(k))
	}
}

// heldOut returns the deviance of some coefficients on other rows, and the weight of those.
func (c coefficients) heldOut(t team.Team, loss family.Loss, d design.Data) (deviance, weight float64, err error) {
	err = readRows(t, d, 0, func() reducer {
		var working family.Working
		var partLoss, partWeight float64
		return reducer{
			Add: func(b batch) error {
				partLoss, partWeight = partLoss+c.evaluate(loss, b, &working), partWeight+b.TotalWeight()
				return nil
			},
			Flush: func() error {
				deviance, weight, partLoss, partWeight = deviance+2*partLoss, weight+partWeight, 0, 0
				return nil
			},
		}
	})
	return deviance, weight, err
}
