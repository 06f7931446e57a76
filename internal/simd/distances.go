package simd

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// Weighted squared distances between rows of allele counts come a tile at a
// time: DistanceRows rows against the DistanceStrip rows of a strip. The counts
// are laid out as planes of bits, or as pairs where PairsAreQuicker.
const (
	DistanceRows  = 8
	DistanceStrip = 128
)

// A DistanceTile holds the distances from each of its rows to each row of a strip.
type DistanceTile struct {
	Sums   [DistanceRows * DistanceStrip]float64
	counts [DistanceRows * DistanceStrip]uint16
}

var hasVectorBitCounts = cpu.X86.HasAVX512VPOPCNTDQ && cpu.X86.HasAVX512IFMA

// PairsAreQuicker reports whether this processor looks up bytes in vectors but does not count bits in them.
func PairsAreQuicker() bool { return Name() == "AVX2" || Name() == "AVX-512" && !hasVectorBitCounts }

// A step of planes is 64 variants of a band of DistanceRows rows: for each row
// a word that marks the counts of 1, and then for each a word that marks those of 2.
const (
	PlaneWords = 2 * DistanceRows
	// A weight must be below 2 to the power WeightBits, and MostPlaneSteps of them cannot overflow a sum.
	WeightBits     = 44
	MostPlaneSteps = 1 << (64 - 8 - WeightBits)
)

// Planes sets the sums, in which step k counts weights[k] times. left is the
// steps of one band. The bands of the strip right begin stride words apart.
func (t *DistanceTile) Planes(left, right []uint64, stride int, weights []uint64) {
	words := PlaneWords * len(weights)
	planeDistances(left[:words], right[:(DistanceStrip/DistanceRows-1)*stride+words], stride, weights, &t.Sums)
}

func planeDistancesGo(left, right []uint64, stride int, weights []uint64, sums *[1024]float64) {
	for band := range DistanceStrip / DistanceRows {
		var totals [DistanceRows][DistanceRows]uint64
		for step, weight := range weights {
			a, b := (*[PlaneWords]uint64)(left[step*PlaneWords:]), (*[PlaneWords]uint64)(right[band*stride+step*PlaneWords:])
			for i := range DistanceRows {
				for k := range DistanceRows {
					byOne := a[i] ^ b[k]
					byTwo := (a[DistanceRows+i] ^ b[DistanceRows+k]) &^ byOne
					totals[i][k] += weight * uint64(bits.OnesCount64(byOne)+4*bits.OnesCount64(byTwo))
				}
			}
		}
		for i := range totals {
			for k, total := range totals[i] {
				sums[i*DistanceStrip+band*DistanceRows+k] = float64(total)
			}
		}
	}
}

// A step of pairs is two variants of a strip. A row's counts a and b make the
// byte PairFirst·a + PairSecond·b. The nine bytes differ in their low four bits,
// which index a table of 16 distances, and by at least 2, so eight times the
// byte is where its own table lies.
const (
	PairFirst  = 3
	PairSecond = 9
	// MostPairSteps is the most steps that a group may have.
	MostPairSteps = 1<<16/8 - 1
)

var pairDistances = func() (tables [256]byte) {
	for left := range 9 {
		for right := range 9 {
			a, b := left%3-right%3, left/3-right/3
			tables[8*PairFirst*left+PairFirst*right&15] = byte(a*a + b*b)
		}
	}
	return tables
}()

// Pairs sets the sums. The strips left and right hold groups of steps: group g
// has steps[g] of them, at least one, and its distances count weights[g] times.
// The rows compared with right are those from the start of left.
func (t *DistanceTile) Pairs(left, right []byte, steps []int, weights []float64) {
	clear(t.Sums[:])
	total := 0
	for _, count := range steps {
		total += count
	}
	if total > 0 {
		left, right = left[:(total-1)*DistanceStrip+DistanceRows], right[:total*DistanceStrip]
		addPairDistances(left, right, steps, weights[:len(steps)], &pairDistances, &t.counts, &t.Sums)
	}
}

func addPairDistancesGo(left, right []byte, steps []int, weights []float64, tables *[256]byte, counts *[1024]uint16, sums *[1024]float64) {
	at := 0
	for g, count := range steps {
		clear(counts[:])
		for ; count > 0; count, at = count-1, at+DistanceStrip {
			for row, pair := range left[at : at+DistanceRows] {
				table, out := (*[16]byte)(tables[8*int(pair):]), (*[DistanceStrip]uint16)(counts[row*DistanceStrip:])
				for k, other := range (*[DistanceStrip]byte)(right[at:]) {
					out[k] += uint16(table[other&15])
				}
			}
		}
		for k, distance := range counts {
			sums[k] += weights[g] * float64(distance)
		}
	}
}
