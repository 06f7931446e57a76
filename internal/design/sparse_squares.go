package design

import (
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

func (s *sparse) Gram(t team.Team, centre, factor []float64) linalg.Dense {
	return gramOf(t, s, centre, factor)
}

// denseShare is the share of a row or column above which its outer product is quicker in dense arithmetic.
const denseShare = 1.0 / 8

// addGram treats the common terms as dense. For the rest, with S their scaled
// columns and c their scaled centres, ZZᵀ = SSᵀ − Sc·1ᵀ − 1·(Sc)ᵀ + cᵀc.
func (s *sparse) addGram(t team.Team, centre, factor []float64, gram linalg.Dense) {
	var common []int
	rare, c := slices.Clone(factor), make([]float64, s.terms)
	for _, j := range scaledTerms(factor) {
		if float64(s.counts()[j]) > denseShare*float64(s.rows) {
			common, rare[j] = append(common, j), 0
		}
	}
	addColumnsToGram(t, s, common, centre, factor, gram)

	simd.MulElem(c, centre, rare)
	half := simd.SumSquares(c) / 2
	simd.MulElem(c, c, rare)
	edge := make([]float64, s.rows)
	s.Mul(t, linalg.Of(1, s.terms, c), linalg.Of(1, s.rows, edge))
	byColumn := s.transposed()
	t.Each(s.rows, func(_, i int) {
		out := gram.Row(i)[:i+1]
		indices, values := s.row(i)
		for k, j := range indices {
			if f := rare[j]; f != 0 {
				byColumn.addLeading(int(j), values[k]*f*f, out)
			}
		}
		for k := range out {
			out[k] += (half - edge[i]) + (half - edge[k])
		}
	})
}

// addLeading adds alpha times the first len(out) columns of row i to out.
func (s *sparse) addLeading(i int, alpha float64, out []float64) {
	indices, values := s.row(i)
	for k, j := range indices {
		if int(j) >= len(out) {
			return
		}
		out[j] += alpha * values[k]
	}
}

// Cross uses ZᵀWZ = XᵀWX − c·mᵀ − m·cᵀ with m = XᵀW1 − c·Σw/2, once the nearly full columns are centred.
func (s *sparse) Cross(t team.Team, centre, w []float64) linalg.Dense {
	var pairs float64
	for i := range s.rows {
		length := float64(s.starts[i+1] - s.starts[i])
		pairs += length * length
	}
	if width := denseShare * float64(s.terms); pairs > width*width*float64(s.rows) {
		return crossByRows(t, s, centre, w)
	}
	y, c := s.centred(t, centre)
	cross, m := linalg.New(s.terms, s.terms), make([]float64, s.terms)
	// The rows of a band are visited at random, so it should stay in cache.
	band := s.rowsHolding(max(1<<18, s.terms*s.terms/32))
	for first := 0; first < s.rows; first += band {
		count := min(band, s.rows-first)
		y.(*sparse).band(first, count).addCross(t, window(w, first, count), cross, m)
	}
	simd.Axpy(-totalWeight(w, s.rows)/2, c, m)
	t.Each(s.terms, func(_, j int) {
		out := cross.Row(j)[:j+1]
		simd.Axpy(-c[j], m[:j+1], out)
		simd.Axpy(-m[j], c[:j+1], out)
	})
	linalg.Mirror(t, cross)
	return cross
}

// band returns a view of the rows [first, first+count).
func (s *sparse) band(first, count int) *sparse {
	return newSparse(count, s.terms, s.starts[first:first+count+1], s.indices, s.values)
}

// addCross adds XᵀWX to the lower triangle of cross, and XᵀW1 to sums.
func (s *sparse) addCross(t team.Team, w []float64, cross linalg.Dense, sums []float64) {
	byColumn := s.transposed()
	inRuns(t, s.terms, 8, func(first, count int) {
		for j := first; j < first+count; j++ {
			rows, values := byColumn.row(j)
			for k, i := range rows {
				weighted := values[k] * weightOf(w, int(i))
				sums[j] += weighted
				s.addLeading(int(i), weighted, cross.Row(j)[:j+1])
			}
		}
	})
}
