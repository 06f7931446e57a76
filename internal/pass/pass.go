// Package pass is the one runner of passes over rows. It reads parts in
// parallel and merges what they give in the order of the rows, so a result
// never depends on the number of workers.
package pass

import (
	"iter"
	"sync"

	"github.com/ridge/ridge/internal/team"
)

// A Part is a run of consecutive rows that one worker reads. It hands its
// blocks to yield in order. A block is valid only until yield returns.
type Part[Block any] = func(yield func(Block) error) error

// Parts lists the parts of some data in order. Listing is serial, so it does as
// little as it can. An error ends the list.
type Parts[Block any] = iter.Seq2[Part[Block], error]

// A Reducer summarises one part at a time. A pass makes a few and reuses them.
type Reducer[Block any] struct {
	// Add takes in the next block of the current part. Reducers add in parallel.
	Add func(Block) error
	// Flush hands on what the part gave and readies the reducer for another.
	// Flushes run one at a time, in the order of the parts. It may be nil.
	Flush func() error
}

// Run reads every part through reducers made by newReducer, which is never
// called concurrently. It returns the error that comes first in the order of
// the rows, or the reason for cancelling.
func Run[Block any](t team.Team, parts Parts[Block], newReducer func() Reducer[Block]) error {
	next, stop := iter.Pull2(parts)
	defer stop()
	// Spare reducers let a worker go on while its last part waits for its turn.
	r := runner[Block]{team: t, next: next, newReducer: newReducer, room: 2*t.Workers() - 1, done: map[int]outcome[Block]{}}
	r.changed.L = &r.state
	t.Each(t.Workers(), func(_, _ int) {
		for r.step() {
		}
	})
	if err := t.Err(); err != nil {
		return err
	}
	return r.err
}

// Each is Run for a serial visit of every block in order.
func Each[Block any](t team.Team, parts Parts[Block], visit func(Block) error) error {
	return Run(t.Solo(), parts, func() Reducer[Block] { return Reducer[Block]{Add: visit} })
}

type outcome[Block any] struct {
	reducer Reducer[Block]
	err     error
}

type runner[Block any] struct {
	team       team.Team
	newReducer func() Reducer[Block]

	listing sync.Mutex // guards next and listed
	next    func() (Part[Block], error, bool)
	listed  int

	state    sync.Mutex // guards the rest
	changed  sync.Cond
	idle     []Reducer[Block]
	room     int // reducers that may still be made
	done     map[int]outcome[Block]
	flushed  int
	flushing bool
	ended    bool
	err      error
}

// step reads one part, and reports whether there may be more.
func (r *runner[Block]) step() bool {
	reducer, ok := r.reducer()
	if !ok {
		return false
	}
	r.listing.Lock()
	part, err, ok := r.next()
	index := r.listed
	r.listed++
	r.listing.Unlock()
	if !ok {
		r.state.Lock()
		defer r.state.Unlock()
		r.ended = true
		r.changed.Broadcast()
		return false
	}
	if err == nil {
		err = part(func(block Block) error {
			if err := r.team.Err(); err != nil {
				return err
			}
			return reducer.Add(block)
		})
	}
	r.finish(index, outcome[Block]{reducer, err})
	return true
}

// reducer waits for an idle reducer.
func (r *runner[Block]) reducer() (Reducer[Block], bool) {
	r.state.Lock()
	defer r.state.Unlock()
	for !r.ended && len(r.idle) == 0 && r.room == 0 {
		r.changed.Wait()
	}
	if r.ended {
		return Reducer[Block]{}, false
	}
	if last := len(r.idle) - 1; last >= 0 {
		reducer := r.idle[last]
		r.idle = r.idle[:last]
		return reducer, true
	}
	r.room--
	return r.newReducer(), true
}

// finish records a part's outcome and flushes every part whose turn has come.
func (r *runner[Block]) finish(index int, result outcome[Block]) {
	r.state.Lock()
	defer r.state.Unlock()
	defer r.changed.Broadcast()
	r.done[index] = result
	r.ended = r.ended || result.err != nil
	if r.flushing {
		return
	}
	r.flushing = true
	defer func() { r.flushing = false }()
	for r.err == nil {
		turn, ok := r.done[r.flushed]
		if !ok {
			return
		}
		delete(r.done, r.flushed)
		r.flushed++
		if turn.err == nil && turn.reducer.Flush != nil {
			r.state.Unlock()
			turn.err = turn.reducer.Flush()
			r.state.Lock()
		}
		r.err = turn.err
		r.ended = r.ended || turn.err != nil
		r.idle = append(r.idle, turn.reducer)
		r.changed.Broadcast()
	}
}
