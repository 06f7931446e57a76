package spectrum

import (
	"errors"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/team"
)

// Products is a least-squares problem as cross products about its centre, in a penalty's basis.
type Products struct {
	Rows   int64
	Centre Centre
	Basis  *penalty.Basis
	XX     linalg.Dense // both triangles
	YX     linalg.Dense // targets × coordinates
	YY     []float64
}

// Decompose finds the spectrum by an eigendecomposition. That is quick, but
// errs in proportion to the spectrum's Condition.
func (s *Products) Decompose(t team.Team) (*Primal, error) {
	free, size := s.Basis.Free, s.Basis.Size
	count := size - free
	work := s.XX.Clone()
	lower, coupling, schur := work.View(0, 0, free, free), work.View(free, 0, count, free), work.View(free, free, count, count)
	p := &Primal{Spectrum: Spectrum{Rows: s.Rows, Fixed: free + s.Centre.fixed()}, Centre: s.Centre}
	for i := range count {
		p.Top = max(p.Top, schur.At(i, i))
	}
	unpenalised, err := Factorise(t, lower)
	if pivot := new(linalg.PivotError); errors.As(err, &pivot) {
		return nil, ErrDependent
	} else if err != nil {
		return nil, err
	}
	lower = unpenalised.Lower()
	linalg.SolveTriangular(t, linalg.Right, linalg.Transposed, lower, coupling)
	linalg.Syrk(t, -1, coupling, linalg.AsIs, 1, schur)
	var vectors linalg.Dense
	if p.Values, vectors, err = linalg.SymEigen(t, schur); err != nil {
		return nil, err
	}
	if count > 0 {
		p.Top = max(p.Top, slices.Max(p.Values))
	}
	spanned := int(s.Rows) - p.Fixed
	for j, e := range p.Values {
		if e <= resolution*p.Top || j < count-spanned {
			p.Values[j] = 0
		}
	}
	if unpenalised.Condition > 1e6 {
		p.Top = math.Inf(1) // nothing that rests on so poor a factor can be trusted
	}
	directions := orthogonalise(t, lower, coupling, vectors)
	p.Basis, p.loads = s.Basis.Push(t, directions), linalg.Product(t, s.YX, linalg.AsIs, directions, linalg.Transposed)
	p.finish(s.YY)
	return p, t.Err()
}

// orthogonalise returns all the directions in a penalty's basis. The
// unpenalised coordinates have the cross products lower·lowerᵀ, and
// coupling·lowerᵀ with the others. Each of the vectors gains the unpenalised
// part that makes it orthogonal to them.
func orthogonalise(t team.Team, lower, coupling, vectors linalg.Dense) linalg.Dense {
	free := lower.Rows
	if free == 0 {
		return vectors
	}
	directions := linalg.New(free+vectors.Rows, free+vectors.Cols)
	for i := range free {
		directions.Set(i, i, 1)
	}
	linalg.Mul(t, -1, vectors, linalg.AsIs, coupling, linalg.AsIs, 0, directions.View(free, 0, vectors.Rows, free))
	linalg.SolveTriangular(t, linalg.Right, linalg.AsIs, lower, directions.View(0, 0, directions.Rows, free))
	directions.View(free, free, vectors.Rows, vectors.Cols).CopyFrom(vectors)
	return directions
}
