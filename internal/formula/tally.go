package formula

import (
	"slices"
	"strings"
)

// A Count says how much of the data has some spelling of a level.
type Count struct {
	Spelling string
	Rows     int64
	Weight   float64
}

// A tally counts a factor's spellings. One that serves part after part keeps
// their positions, so that a spelling is stored and matched to the total only once.
type tally struct {
	counts    []Count
	positions map[string]int32 // in counts
	met       []int32          // the positions that have rows, in the order of their first
	inTotal   []int32          // each position's in the total, counted from 1; 0 if not yet known
}

// position returns where a spelling is counted, making room for it if it is new.
func (t *tally) position(spelling string) int32 {
	position, ok := t.positions[spelling]
	if !ok {
		if t.positions == nil {
			t.positions = map[string]int32{}
		}
		position, spelling = int32(len(t.counts)), strings.Clone(spelling)
		t.positions[spelling] = position
		t.counts, t.inTotal = append(t.counts, Count{Spelling: spelling}), append(t.inTotal, 0)
	}
	return position
}

func (t *tally) add(position int32, rows int64, weight float64) {
	count := &t.counts[position]
	if count.Rows == 0 {
		t.met = append(t.met, position)
	}
	count.Rows += rows
	count.Weight += weight
}

// merge takes the counts out of a part's tally, which only ever goes into this one.
func (t *tally) merge(part *tally) {
	for _, position := range part.met {
		count := &part.counts[position]
		if part.inTotal[position] == 0 {
			part.inTotal[position] = t.position(count.Spelling) + 1
		}
		t.add(part.inTotal[position]-1, count.Rows, count.Weight)
		count.Rows, count.Weight = 0, 0
	}
	part.met = part.met[:0]
}

// found returns the counts of the spellings that have rows, in the order of their first.
func (t *tally) found() []Count {
	counts := slices.Grow([]Count(nil), len(t.met))
	for _, position := range t.met {
		counts = append(counts, t.counts[position])
	}
	return counts
}
