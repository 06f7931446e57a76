package descent

import (
	"cmp"
	"math"
	"slices"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/simd"
)

// newton is what a solver keeps for Newton steps on its free terms.
type newton struct {
	factor    Factor    // of H + diag(l2), over members
	members   []int     // positions in the working set
	ridge     float64   // the Squared at which the factor was made
	dependent int       // the free terms left out of it, as the members span them
	spent     float64   // the multiply-adds of sweeps since the last step
	scratch   []float64 // for cross products
	dual      dual
}

const (
	// mostFactored is the most free terms that are solved for directly.
	mostFactored = 5000
	// blockedSpeed is how much faster a blocked product runs than the vector operations of a sweep.
	blockedSpeed = 6
)

// A crosser is a Loss that gives blocks of H quickly.
type crosser interface {
	// cross sets out(a, b) to H(rows[a], columns[b]).
	cross(rows, columns []int, out linalg.Dense)
	// crossCost returns the multiply-adds for each element.
	crossCost() float64
}

// stepPays reports whether a Newton step costs no more than a few sweeps and some further work.
func (s *Solver) stepPays(work float64) bool {
	const few = 8
	cost, free := s.stepCost()
	return cost <= work+few*free*(s.loss.Cost()+visitCost)
}

// predict follows a change of strength, before a sweep disturbs which terms are
// free: with the factor if that is at hand, and otherwise along the line through the last two solutions.
func (s *Solver) predict(slack float64) {
	lambda := s.at.Squared + s.at.Absolute
	onward := (lambda - s.trend[0]) / (s.trend[0] - s.trend[1])
	exact := (len(s.members) > 0 || s.dual.point != nil) && s.stepPays(0)
	s.spent *= 0.7 // old sweeps say less of the next ones' cost
	for k := range s.terms {
		t := &s.terms[k]
		change := t.beta - t.earlier
		if t.earlier = t.beta; !exact && 0 < onward && onward < 1.5 && lambda < s.trend[0] && t.free() {
			low, high := t.face()
			s.set(k, min(max(t.beta+onward*change, low), high))
		}
	}
	if s.trend = [2]float64{lambda, s.trend[0]}; exact {
		s.slack = max(slack, rounding*s.reach())
		s.step()
	}
}

// polish brings the free terms to the limit of rounding, where the cost allows.
func (s *Solver) polish() {
	const affordable = 3e8
	if s.stepPays(affordable) {
		s.step()
	}
}

// census counts the free terms, and those of them that are not in the factor.
func (s *Solver) census() (free, entering float64) {
	for k := range s.terms {
		if t := &s.terms[k]; t.free() {
			if free++; !t.factored {
				entering++
			}
		}
	}
	return free, entering
}

// stepCost returns about how many multiply-adds it takes to bring the factor up to date and solve with it, and for how many terms.
func (s *Solver) stepCost() (cost, free float64) {
	free, entering := s.census()
	if s.amongRows(free) {
		return s.dualCost(), free
	}
	if free > mostFactored {
		return math.Inf(1), free
	}
	product := s.loss.Cost() / 2
	if loss, ok := s.loss.(crosser); ok {
		product = loss.crossCost()
	}
	factoring := entering
	if s.ridge != s.at.Squared {
		factoring = free
	}
	return entering*free*product + (factoring/3/blockedSpeed+1)*free*free, free
}

// step minimises over the free terms. Where one would leave its face it stops
// there, holds that term, and goes on with the others.
func (s *Solver) step() {
	// With more terms than this about to leave, it is worth trying to hold them all at once.
	const many = 24
	if free, _ := s.census(); s.amongRows(free) {
		s.dualStep()
		return
	}
	s.dual.point = nil
	s.refactor()
	s.spent = 0
	pulls := s.pulls(s.members)
	direction, travelled := s.factor.Solve(pulls), make([]float64, len(pulls))
	if s.leaving(s.members, direction) > many && s.project(s.members, pulls, direction) {
		return
	}
	for s.team.Err() == nil {
		length, blocker, edge := s.obstacle(s.members, travelled, direction, 1)
		simd.Axpy(length, direction, travelled)
		if blocker < 0 {
			break
		}
		s.set(s.members[blocker], edge)
		s.drop(blocker)
		pulls, travelled = slices.Delete(pulls, blocker, blocker+1), slices.Delete(travelled, blocker, blocker+1)
		simd.Scale(1-length, pulls)
		direction = s.factor.Solve(pulls)
	}
	s.advance(s.members, 1, travelled)
}

// pulls returns the objective's gradient at some free terms.
func (s *Solver) pulls(free []int) []float64 {
	pulls := make([]float64, len(free))
	for i, k := range free {
		pulls[i] = s.terms[k].pull(s.loss.Gradient(k))
	}
	return pulls
}

// advance moves some free terms along a direction, each no further than its face allows.
func (s *Solver) advance(free []int, length float64, direction []float64) {
	for i, k := range free {
		low, high := s.terms[k].face()
		s.set(k, min(max(s.terms[k].beta+length*direction[i], low), high))
	}
}

// obstacle returns how far, up to a limit, free terms that have travelled some way
// can go in a direction; which of them then meets an edge of its face, or -1; and that edge.
func (s *Solver) obstacle(free []int, travelled, direction []float64, limit float64) (length float64, blocker int, edge float64) {
	length, blocker = limit, -1
	for i, k := range free {
		t := &s.terms[k]
		low, end := t.face()
		if direction[i] < 0 {
			end = low
		}
		if room := end - t.beta - travelled[i]; math.Abs(room) < length*math.Abs(direction[i]) {
			length, blocker, edge = max(room/direction[i], 0), i, end
		}
	}
	return length, blocker, edge
}

// leaving counts the free terms that a full step would take off their faces.
func (s *Solver) leaving(free []int, direction []float64) (count int) {
	for i, k := range free {
		t := &s.terms[k]
		if low, high := t.face(); t.beta+direction[i] < low || t.beta+direction[i] > high {
			count++
		}
	}
	return count
}

// drop takes member i out of the factor.
func (s *Solver) drop(i int) {
	s.terms[s.members[i]].factored = false
	s.members = slices.Delete(s.members, i, i+1)
	s.factor.Remove(i)
}

// refactor makes the free terms the factor's members, but for those that depend on the others.
func (s *Solver) refactor() {
	for i := len(s.members) - 1; i >= 0; i-- {
		if !s.terms[s.members[i]].free() {
			s.drop(i)
		}
	}
	if s.ridge != s.at.Squared {
		if s.ridge = s.at.Squared; !s.factor.reshift(s.team, s.shifts(s.members)) {
			s.forget()
		}
	}
	var entering []int
	for k := range s.terms {
		if t := &s.terms[k]; t.free() && !t.factored {
			entering = append(entering, k)
		}
	}
	s.dependent = 0
	s.enter(entering)
}

// forget empties the factor.
func (s *Solver) forget() {
	for _, k := range s.members {
		s.terms[k].factored = false
	}
	s.members = s.members[:0]
	s.factor.clear(s.ridge > 0)
}

func (s *Solver) shifts(free []int) []float64 {
	shifts := make([]float64, len(free))
	for i, k := range free {
		shifts[i] = s.terms[k].l2
	}
	return shifts
}

// enter adds free terms to the factor, as many at a time as are independent.
func (s *Solver) enter(entering []int) {
	const largestBlock = 256
	for width := largestBlock; len(entering) > 0 && s.team.Err() == nil; {
		block := entering[:min(len(entering), width)]
		cross := s.cross(block, slices.Concat(s.members, block))
		taken := s.factor.Append(s.team, cross, s.shifts(block))
		for _, k := range block[:taken] {
			s.members, s.terms[k].factored = append(s.members, k), true
		}
		width = min(2*taken+1, largestBlock) // past the rank of H, large blocks would be wasted
		if entering = entering[taken:]; taken < len(block) && !s.exchange(entering[0], cross.Row(taken)[:len(s.members)]) {
			entering = entering[1:]
		}
	}
}

// exchange deals with a free term that the members span, given its products
// with them. Along the direction that trades it for them the loss is flat, so
// the penalty falls until some term meets an edge. It reports whether that was
// a member, which makes room for the term.
func (s *Solver) exchange(k int, products []float64) bool {
	t, free := &s.terms[k], append(slices.Clone(s.members), k)
	direction := append(s.factor.Solve(products), -1)
	var span float64
	for i, k := range free {
		span = math.Hypot(span, direction[i]*s.terms[k].norm)
	}
	curvature := max(t.curvature+t.l2-simd.Dot(products, direction), rounding*span*span)
	slope, limit := simd.Dot(s.pulls(free), direction), math.Inf(1)
	switch {
	case math.Abs(slope) > max(s.slack*t.norm, 4*rounding*s.reach()*span):
		simd.Scale(math.Copysign(1, slope), direction)
		limit = math.Abs(slope) / curvature
	case t.l1 > 0: // any share of the work is optimal, so give it all to the members
		simd.Scale(math.Copysign(1, t.beta), direction)
	default:
		limit = 0
	}
	length, blocker, edge := s.obstacle(free, make([]float64, len(free)), direction, limit)
	if blocker < 0 {
		if s.dependent++; length < math.Inf(1) {
			s.advance(free, length, direction)
		}
		return false
	}
	s.advance(free, length, direction)
	if s.set(free[blocker], edge); free[blocker] == k {
		return false
	}
	s.drop(blocker)
	return true
}

// cross returns a block of H, which is valid until the next call.
func (s *Solver) cross(rows, columns []int) linalg.Dense {
	out := linalg.Dense{Data: s.scratch}.Resized(len(rows), len(columns))
	s.scratch = out.Data
	if loss, ok := s.loss.(crosser); ok {
		loss.cross(rows, columns, out)
		return out
	}
	before, reach := s.gradients(columns), cmp.Or(s.reach(), 1)
	for a, k := range rows {
		// A step as long as the fit keeps all the digits of the change in the gradients.
		delta := reach / s.terms[k].norm
		s.loss.Move(k, delta)
		for b, other := range columns {
			out.Set(a, b, (before[b]-s.loss.Gradient(other))/delta)
		}
		s.loss.Move(k, -delta)
	}
	return out
}

func (s *Solver) gradients(terms []int) []float64 {
	gradients := make([]float64, len(terms))
	for i, k := range terms {
		gradients[i] = s.loss.Gradient(k)
	}
	return gradients
}
