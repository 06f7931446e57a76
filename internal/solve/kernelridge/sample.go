package kernelridge

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/kernel"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/penalty"
	"github.com/ridge/ridge/internal/plan"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// A sample is some or all of a problem's rows in memory, with the scaling of all of them.
type sample struct {
	*plan.Problem // whose Data is held
	held          *design.Held
	repeats       int     // rows that were merged into others
	weight        float64 // of all the problem's rows
	scales        []float64
	scaling       kernel.Scaling
	z             linalg.Dense // the scaled rows
}

// holdAll takes every row for an exact fit, or refuses if that would not fit in memory.
func holdAll(p *plan.Problem) (*sample, error) {
	shape := p.Data.Shape()
	// The estimate may count rows that will be dropped, so only a hopeless one is refused unread.
	if err := needExact(p, shape.Rows/3, shape.Rows); err != nil {
		return nil, err
	}
	held, err := p.Hold()
	if err != nil {
		return nil, err
	}
	if err := needExact(p, int64(held.Y.Rows), int64(held.Y.Rows)); err != nil {
		return nil, err
	}
	distinct := held
	if p.Spec.Select != "" && p.Spec.Searches() && (p.Spec.Kernel.Kind != spec.Linear || held.Y.Rows <= shape.Terms+1) {
		distinct = tune.MergeRepeats(p.Team, held)
	}
	s, err := ofRows(p, distinct)
	if err == nil {
		s.repeats = held.Y.Rows - distinct.Y.Rows
	}
	return s, err
}

// needExact refuses an exact fit to so many rows; the message speaks of about as many as shown.
func needExact(p *plan.Problem, rows, shown int64) error {
	copies := 4.0 // of the kernel matrix
	if atOneLambda(p) {
		copies = 1.1
	}
	bytes := func(rows int64) int64 {
		return int64(min(8*float64(rows)*(copies*float64(rows)+3*float64(len(p.Terms))), 1<<62))
	}
	if bytes(rows) <= p.Spec.Memory {
		return nil
	}
	return p.Need(bytes(shown), fmt.Sprintf("an exact kernel on about %d rows", shown), "add --approx nystrom")
}

// ofRows scales some rows by their own means and deviations.
func ofRows(p *plan.Problem, held *design.Held) (*sample, error) {
	means, squares := held.X.Spread(p.Team, held.W)
	return newSample(p, held, held.TotalWeight(), means, squares)
}

func newSample(p *plan.Problem, held *design.Held, weight float64, means, squares []float64) (*sample, error) {
	if err := p.CheckRange(weight, means, squares, make([]float64, len(p.Targets)), make([]float64, len(p.Targets))); err != nil {
		return nil, errors.New(err.Error()) // no change of units can be undone after a kernel
	}
	s := &sample{weight: weight, scaling: kernel.Scaling{Centre: means, Factors: make([]float64, len(means))}}
	// A kernel sees centred terms even without an intercept, as after scikit-learn's StandardScaler.
	centred := p.Intercept || !p.Spec.NoStandardize || kernel.Function{Kind: p.Spec.Kernel.Kind}.Stationary()
	scaler, err := penalty.Resolve(spec.Spec{NoStandardize: p.Spec.NoStandardize}, penalty.Terms{Names: p.Terms, Intercept: centred})
	if err != nil {
		return nil, err
	}
	s.scales = scaler.Scales(weight, means, squares)
	for j, scale := range s.scales {
		if scale != 0 {
			s.scaling.Factors[j] = 1 / scale
		}
	}
	if !centred {
		s.scaling.Centre = make([]float64, len(means))
	}
	return s.of(p, held), p.Team.Err()
}

// of returns a sample of other rows with the same scaling.
func (s *sample) of(p *plan.Problem, held *design.Held) *sample {
	other, own := *s, *p
	own.Data, other.Problem, other.held = held, &own, held
	other.z = linalg.New(held.X.Dims())
	s.scaling.Apply(held.X.Rows(0, other.z.Rows, other.z), other.z)
	return &other
}

// drawSample reads all the rows once, for their scaling and a seeded sample of bounded size.
func drawSample(p *plan.Problem) (*sample, error) {
	features, terms := featureCount(p), len(p.Terms)
	r := reservoir{size: max(min(3*features, features+3000), 2*searchRows), seed: p.Spec.Seed, limit: 1<<64 - 1}
	if err := p.Need(8*int64(r.size)*int64(features+4*terms), "drawing the features", "give fewer --features"); err != nil {
		return nil, err
	}
	var origin []float64
	var weight float64
	sums, squares := make([]float64, terms), make([]float64, terms)
	err := pass.Each(p.Team, p.Data.Parts(p.Team), func(b *design.Block) error {
		if origin == nil {
			origin = append([]float64{}, b.X.Row(0)...)
		}
		for i := range b.X.Rows {
			simd.AddDeviations(b.Weight(i), b.X.Row(i), origin, sums, squares)
			r.offer(b, i)
		}
		weight += b.TotalWeight()
		return nil
	})
	if err != nil {
		return nil, err
	}
	for j, sum := range sums {
		origin[j], squares[j] = origin[j]+sum/weight, squares[j]-sum/weight*sum
	}
	return newSample(p, r.held(), weight, origin, squares)
}

// A reservoir keeps the rows whose random tickets are lowest.
type reservoir struct {
	size        int
	seed, limit uint64
	rows        []drawnRow
}

type drawnRow struct {
	ticket         uint64
	x, y           []float64
	weight, offset float64
	index          int64
	group          int32
}

func ticket(seed uint64, index int64) uint64 {
	return rand.NewPCG(seed+0x6b65726e656c, uint64(index)).Uint64()
}

func (r *reservoir) offer(b *design.Block, i int) {
	row := drawnRow{ticket: ticket(r.seed, b.Index[i])}
	if row.ticket > r.limit {
		return
	}
	row.x, row.y, row.weight, row.index = slices.Clone(b.X.Row(i)), slices.Clone(b.Y.Row(i)), b.Weight(i), b.Index[i]
	if b.Offset != nil {
		row.offset = b.Offset[i]
	}
	if b.Group != nil {
		row.group = b.Group[i]
	}
	if r.rows = append(r.rows, row); len(r.rows) == 2*r.size {
		r.trim()
	}
}

func (r *reservoir) trim() {
	slices.SortFunc(r.rows, func(a, b drawnRow) int { return cmp.Compare(a.ticket, b.ticket) })
	r.rows = r.rows[:min(len(r.rows), r.size)]
	r.limit = r.rows[len(r.rows)-1].ticket
}

func (r *reservoir) held() *design.Held {
	r.trim()
	slices.SortFunc(r.rows, func(a, b drawnRow) int { return cmp.Compare(a.index, b.index) })
	x, o := linalg.New(len(r.rows), len(r.rows[0].x)), design.Outcomes{Y: linalg.New(len(r.rows), len(r.rows[0].y))}
	for i, row := range r.rows {
		copy(x.Row(i), row.x)
		copy(o.Y.Row(i), row.y)
		o.W, o.Offset, o.Index, o.Group = append(o.W, row.weight), append(o.Offset, row.offset), append(o.Index, row.index), append(o.Group, row.group)
	}
	return &design.Held{X: design.Dense(x), Outcomes: o}
}
