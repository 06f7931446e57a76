package linalg

import (
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Cross adds ZᵀZ to the lower triangle of c, where zᵢⱼ = (xᵢⱼ − centreⱼ)·scaleⱼ·rootWeightsᵢ.
// Each of centre, scale and rootWeights may be nil. Z is rounded to T only after it is formed.
func Cross[T Float](t team.Team, x Dense, centre, scale, rootWeights []float64, c Matrix[T]) {
	CrossBeside(t, x, Dense{Rows: x.Rows}, centre, scale, rootWeights, c, nil)
}

// CrossBeside is Cross for the matrix [x y]; centre and scale cover the columns of both.
// Unless sums is nil it also adds Σᵢ rootWeightsᵢ·zᵢⱼ, the weighted sum of each centred and scaled column, to sums[j].
func CrossBeside[T Float](t team.Team, x, y Dense, centre, scale, rootWeights []float64, c Matrix[T], sums []float64) {
	n := x.Cols + y.Cols
	if c.Rows != n || c.Cols != n || y.Cols > 0 && y.Rows != x.Rows {
		panic("linalg: the shapes of a product do not match")
	}
	if n == 0 || x.Rows == 0 {
		return
	}
	defaults := borrow[float64](3 * n)
	defer defaults.release()
	z := standardized{x: x, y: y, weights: rootWeights,
		centre: orFilled(centre, defaults.data[:n], 0),
		scale:  orFilled(scale, defaults.data[n:2*n], 1),
		sums:   orFilled(sums, defaults.data[2*n:3*n], 0),
	}
	if shares(n*n, x.Rows) > 1 {
		crossByShares(t, z, c)
	} else {
		crossRows(t, z, 0, x.Rows, c)
	}
}

// orFilled returns given, or if that is nil, spare filled with a value.
func orFilled(given, spare []float64, value float64) []float64 {
	if given != nil {
		return given[:len(spare)]
	}
	for i := range spare {
		spare[i] = value
	}
	return spare
}

// standardized is the matrix Z of Cross, which exists only as packed panels.
type standardized struct {
	x, y                         Dense
	centre, scale, weights, sums []float64
}

func crossByShares[T Float](t team.Team, z standardized, c Matrix[T]) {
	n := c.Rows
	sums := New(shares(n*n, z.x.Rows), n)
	total := sumShares(t, n*n, z.x.Rows, func(share, first, end int, cross []T) {
		own := z
		own.sums = make([]float64, n)
		crossRows(t.Solo(), own, first, end, Of(n, n, cross))
		copy(sums.Row(share), own.sums)
	})
	product[T]{alpha: 1, beta: 1, c: c, lower: true}.finish(Of(n, n, total).Row)
	for share := range sums.Rows {
		simd.Add(z.sums, z.sums, sums.Row(share))
	}
}

// crossRows packs slabs of rows once, to serve as both factors.
func crossRows[T Float](t team.Team, z standardized, first, end int, c Matrix[T]) {
	n, width := c.Rows, simd.PanelWidth[T]()
	step := roundUp(evenStep(end-first, blockDepth), crossGroup)
	slab := step
	if t = staffed(t, n*n*(end-first)/2); t.Workers() > 1 {
		slab *= 4 // fewer meetings of the workers
	}
	memory := borrow[T](roundUp(n, width) * slab)
	defer memory.release()
	panels := factor[T]{simd.Packed(memory.data, slab), true}
	for i := first; i < end && t.Err() == nil; i += slab {
		rows := min(slab, end-i)
		if t.Workers() == 1 {
			z.pack(i, rows, 0, n, panels.Panels)
		} else {
			packStandardizedTogether(t, z, i, rows, panels.Panels)
		}
		product[T]{alpha: 1, beta: 1, a: panels, b: panels, depth: rows, c: c, lower: true}.byBlocks(t, step)
	}
}

func packStandardizedTogether[T Float](t team.Team, z standardized, firstRow, rows int, to simd.Panels[T]) {
	eachRange(t, len(z.sums), simd.PanelWidth[T](), func(first, end int) { z.pack(firstRow, rows, first, end, to) })
}

// crossGroup is the number of rows that are standardised at once.
const crossGroup = 16

var unitWeights = [crossGroup]float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}

// pack packs some rows of columns [first, end) of z.
func (z standardized) pack[T Float](firstRow, rows, first, end int, to simd.Panels[T]) {
	width := simd.PanelWidth[T]()
	for k := 0; k < rows; k += crossGroup {
		i, weights := firstRow+k, unitWeights[:min(crossGroup, rows-k)]
		if z.weights != nil {
			weights = z.weights[i : i+len(weights)]
		}
		for j, panel := first, first/width; j < end; {
			from, column := &z.x, j
			if j >= z.x.Cols {
				from, column = &z.y, j-z.x.Cols
			}
			lane := j - panel*width
			count := min(width-lane, from.Cols-column)
			simd.Standardize(to.Data[panel*to.Next+k*width+lane:], width, from.Data[i*from.Stride+column:], from.Stride,
				weights, z.centre[j:], z.scale[j:], z.sums[j:j+count])
			if j += count; lane+count == width {
				panel++
			}
		}
	}
}
