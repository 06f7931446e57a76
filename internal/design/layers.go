package design

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A weightGroup is some terms that share a weight.
type weightGroup struct {
	weight float64
	terms  []int
}

const (
	// weightTolerance is the relative error left in a weight. It moves a term's scale by half as much.
	weightTolerance = 0x1p-42
	// groupSize is how many terms a group must have, on average, to be worth its conversion from integers.
	groupSize = 160
	// weightRange is the largest ratio between weights that share a group. The smaller is reached by cancellation.
	weightRange = 64
)

// layerWeights writes the weight of each of the terms as a sum of weights that
// it shares with many others. It returns the groups, and replaces each weight by that sum.
func layerWeights(terms []int, weights []float64) []weightGroup {
	all := make([]remainder, len(terms))
	for k, j := range terms {
		all[k] = remainder{j, weights[j]}
	}
	sortRemainders(all)
	var groups []weightGroup
	for len(all) > 0 {
		alike := within(all, (weightRange-1)*all[0].left)
		groups, all = appendLayers(groups, all[:alike], weights), all[alike:]
	}
	return groups
}

// appendLayers uses up some sorted remainders. A layer cuts them into a few
// narrow groups and takes each group's midpoint away from its members, which
// shrinks them by about the number of groups. Equal weights take one layer.
func appendLayers(groups []weightGroup, pending []remainder, weights []float64) []weightGroup {
	for ; len(pending) > 0; sortRemainders(pending) {
		width := narrowestWidth(pending, max(len(pending)/groupSize, 16))
		for rest := pending; len(rest) > 0; {
			members := rest[:within(rest, width)]
			group := weightGroup{members[0].left/2 + members[len(members)-1].left/2, make([]int, len(members))}
			for k := range members {
				group.terms[k] = members[k].term
				members[k].left -= group.weight
			}
			groups, rest = append(groups, group), rest[len(members):]
		}
		pending = slices.DeleteFunc(pending, func(r remainder) bool {
			if math.Abs(r.left) > weightTolerance*weights[r.term] {
				return false
			}
			weights[r.term] -= r.left
			return true
		})
	}
	return groups
}

// A remainder is what is left of a term's weight.
type remainder struct {
	term int
	left float64
}

func sortRemainders(all []remainder) {
	slices.SortFunc(all, func(a, b remainder) int { return cmp.Compare(a.left, b.left) })
}

// within returns how many of the sorted remainders lie within width of the first.
func within(sorted []remainder, width float64) int {
	return 1 + sort.Search(len(sorted)-1, func(k int) bool { return sorted[k+1].left-sorted[0].left > width })
}

// narrowestWidth returns about the least width that cuts the sorted remainders into no more than the given number of groups.
func narrowestWidth(sorted []remainder, groups int) float64 {
	// Positive numbers are ordered as their bits are, so the search is over the exponent and the leading digits.
	const ignored = 44
	width := func(leading int) float64 { return math.Float64frombits(uint64(leading) << ignored) }
	return width(sort.Search(int(math.Float64bits(math.Inf(1))>>ignored), func(leading int) bool {
		rest := sorted
		for k := 0; k < groups && len(rest) > 0; k++ {
			rest = rest[within(rest, width(leading)):]
		}
		return len(rest) == 0
	}))
}
