package simd

import "unsafe"

// CopyBlock sets dst[i*dstStride+j] = src[i*srcStride+j] for i < rows and j < cols. It suits narrow blocks.
func CopyBlock[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	if rows > 0 && cols > 0 {
		copyBlock(corner(dst, dstStride, rows, cols), dstStride, corner(src, srcStride, rows, cols), srcStride, rows, cols)
	}
}

// bandRows is the number of rows that transposeBand takes. Its columns are a multiple of four.
const bandRows = 8

// Transpose sets dst[j*dstStride+i] = src[i*srcStride+j] for i < rows and j < cols.
func Transpose[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	if rows == 0 || cols == 0 {
		return
	}
	to, from := corner(dst, dstStride, cols, rows), corner(src, srcStride, rows, cols)
	i, whole := 0, cols&^3
	for ; i+bandRows <= rows; i += bandRows {
		transposeBand(at(to, i), dstStride, at(from, i*srcStride), srcStride, whole)
	}
	if i > 0 && i < rows { // a last band overlaps the one before
		transposeBand(at(to, rows-bandRows), dstStride, at(from, (rows-bandRows)*srcStride), srcStride, whole)
		i = rows
	}
	if whole < cols {
		transposeGo(at(to, whole*dstStride), dstStride, at(from, whole), srcStride, i, cols-whole)
	}
	if i < rows {
		transposeGo(at(to, i), dstStride, at(from, i*srcStride), srcStride, rows-i, cols)
	}
}

// Standardize sets dst[i*dstStride+j] to zᵢⱼ = (src[i*srcStride+j] − centreⱼ)·scaleⱼ·weightsᵢ
// and adds Σᵢ weightsᵢ·zᵢⱼ to sumsⱼ. The lengths of weights and sums give the shape, which is not empty.
func Standardize[T Float](dst []T, dstStride int, src []float64, srcStride int, weights, centre, scale, sums []float64) {
	rows, cols := len(weights), len(sums)
	standardize(corner(dst, dstStride, rows, cols), dstStride, corner(src, srcStride, rows, cols), srcStride,
		weights, &fit(centre, sums)[0], &fit(scale, sums)[0], &sums[0], cols)
}

func copyBlockGo[T Float](dst *T, dstStride int, src *T, srcStride, rows, cols int) {
	for i := range rows {
		copy(unsafe.Slice(at(dst, i*dstStride), cols), unsafe.Slice(at(src, i*srcStride), cols))
	}
}

func transposeBandGo[T Float](dst *T, dstStride int, src *T, srcStride, cols int) {
	transposeGo(dst, dstStride, src, srcStride, bandRows, cols)
}

func transposeGo[T Float](dst *T, dstStride int, src *T, srcStride, rows, cols int) {
	for i := range rows {
		for j, v := range unsafe.Slice(at(src, i*srcStride), cols) {
			*at(dst, j*dstStride+i) = v
		}
	}
}

func standardizeGo[T Float](dst *T, dstStride int, src *float64, srcStride int, weights []float64, centre, scale, sums *float64, cols int) {
	for i, weight := range weights {
		for j, x := range unsafe.Slice(at(src, i*srcStride), cols) {
			z := (x - *at(centre, j)) * *at(scale, j) * weight
			*at(dst, i*dstStride+j) = T(z)
			*at(sums, j) += z * weight
		}
	}
}
