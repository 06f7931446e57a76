package frame

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// errSettled ends a survey that has seen enough to guess the levels.
var errSettled = errors.New("the levels look settled")

// A sweep is one pass over the table. It takes a census unless total is nil.
type sweep struct {
	*Frame
	team    team.Team
	lessons formula.Lesson
	total   *census
	spare   sync.Pool    // of censuses
	merged  func() error // may end the pass early, after a part is counted; may be nil
	end     func() error
}

// parts streams the picked rows of each block, in a worker.
func (s *sweep) parts(yield func(pass.Part[*worker], error) bool) {
	r := relay[*worker]{read: s.read, end: func() error {
		if s.total == nil {
			return nil
		}
		if err := s.checkIdentifiers(s.total, true); err != nil {
			return err
		}
		return s.fail(s.end())
	}}
	r.run(s.binder.cache.parts(s.team.Context(), s.request), yield)
}

func (s *sweep) read(part data.Part, yield func(*worker) error) (merge func() error, err error) {
	w, ok := s.workers.Get().(*worker)
	if !ok {
		w = &worker{sieve: sieve{reading: s.reading, weightsAt: s.weightsAt, missing: s.binder.spec.Missing}}
	}
	defer s.workers.Put(w)
	found, ok := s.spare.Get().(*census)
	if !ok {
		found = s.newCensus(s.lessons)
	}
	w.census = found
	var done float64
	var yielded error
	err = part(func(block *data.Block) error {
		w.source, done = block, block.Done
		if err := w.sift(block, &found.losses); err != nil {
			return err
		}
		if s.total != nil {
			if err := s.count(found, block, &w.sieve); err != nil {
				return err
			}
		}
		if w.cells.Rows > 0 {
			yielded = yield(w)
		}
		return yielded
	})
	if yielded == nil {
		err = s.fail(err)
	}
	return func() error { return s.merge(found, done) }, err
}

func (s *sweep) merge(found *census, done float64) error {
	defer s.spare.Put(found)
	s.team.Progress("reading", done)
	if s.total == nil {
		return nil
	}
	if err := s.total.merge(found); err != nil {
		return s.fail(s.locate(err, nil, nil))
	}
	if s.binder.cache.recording() {
		return nil // to stop now would be to parse the table again
	}
	if err := s.checkIdentifiers(s.total, false); err != nil || s.merged == nil {
		return err
	}
	return s.merged()
}

// fail notes a fault in the data, which another pass would only meet again.
func (f *Frame) fail(err error) error {
	if err != nil {
		f.failed.Store(true)
	}
	return err
}

// drain runs a pass for what it finds out.
func drain(t team.Team, parts pass.Parts[*worker]) error {
	return pass.Run(t, parts, func() pass.Reducer[*worker] {
		return pass.Reducer[*worker]{Add: func(*worker) error { return nil }}
	})
}

// survey takes a census of the table, or if guess allows, of enough of its first rows.
func (f *Frame) survey(t team.Team, lessons formula.Lesson, guess bool) (found *census, guessed bool, err error) {
	s := &sweep{Frame: f, team: t, lessons: lessons, total: f.newCensus(lessons), end: func() error { return nil }}
	s.merged = func() error {
		if guess && s.total.settled() {
			return errSettled
		}
		return nil
	}
	if err = drain(t, s.parts); errors.Is(err, errSettled) {
		return s.total, true, nil
	}
	return s.total, false, err
}

// verify checks a guess that no pass has.
func (f *Frame) verify(t team.Team) error { return drain(t, f.loaded(t)) }

// loaded streams workers whose encoders are loaded and whose outcomes are set.
// The first whole pass checks the levels. From a level that it does not know,
// it yields no more rows, but goes on counting so that the next frame is right.
func (f *Frame) loaded(t team.Team) pass.Parts[*worker] {
	return func(yield func(pass.Part[*worker], error) bool) {
		var stale atomic.Bool
		s := &sweep{Frame: f, team: t}
		if f.report.Load() == nil {
			s.lessons, s.total = formula.LevelsLesson, f.newCensus(formula.LevelsLesson)
			s.end = func() error { return f.confirm(s.total, stale.Load()) }
		}
		mapped(s.parts, func(w *worker, yield func(*worker) error) error {
			if stale.Load() {
				return nil
			}
			err := w.load(f)
			if err == nil {
				return yield(w)
			}
			if fault, ok := errors.AsType[*formula.Fault](err); ok && fault.Unseen {
				if s.total == nil {
					return &data.Error{File: f.file, Column: fault.Column, Cause: "the file changed while it was being read"}
				}
				stale.Store(true)
				return nil
			}
			return w.locate(err)
		})(yield)
	}
}

// mapped returns parts in which each block is replaced by those that each yields for it.
func mapped[In, Out any](parts pass.Parts[In], each func(block In, yield func(Out) error) error) pass.Parts[Out] {
	return func(yield func(pass.Part[Out], error) bool) {
		for part, err := range parts {
			changed := func(yield func(Out) error) error {
				return part(func(block In) error { return each(block, yield) })
			}
			if !yield(changed, err) {
				return
			}
		}
	}
}

// Parts implements design.Data.
func (f *Frame) Parts(t team.Team) pass.Parts[*design.Block] {
	if f.bulk == nil && f.held.Load() == nil {
		return f.blocks(t)
	}
	return func(yield func(pass.Part[*design.Block], error) bool) {
		if held, err := f.Hold(t); err != nil {
			yield(nil, err)
		} else {
			held.Parts(t)(yield)
		}
	}
}

// blocks streams the terms that are not in bulk.
func (f *Frame) blocks(t team.Team) pass.Parts[*design.Block] {
	return mapped(f.loaded(t), (*worker).blocks)
}
