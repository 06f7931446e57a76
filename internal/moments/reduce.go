package moments

import (
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/team"
)

// Where one set of accumulators takes more than this, the workers share it and
// split each product, in place of each reading a part into a set of its own.
const sharedBytes = 16 << 20

// Of returns the moments of all the rows, in one pass.
func Of(t team.Team, d design.Data) (*Moments, error) {
	groups, err := ByGroup(t, d, 1, nil)
	if err != nil {
		return nil, err
	}
	return groups[0], nil
}

// ByGroup returns the moments of each group of rows, such as a fold, in one
// pass. groupOf may be nil for one group.
func ByGroup(t team.Team, d design.Data, groups int, groupOf func(o *design.Outcomes, i int) int) ([]*Moments, error) {
	return reduce(t, d, groups, groupOf, NewAccumulator)
}

type accumulatorMaker func(t team.Team, terms, targets int) *Accumulator

func reduce(t team.Team, d design.Data, groups int, groupOf func(*design.Outcomes, int) int, maker accumulatorMaker) ([]*Moments, error) {
	shape := d.Shape()
	if shape.Storage == design.SparseStorage {
		return ofSparse(t, d, groups, groupOf)
	}
	totals := make([]*Moments, groups)
	for g := range totals {
		totals[g] = New(shape.Terms, shape.Targets)
	}
	if int64(groups)*Bytes(shape.Terms, shape.Targets) > sharedBytes {
		return totals, reduceShared(t, d, totals, newSorter(t, shape, groups, groupOf, maker))
	}
	return totals, pass.Run(t, d.Parts(t), func() pass.Reducer[*design.Block] {
		s := newSorter(t.Solo(), shape, groups, groupOf, maker)
		return pass.Reducer[*design.Block]{Add: s.add, Flush: func() error { s.flushTo(totals); return nil }}
	})
}

func reduceShared(t team.Team, d design.Data, totals []*Moments, s *sorter) error {
	// Flushing now and then keeps the origin near the mean where the rows drift.
	const flushRows = 1 << 16
	rows := 0
	err := pass.Each(t, d.Parts(t), func(b *design.Block) error {
		if rows += b.X.Rows; rows > flushRows {
			s.flushTo(totals)
			rows = b.X.Rows
		}
		return s.add(b)
	})
	s.flushTo(totals)
	return err
}

// A sorter deals the rows of blocks to the accumulators of their groups.
type sorter struct {
	groupOf func(*design.Outcomes, int) int
	trays   []tray
	y       linalg.Dense
}

// A tray collects a group's rows until there are enough for a fast product.
type tray struct {
	*Accumulator
	x, y linalg.Dense
	w    []float64
	rows int
}

const trayRows = 128

func newSorter(t team.Team, shape design.Shape, groups int, groupOf func(*design.Outcomes, int) int, maker accumulatorMaker) *sorter {
	s := &sorter{groupOf: groupOf, trays: make([]tray, groups)}
	for g := range s.trays {
		s.trays[g].Accumulator = maker(t, shape.Terms, shape.Targets)
		if groupOf != nil {
			s.trays[g].x, s.trays[g].y = linalg.New(trayRows, shape.Terms), linalg.New(trayRows, shape.Targets)
		}
	}
	return s
}

func (s *sorter) add(b *design.Block) error {
	y := b.Response(&s.y)
	if s.groupOf == nil {
		s.trays[0].Add(b.X, y, b.W)
		return nil
	}
	for i := range b.X.Rows {
		tray := &s.trays[s.groupOf(&b.Outcomes, i)]
		copy(tray.x.Row(tray.rows), b.X.Row(i))
		copy(tray.y.Row(tray.rows), y.Row(i))
		if b.W != nil {
			tray.w = append(tray.w, b.W[i])
		}
		if tray.rows++; tray.rows == trayRows {
			tray.empty()
		}
	}
	return nil
}

func (t *tray) empty() {
	if t.rows > 0 {
		t.Add(t.x.View(0, 0, t.rows, t.x.Cols), t.y.View(0, 0, t.rows, t.y.Cols), t.w)
		t.rows, t.w = 0, t.w[:0]
	}
}

func (s *sorter) flushTo(totals []*Moments) {
	for g := range s.trays {
		s.trays[g].empty()
		s.trays[g].FlushTo(totals[g])
	}
}

// ofSparse computes moments in time that follows the matrix's stored values.
func ofSparse(t team.Team, d design.Data, groups int, groupOf func(*design.Outcomes, int) int) ([]*Moments, error) {
	totals := make([]*Moments, groups)
	add := func(g int, held *design.Held) {
		if m := ofHeld(t, held); totals[g] == nil {
			totals[g] = m
		} else {
			totals[g].Merge(m)
		}
	}
	err := design.EachBatch(t, d, func(held *design.Held) error {
		if groupOf == nil {
			add(0, held)
			return t.Err()
		}
		members := make([][]int, groups)
		for i := range held.Y.Rows {
			g := groupOf(&held.Outcomes, i)
			members[g] = append(members[g], i)
		}
		for g, rows := range members {
			add(g, held.Subset(t, rows))
		}
		return t.Err()
	})
	for g, m := range totals {
		if m == nil {
			totals[g] = New(d.Shape().Terms, d.Shape().Targets)
		}
	}
	return totals, err
}

func ofHeld(t team.Team, held *design.Held) *Moments {
	rows, terms := held.X.Dims()
	if rows == 0 {
		return New(terms, held.Y.Cols)
	}
	y := held.Response(new(linalg.Dense))
	termMeans, squares := held.X.Spread(t, held.W)
	targetMeans, yy := design.Dense(y).Spread(t, held.W)
	m := &Moments{
		Terms: terms, Targets: y.Cols, Rows: int64(rows), Weight: held.TotalWeight(),
		Origin: slices.Concat(termMeans, targetMeans), Shift: make([]float64, terms+y.Cols),
		XX: held.X.Cross(t, termMeans, held.W), YX: linalg.New(y.Cols, terms), YY: yy,
	}
	weighted := linalg.New(y.Cols, rows)
	for i := range rows {
		for k, mean := range targetMeans {
			weighted.Set(k, i, held.Weight(i)*(y.At(i, k)-mean))
		}
	}
	x, rest := design.Centred(t, held.X, termMeans)
	x.MulT(t, weighted, m.YX)
	for k := range y.Cols {
		simd.Axpy(-simd.Sum(weighted.Row(k)), rest, m.YX.Row(k))
	}
	for j, square := range squares {
		m.XX.Set(j, j, square)
	}
	return m
}
