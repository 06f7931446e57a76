package formula

import (
	"maps"
	"math"
	"slices"
)

// sampleSize is about how many distinct values a sample keeps, where it cannot keep all.
const sampleSize = 4096

// A sample holds the distinct values of a column, or where they are too many,
// its extremes and the values of rows spread evenly through the table. Which
// rows those are does not depend on the column's units.
type sample struct {
	ranks     map[float64]uint64 // the least rank of a row with each value
	cutoff    uint64             // rows that rank higher are passed over
	low, high float64
}

func (s *sample) add(x float64, row int64) {
	if s.ranks == nil {
		*s = sample{ranks: map[float64]uint64{}, cutoff: math.MaxUint64, low: x, high: x}
	}
	if x < s.low {
		s.low = x
	} else if x > s.high {
		s.high = x
	}
	const golden = 0x9e3779b97f4a7c15 // 2⁶⁴/φ, whose multiples are as evenly spread as any
	rank := uint64(row) * golden
	if rank > s.cutoff {
		return
	}
	if least, ok := s.ranks[x]; !ok || rank < least {
		s.ranks[x] = rank
	}
	if len(s.ranks) > 2*sampleSize {
		s.thin()
	}
}

// thin keeps about half of the values.
func (s *sample) thin() {
	for len(s.ranks) > 3*sampleSize/2 {
		s.cutoff /= 2
		maps.DeleteFunc(s.ranks, func(_ float64, rank uint64) bool { return rank > s.cutoff })
	}
}

// sorted returns the distinct values in order.
func (s *sample) sorted() []float64 {
	values := slices.AppendSeq([]float64{s.low, s.high}, maps.Keys(s.ranks))
	slices.Sort(values)
	return slices.Compact(values)
}
