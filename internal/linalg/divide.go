package linalg

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// divideAndConquer returns the eigenvalues of a symmetric tridiagonal matrix in ascending order, and
// turns the basis into its eigenvectors. This is Cuppen's method: the matrix is two smaller ones plus
// a term of rank one, so its eigenvectors are combinations of theirs.
func divideAndConquer(t team.Team, diagonal, offDiagonal []float64, b *basis) ([]float64, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	if !simd.AllFinite(diagonal) || !simd.AllFinite(offDiagonal) {
		return nil, ErrNoConvergence
	}
	n := len(diagonal)
	d := division{basis: b, values: slices.Clone(diagonal), couplings: slices.Clone(offDiagonal),
		numbers: New(4, n), pairs: make([]eigenpair, 3*n)}
	exponent := exponentOf(max(simd.MaxAbs(diagonal), simd.MaxAbs(offDiagonal)))
	scaleByPowerOfTwo(-exponent, d.values)
	scaleByPowerOfTwo(-exponent, d.couplings)
	d.solve(t, 0, n)
	scaleByPowerOfTwo(exponent, d.values)
	if !simd.AllFinite(d.values) {
		return nil, ErrNoConvergence
	}
	return d.values, t.Err()
}

// A division is the state of the recursion. Each part uses only its own stretch of every array.
type division struct {
	basis             *basis
	values, couplings []float64
	numbers           Dense
	pairs             []eigenpair
}

// An eigenpair of one of the halves, on its way through a merge.
type eigenpair struct {
	value, z float64
	row      int  // of its vector in the basis
	support  half // where that vector is not zero
}

// A half is a part of a merge. The order is that in which vectors are grouped for multiplying.
type half int

const (
	firstHalf half = iota
	bothHalves
	secondHalf
)

// A merge joins [first, middle) and [middle, end).
type merge struct {
	first, middle, end int
	kept, deflated     []eigenpair // those that the rank-one term changes, and those that it leaves
	secular
}

func (d *division) solve(t team.Team, first, end int) {
	if end-first == 1 {
		d.basis.start(first)
	}
	if end-first < 2 {
		return
	}
	middle := (first + end) / 2
	coupling := d.couplings[middle-1]
	d.values[middle-1] -= math.Abs(coupling)
	d.values[middle] -= math.Abs(coupling)
	if t.Workers() > 1 && end-first >= 128 {
		share, bounds := team.New(t.Context(), (t.Workers()+1)/2, nil), [3]int{first, middle, end}
		t.Each(2, func(_, i int) { d.solve(share, bounds[i], bounds[i+1]) })
	} else {
		d.solve(t, first, middle)
		d.solve(t, middle, end)
	}
	if t.Err() != nil {
		return
	}
	m := merge{first: first, middle: middle, end: end, secular: secular{rho: 2 * math.Abs(coupling)}}
	d.deflate(&m, d.sortedPairs(&m, coupling))
	d.solveSecular(t, &m)
	d.basis.combine(t, &m)
	d.interleave(&m)
}

// sortedPairs merges the halves' eigenpairs, each with its element of the unit vector z of the rank-one term.
func (d *division) sortedPairs(m *merge, coupling float64) []eigenpair {
	pairs := d.pairs[3*m.first:][:m.end-m.first]
	i, j := m.first, m.middle
	for k := range pairs {
		if j == m.end || i < m.middle && d.values[i] <= d.values[j] {
			pairs[k] = eigenpair{d.values[i], d.basis.inner(m, i) / math.Sqrt2, i, firstHalf}
			i++
		} else {
			pairs[k] = eigenpair{d.values[j], d.basis.inner(m, j) / math.Copysign(math.Sqrt2, coupling), j, secondHalf}
			j++
		}
	}
	return pairs
}

// deflate sets aside the pairs whose z is negligible, or can be made so by rotating two with nearly equal values.
func (d *division) deflate(m *merge, pairs []eigenpair) {
	const smallestScale = 1e-30 // of a matrix of norm about 1; it keeps the secular equation within range
	n := len(pairs)
	tolerance := 8 * roundoff * max(math.Abs(pairs[0].value), math.Abs(pairs[n-1].value), m.rho, smallestScale)
	m.kept, m.deflated = d.pairs[3*m.first+n:][:0], d.pairs[3*m.first+2*n:][:0]
	for _, next := range pairs {
		if m.rho*math.Abs(next.z) <= tolerance {
			m.deflated = append(m.deflated, next)
			continue
		}
		if len(m.kept) > 0 {
			previous := m.kept[len(m.kept)-1]
			gap, squares := next.value-previous.value, next.z*next.z+previous.z*previous.z
			if math.Abs(gap*next.z*previous.z) <= tolerance*squares {
				norm := math.Sqrt(squares)
				c, s := next.z/norm, -previous.z/norm
				simd.Rotate(c, s, d.basis.row(m, previous.row), d.basis.row(m, next.row))
				previous.value, next.value, next.z = previous.value+gap*s*s, next.value-gap*s*s, norm
				if next.support != previous.support {
					next.support = bothHalves
				}
				m.kept, m.deflated = m.kept[:len(m.kept)-1], append(m.deflated, previous)
			}
		}
		m.kept = append(m.kept, next)
	}
	slices.SortStableFunc(m.deflated, func(a, b eigenpair) int { return cmp.Compare(a.value, b.value) })
}

// solveSecular finds the new eigenvalues, and then groups the kept pairs, with their poles and z, by support.
func (d *division) solveSecular(t team.Team, m *merge) {
	k := len(m.kept)
	array := func(i int) []float64 { return d.numbers.Row(i)[m.first:][:k] }
	m.poles, m.z, m.origins, m.offsets = array(0), array(1), array(2), array(3)
	for i, pair := range m.kept {
		m.poles[i], m.z[i] = pair.value, pair.z
	}
	m.solve(t)
	grouped := d.pairs[3*m.first:][:0]
	for support := firstHalf; support <= secondHalf; support++ {
		for i, pair := range m.kept {
			if pair.support == support {
				pair.z = m.z[i]
				grouped = append(grouped, pair)
			}
		}
	}
	m.kept = grouped
	for i, pair := range grouped {
		m.poles[i], m.z[i] = pair.value, pair.z
	}
}

// interleave puts the deflated pairs among the new ones, which lie at the start, in ascending order.
func (d *division) interleave(m *merge) {
	i, j := len(m.kept)-1, len(m.deflated)-1
	for to := m.end - 1; to >= m.first; to-- {
		if i < 0 || j >= 0 && m.deflated[j].value > m.origins[i]+m.offsets[i] {
			d.values[to] = m.deflated[j].value
			copy(d.basis.row(m, to), d.basis.saved(m).Row(len(m.kept)+j))
			j--
			continue
		}
		d.values[to] = m.origins[i] + m.offsets[i]
		if j >= 0 {
			copy(d.basis.row(m, to), d.basis.row(m, m.first+i))
		}
		i--
	}
}
