package design

import (
	"encoding/binary"
	"sync"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// pairDepth keeps two strips in a core's cache.
const pairDepth = min(2048, simd.MostPairSteps)

// A pairPanel is a distancePanel of pairs of variants.
type pairPanel struct {
	calls   *Calls
	bytes   []byte
	stride  int       // from one strip to the next
	steps   []int     // in each run of one weight
	weights []float64 // of each run
}

// A group is long enough to be worth its conversion from integers, and twice fills the kernel's bytes.
func (*pairPanel) sizes() (width, depth, group int) { return 2, pairDepth, 124 }

func (p *pairPanel) load(t team.Team, steps [][]int, weights []uint64) {
	// An odd number of steps keeps the strips from competing for the same sets of the cache.
	p.stride, p.steps, p.weights = (len(steps)|1)*simd.DistanceStrip, p.steps[:0], p.weights[:0]
	if size := p.calls.strips() * p.stride; len(p.bytes) < size {
		p.bytes = linalg.Make[byte](size)
	}
	for step, weight := range weights {
		if step == 0 || weight != weights[step-1] {
			p.steps, p.weights = append(p.steps, 0), append(p.weights, float64(weight))
		}
		p.steps[len(p.steps)-1]++
	}
	inRuns(t, len(steps), 64, func(first, count int) {
		for step := first; step < first+count; step++ {
			p.pack(step, steps[step])
		}
	})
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

// pack writes one step of every strip. The bytes of rows past the last stay valid, and are never used.
func (p *pairPanel) pack(step int, variants []int) {
	c, first, last := p.calls, variants[0], variants[len(variants)-1]
	multiple := uint32(simd.PairSecond * (len(variants) - 1))
	a, b := c.variant(first), c.variant(last)
	countsA, countsB := &countsOfByte()[c.nearestCode(first)], &countsOfByte()[c.nearestCode(last)]
	const width = simd.DistanceStrip / 4
	for strip := range c.strips() {
		out := (*[simd.DistanceStrip]byte)(p.bytes[strip*p.stride+step*simd.DistanceStrip:])
		fromA := a[strip*width : min((strip+1)*width, len(a))]
		fromB := b[strip*width:][:len(fromA)]
		for k, calls := range fromA {
			binary.LittleEndian.PutUint32(out[k%width*4:], simd.PairFirst*countsA[calls]+multiple*countsB[fromB[k]])
		}
	}
}

func (p *pairPanel) compare(tile *simd.DistanceTile, first, strip int) {
	const width = simd.DistanceStrip
	tile.Pairs(p.bytes[first/width*p.stride+first%width:], p.bytes[strip*p.stride:], p.steps, p.weights)
}
