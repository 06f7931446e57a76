// Package team carries what every long computation needs: how many workers it
// may use, when to give up, and where to report progress.
package team

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Team runs independent pieces of work in parallel. The zero Team has one
// worker, is never cancelled and reports nothing.
//
// Results must not depend on the number of workers, so callers cut their work
// into pieces by its size alone wherever the cut changes the rounding.
type Team struct {
	ctx      context.Context
	workers  int
	progress func(stage string, done float64)
}

// New returns a team of the given size, or of every processor for 0.
// progress may be nil.
func New(ctx context.Context, workers int, progress func(stage string, done float64)) Team {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	return Team{ctx: ctx, workers: workers, progress: progress}
}

// Workers returns the number of workers, at least 1.
func (t Team) Workers() int { return max(t.workers, 1) }

// Solo returns a team of one with the same context, for use inside a piece of parallel work.
func (t Team) Solo() Team { return Team{ctx: t.ctx} }

// Context returns the context that cancels the team's work.
func (t Team) Context() context.Context {
	if t.ctx == nil {
		return context.Background()
	}
	return t.ctx
}

// Err returns why the work was cancelled, or nil. Anything computed by a
// cancelled team is incomplete and must be thrown away.
func (t Team) Err() error {
	if t.ctx == nil {
		return nil
	}
	return t.ctx.Err()
}

// Progress reports that a stage is the given fraction done, or 0 if that is unknown.
func (t Team) Progress(stage string, done float64) {
	if t.progress != nil {
		t.progress(stage, done)
	}
}

// Each calls do for every piece in [0, pieces), handing them out in order.
// worker is below Workers, and no two calls with one worker overlap.
// Once the team is cancelled the remaining pieces are skipped.
func (t Team) Each(pieces int, do func(worker, piece int)) {
	var next atomic.Int64
	work := func(worker int) {
		for t.Err() == nil {
			piece := int(next.Add(1)) - 1
			if piece >= pieces {
				return
			}
			do(worker, piece)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(t.Workers(), pieces); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}

// Try is Each for pieces that can fail. It returns the error of the first
// piece, by index, that failed, or the reason for cancelling.
func (t Team) Try(pieces int, do func(worker, piece int) error) error {
	errs := make([]error, pieces)
	var firstFailed atomic.Int64
	firstFailed.Store(int64(pieces))
	t.Each(pieces, func(worker, piece int) {
		if int64(piece) > firstFailed.Load() {
			return
		}
		if errs[piece] = do(worker, piece); errs[piece] != nil {
			firstFailed.Store(int64(piece))
		}
	})
	if err := t.Err(); err != nil {
		return err
	}
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
