package family

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Balanced returns d with the weights of each class multiplied so that the
// classes weigh the same and the total is unchanged.
func Balanced(t team.Team, d design.Data, classes int) (design.Data, error) {
	labels, err := design.WithoutTerms(t, d)
	if err != nil {
		return nil, err
	}
	totals := make([]float64, classes)
	for i := range labels.Y.Rows {
		totals[int(labels.Y.At(i, 0))] += labels.Weight(i)
	}
	share := simd.Sum(totals) / float64(classes)
	return design.MapOutcomes(d, 1, func(o design.Outcomes) design.Outcomes {
		weights := make([]float64, o.Y.Rows)
		for i := range weights {
			weights[i] = o.Weight(i) * (share / totals[int(o.Y.At(i, 0))])
		}
		o.W = weights
		return o
	}), nil
}
