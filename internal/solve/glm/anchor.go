package glm

import (
	"math"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// An anchor picks the solution of least norm where unpenalised terms are dependent.
//
// The loss is flat along the null space N of those terms, so adding ‖Nᵀβ‖² to
// the objective changes no prediction and leaves β with no part in that space.
type anchor struct {
	matrix linalg.Dense // width × width; empty if no terms are dependent
	terms  []int        // those that take part in a dependence
}

// A direction is null if its curvature is below this share of the largest, which is as far as cross-products can tell.
const nullShare = 1e-14

// anchor returns the anchor for a cost. There are two: with a penalty and without.
func (f *follower) anchor(c *cost) (anchor, error) {
	penalised := c.strength.Squared+c.strength.Absolute > 0
	if found, ok := f.anchors[penalised]; ok {
		return found, nil
	}
	var found anchor
	if free := c.unpenalised(); len(free) > 1 && len(free) <= mostDecomposed && c.Lower == nil {
		cross, err := f.restricted(free).crossProducts()
		if err != nil {
			return found, err
		}
		if penalised && f.gammaSquare.Rows > 0 {
			addBalanced(cross, f.gammaSquare, free)
		}
		if found, err = c.anchorOf(cross, free); err != nil {
			return found, err
		}
	}
	f.anchors[penalised] = found
	return found, nil
}

// crossProducts returns ZᵀWZ/Σw for the sample's own weights.
func (s *sample) crossProducts() (linalg.Dense, error) {
	cross := linalg.New(s.width(), s.width())
	err := readRows(s.team, s.data, 0, func() reducer {
		own := s.newCross()
		return reducer{
			Add: func(b batch) error {
				weights := make([]float64, b.Y.Rows)
				for i := range weights {
					weights[i] = b.Weight(i) / s.weight
				}
				own.add(s, b, weights, 0)
				return nil
			},
			Flush: func() error { own.flush(s, cross); return nil },
		}
	})
	return cross.View(0, 0, s.terms(), s.terms()), err
}

// addBalanced adds the chosen rows and columns of a square to cross, scaled to the same size.
func addBalanced(cross, square linalg.Dense, chosen []int) {
	largest := max(simd.MaxAbs(square.Data), math.SmallestNonzeroFloat64)
	for a, j := range chosen {
		for b, k := range chosen {
			cross.Row(a)[b] += square.At(j, k) / largest
		}
	}
}

// anchorOf returns the anchor of some terms, given their cross-products, which it destroys.
func (c *cost) anchorOf(cross linalg.Dense, terms []int) (anchor, error) {
	const wellConditioned, involved = 1e11, 1e-6
	if lower, norm := cross.Clone(), linalg.SymmetricNorm1(cross); linalg.Cholesky(c.team, lower) == nil && linalg.CholeskyCondition(lower, norm) < wellConditioned {
		return anchor{}, nil
	}
	values, vectors, err := linalg.SymEigen(c.team, cross)
	if err != nil {
		return anchor{}, err
	}
	null := linalg.New(len(where(len(values), func(r int) bool { return values[r] <= nullShare*values[len(values)-1] })), c.width())
	if null.Rows == 0 {
		return anchor{}, nil
	}
	dependent := make([]bool, c.terms())
	for r := range null.Rows {
		row := null.Row(r)
		for a, j := range terms {
			if v := vectors.At(r, a); math.Abs(v) > nullShare {
				row[j], dependent[j] = v*c.Scales[j]*c.Scales[j], dependent[j] || math.Abs(v) > involved
			}
		}
		simd.Scale(math.Sqrt(c.nullCurvature(0)/simd.SumSquares(row)), row)
	}
	found := anchor{linalg.New(c.width(), c.width()), where(c.terms(), func(j int) bool { return dependent[j] })}
	linalg.Mul(c.team, 1, null, linalg.Transposed, null, linalg.AsIs, 0, found.matrix)
	return found, nil
}
