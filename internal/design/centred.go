package design

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Centred returns a matrix y and a vector rest such that x − centre = y − rest
// in every row, and subtracting rest from products with y loses few digits.
// Only the terms that need it are centred in y, which is x itself if none does.
func Centred(t team.Team, x Matrix, centre []float64) (y Matrix, rest []float64) {
	return x.(stored).centred(t, centre)
}

// farFromZero is how many standard deviations a centre may be before subtracting it late loses too much.
const farFromZero = 16

func (d dense) centred(t team.Team, centre []float64) (Matrix, []float64) {
	_, squares := d.deviations(t, nil, centre)
	far := false
	for j, c := range centre {
		far = far || c*c > farFromZero*farFromZero*squares[j]/float64(d.x.Rows)
	}
	if !far {
		return d, centre
	}
	y := linalg.New(d.x.Rows, d.x.Cols)
	inRuns(t, y.Rows, d.runRows(), func(first, count int) {
		for i := first; i < first+count; i++ {
			simd.Sub(y.Row(i), d.x.Row(i), centre)
		}
	})
	return dense{y}, make([]float64, len(centre))
}

// centred fills in the columns that are nearly full. The mean of any other is at most a few deviations.
func (s *sparse) centred(t team.Team, centre []float64) (Matrix, []float64) {
	var full []int32
	rest := slices.Clone(centre)
	for j, count := range s.counts() {
		if count > s.rows-s.rows/8-1 && centre[j] != 0 {
			full, rest[j] = append(full, int32(j)), 0
		}
	}
	if full == nil {
		return s, centre
	}
	return s.rebuilt(t, s.rows, func(i int, indices []int32, values []float64) ([]int32, []float64) {
		from, numbers := s.row(i)
		k := 0
		for _, j := range full {
			for ; k < len(from) && from[k] < j; k++ {
				indices, values = append(indices, from[k]), append(values, numbers[k])
			}
			value := -centre[j]
			if k < len(from) && from[k] == j {
				value += numbers[k]
				k++
			}
			indices, values = append(indices, j), append(values, value)
		}
		return append(indices, from[k:]...), append(values, numbers[k:]...)
	}), rest
}

// centred moves the values that the codes stand for, which costs nothing.
func (c *Calls) centred(_ team.Team, centre []float64) (Matrix, []float64) {
	moved := *c
	moved.values = make([][4]float64, len(c.values))
	for j := range moved.values {
		moved.values[j] = c.standardised(j, centre[j], 1)
	}
	return &moved, make([]float64, len(centre))
}

func (s beside) centred(t team.Team, centre []float64) (Matrix, []float64) {
	a, restA := s.a.centred(t, centre[:s.split])
	b, restB := s.b.centred(t, centre[s.split:])
	return Beside(a, b), slices.Concat(restA, restB)
}
