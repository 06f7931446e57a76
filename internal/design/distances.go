package design

import (
	"encoding/binary"
	"sync"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

const (
	// panelPairs is how many pairs of variants are unpacked at a time. Two strips of them stay in a core's cache.
	panelPairs = min(2048, simd.MostDistanceSteps)
	// stripBytes leaves a gap between strips, so that they do not compete for the same sets of the cache.
	stripBytes = (panelPairs + 1) * simd.DistanceStrip
	// noVariant completes the last pair of a group that has an odd number of variants.
	noVariant = -1
)

// A pairPanel is some pairs of variants in the layout of simd.DistanceTile.
type pairPanel struct {
	calls   *Calls
	pairs   [][2]int
	steps   []int     // the number of pairs in each group
	weights []float64 // of each group
	strips  []byte
	tiles   []simd.DistanceTile // one for each worker; on a stack they would straddle cache lines
}

// subtractDistances subtracts half of the weighted squared distances between the
// rows, with their missing calls rounded, from the lower triangle of gram.
func (c *Calls) subtractDistances(t team.Team, groups []weightGroup, gram linalg.Dense) {
	p := pairPanel{calls: c, tiles: make([]simd.DistanceTile, t.Workers())}
	p.strips = linalg.Make[byte](p.stripCount() * stripBytes)
	flush := func() {
		inRuns(t, len(p.pairs), 64, func(first, count int) {
			for step := first; step < first+count; step++ {
				p.unpack(step)
			}
		})
		p.addTo(t, gram)
		p.pairs, p.steps, p.weights = p.pairs[:0], p.steps[:0], p.weights[:0]
	}
	for g, group := range groups {
		for terms := group.terms; len(terms) > 0; {
			before := len(p.pairs)
			for ; len(terms) > 0 && len(p.pairs) < panelPairs; terms = terms[min(2, len(terms)):] {
				pair := [2]int{noVariant, noVariant}
				copy(pair[:], terms)
				p.pairs = append(p.pairs, pair)
			}
			p.steps, p.weights = append(p.steps, len(p.pairs)-before), append(p.weights, group.weight)
			if len(p.pairs) == panelPairs {
				flush()
				t.Progress("comparing genotypes", float64(g)/float64(len(groups)))
			}
		}
	}
	flush()
}

func (p *pairPanel) stripCount() int {
	return (p.calls.rows + simd.DistanceStrip - 1) / simd.DistanceStrip
}

// countsOfByte gives the counts of a byte's four calls, one in each byte of a
// word, for each code that a missing call may be rounded to.
var countsOfByte = sync.OnceValue(func() *[4][256]uint32 {
	var tables [4][256]uint32
	for nearest := range tables {
		counts := [4]uint32{twoCopies: 2, oneCopy: 1}
		counts[missingCall] = counts[nearest]
		for b := range 256 {
			for call := range 4 {
				tables[nearest][b] |= counts[b>>(2*call)&3] << (8 * call)
			}
		}
	}
	return &tables
})

// unpack writes one pair's bytes to every strip. Rows past the last stay valid, and are never used.
func (p *pairPanel) unpack(step int) {
	c, pair := p.calls, p.pairs[step]
	second, multiple := pair[1], uint32(simd.PairSecond)
	if second == noVariant {
		second, multiple = pair[0], 0
	}
	a, b := c.variant(pair[0]), c.variant(second)
	countsA, countsB := &countsOfByte()[c.nearestCode(pair[0])], &countsOfByte()[c.nearestCode(second)]
	const width = simd.DistanceStrip / 4
	for strip := range p.stripCount() {
		out := (*[simd.DistanceStrip]byte)(p.strips[strip*stripBytes+step*simd.DistanceStrip:])
		fromA := a[strip*width : min((strip+1)*width, len(a))]
		fromB := b[strip*width:][:len(fromA)]
		for k, calls := range fromA {
			binary.LittleEndian.PutUint32(out[k%width*4:], simd.PairFirst*countsA[calls]+multiple*countsB[fromB[k]])
		}
	}
}

// addTo compares each strip with itself and those before it, the strips with most work first.
func (p *pairPanel) addTo(t team.Team, gram linalg.Dense) {
	const width = simd.DistanceStrip
	t.Each(p.stripCount(), func(worker, piece int) {
		tile, strip := &p.tiles[worker], p.stripCount()-1-piece
		for other := range strip + 1 {
			for first := strip * width; first < min((strip+1)*width, gram.Rows); first += simd.DistanceRows {
				clear(tile.Sums[:])
				tile.Add(p.strips[strip*stripBytes+first%width:], p.strips[other*stripBytes:], p.steps, p.weights)
				for i := first; i < min(first+simd.DistanceRows, gram.Rows); i++ {
					out := gram.Row(i)[other*width : min((other+1)*width, i+1)]
					simd.Axpy(-0.5, tile.Sums[(i-first)*width:][:len(out)], out)
				}
			}
		}
	})
}
