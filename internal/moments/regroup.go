package moments

import (
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/team"
)

// Regroup returns the moments of other terms, each a sum of m's: term j is part
// of the term into[j], or of none for −1. A term without parts is 0 in every row.
func (m *Moments) Regroup(into []int, terms int) *Moments {
	r := New(terms, m.Targets)
	r.Rows, r.Weight = m.Rows, m.Weight
	copy(r.Origin[terms:], m.Origin[m.Terms:])
	copy(r.Shift[terms:], m.Shift[m.Terms:])
	copy(r.YY, m.YY)
	apart := make([]float64, terms) // the sums of squares of each term's parts
	for i, a := range into {
		if a < 0 {
			continue
		}
		r.Origin[a] += m.Origin[i]
		r.Shift[a] += m.Shift[i]
		for k := range m.Targets {
			r.YX.Row(k)[a] += m.YX.At(k, i)
		}
		row := m.XX.Row(i)
		for j, b := range into[:i] {
			if b == a {
				r.XX.Row(a)[a] += 2 * row[j]
			} else if b >= 0 {
				r.XX.Data[max(a, b)*r.XX.Stride+min(a, b)] += row[j]
			}
		}
		r.XX.Row(a)[a] += row[i]
		apart[a] += row[i]
	}
	for a, squares := range apart {
		if r.XX.At(a, a) < 1e-14*squares {
			r.makeConstant(a) // the parts add up to a constant, and what is left is rounding
		}
	}
	return r
}

func (m *Moments) makeConstant(term int) {
	for j := range m.Terms {
		m.XX.Set(max(term, j), min(term, j), 0)
	}
	for k := range m.Targets {
		m.YX.Set(k, term, 0)
	}
	m.Origin[term], m.Shift[term] = float64(float32(m.Origin[term]+m.Shift[term])), 0
}

// A Sorter gathers the moments of groups whose number is not known beforehand.
type Sorter struct {
	sorter
	team  team.Team
	shape design.Shape
}

// NewSorter returns a sorter whose products use the team. groupOf may be nil for one group.
func NewSorter(t team.Team, terms, targets int, groupOf func(o *design.Outcomes, i int) int) *Sorter {
	return &Sorter{sorter{groupOf: groupOf}, t, design.Shape{Terms: terms, Targets: targets}}
}

// Shares reports whether workers do better to share one sorter than to have one each.
func Shares(groups, terms, targets int) bool {
	return int64(groups)*Bytes(terms, targets) > sharedBytes
}

// Add takes in a block whose groups are all below the given number.
func (s *Sorter) Add(b *design.Block, groups int) error {
	if more := groups - len(s.trays); more > 0 {
		s.trays = append(s.trays, newSorter(s.team, s.shape, more, s.groupOf, NewAccumulator).trays...)
	}
	return s.add(b)
}

// Flush merges the rows of each group that has any into the moments that into gives for it.
func (s *Sorter) Flush(into func(group int) *Moments) {
	for g := range s.trays {
		tray := &s.trays[g]
		if tray.empty(); tray.sums.Rows > 0 {
			tray.FlushTo(into(g))
		}
	}
}
