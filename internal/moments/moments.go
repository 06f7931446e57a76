// Package moments reduces rows to their weighted means and centred cross
// products. Moments of parts add up, so threads, folds, files and machines are
// one mechanism.
package moments

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Moments summarises rows of terms x and targets y, the latter less any offset.
// A constant column has a sum of squares of exactly 0.
type Moments struct {
	Terms, Targets int
	Rows           int64
	Weight         float64 // Σw
	// The mean of a column, terms first, is Origin + Shift. The origin lies near
	// the mean, so the pair keeps the digits that a large mean would round away.
	Origin, Shift []float64
	XX            linalg.Dense // terms × terms: Σw(x − x̄)(x − x̄)ᵀ, in the lower triangle
	YX            linalg.Dense // targets × terms
	YY            []float64    // Σw(y − ȳ)² of each target
}

// New returns the moments of no rows.
func New(terms, targets int) *Moments {
	return &Moments{
		Terms: terms, Targets: targets,
		Origin: make([]float64, terms+targets), Shift: make([]float64, terms+targets),
		XX: linalg.New(terms, terms), YX: linalg.New(targets, terms), YY: make([]float64, targets),
	}
}

// Bytes returns about how much memory the moments of a design take.
func Bytes(terms, targets int) int64 { return 8 * int64(terms+4) * int64(terms+targets) }

// Means returns the mean of each term and of each target.
func (m *Moments) Means() (terms, targets []float64) {
	means := make([]float64, len(m.Origin))
	simd.Add(means, m.Origin, m.Shift)
	return means[:m.Terms:m.Terms], means[m.Terms:]
}

// Squares returns Σw(x − x̄)² for each term.
func (m *Moments) Squares() []float64 {
	squares := make([]float64, m.Terms)
	for j := range squares {
		squares[j] = m.XX.At(j, j)
	}
	return squares
}

// Merge adds the rows of other, by the update of Chan, Golub and LeVeque.
func (m *Moments) Merge(other *Moments) {
	if other.Rows == 0 {
		return
	}
	if m.Rows == 0 {
		m.copyFrom(other)
		return
	}
	gap := m.gapTo(other)
	total := m.Weight + other.Weight
	for j := range m.Terms {
		row := m.XX.Row(j)[:j+1]
		simd.Add(row, row, other.XX.Row(j)[:j+1])
	}
	for k := range m.Targets {
		simd.Add(m.YX.Row(k), m.YX.Row(k), other.YX.Row(k))
	}
	simd.Add(m.YY, m.YY, other.YY)
	m.addOuter(m.Weight/total*other.Weight, gap)
	if other.Weight > m.Weight {
		// Measure from the heavier part, whose origin is nearer the new mean.
		copy(m.Origin, other.Origin)
		copy(m.Shift, other.Shift)
		simd.Axpy(-m.Weight/total, gap, m.Shift)
	} else {
		simd.Axpy(other.Weight/total, gap, m.Shift)
	}
	m.Rows += other.Rows
	m.Weight = total
}

// copyFrom writes m without reading it, as reading fresh memory first costs a second page fault.
func (m *Moments) copyFrom(other *Moments) {
	m.Rows, m.Weight = other.Rows, other.Weight
	copy(m.Origin, other.Origin)
	copy(m.Shift, other.Shift)
	copy(m.YY, other.YY)
	m.YX.CopyFrom(other.YX)
	for j := range m.Terms {
		copy(m.XX.Row(j), other.XX.Row(j)[:j+1])
	}
}

// Sum returns the moments of all the rows of the parts, of which there is at least one.
func Sum(parts ...*Moments) *Moments {
	sum := New(parts[0].Terms, parts[0].Targets)
	for _, part := range parts {
		sum.Merge(part)
	}
	return sum
}

// gapTo returns other's means less m's.
func (m *Moments) gapTo(other *Moments) []float64 {
	gap := make([]float64, len(m.Origin))
	for j := range gap {
		gap[j] = (other.Origin[j] - m.Origin[j]) + (other.Shift[j] - m.Shift[j])
	}
	return gap
}

// addOuter adds weight·vvᵀ to the cross products; v holds terms, then targets.
func (m *Moments) addOuter(weight float64, v []float64) {
	for j := range m.Terms {
		simd.Axpy(weight*v[j], v[:j+1], m.XX.Row(j)[:j+1])
	}
	for k, y := range v[m.Terms:] {
		simd.Axpy(weight*y, v[:m.Terms], m.YX.Row(k))
		m.YY[k] += weight * y * y
	}
}

// Products returns the cross products that a fit sees: centred where it has an
// intercept, and about zero where it has none. xx is a copy with both triangles.
func (m *Moments) Products(intercept bool) (xx, yx linalg.Dense, yy []float64) {
	about := *m
	about.XX, about.YX, about.YY = m.XX.Clone(), m.YX.Clone(), slices.Clone(m.YY)
	if !intercept {
		about.addOuter(m.Weight, slices.Concat(m.Means()))
	}
	linalg.Mirror(solo, about.XX)
	return about.XX, about.YX, about.YY
}

// SquaredErrors returns Σw(y − b − xᵀβ)² over the rows, for one target and each
// row β of slopes with its intercept b. It is a difference of sums, so it loses
// the digits by which it falls below YY.
func (m *Moments) SquaredErrors(target int, intercepts []float64, slopes linalg.Dense) []float64 {
	xx, yx, yy := m.Products(true)
	termMeans, targetMeans := m.Means()
	spread := linalg.New(slopes.Rows, m.Terms)
	linalg.Mul(solo, 1, slopes, linalg.AsIs, xx, linalg.AsIs, 0, spread)
	sums := make([]float64, slopes.Rows)
	for i := range sums {
		beta := slopes.Row(i)
		bias := targetMeans[target] - intercepts[i] - simd.Dot(termMeans, beta)
		sums[i] = max(yy[target]-2*simd.Dot(yx.Row(target), beta)+simd.Dot(spread.Row(i), beta), 0) + m.Weight*bias*bias
	}
	return sums
}

// Select returns the moments of some of the terms and targets, in the order given.
func (m *Moments) Select(terms, targets []int) *Moments {
	s := New(len(terms), len(targets))
	s.Rows, s.Weight = m.Rows, m.Weight
	for a, i := range terms {
		s.Origin[a], s.Shift[a] = m.Origin[i], m.Shift[i]
		for b, j := range terms[:a+1] {
			s.XX.Set(a, b, m.XX.At(max(i, j), min(i, j)))
		}
	}
	for a, k := range targets {
		s.Origin[s.Terms+a], s.Shift[s.Terms+a], s.YY[a] = m.Origin[m.Terms+k], m.Shift[m.Terms+k], m.YY[k]
		for b, j := range terms {
			s.YX.Set(a, b, m.YX.At(k, j))
		}
	}
	return s
}

// Sums returns a function that gives the Sum of the parts that keep accepts.
// Sums of runs of parts are made once, so leaving out each of K parts in turn
// takes K√K merges and not K².
func Sums(parts []*Moments) func(keep func(part int) bool) *Moments {
	length := len(parts)
	var runs []*Moments
	if len(parts) > 16 {
		length = int(math.Sqrt(float64(len(parts))))
		for run := range slices.Chunk(parts, length) {
			runs = append(runs, Sum(run...))
		}
	}
	return func(keep func(part int) bool) *Moments {
		sum := New(parts[0].Terms, parts[0].Targets)
		for first := 0; first < len(parts); first += length {
			var kept []*Moments
			for part := first; part < min(first+length, len(parts)); part++ {
				if keep(part) {
					kept = append(kept, parts[part])
				}
			}
			if runs != nil && len(kept) == length {
				kept = runs[first/length:][:1]
			}
			for _, part := range kept {
				sum.Merge(part)
			}
		}
		return sum
	}
}

// Whiten restates the moments for the terms lower⁻¹·x, where lower is lower triangular.
func (m *Moments) Whiten(t team.Team, lower linalg.Dense) {
	linalg.Mirror(t, m.XX)
	linalg.SolveTriangular(t, linalg.Left, linalg.AsIs, lower, m.XX)
	for _, rows := range []linalg.Dense{m.XX, m.YX, linalg.RowVector(m.Origin[:m.Terms]), linalg.RowVector(m.Shift[:m.Terms])} {
		linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, lower, rows)
	}
}
