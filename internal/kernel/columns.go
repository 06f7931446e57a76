package kernel

import (
	"math"
	"sync"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

var solo team.Team

// Columns turns scaled rows into columns: a kernel's value at each of some
// points, or random Fourier features. It is safe for concurrent use.
type Columns struct {
	count int
	// across has a column for each point. It is multiplied by each row, which is
	// first lengthened by its squared norm and a 1, or it is compared with each row by gap.
	across linalg.Dense
	gap    func(x float64, y, sums []float64)
	finish func(values, spare []float64)
	pool   sync.Pool // of *scratch
}

type scratch struct{ rows, spare linalg.Dense }

// Past this γ‖x‖², distances found from inner products would lose too many digits.
const productReach = 1e3

// At returns the columns of a kernel at some points.
func (f Function) At(points linalg.Dense) *Columns {
	f = f.Plain()
	c, terms := newColumns(points), points.Cols
	var longest float64
	for j := range points.Rows {
		longest = max(longest, simd.SumSquares(points.Row(j)))
	}
	exponential := func(values, _ []float64) {
		simd.Scale(-f.Gamma, values)
		simd.Exp(values, values)
	}
	switch {
	case !f.Stationary():
		c.finish = f.ofProducts
	case f.Kind == spec.RBF && f.Gamma*longest <= productReach:
		simd.Scale(2*f.Gamma, c.across.Data)
		for j := range points.Rows {
			c.across.Set(terms, j, -f.Gamma)
			c.across.Set(terms+1, j, -f.Gamma*simd.SumSquares(points.Row(j)))
		}
		c.finish = func(values, _ []float64) { simd.Exp(values, values) }
	case f.Kind == spec.RBF:
		c.gap, c.finish = simd.AddSquaredGaps, exponential
	case f.Kind == spec.Laplacian:
		c.gap, c.finish = simd.AddAbsoluteGaps, exponential
	default:
		curve := maternCurveOf(f.Nu)
		c.gap, c.finish = simd.AddSquaredGaps, func(values, spare []float64) {
			simd.Scale(1/(f.LengthScale*f.LengthScale), values)
			curve(values, spare)
		}
	}
	return c
}

// Waves returns the random Fourier features √(2/M)·cos(ωᵀx + phase), for each row ω of frequencies.
func Waves(frequencies linalg.Dense, phases []float64) *Columns {
	c := newColumns(frequencies)
	copy(c.across.Row(frequencies.Cols+1), phases)
	c.finish = func(values, _ []float64) {
		simd.Cos(values, values)
		simd.Scale(math.Sqrt(2/float64(c.count)), values)
	}
	return c
}

func newColumns(points linalg.Dense) *Columns {
	c := &Columns{count: points.Rows, across: linalg.New(points.Cols+2, points.Rows)}
	linalg.Transpose(solo, points, c.across.View(0, 0, points.Cols, points.Rows))
	c.pool.New = func() any { return new(scratch) }
	return c
}

// lastMatern keeps the last curve, since a search asks for one ν again and again.
var lastMatern struct {
	sync.Mutex
	nu    float64
	curve maternCurve
}

func maternCurveOf(nu float64) maternCurve {
	lastMatern.Lock()
	defer lastMatern.Unlock()
	if lastMatern.nu != nu {
		lastMatern.nu, lastMatern.curve = nu, newMaternCurve(nu)
	}
	return lastMatern.curve
}

// Count returns the number of columns.
func (c *Columns) Count() int { return c.count }

// The size of a tile, which stays in a core's cache while it is finished.
const (
	TileRows    = 96
	TileColumns = 512
)

// Fill sets out to the columns from first on, at the rows z. It uses one worker.
func (c *Columns) Fill(z linalg.Dense, first int, out linalg.Dense) {
	s := c.pool.Get().(*scratch)
	defer c.pool.Put(s)
	s.spare = s.spare.Resized(1, TileColumns)
	for i := 0; i < z.Rows; i += TileRows {
		rows := z.View(i, 0, min(TileRows, z.Rows-i), z.Cols)
		if c.gap == nil {
			rows = s.lengthen(rows)
		}
		for j := 0; j < out.Cols; j += TileColumns {
			width := min(TileColumns, out.Cols-j)
			c.fillTile(rows, c.across.View(0, first+j, c.across.Rows, width), out.View(i, j, rows.Rows, width), s.spare.Data[:width])
		}
	}
}

func (s *scratch) lengthen(z linalg.Dense) linalg.Dense {
	s.rows = s.rows.Resized(z.Rows, z.Cols+2)
	for i := range z.Rows {
		row := s.rows.Row(i)
		copy(row, z.Row(i))
		row[z.Cols], row[z.Cols+1] = min(simd.SumSquares(z.Row(i)), math.MaxFloat64), 1
	}
	return s.rows
}

func (c *Columns) fillTile(rows, across, out linalg.Dense, spare []float64) {
	if c.gap == nil {
		linalg.Mul(solo, 1, rows, linalg.AsIs, across, linalg.AsIs, 0, out)
	}
	for i := range out.Rows {
		values := out.Row(i)
		if c.gap != nil {
			clear(values)
			for k, x := range rows.Row(i) {
				c.gap(x, across.Row(k), values)
			}
		}
		c.finish(values, spare)
	}
}

// Matrix returns all the columns at the rows z.
func (c *Columns) Matrix(t team.Team, z linalg.Dense) linalg.Dense {
	out := linalg.New(z.Rows, c.count)
	EachTile(t, z.Rows, func(_, first, rows int) { c.Fill(z.View(first, 0, rows, z.Cols), 0, out.View(first, 0, rows, c.count)) })
	return out
}

// Combine sets out (fits × rows) to each row of coefficients times the columns
// at the rows z, without holding the columns.
func (c *Columns) Combine(t team.Team, z, coefficients, out linalg.Dense) {
	out.Zero()
	tiles := make([]linalg.Dense, t.Workers())
	EachTile(t, z.Rows, func(worker, first, rows int) {
		for j := 0; j < c.count; j += TileColumns {
			tile := tiles[worker].Resized(rows, min(TileColumns, c.count-j))
			tiles[worker] = tile
			c.Fill(z.View(first, 0, rows, z.Cols), j, tile)
			linalg.Mul(solo, 1, coefficients.View(0, j, out.Rows, tile.Cols), linalg.AsIs, tile, linalg.Transposed, 1, out.View(0, first, out.Rows, rows))
		}
	})
}

// EachTile shares out runs of TileRows rows.
func EachTile(t team.Team, rows int, do func(worker, first, count int)) {
	t.Each((rows+TileRows-1)/TileRows, func(worker, tile int) { do(worker, tile*TileRows, min(TileRows, rows-tile*TileRows)) })
}
