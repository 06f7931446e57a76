package tune

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// MergeRepeats makes one weighted row of each set of rows that are equal in
// terms and targets. Where the rows can be fitted exactly, such repeats would
// make the noise look like zero. The fit at any λ stays the same.
//
// It returns held itself if no row repeats, or if rows with equal terms differ
// in a target, for then the noise shows.
func MergeRepeats(t team.Team, held *design.Held) *design.Held {
	y := held.Response(new(linalg.Dense))
	targets := y.Column(0)
	slices.Sort(targets)
	if len(slices.Compact(targets)) == y.Rows {
		return held
	}
	var kept []int
	weights := make([]float64, y.Rows)
	for i, first := range firstEquals(t, held.X) {
		if !slices.Equal(y.Row(i), y.Row(first)) {
			return held
		}
		if weights[first] += held.Weight(i); first == i {
			kept = append(kept, i)
		}
	}
	if len(kept) == y.Rows {
		return held
	}
	merged := *held.Subset(t, kept)
	merged.W = slices.DeleteFunc(weights, func(w float64) bool { return w == 0 })
	return &merged
}

// RepeatsWarning is the warning that goes with merging repeated rows.
func RepeatsWarning(count int) string {
	return fmt.Sprintf("rows that repeat an earlier row exactly: %d; the model can fit every row, "+
		"so λ was chosen with each set of equal rows as one weighted row", count)
}

// firstEquals returns, for each row, the first row that equals it. Only rows
// that agree in a random combination of their terms are compared.
func firstEquals(t team.Team, x design.Matrix) []int {
	rows, terms := x.Dims()
	means, squares := x.Spread(t, nil)
	random, probe := rand.New(rand.NewPCG(1, 2)), linalg.New(1, terms)
	for j := range probe.Data {
		if size := math.Abs(means[j]) + math.Sqrt(squares[j]); size > 0 {
			probe.Data[j] = random.NormFloat64() / size
		}
	}
	prints := linalg.New(1, rows)
	x.Mul(t, probe, prints)
	slack := 1e-13 * math.Sqrt(float64(terms)) * (1 + simd.MaxAbs(prints.Data))
	first, order := make([]int, rows), make([]int, rows)
	for i := range first {
		first[i], order[i] = i, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(prints.Data[a], prints.Data[b]) })
	one, other := linalg.New(1, terms), linalg.New(1, terms)
	for start, end := 0, 1; start < rows; start, end = end, end+1 {
		for end < rows && prints.Data[order[end]]-prints.Data[order[end-1]] <= slack {
			end++
		}
		run := order[start:end]
		slices.Sort(run)
		for k, i := range run {
			for _, earlier := range run[:k] {
				if first[earlier] == earlier && slices.Equal(x.Rows(i, 1, one).Row(0), x.Rows(earlier, 1, other).Row(0)) {
					first[i] = earlier
					break
				}
			}
		}
	}
	return first
}
