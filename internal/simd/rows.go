package simd

import "unsafe"

// rowGroup is the number of rows that the kernels here take at once.
const rowGroup = 4

// DotRows sets outᵢ = Σⱼ a[i*stride+j]·xⱼ.
func DotRows[T Float](out, a []T, stride int, x []T) {
	clear(out)
	if len(x) == 0 {
		return
	}
	i := 0
	for ; i+rowGroup <= len(out); i += rowGroup {
		dotRows(&out[i], corner(a[i*stride:], stride, rowGroup, len(x)), stride, x)
	}
	for ; i < len(out); i++ {
		out[i] = Dot(x, a[i*stride:])
	}
}

// AddRows adds Σᵢ factorsᵢ·a[i*stride+j] to yⱼ.
func AddRows[T Float](y, a []T, stride int, factors []T) {
	if len(y) == 0 {
		return
	}
	i := 0
	for ; i+rowGroup <= len(factors); i += rowGroup {
		addRows(y, corner(a[i*stride:], stride, rowGroup, len(y)), stride, &factors[i])
	}
	for ; i < len(factors); i++ {
		axpy(factors[i], fit(a[i*stride:], y), y)
	}
}

// AddSymmetricRows adds to y the share of A·x that comes from rows [first, end)
// of the lower triangle of the symmetric matrix A, reading each element once.
func AddSymmetricRows(y, a []float64, stride, first, end int, x []float64) {
	x, y = x[:end], y[:end]
	for i := first; i < end; i += rowGroup {
		rows, done := min(rowGroup, end-i), 0
		if rows == rowGroup {
			dotAndAddRows(&y[i], corner(a[i*stride:], stride, rows, i+rows), stride, x[:i], y[:i], &x[i])
			done = i
		}
		for r := i; r < i+rows; r++ {
			row := a[r*stride+done : r*stride+r]
			sum := a[r*stride+r] * x[r]
			if done < i {
				sum += dot(row, x)
				axpy(x[r], row, y)
			} else {
				for j, v := range row {
					sum += v * x[i+j]
					y[i+j] += v * x[r]
				}
			}
			y[r] += sum
		}
	}
}

// dotRowsGo adds to out. On arm64, dot and axpy are still vector kernels.
func dotRowsGo[T Float](out, a *T, stride int, x []T) {
	for i := range rowGroup {
		*at(out, i) += dot(x, unsafe.Slice(at(a, i*stride), len(x)))
	}
}

func addRowsGo[T Float](y []T, a *T, stride int, factors *T) {
	for i := range rowGroup {
		axpy(*at(factors, i), unsafe.Slice(at(a, i*stride), len(y)), y)
	}
}

func dotAndAddRowsGo[T Float](out, a *T, stride int, x, y []T, factors *T) {
	dotRowsGo(out, a, stride, x)
	addRowsGo(y, a, stride, factors)
}
