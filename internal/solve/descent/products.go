package descent

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// OnProducts returns a solver for the loss βᵀ·xx·β − 2·xyᵀβ + yy. xx has both
// triangles and may be singular. The solver shares xx and xy and changes neither.
func OnProducts(t team.Team, xx linalg.Dense, xy []float64, yy float64, penalty Penalty) *Solver {
	return OnLoss(t, &products{xx, xy, slices.Clone(xy)}, len(xy), math.Sqrt(yy), penalty)
}

// products is a loss that keeps every gradient up to date.
type products struct {
	xx            linalg.Dense
	xy, gradients []float64
}

func (p *products) Curvature(j int) float64   { return p.xx.At(j, j) }
func (p *products) Gradient(j int) float64    { return p.gradients[j] }
func (p *products) Move(j int, delta float64) { simd.Axpy(-delta, p.xx.Row(j), p.gradients) }
func (p *products) Cost() float64             { return float64(len(p.xy)) }
func (p *products) restart()                  { copy(p.gradients, p.xy) }
func (p *products) crossCost() float64        { return 8 }

func (p *products) cross(rows, columns []int, out linalg.Dense) {
	for a, j := range rows {
		from, to := p.xx.Row(j), out.Row(a)
		for b, k := range columns {
			to[b] = from[k]
		}
	}
}
