// Package linalg is the dense linear algebra: blocked, multi-threaded products
// and factorisations of row-major matrices. No result depends on the number of workers.
package linalg

// Float is an element type.
type Float interface{ float32 | float64 }

// Matrix is a view of a row-major matrix: element (i, j) is Data[i*Stride+j].
type Matrix[T Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// Dense is a matrix in double precision.
type Dense = Matrix[float64]

// New returns a matrix of zeros.
func New(rows, cols int) Dense { return Of(rows, cols, Make[float64](rows*cols)) }

// Of returns the matrix whose rows lie one after another in data.
func Of[T Float](rows, cols int, data []T) Matrix[T] {
	return Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Resized returns a matrix of the given shape that reuses m's memory if it is
// large enough. Its contents are undefined.
func (m Matrix[T]) Resized(rows, cols int) Matrix[T] {
	if cap(m.Data) < rows*cols {
		return Of(rows, cols, Make[T](rows*cols))
	}
	return Of(rows, cols, m.Data)
}

// At returns element (i, j).
func (m Matrix[T]) At(i, j int) T { return m.Data[i*m.Stride+j] }

// Set stores element (i, j).
func (m Matrix[T]) Set(i, j int, v T) { m.Data[i*m.Stride+j] = v }

// Row returns row i, sharing memory with m.
func (m Matrix[T]) Row(i int) []T {
	if m.Cols == 0 {
		return nil
	}
	return m.Data[i*m.Stride : i*m.Stride+m.Cols]
}

// Column returns a copy of column j.
func (m Matrix[T]) Column(j int) []T {
	column := make([]T, m.Rows)
	for i := range column {
		column[i] = m.At(i, j)
	}
	return column
}

// View returns the rows × cols block whose corner is (i, j), sharing memory with m.
func (m Matrix[T]) View(i, j, rows, cols int) Matrix[T] {
	if i < 0 || j < 0 || rows < 0 || cols < 0 || i+rows > m.Rows || j+cols > m.Cols {
		panic("linalg: view outside the matrix")
	}
	if rows == 0 || cols == 0 {
		return Matrix[T]{Rows: rows, Cols: cols, Stride: m.Stride}
	}
	start := i*m.Stride + j
	return Matrix[T]{Rows: rows, Cols: cols, Stride: m.Stride, Data: m.Data[start : start+(rows-1)*m.Stride+cols]}
}

// CopyFrom overwrites m with src, which has the same shape.
func (m Matrix[T]) CopyFrom(src Matrix[T]) {
	for i := range m.Rows {
		copy(m.Row(i), src.Row(i))
	}
}

// Clone returns a copy with no gaps between its rows.
func (m Matrix[T]) Clone() Matrix[T] {
	clone := Matrix[T]{}.Resized(m.Rows, m.Cols)
	clone.CopyFrom(m)
	return clone
}

// Zero sets every element to 0.
func (m Matrix[T]) Zero() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}
