package simd

// Transpose sets dst[j*dstStride+i] = src[i*srcStride+j] for i < rows and j < cols.
func Transpose[T Float](dst []T, dstStride int, src []T, srcStride, rows, cols int) {
	for i := range rows {
		for j := range cols {
			dst[j*dstStride+i] = src[i*srcStride+j]
		}
	}
}
