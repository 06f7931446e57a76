package design

import "github.com/ridge/ridge/internal/linalg"

// Entries returns the rows, in increasing order, at which a term of x may be
// other than 0, and its values there. Both are read-only. A sparse term costs
// nothing once the first has been asked for; any other is copied.
func Entries(x Matrix, term int) (rows []int32, values []float64) {
	switch x := x.(type) {
	case *sparse:
		return x.transposed().row(term)
	case beside:
		if term < x.split {
			return Entries(x.a, term)
		}
		return Entries(x.b, term-x.split)
	}
	count, _ := x.Dims()
	column := linalg.New(1, count)
	x.Columns([]int{term}, column)
	for i, value := range column.Data {
		if value != 0 {
			rows, values = append(rows, int32(i)), append(values, value)
		}
	}
	return rows, values
}
