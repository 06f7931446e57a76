package descent

import (
	"github.com/ridge/ridge/internal/design"
)

// sparse is a loss whose moves touch only the rows at which a term is not 0.
// The centring that a move owes to every row is kept as one number.
type sparse struct {
	y       []float64
	columns []sparseColumn
	rows    []sparseRow
	weight  float64 // Σw
	shift   float64 // what to add to each row's residual
	cost    float64
}

type sparseColumn struct {
	rows            []int32
	values          []float64
	mean, curvature float64 // the mean is 0 without an intercept
}

// A sparseRow keeps a row's numbers together, so that they cost one cache miss.
type sparseRow struct{ residual, weight float64 }

func newSparse(rows Rows, weight float64) *sparse {
	// A scattered multiply-add takes about as long as this many in a vector.
	const scattered = 8
	count, terms := rows.X.Dims()
	s := &sparse{y: rows.Y, columns: make([]sparseColumn, terms), rows: make([]sparseRow, count), weight: weight}
	for i, w := range rows.W {
		s.rows[i].weight = w
	}
	for j := range s.columns {
		c := &s.columns[j]
		c.rows, c.values = design.Entries(rows.X, j)
		var sum, squares float64
		for e, i := range c.rows {
			w, v := rows.W[i], c.values[e]
			sum, squares = sum+w*v, squares+w*v*v
		}
		if rows.Intercept {
			c.mean = sum / weight
		}
		c.curvature = squares - c.mean*sum
		s.cost += 2 * scattered * float64(len(c.rows)) / float64(terms)
	}
	s.restart()
	return s
}

func (s *sparse) restart() {
	for i, y := range s.y {
		s.rows[i].residual = y
	}
	s.shift = 0
}

func (s *sparse) Curvature(j int) float64 { return s.columns[j].curvature }
func (s *sparse) Cost() float64           { return s.cost }

// Gradient need not centre the term, as the weighted residuals sum to 0.
func (s *sparse) Gradient(j int) float64 {
	c := &s.columns[j]
	values, rows := c.values[:len(c.rows)], s.rows
	var sum float64
	for e, i := range c.rows {
		row := &rows[i]
		sum += values[e] * row.weight * row.residual
	}
	return sum + s.shift*c.mean*s.weight
}

func (s *sparse) Move(j int, delta float64) {
	c := &s.columns[j]
	values, rows := c.values[:len(c.rows)], s.rows
	for e, i := range c.rows {
		rows[i].residual -= delta * values[e]
	}
	s.shift += delta * c.mean
}

func (s *sparse) residuals(out []float64) {
	for i, row := range s.rows {
		out[i] = row.residual + s.shift
	}
}
