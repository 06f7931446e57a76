package kernel

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// A point whose kernel column the landmarks already give to this share adds only rounding.
const leastPivot = 1e-11

// Landmarks picks up to count of the points for Nyström's approximation, and
// returns them with Cholesky's factor of their kernel matrix. Each is drawn in
// proportion to what the earlier ones leave unexplained of it. Proposals are made in
// blocks and thinned by rejection: Epperly, Tropp and Webber, "Embrace rejection:
// kernel matrix approximation by accelerated randomly pivoted Cholesky" (2024).
func (f Function) Landmarks(t team.Team, points linalg.Dense, count int, random *rand.Rand) (landmarks, lower linalg.Dense) {
	count = min(count, points.Rows)
	p := &pivoting{Function: f, team: t, points: points, random: random, factor: linalg.New(points.Rows, count)}
	for i := range points.Rows {
		p.left = append(p.left, f.Self(points.Row(i)))
	}
	p.floor = leastPivot * slices.Max(p.left)
	for len(p.chosen) < count && slices.Max(p.left) > p.floor && t.Err() == nil {
		p.extend(p.thin(p.propose(), count-len(p.chosen)))
	}
	rank := len(p.chosen)
	return pick(points, p.chosen), pick(p.factor.View(0, 0, points.Rows, rank), p.chosen)
}

type pivoting struct {
	Function
	team   team.Team
	points linalg.Dense
	random *rand.Rand
	factor linalg.Dense // points × landmarks; its product with its transpose approximates the kernel matrix
	left   []float64    // the diagonal that the approximation leaves
	floor  float64
	chosen []int
}

func pick(a linalg.Dense, rows []int) linalg.Dense {
	picked := linalg.New(len(rows), a.Cols)
	for k, i := range rows {
		copy(picked.Row(k), a.Row(i))
	}
	return picked
}

func (p *pivoting) propose() []int {
	totals, total := make([]float64, len(p.left)), 0.0
	for i, left := range p.left {
		if left > p.floor {
			total += left
		}
		totals[i] = total
	}
	proposals := make([]int, 128)
	for k := range proposals {
		proposals[k], _ = slices.BinarySearch(totals, total*(1-p.random.Float64()))
	}
	return proposals
}

// unexplained returns what the landmarks leave of the kernel between some rows and the points at.
func (p *pivoting) unexplained(rows, factor linalg.Dense, at []int) linalg.Dense {
	rest := p.At(pick(p.points, at)).Matrix(p.team, rows)
	linalg.Mul(p.team, -1, factor, linalg.AsIs, pick(p.found(), at), linalg.Transposed, 1, rest)
	return rest
}

func (p *pivoting) found() linalg.Dense { return p.factor.View(0, 0, p.factor.Rows, len(p.chosen)) }

// thin accepts each proposal with the chance that it would still have been
// drawn. It returns those accepted, and Cholesky's factor of what was unexplained among them.
func (p *pivoting) thin(proposals []int, most int) (accepted []int, lower linalg.Dense) {
	rest := p.unexplained(pick(p.points, proposals), pick(p.found(), proposals), proposals)
	var places []int
	for k, i := range proposals {
		pivot := rest.At(k, k)
		if pivot <= p.floor {
			p.left[i] = 0
		}
		if pivot <= p.floor || pivot < p.random.Float64()*p.left[i] || len(accepted) == most {
			continue
		}
		accepted, places = append(accepted, i), append(places, k)
		simd.Scale(1/math.Sqrt(pivot), rest.Row(k))
		for later := k + 1; later < rest.Rows; later++ {
			simd.Axpy(-rest.At(k, later), rest.Row(k), rest.Row(later))
		}
	}
	lower = linalg.New(len(places), len(places))
	for a, row := range places {
		for b, column := range places[:a+1] {
			lower.Set(a, b, rest.At(column, row))
		}
	}
	return accepted, lower
}

func (p *pivoting) extend(accepted []int, lower linalg.Dense) {
	if len(accepted) == 0 {
		return
	}
	columns := p.unexplained(p.points, p.found(), accepted)
	linalg.SolveTriangular(p.team, linalg.Right, linalg.Transposed, lower, columns)
	p.factor.View(0, len(p.chosen), columns.Rows, columns.Cols).CopyFrom(columns)
	for i := range p.left {
		p.left[i] -= simd.SumSquares(columns.Row(i))
	}
	for _, i := range accepted {
		p.left[i] = 0
	}
	p.chosen = append(p.chosen, accepted...)
}
