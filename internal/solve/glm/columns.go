package glm

import (
	"cmp"
	"slices"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
	"github.com/ridge/ridge/internal/solve/descent"
)

// onColumns steps by coordinate descent on the columns of a working set: the
// coordinates that are in the fit, and those that are likeliest to enter it.
type onColumns struct {
	inMemory
	columns  map[int]*column // by term, for every term that has been in the set
	set      []int           // in increasing order, so each class's are together
	chosen   *cost           // what the set was chosen for
	gradient []float64       // of the loss by every coordinate, at the last check
	reached  float64         // the loss at θ
	model    reweighted
}

// A column is a term's values in a sample's coordinates, or the intercept's.
type column struct {
	rows   []int32 // nil where values has every row
	values []float64
	centre float64 // what is still to be subtracted from every row
}

// load makes sure of the columns of some coordinates.
func (s *onColumns) load(coordinates []int) {
	if s.columns == nil {
		s.columns = map[int]*column{s.terms(): {values: slices.Repeat([]float64{1}, s.all.Y.Rows)}}
	}
	var terms []int
	for _, i := range coordinates {
		if j := i % s.width(); s.columns[j] == nil {
			s.columns[j], terms = new(column), append(terms, j)
		}
	}
	if s.all.x.Storage() == design.SparseStorage {
		for _, j := range terms {
			rows, values := design.Entries(s.all.x, j)
			*s.columns[j] = column{append([]int32{}, rows...), slices.Clone(values), s.centre[j] * s.units[j]}
			simd.Scale(s.units[j], s.columns[j].values)
		}
		return
	}
	dense := linalg.New(len(terms), s.all.Y.Rows)
	s.all.x.Columns(terms, dense)
	for a, j := range terms {
		values := dense.Row(a)
		for i, v := range values {
			values[i] = (v - s.centre[j]) * s.units[j]
		}
		s.columns[j].values = values
	}
}

func (s *onColumns) visit(theta []float64, p progress) (float64, error) {
	used := where(len(theta), func(i int) bool { return theta[i] != 0 })
	if p.leap {
		s.set, s.chosen = nil, nil
		s.load(nil)
	}
	// A leap, or a shift of all the classes, may move coordinates from outside the set.
	if outside := slices.DeleteFunc(slices.Clone(used), s.inSet); len(outside) > 0 {
		s.load(outside)
		s.set = slices.Sorted(slices.Values(append(outside, s.set...)))
	}
	s.theta, s.last = theta, p
	s.working.Resize(s.loss.Fits, s.all.Y.Rows)
	s.working.Eta.Zero()
	owed := make([]float64, s.working.Eta.Rows)
	for _, i := range used {
		k, own := i/s.width(), s.columns[i%s.width()]
		own.addTo(s.working.Eta.Row(k), theta[i])
		owed[k] += theta[i] * own.centre
	}
	for k, amount := range owed {
		s.columns[s.terms()].addTo(s.working.Eta.Row(k), -amount)
	}
	s.reached = s.loss.Evaluate(s.all.Outcomes, &s.working)
	return s.reached, s.team.Err()
}

func (s *onColumns) inSet(coordinate int) bool {
	_, found := slices.BinarySearch(s.set, coordinate)
	return found
}

func (s *onColumns) propose(c *cost) ([]float64, error) {
	if s.chosen != c {
		if s.chosen == nil {
			s.measure()
		}
		s.choose(c, nil)
	}
	s.model.pose(s)
	start := pick(s.theta, s.set)
	solver := descent.OnLoss(s.team, &s.model, len(s.set), s.residualSize(s.reached), c.pinned(s.set, s.theta))
	solved, err := descend(solver, start, c, s.last.exact, s.forcing()/3)
	s.last = progress{}
	target, intercepts := slices.Clone(s.theta), make([]float64, s.working.Eta.Rows)
	for a, i := range s.set {
		target[i] = solved[a]
		intercepts[i/s.width()] += (solved[a] - start[a]) * s.model.columns[a].centre
	}
	for k, owed := range intercepts {
		s.byFit(target).Row(k)[s.terms()] += owed
	}
	return target, err
}

func (s *onColumns) measure() {
	if s.gradient == nil {
		s.gradient = make([]float64, s.order())
	}
	s.transposed(s.working.Slope, s.gradient)
}

func (s *onColumns) widen(c *cost) bool {
	s.measure()
	rest := s.set
	for i, gradient := range s.gradient {
		if len(rest) > 0 && rest[0] == i {
			rest = rest[1:]
		} else if j := i % s.width(); gradient != 0 && c.pull(j, gradient) > c.l1(j) {
			s.choose(c, s.set)
			return true
		}
	}
	return false
}

// choose makes the working set: some coordinates to keep, those in the fit, and a
// reserve of the others whose gradients come nearest their L1 penalty or exceed it most.
func (s *onColumns) choose(c *cost, keep []int) {
	const near, leastReserve = 0.8, 50
	type candidate struct {
		coordinate int
		excess     float64
	}
	var set []int
	var candidates []candidate
	for k := range s.working.Eta.Rows {
		for j, value := range s.byFit(s.theta).Row(k) {
			i := k*s.width() + j
			kept := len(keep) > 0 && keep[0] == i
			if kept {
				keep = keep[1:]
			}
			if l1 := c.l1(j); kept || value != 0 || l1 == 0 && s.units[j] != 0 {
				set = append(set, i)
			} else if pull := c.pull(j, s.gradient[i]); pull > near*l1 {
				candidates = append(candidates, candidate{i, pull / l1})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.excess, a.excess) })
	for _, entrant := range candidates[:min(len(candidates), leastReserve+len(set))] {
		set = append(set, entrant.coordinate)
	}
	slices.Sort(set)
	s.load(set)
	s.set, s.chosen = set, c
}

// addTo adds a multiple of the column, uncentred, to out.
func (c *column) addTo(out []float64, factor float64) {
	if c.rows == nil {
		simd.Axpy(factor, c.values, out)
		return
	}
	for e, i := range c.rows {
		out[i] += factor * c.values[e]
	}
}
