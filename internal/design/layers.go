package design

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ridge/ridge/internal/simd"
)

// A share is a term and a weight, in whole units.
type share struct {
	term   int
	weight uint64
}

// A weightClass is some terms whose weights are multiples of one unit.
type weightClass struct {
	unit   float64
	shares []share
}

// classify rounds the weights of the terms to 41 bits or more, and sorts them into classes. Equal weights are not changed.
func classify(terms []int, weights []float64) []weightClass {
	const largest = 1<<simd.WeightBits - 1
	terms = slices.Clone(terms)
	slices.SortFunc(terms, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	var classes []weightClass
	for len(terms) > 0 && weights[terms[0]] > 0 {
		top := weights[terms[0]]
		class := weightClass{unit: top / largest}
		for ; len(terms) > 0 && weights[terms[0]] >= top/16; terms = terms[1:] {
			units := math.Round(weights[terms[0]] / top * largest)
			weights[terms[0]] = units / largest * top
			class.shares = append(class.shares, share{terms[0], uint64(units)})
		}
		classes = append(classes, class)
	}
	return classes
}

// eachGroup uses up some shares, as sums of weights that groups of about the given size have in common.
//
// A layer sorts the shares, cuts them into narrow groups, and takes each group's
// least weight from its members. That shrinks what is left by about the number
// of groups, so a few layers serve any weights, and one serves equal weights.
func eachGroup(shares []share, size int, visit func(members []share, weight uint64)) {
	for len(shares) > 0 {
		slices.SortFunc(shares, func(a, b share) int { return cmp.Compare(a.weight, b.weight) })
		width := layerWidth(shares, size)
		for rest := shares; len(rest) > 0; {
			members, least := rest[:groupLength(rest, size, width)], rest[0].weight
			visit(members, least)
			for k := range members {
				members[k].weight -= least
			}
			rest = rest[len(members):]
		}
		shares = slices.DeleteFunc(shares, func(s share) bool { return s.weight == 0 })
	}
}

// groupLength returns how many of the sorted shares the first group takes: those
// within width of the first, but no more than size unless they are equal.
func groupLength(sorted []share, size int, width uint64) int {
	within := func(width uint64) int {
		return sort.Search(len(sorted), func(k int) bool { return sorted[k].weight-sorted[0].weight > width })
	}
	return max(min(within(width), size), within(0))
}

// layerWidth returns the least width at which most groups are full, or 0 if finishing at once costs no more than two such layers.
func layerWidth(sorted []share, size int) uint64 {
	fits := func(width uint64, groups int) bool {
		rest := sorted
		for ; groups > 0 && len(rest) > 0; groups-- {
			rest = rest[groupLength(rest, size, width):]
		}
		return len(rest) == 0
	}
	groups := len(sorted)/size*17/16 + 8
	if fits(0, 2*groups) {
		return 0
	}
	low, high := uint64(0), uint64(1)<<simd.WeightBits
	for high-low > max(1, low/64) {
		if middle := (low + high) / 2; fits(middle, groups) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}
