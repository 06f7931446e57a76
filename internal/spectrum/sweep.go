package spectrum

import (
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A sweep forms Σⱼ uᵢⱼ·zₖⱼ·sharesₗⱼ for every row i, target k and λ l, as matrix
// products. The shares lie between 0 and 1.
//
// For many targets that is nearly all the work of leaving rows out, so the
// sweep does less of it. The shares change smoothly with λ, and are combinations
// of a few patterns whose sizes fall quickly. It multiplies by the patterns in
// place of the shares, and by the small ones in single precision, which
// leaves each sum right to ten digits of the target's size.
type sweep struct {
	z, shares linalg.Dense

	mix, patterns linalg.Dense // shares ≈ mix·patterns; empty where that does not pay
	large         int          // the patterns that need double precision
	z32           linalg.Matrix[float32]
}

const (
	manyTargets  = 16
	smallPattern = 1e-3
	leastPattern = 2e-10
	// Rounding is magnified by 1/(1 − h), so patterns serve only where that is modest.
	leastSlack = 0.01
	batch      = 1024 // the order of each matrix product
)

// newSweep returns a sweep; exact forbids patterns.
func newSweep(z, shares linalg.Dense, exact bool) *sweep {
	s := &sweep{z: z, shares: shares}
	if exact || z.Rows < manyTargets || shares.Cols == 0 {
		return s
	}
	for k := range z.Rows {
		if size := simd.MaxAbs(z.Row(k)); size != 0 && math.Abs(math.Log10(size)) > 20 {
			return s // outside the range of single precision
		}
	}
	s.findPatterns()
	s.z32 = s.z32.Resized(z.Rows, z.Cols)
	simd.Convert(s.z32.Data, z.Data)
	return s
}

// findPatterns orthogonalises the rows of shares, always taking the one that has the most left.
func (s *sweep) findPatterns() {
	left, mix, sizes := s.shares.Clone(), linalg.New(s.shares.Rows, s.shares.Rows), make([]float64, s.shares.Rows)
	var patterns []float64
	count := 0
	for ; count < left.Rows; count++ {
		for l := range sizes {
			sizes[l] = simd.MaxAbs(left.Row(l))
		}
		largest := slices.Max(sizes)
		if largest <= leastPattern {
			break
		} else if largest > smallPattern {
			s.large++
		}
		pattern := slices.Clone(left.Row(slices.Index(sizes, largest)))
		for l := range left.Rows {
			mix.Set(l, count, simd.Dot(left.Row(l), pattern)/simd.SumSquares(pattern))
			simd.Axpy(-mix.At(l, count), pattern, left.Row(l))
		}
		patterns = append(patterns, pattern...)
	}
	s.mix, s.patterns = mix.View(0, 0, mix.Rows, count), linalg.Of(count, left.Cols, patterns)
}

// A sweeper holds the scratch memory of one user of a sweep.
type sweeper struct {
	*sweep
	double scratch[float64]
	single scratch[float32]
	parts  []linalg.Dense // each worker's products with the patterns, and then with the shares
}

type scratch[T linalg.Float] struct{ scaled, products linalg.Matrix[T] }

// A visitor is given the sums of a run of rows for one target and λ, and may change them.
// Calls for one target and λ come in the order of the rows and never overlap.
type visitor func(target, l, firstRow int, sums []float64)

// each visits every sum. slack is the rows' smallest 1 − h.
func (s *sweeper) each(t team.Team, u linalg.Dense, slack float64, visit visitor) {
	if s.patterns.Rows == 0 || slack < leastSlack {
		s.eachExactly(t, u, visit)
		return
	}
	const run = 128
	for first := 0; first < u.Rows; first += run {
		s.eachByPatterns(t, u.View(first, 0, min(run, u.Rows-first), u.Cols), func(target, l, _ int, sums []float64) {
			visit(target, l, first, sums)
		})
	}
}

func (s *sweeper) eachExactly(t team.Team, u linalg.Dense, visit visitor) {
	pairs, lambdas, work := s.z.Rows*s.shares.Rows, s.shares.Rows, &s.double
	for first := 0; first < pairs; first += batch {
		count := min(batch, pairs-first)
		work.scaled, work.products = work.scaled.Resized(count, u.Cols), work.products.Resized(count, u.Rows)
		for i := range count {
			simd.MulElem(work.scaled.Row(i), s.z.Row((first+i)/lambdas), s.shares.Row((first+i)%lambdas))
		}
		linalg.Mul(t, 1, work.scaled, linalg.AsIs, u, linalg.Transposed, 0, work.products)
		t.Each(count, func(_, i int) { visit((first+i)/lambdas, (first+i)%lambdas, 0, work.products.Row(i)) })
	}
}

func (s *sweeper) eachByPatterns(t team.Team, u linalg.Dense, visit visitor) {
	count := s.patterns.Rows
	s.double.scale(t, u, s.patterns.View(0, 0, s.large, u.Cols))
	s.single.scale(t, u, s.patterns.View(s.large, 0, count-s.large, u.Cols))
	s.parts = slices.Grow(s.parts, t.Workers())[:t.Workers()]
	for first := 0; first < s.z.Rows; first += batch {
		targets := min(batch, s.z.Rows-first)
		s.double.multiply(t, s.z.View(first, 0, targets, u.Cols))
		s.single.multiply(t, s.z32.View(first, 0, targets, u.Cols))
		t.Each(targets, func(worker, k int) {
			part := s.parts[worker].Resized(count+s.mix.Rows, u.Rows)
			s.parts[worker] = part
			split := copy(part.Data, s.double.products.Row(k))
			simd.Convert(part.Data[split:count*u.Rows], s.single.products.Row(k))
			sums := part.View(count, 0, s.mix.Rows, u.Rows)
			linalg.Mul(t.Solo(), 1, s.mix, linalg.AsIs, part.View(0, 0, count, u.Rows), linalg.AsIs, 0, sums)
			for l := range sums.Rows {
				visit(first+k, l, 0, sums.Row(l))
			}
		})
	}
}

// scale stacks u times each pattern.
func (s *scratch[T]) scale(t team.Team, u, patterns linalg.Dense) {
	s.scaled = s.scaled.Resized(patterns.Rows*u.Rows, u.Cols)
	t.Each(patterns.Rows, func(_, k int) {
		row := make([]float64, u.Cols)
		for i := range u.Rows {
			simd.MulElem(row, u.Row(i), patterns.Row(k))
			simd.Convert(s.scaled.Row(k*u.Rows+i), row)
		}
	})
}

func (s *scratch[T]) multiply(t team.Team, z linalg.Matrix[T]) {
	s.products = s.products.Resized(z.Rows, s.scaled.Rows)
	linalg.Mul(t, 1, z, linalg.AsIs, s.scaled, linalg.Transposed, 0, s.products)
}
