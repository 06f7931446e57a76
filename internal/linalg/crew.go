package linalg

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ridge/ridge/internal/team"
)

// A crew runs many rounds of pieces that are too short to wake a worker for. Its
// helpers poll for a while between rounds. Each worker prefers the same pieces every round,
// which are then in its cache, but takes any that are left: a helper that the
// system is not running holds up nothing unless it has begun a piece.
type crew struct {
	do       func(piece int)
	workers  int
	claims   []paddedCounter // the last round in which each piece was taken
	round    paddedCounter   // −1 dismisses the helpers
	finished paddedCounter   // pieces in all rounds
	changed  *sync.Cond
}

type paddedCounter struct {
	atomic.Int64
	_ [120]byte
}

// newCrew starts the helpers. The caller must dismiss them.
func newCrew(t team.Team, pieces int, do func(piece int)) *crew {
	c := &crew{do: do, workers: min(t.Workers(), pieces, runtime.GOMAXPROCS(0)), claims: make([]paddedCounter, pieces)}
	c.changed = sync.NewCond(new(sync.Mutex))
	for worker := 1; worker < c.workers; worker++ {
		go func() {
			for round := int64(0); ; {
				c.await(func() bool { return c.round.Load() != round })
				if round = c.round.Load(); round < 0 {
					return
				}
				c.work(worker, round)
				c.announce()
			}
		}()
	}
	return c
}

// run does every piece once.
func (c *crew) run() {
	round := c.round.Add(1)
	c.announce()
	c.work(0, round)
	c.await(func() bool { return c.finished.Load() == round*int64(len(c.claims)) })
}

// work goes through the worker's own pieces, in a direction that alternates so that
// it starts with what it read last, and then on through the others'.
func (c *crew) work(worker int, round int64) {
	pieces := len(c.claims)
	first, end := part(pieces, c.workers, worker, 1)
	for i := range pieces {
		piece := (first + i) % pieces
		if round%2 == 0 {
			piece = (end - 1 - i + pieces) % pieces
		}
		if claim := &c.claims[piece]; claim.Load() == round-1 && claim.CompareAndSwap(round-1, round) {
			c.do(piece)
			c.finished.Add(1)
		}
	}
}

// dismiss does not wait, since no helper can claim another piece.
func (c *crew) dismiss() {
	c.round.Store(-1)
	c.announce()
}

// patience is how long a worker polls before it gives its processor to one that may need it.
const patience = 100 * time.Microsecond

// await returns once ready holds.
func (c *crew) await(ready func() bool) {
	for start := time.Now(); time.Since(start) < patience; {
		if ready() {
			return
		}
	}
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for !ready() {
		c.changed.Wait()
	}
}

// announce wakes the workers that have stopped polling.
func (c *crew) announce() {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	c.changed.Broadcast()
}
