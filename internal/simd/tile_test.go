package simd

import (
	"fmt"
	"math"
	"testing"
)

// testTiles runs every shape of tile, on and off the diagonal, against the twin.
func testTiles[T Float](t *testing.T) {
	const depth, stride = 7, 53
	height, width := TileRows(), PanelWidth[T]()
	a, b := smallIntegers[T](height*depth, 1).inner, smallIntegers[T](depth*width, 2).inner
	for rows := 1; rows <= height; rows++ {
		for cols := 1; cols <= width; cols++ {
			for i, diagonal := range []int{1, min(1+height, width), width} {
				beta := T((rows + cols + i) % 3)
				got, want := smallIntegers[T](rows*stride, 3), smallIntegers[T](rows*stride, 3)
				if beta == 0 {
					got.inner[0], want.inner[0] = T(math.NaN()), T(math.NaN())
				}
				tile(rows, cols, diagonal, depth, &a[0], depth, 1, &b[0], width, &got.inner[0], stride, 3, beta, &a[0])
				tileGo(rows, cols, diagonal, depth, &a[0], depth, 1, &b[0], width, &want.inner[0], stride, 3, beta, nil)
				sameNumbers(t, fmt.Sprintf("tile %d×%d, diagonal %d, beta %v", rows, cols, diagonal, beta), got.all, want.all)
			}
		}
	}
}

// testSolvePanel recovers integers from their product with an integer triangle.
func testSolvePanel[T Float](t *testing.T) {
	const n = 19
	width := PanelWidth[T]()
	l, want := smallIntegers[T](n*n, 1).inner, smallIntegers[T](n*width, 2)
	for _, transposed := range []bool{false, true} {
		got := smallIntegers[T](n*width, 2)
		clear(got.inner)
		for i := range n {
			l[i*n+i] = 3
			for j := range i + 1 {
				to, from := i, j
				if transposed {
					to, from = j, i
				}
				axpyGo(l[i*n+j], want.inner[from*width:][:width], got.inner[to*width:])
			}
		}
		SolvePanel(l, n, n, transposed, got.inner)
		sameNumbers(t, "SolvePanel", got.all, want.all)
	}
}

func TestTileKernelsMatchTwins(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		testTiles[float32](t)
		testTiles[float64](t)
		testSolvePanel[float32](t)
		testSolvePanel[float64](t)
	})
}
