package quadratic

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spectrum"
)

// foldOfRows cross-validates a fold of a wide design. The Gram matrix of all the rows, on the fold's
// scales, holds both its training and its test. Where nothing is standardised, the folds share one.
func (v *validator) foldOfRows(p *plan.Problem, whole *training, fold int, lambdas []float64) (sums linalg.Dense, weight float64, err error) {
	held := whole.held
	var train, test []int
	weights := make([]float64, held.Y.Rows)
	for i := range weights {
		if segment := v.folds.Segment(&held.Outcomes, i); v.folds.Trains(fold, segment) {
			train, weights[i] = append(train, i), held.Weight(i)
		} else if segment == v.folds.Tested(fold) {
			test, weight = append(test, i), weight+held.Weight(i)
		}
	}
	tr, err := ofRows(p, held, weights, len(train))
	if err != nil {
		return sums, 0, err
	}
	if !p.Spec.NoStandardize {
		v.gram = tr.innerProducts()
	} else if v.gram.Rows == 0 {
		v.gram = whole.innerProducts()
	}
	fixed, y := tr.fixedColumns(), tr.weightedTargets()
	gram, err := spectrum.NewGram(p.Team, pick(v.gram, train, train), pick(fixed, nil, train), pick(y, nil, train))
	if err != nil {
		return sums, 0, err
	}
	simd.Scale(tr.unit, lambdas)
	sums, err = gram.HeldOut(p.Team, pick(v.gram, test, train), pick(fixed, nil, test), pick(y, nil, test), lambdas)
	return sums, weight, err
}

// pick copies some columns of some rows, or of all for nil.
func pick(m linalg.Dense, rows, columns []int) linalg.Dense {
	if rows == nil {
		for i := range m.Rows {
			rows = append(rows, i)
		}
	}
	picked := linalg.New(len(rows), len(columns))
	for k, i := range rows {
		from, to := m.Row(i), picked.Row(k)
		for c, j := range columns {
			to[c] = from[j]
		}
	}
	return picked
}
