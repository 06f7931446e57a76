package design

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A distancePanel holds some steps of variants, with their missing calls rounded, as a simd.DistanceTile reads them.
type distancePanel interface {
	// sizes returns the variants in a step, the steps in the panel, and how many variants should share a weight.
	sizes() (width, depth, group int)
	// load replaces the panel's contents. Each step has from one to width variants, and a weight.
	load(t team.Team, steps [][]int, weights []uint64)
	// compare fills a tile for the rows from first on and those of a strip.
	compare(tile *simd.DistanceTile, first, strip int)
}

func (c *Calls) quickestPanel() distancePanel {
	if simd.PairsAreQuicker() {
		return &pairPanel{calls: c}
	}
	return &planePanel{calls: c}
}

func (c *Calls) strips() int { return (c.rows + simd.DistanceStrip - 1) / simd.DistanceStrip }

// subtractDistances subtracts half of the weighted squared distances between the rows, with their
// missing calls rounded, from the lower triangle of gram. It leaves the weights as it has rounded them.
func (c *Calls) subtractDistances(t team.Team, panel distancePanel, terms []int, weights []float64, gram linalg.Dense) {
	width, depth, group := panel.sizes()
	tiles := make([]simd.DistanceTile, t.Workers()) // on a stack they would straddle cache lines
	for _, class := range classify(terms, weights) {
		var steps [][]int
		var stepWeights []uint64
		eachGroup(class.shares, group, func(members []share, weight uint64) {
			variants := make([]int, len(members))
			for k, member := range members {
				variants[k] = member.term
			}
			for step := range slices.Chunk(variants, width) {
				steps, stepWeights = append(steps, step), append(stepWeights, weight)
			}
		})
		for first := 0; first < len(steps) && t.Err() == nil; first += depth {
			t.Progress("comparing genotypes", float64(first)/float64(len(steps)))
			end := min(first+depth, len(steps))
			panel.load(t, steps[first:end], stepWeights[first:end])
			// The last strips have the most rows before them, so they go first.
			t.Each(c.strips(), func(worker, piece int) {
				addDistances(panel, &tiles[worker], c.strips()-1-piece, -class.unit/2, gram)
			})
		}
	}
}

// addDistances adds alpha times the panel's distances to one strip of rows of the lower triangle.
func addDistances(panel distancePanel, tile *simd.DistanceTile, strip int, alpha float64, gram linalg.Dense) {
	const width = simd.DistanceStrip
	for other := range strip + 1 {
		for first := strip * width; first < min((strip+1)*width, gram.Rows); first += simd.DistanceRows {
			panel.compare(tile, first, other)
			for i := first; i < min(first+simd.DistanceRows, gram.Rows); i++ {
				out := gram.Row(i)[other*width : min((other+1)*width, i+1)]
				simd.Axpy(alpha, tile.Sums[(i-first)*width:][:len(out)], out)
			}
		}
	}
}
