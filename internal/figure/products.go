package figure

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/classifier"
	"github.com/ridge/ridge/internal/spec"
)

// A column is one term's part in the normal equations of one fit, in the data's units.
type column struct {
	terms  []float64 // its centred cross product with each term
	target float64   // and with the target
	// squared and absolute multiply the two parts of the penalty, as penalty.Units gives them.
	squared, absolute float64
}

// column returns that of fit k and a term, counted without the intercept.
func (s *Study) column(k, term int) (_ column, err error) {
	if s.products == nil {
		p := s.Problem
		if p.Spec.Family == spec.Classifier {
			if p, err = classifier.LeastSquares(p); err != nil {
				return column{}, err
			}
		}
		products := productsOfRows
		if shape := p.Data.Shape(); p.Moments != nil || shape.Storage == design.DenseStorage && s.summary.Rows > int64(shape.Terms) && s.Small() {
			products = productsOfMoments
		}
		if s.products, err = products(p); err != nil {
			return column{}, err
		}
	}
	return s.products(k, term), nil
}

func productsOfMoments(p *plan.Problem) (func(k, term int) column, error) {
	m, err := p.TotalMoments()
	if err != nil {
		return nil, err
	}
	xx, yx, _ := m.Products(p.Intercept)
	_, means := m.Means()
	return func(k, term int) column {
		c := column{terms: xx.Row(term), target: yx.At(k, term)}
		c.squared, c.absolute = p.Penalty.Units(m.Weight, p.Penalty.TargetScale(m.Weight, means[k], m.YY[k]))
		return c
	}, nil
}

func productsOfRows(p *plan.Problem) (func(k, term int) column, error) {
	held, err := p.Hold()
	if err != nil {
		return nil, err
	}
	y, weight := held.Response(new(linalg.Dense)), held.TotalWeight()
	means, squares := design.Dense(y).Spread(p.Team, held.W)
	centres := make([]float64, len(p.Terms))
	if p.Intercept {
		centres, _ = held.X.Spread(p.Team, held.W)
	}
	return func(k, term int) column {
		x, c := make([]float64, y.Rows), column{terms: make([]float64, len(p.Terms))}
		held.X.Columns([]int{term}, linalg.RowVector(x))
		for i := range x {
			x[i] = held.Weight(i) * (x[i] - centres[term])
		}
		held.X.MulT(p.Team, linalg.RowVector(x), linalg.RowVector(c.terms))
		c.target = simd.Dot(x, y.Column(k))
		c.squared, c.absolute = p.Penalty.Units(weight, p.Penalty.TargetScale(weight, means[k], squares[k]))
		return c
	}, nil
}
