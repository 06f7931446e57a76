package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// panelDepth is how many rows or columns are made dense at a time: enough for
// a matrix product to run at full speed.
const panelDepth = 512

// inRuns cuts [0, n) into runs of the given length and hands them to the team.
func inRuns(t team.Team, n, length int, do func(first, count int)) {
	t.Each((n+length-1)/length, func(_, run int) { do(run*length, min(length, n-run*length)) })
}

// sumOfRuns sets sum to the total of what add gives for each run of [0, n).
// add starts from zeros. The runs are few, none is shorter than least, and they
// are added in order, so the result does not depend on the number of workers.
func sumOfRuns(t team.Team, n, least int, sum []float64, add func(first, count int, sum []float64)) {
	const mostRuns = 16
	length := max(least, (n+mostRuns-1)/mostRuns, 1)
	clear(sum)
	if n <= length {
		add(0, n, sum)
		return
	}
	scratch := partialSums.get()
	defer partialSums.put(scratch)
	partial := scratch.Resized((n+length-1)/length, len(sum))
	*scratch = partial
	inRuns(t, n, length, func(first, count int) {
		own := partial.Row(first / length)
		clear(own)
		add(first, count, own)
	})
	inRuns(t, len(sum), 1<<13, func(first, count int) {
		for run := range partial.Rows {
			simd.Axpy(1, partial.Row(run)[first:first+count], sum[first:first+count])
		}
	})
}

var partialSums pool[linalg.Dense]

// scaledTerms returns the terms whose factor is not 0.
func scaledTerms(factor []float64) []int {
	terms := make([]int, 0, len(factor))
	for j, f := range factor {
		if f != 0 {
			terms = append(terms, j)
		}
	}
	return terms
}

// eachColumnPanel expands the given terms of x a panel at a time, with a term in each row.
func eachColumnPanel(t team.Team, x Matrix, terms []int, visit func(first int, panel linalg.Dense)) {
	rows, _ := x.Dims()
	const mostNumbers = 1 << 23
	depth := max(min(panelDepth, mostNumbers/max(rows, 1)), 16)
	all := linalg.New(min(depth, len(terms)), rows)
	for first := 0; first < len(terms) && t.Err() == nil; first += depth {
		panel := all.View(0, 0, min(depth, len(terms)-first), rows)
		share := (panel.Rows + t.Workers() - 1) / t.Workers()
		inRuns(t, panel.Rows, share, func(k, count int) {
			x.Columns(terms[first+k:first+k+count], panel.View(k, 0, count, rows))
		})
		visit(first, panel)
	}
}

// addColumnsToGram adds the given terms' share of the Gram matrix to the lower triangle of gram.
func addColumnsToGram(t team.Team, x Matrix, terms []int, centre, factor []float64, gram linalg.Dense) {
	eachColumnPanel(t, x, terms, func(first int, panel linalg.Dense) {
		t.Each(panel.Rows, func(_, k int) {
			j, column := terms[first+k], panel.Row(k)
			for i, v := range column {
				column[i] = (v - centre[j]) * factor[j]
			}
		})
		linalg.Syrk(t, 1, panel, linalg.Transposed, 1, gram)
	})
}

// crossByRows is Matrix.Cross by way of dense panels of rows.
func crossByRows(t team.Team, x Matrix, centre, w []float64) linalg.Dense {
	rows, terms := x.Dims()
	cross, roots := linalg.New(terms, terms), squareRoots(w)
	all := linalg.New(min(panelDepth, rows), terms)
	for first := 0; first < rows && t.Err() == nil; first += panelDepth {
		panel := all.View(0, 0, min(panelDepth, rows-first), terms)
		inRuns(t, panel.Rows, 128, func(i, count int) { copyRows(x, first+i, panel.View(i, 0, count, terms)) })
		linalg.Cross(t, panel, centre, nil, window(roots, first, panel.Rows), cross)
	}
	linalg.Mirror(t, cross)
	return cross
}

// copyRows fills out with the rows of x from first on.
func copyRows(x Matrix, first int, out linalg.Dense) {
	if rows := x.Rows(first, out.Rows, out); len(out.Data) > 0 && &rows.Data[0] != &out.Data[0] {
		out.CopyFrom(rows)
	}
}

// squareRoots returns the roots of w, or nil for nil.
func squareRoots(w []float64) []float64 {
	if w == nil {
		return nil
	}
	roots := make([]float64, len(w))
	simd.Sqrt(roots, w)
	return roots
}

// weightOf returns the weight of row i, where w may be nil.
func weightOf(w []float64, i int) float64 {
	if w == nil {
		return 1
	}
	return w[i]
}

// totalWeight returns Σw over the given number of rows, where w may be nil.
func totalWeight(w []float64, rows int) float64 {
	if w == nil {
		return float64(rows)
	}
	return simd.Sum(w)
}

// sequence returns 0, 1, …, n−1.
func sequence(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
