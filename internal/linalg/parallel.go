package linalg

import "github.com/ridge/ridge/internal/team"

// workPerWorker is the number of multiply-adds, at full speed, that repays waking a worker.
const workPerWorker = 2 << 20

// elementWork is the cost of moving one element through memory, in multiply-adds.
const elementWork = 16

// staffed returns t if there is enough work to share, and otherwise a team of one.
func staffed(t team.Team, work int) team.Team {
	if work < 2*workPerWorker {
		return t.Solo()
	}
	return t
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

// evenStep returns the step, at most limit, that covers n in the fewest and most equal steps.
func evenStep(n, limit int) int { return ceilDiv(n, ceilDiv(n, limit)) }

// part returns the ith of some nearly equal parts of [0, n) that begin at multiples of unit.
func part(n, parts, i, unit int) (first, end int) {
	units := ceilDiv(n, unit)
	return min(n, units*i/parts*unit), min(n, units*(i+1)/parts*unit)
}

// eachRange covers [0, n) with ranges that begin at multiples of unit.
// Their number depends on the team, so the cut must not change the rounding.
func eachRange(t team.Team, n, unit int, do func(first, end int)) {
	if t.Workers() == 1 {
		do(0, n)
		return
	}
	parts := min(4*t.Workers(), ceilDiv(n, unit))
	t.Each(parts, func(_, i int) { do(part(n, parts, i, unit)) })
}

// halve returns where to cut n in a recursion so that the first part is whole tiles.
func halve(n int) int {
	if n > 96 {
		return roundUp(n/2-23, 48)
	}
	return roundUp(n/2-3, 8)
}
