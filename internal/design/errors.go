package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/team"
)

// SquaredErrors returns Σw(y − b − xᵀβ)² over the rows, for one target less
// any offset and each row β of slopes with its intercept b.
func (h *Held) SquaredErrors(t team.Team, target int, intercepts []float64, slopes linalg.Dense) []float64 {
	y, fitted := h.Response(new(linalg.Dense)), linalg.New(slopes.Rows, h.Y.Rows)
	h.X.Mul(t, slopes, fitted)
	sums := make([]float64, slopes.Rows)
	for k, intercept := range intercepts {
		for i, value := range fitted.Row(k) {
			miss := y.At(i, target) - intercept - value
			sums[k] += h.Weight(i) * miss * miss
		}
	}
	return sums
}
