package spectrum

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// HeldOut returns the sums of squared errors (targets × λ) on other rows, each of which is multiplied by its √w.
// They are given by their inner products with the Gram's rows (other rows × rows), which it changes,
// their columns of F as rows, and y (targets × other rows). It uses up the Gram.
//
// No coefficient is formed: the inner products are carried into the eigenvectors beside the targets.
func (g *Gram) HeldOut(t team.Team, products, fixed, y linalg.Dense, lambdas []float64) (linalg.Dense, error) {
	count, k, _ := g.parts()
	targets, others := y.Rows, products.Rows
	// The unpenalised columns predict shares·y from their own coordinates, less what α takes from those.
	shares, left := fixed.Transposed(t), y.Clone()
	linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, g.lower, shares)
	linalg.Mul(t, -1, g.y.View(0, 0, targets, count), linalg.AsIs, shares, linalg.Transposed, 1, left)
	g.apply(t, products)
	linalg.Mul(t, -1, shares, linalg.AsIs, g.k.View(count, 0, k.Rows, count), linalg.Transposed, 1, products.View(0, count, others, k.Rows))

	both := linalg.New(targets+others, g.y.Cols)
	both.View(0, 0, targets, both.Cols).CopyFrom(g.y)
	both.View(targets, 0, others, both.Cols).CopyFrom(products)
	g.y = both
	d, err := g.Decompose(t, ForSolving)
	if err != nil {
		return linalg.Dense{}, err
	}
	gains := linalg.New(len(lambdas), k.Rows)
	for l, lambda := range lambdas {
		for j, e := range d.Values {
			gains.Set(l, j, gain(e, lambda))
		}
	}
	sums, steps := linalg.New(targets, len(lambdas)), linalg.New(len(lambdas), k.Rows)
	for target := range targets {
		for l := range lambdas {
			simd.MulElem(steps.Row(l), gains.Row(l), d.Coordinates.Row(target))
		}
		misses := linalg.Product(t, steps, linalg.AsIs, d.Coordinates.View(targets, 0, others, k.Rows), linalg.Transposed)
		for l := range lambdas {
			simd.Sub(misses.Row(l), misses.Row(l), left.Row(target))
			sums.Set(target, l, simd.SumSquares(misses.Row(l)))
		}
	}
	return sums, t.Err()
}
