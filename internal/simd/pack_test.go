package simd

import "testing"

func testPacking[T Float](t *testing.T, rows, cols int) {
	stride := max(rows, cols) + 3
	src, wide := smallIntegers[T](rows*cols, 1).inner, smallIntegers[float64](rows*cols, 1).inner
	got, want := smallIntegers[T](stride*stride, 2), smallIntegers[T](stride*stride, 2)

	CopyBlock(got.inner, stride, src, cols, rows, cols)
	copyBlockGo(&want.inner[0], stride, &src[0], cols, rows, cols)
	sameNumbers(t, "CopyBlock", got.all, want.all)

	Transpose(got.inner, stride, src, cols, rows, cols)
	transposeGo(&want.inner[0], stride, &src[0], cols, rows, cols)
	sameNumbers(t, "Transpose", got.all, want.all)

	weights, centre, scale := smallIntegers[float64](rows, 3).inner, smallIntegers[float64](cols, 4).inner, smallIntegers[float64](cols, 5).inner
	gotSums, wantSums := smallIntegers[float64](cols, 6), smallIntegers[float64](cols, 6)
	Standardize(got.inner, stride, wide, cols, weights, centre, scale, gotSums.inner)
	standardizeGo(&want.inner[0], stride, &wide[0], cols, weights, &centre[0], &scale[0], &wantSums.inner[0], cols)
	sameNumbers(t, "Standardize", got.all, want.all)
	sameNumbers(t, "Standardize's sums", gotSums.all, wantSums.all)
}

func TestPackingMatchesTwins(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, rows := range []int{1, 8, 19} {
			for _, cols := range lengths[1:16] {
				testPacking[float32](t, rows, cols)
				testPacking[float64](t, rows, cols)
			}
		}
	})
}
