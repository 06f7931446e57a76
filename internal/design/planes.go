package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// planeDepth keeps a strip in a core's cache.
const planeDepth = min(256, simd.MostPlaneSteps)

// A planePanel is a distancePanel of planes of bits.
type planePanel struct {
	calls   *Calls
	words   []uint64
	stride  int // from one band of rows to the next
	weights []uint64
}

func (*planePanel) sizes() (width, depth, group int) { return 64, planeDepth, 64 }

func (p *planePanel) load(t team.Team, steps [][]int, weights []uint64) {
	// An odd number of steps keeps the bands from competing for the same sets of the cache.
	p.stride, p.weights = (len(steps)|1)*simd.PlaneWords, weights
	if size := p.calls.strips() * simd.DistanceStrip / simd.DistanceRows * p.stride; len(p.words) < size {
		p.words = linalg.Make[uint64](size)
	}
	inRuns(t, len(steps), 8, func(first, count int) {
		blocks := make([][64]uint64, (p.calls.rows+31)/32)
		for step := first; step < first+count; step++ {
			p.pack(step, steps[step], blocks)
		}
	})
}

// pack turns the calls of each 32 rows, which lie along the variants' words, so that the variants lie along the rows' words.
func (p *planePanel) pack(step int, variants []int, blocks [][64]uint64) {
	if len(variants) < 64 {
		clear(blocks)
	}
	for k, j := range variants {
		var missingAs [4]uint64
		missingAs[p.calls.nearestCode(j)] = lowBits
		variant := p.calls.variant(j)
		for b := range blocks {
			word := p.calls.word(variant, 32*b)
			low, high := word&lowBits, word>>1&lowBits
			ones := high&^low | low&^high&missingAs[oneCopy]
			twos := lowBits &^ high &^ (low &^ missingAs[twoCopies])
			blocks[b][k] = ones | twos<<1
		}
	}
	for b := range blocks {
		transposeBits(&blocks[b])
		for band := range 32 / simd.DistanceRows {
			out := (*[simd.PlaneWords]uint64)(p.words[(b*32/simd.DistanceRows+band)*p.stride+step*simd.PlaneWords:])
			rows := (*[simd.PlaneWords]uint64)(blocks[b][band*simd.PlaneWords:])
			for i := range simd.DistanceRows {
				out[i], out[simd.DistanceRows+i] = rows[2*i], rows[2*i+1]
			}
		}
	}
}

// transposeBits swaps bit k of word i with bit i of word k, by swapping ever smaller corners.
func transposeBits(words *[64]uint64) {
	swapCorners(words, 32, 0x00000000ffffffff)
	swapCorners(words, 16, 0x0000ffff0000ffff)
	swapCorners(words, 8, 0x00ff00ff00ff00ff)
	swapCorners(words, 4, 0x0f0f0f0f0f0f0f0f)
	swapCorners(words, 2, 0x3333333333333333)
	swapCorners(words, 1, lowBits)
}

func swapCorners(words *[64]uint64, size uint, mask uint64) {
	for i := uint(0); i < 64; i = (i + size + 1) &^ size {
		swapped := (words[i]>>size ^ words[(i+size)%64]) & mask
		words[i] ^= swapped << size
		words[(i+size)%64] ^= swapped
	}
}

func (p *planePanel) compare(tile *simd.DistanceTile, first, strip int) {
	band := func(row int) []uint64 { return p.words[row/simd.DistanceRows*p.stride:] }
	tile.Planes(band(first), band(strip*simd.DistanceStrip), p.stride, p.weights)
}
