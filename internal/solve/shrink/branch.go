package shrink

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A tree finds the best subset of each size by branch and bound, after
// Furnival and Wilson, Technometrics 16(4), 1974.
//
// A node is a subset whose terms are either kept for good or still open. Its
// children each drop one open term, keep the more useful ones, and leave the
// less useful open. Dropping a term never lowers the RSS, which bounds a whole branch.
type tree struct {
	team team.Team
	xx   linalg.Dense // with a unit diagonal
	xy   []float64    // for a target of unit length

	smallest, largest int       // the sizes wanted
	best              []float64 // the least RSS yet of each size
	winners           []subset
	nodes             []node // scratch for each depth
	work              float64
	err               error
}

// A subset has a bit for each term.
type subset uint64

func (s subset) terms() (terms []int) {
	for ; s != 0; s &= s - 1 {
		terms = append(terms, bits.TrailingZeros64(uint64(s)))
	}
	return terms
}

// A node holds what least squares on a subset says of its open terms, in order from the most useful.
type node struct {
	subset
	rss     float64
	open    []int
	slopes  []float64
	rises   []float64 // in the RSS, if the term alone is dropped
	inverse []float64 // the open terms' block of the inverse of xx; lower triangle
	order   []int     // scratch
}

const (
	// jitter lets dependent terms be inverted. It moves an RSS by about the rounding that it already has.
	jitter = 1e-15
	// Dropping a term whose variance is inflated more than this would cancel too many digits.
	mostInflation = 1e5
	// mostWork is about half a minute of multiply-adds.
	mostWork = 3e10
)

var errTooHard = errors.New("the search for the best subset is too long, as many subsets fit almost equally well; " +
	"give --size, use fewer terms, or use the lasso (--l1-ratio 1)")

// searchableSize returns the largest size that can be sought in a few seconds
// among terms that outnumber the rows. Every subset with as many terms as rows
// fits exactly, so bounds nothing, and each one on the way to that size must be inverted.
func searchableSize(terms, rows int) int {
	excess, work := max(terms-rows, 0), inversionWork(terms)
	for size := 1; size <= terms; size++ {
		if work *= float64(size+excess) / float64(size); work > mostWork/3 {
			return size - 1
		}
	}
	return terms
}

func inversionWork(terms int) float64 { return float64(terms*terms*terms + 5000) }

// bestSubsets returns, for each size from smallest to largest, the subset with the least RSS.
func bestSubsets(t team.Team, xx linalg.Dense, xy []float64, smallest, largest int) ([]subset, error) {
	terms := len(xy)
	tr := &tree{
		team: t, xx: xx, xy: xy, smallest: smallest, largest: largest,
		best: slices.Repeat([]float64{math.Inf(1)}, terms+1), winners: make([]subset, terms+1), nodes: make([]node, terms+2),
	}
	for depth := range tr.nodes {
		n, room := &tr.nodes[depth], max(terms-depth, 0)
		n.open, n.order, n.slopes, n.rises = make([]int, room), make([]int, room), make([]float64, room), make([]float64, room)
		n.inverse = make([]float64, room*room)
	}
	tr.best[0] = 1
	all := subset(1<<terms - 1)
	root := &tr.nodes[0]
	tr.invert(root, all, all.terms())
	if tr.err == nil {
		tr.seed(root.open)
		tr.explore(0)
	}
	return tr.winners[smallest : largest+1], tr.err
}

func (tr *tree) record(s subset, rss float64) {
	if size := bits.OnesCount64(uint64(s)); rss < tr.best[size] {
		tr.best[size], tr.winners[size] = rss, s
	}
}

// factorise returns the Cholesky factor L of some terms' products, and L⁻¹xy.
func (tr *tree) factorise(terms []int) (l, z linalg.Dense) {
	l, z = linalg.New(len(terms), len(terms)), linalg.New(1, len(terms))
	for shift := jitter; ; shift *= 10 {
		for a, j := range terms {
			for b, k := range terms[:a+1] {
				l.Set(a, b, tr.xx.At(j, k))
			}
			l.Set(a, a, 1+shift)
			z.Data[a] = tr.xy[j]
		}
		if linalg.Cholesky(tr.team, l) == nil || shift > 1 {
			break
		}
	}
	linalg.SolveTriangular(tr.team, linalg.Right, linalg.Transposed, l, z)
	return l, z
}

// seed records the leading subsets of an order, which gives the search good bounds from the start.
func (tr *tree) seed(order []int) {
	_, z := tr.factorise(order)
	s, rss := subset(0), 1.0
	for a, j := range order {
		s, rss = s|1<<j, rss-z.Data[a]*z.Data[a]
		tr.record(s, rss)
	}
}

// invert fills a node from the cross products themselves.
func (tr *tree) invert(n *node, s subset, open []int) {
	kept := s
	for _, j := range open {
		kept &^= 1 << j
	}
	l, z := tr.factorise(append(kept.terms(), open...))
	count, first := len(open), l.Rows-len(open)
	corner := l.View(first, first, count, count).Clone()
	linalg.InvertTriangular(tr.team, corner)
	inverse := linalg.Product(tr.team, corner, linalg.Transposed, corner, linalg.AsIs)
	slopes := linalg.Product(tr.team, z.View(0, first, 1, count), linalg.AsIs, corner, linalg.AsIs).Data
	n.subset, n.rss = s, 1-simd.SumSquares(z.Data)
	n.rank(count, func(a int) float64 { return slopes[a] * slopes[a] / inverse.At(a, a) })
	for a, from := range n.order {
		n.open[a], n.slopes[a] = open[from], slopes[from]
		for b, other := range n.order[:a+1] {
			n.inverse[a*count+b] = inverse.At(from, other)
		}
	}
	tr.work += inversionWork(l.Rows)
}

// rank sizes a node for its open terms and sorts them by their rises, leaving in order where each came from.
func (n *node) rank(count int, rise func(a int) float64) {
	n.open, n.order, n.slopes, n.rises = n.open[:count], n.order[:count], n.slopes[:count], n.rises[:count]
	for a := range count {
		r, at := rise(a), a
		for ; at > 0 && n.rises[at-1] < r; at-- {
			n.rises[at], n.order[at] = n.rises[at-1], n.order[at-1]
		}
		n.rises[at], n.order[at] = r, a
	}
}

// explore visits the children of the node at a depth, those likeliest to hold good subsets first.
func (tr *tree) explore(depth int) {
	n, child := &tr.nodes[depth], &tr.nodes[depth+1]
	count, size := len(n.open), bits.OnesCount64(uint64(n.subset))-1
	for i := count - 1; i >= 0 && tr.err == nil; i-- {
		s, rss := n.subset&^(1<<n.open[i]), n.rss+n.rises[i]
		tr.record(s, rss)
		left := count - 1 - i
		if size-left > tr.largest || left == 0 || size <= tr.smallest || rss >= tr.best[max(size-left, tr.smallest)] {
			continue
		}
		if n.inverse[i*count+i] > mostInflation {
			tr.invert(child, s, n.open[i+1:])
		} else if child.subset, child.rss = s, rss; !tr.drop(n, i, child) {
			continue
		}
		if tr.err = tr.team.Err(); tr.work > mostWork {
			tr.err = errTooHard
		}
		tr.explore(depth + 1)
	}
}

// drop fills the child of n without open term i, unless no subset below that child can be the best.
func (tr *tree) drop(n *node, i int, child *node) bool {
	stride, first := len(n.open), i+1
	count, inverse := stride-first, n.inverse
	pivot := 1 / inverse[i*stride+i]
	var column, slopes [mostSubsetTerms]float64
	for a := range count {
		column[a] = inverse[(first+a)*stride+i]
		slopes[a] = n.slopes[first+a] - column[a]*pivot*n.slopes[i]
	}
	child.rank(count, func(a int) float64 {
		return slopes[a] * slopes[a] / (inverse[(first+a)*(stride+1)] - column[a]*column[a]*pivot)
	})
	if tr.work += float64(8*count + 50); !tr.promising(child) {
		return false
	}
	for a, from := range child.order {
		child.open[a], child.slopes[a] = n.open[first+from], slopes[from]
		row, share := child.inverse[a*count:][:a+1], column[from]*pivot
		for b, other := range child.order[:a+1] {
			row[b] = inverse[(first+max(from, other))*stride+first+min(from, other)] - share*column[other]
		}
	}
	tr.work += float64(count * count)
	return true
}

// promising reports whether dropping open terms could beat the best of some
// size. To drop d of them raises the RSS by at least the d-th smallest rise.
func (tr *tree) promising(n *node) bool {
	size, count := bits.OnesCount64(uint64(n.subset)), len(n.open)
	for d := max(size-tr.largest, 1); d <= min(count, size-tr.smallest); d++ {
		if n.rss+n.rises[count-d] < tr.best[size-d] {
			return true
		}
	}
	return false
}
