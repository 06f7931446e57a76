package frame

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// errWrongGuess ends a pass whose rows contradict the frame. The binder has learned from it.
var errWrongGuess = fmt.Errorf("the table's levels are not those of its first rows: %w", data.ErrRevised)

// With calls work with a frame of the table, and calls it again with another
// whenever it returns data.ErrRevised. So that a large table is read only once,
// the frame may take its levels from the first rows and check them during the
// first pass. The last call of work always had the levels of all the rows.
func With(t team.Team, table data.Table, s spec.Spec, work func(*Frame) error) error {
	return attempt(t, table, s, true, work)
}

func attempt(t team.Team, table data.Table, s spec.Spec, guess bool, work func(*Frame) error) error {
	parsed, err := formula.Parse(s.Formula)
	if err != nil {
		return err
	}
	b := newBinder(table, s, parsed)
	for {
		switch err := b.try(t, guess, work); {
		case errors.Is(err, errWrongGuess):
		case errors.Is(err, data.ErrRevised):
			b, guess = newBinder(table, s, parsed), false
		default:
			return err
		}
	}
}

// A binder makes frames of a table, and keeps what one has learned for the next.
type binder struct {
	table   data.Table
	spec    spec.Spec
	formula *formula.Formula
	schema  *data.Schema
	catalog *formula.Catalog
	cache   *cache
	seed    maphash.Seed

	factors map[int]bool // the text columns that have proved to be no identifiers
	census  *census      // of the whole table, if it contradicted a guess
}

func newBinder(table data.Table, s spec.Spec, parsed *formula.Formula) *binder {
	schema := table.Schema()
	return &binder{
		table: table, spec: s, formula: parsed, schema: schema, catalog: formula.NewCatalog(schema),
		cache: &cache{table: table}, seed: maphash.MakeSeed(), factors: map[int]bool{},
	}
}

// try makes a frame and gives it to work.
func (b *binder) try(t team.Team, guess bool, work func(*Frame) error) error {
	f, err := b.bind(t)
	if err != nil {
		return err
	}
	guessed, err := f.learn(t, guess)
	if err != nil {
		return err
	}
	err = work(f)
	if guessed && f.report.Load() == nil && !errors.Is(err, data.ErrRevised) && !f.failed.Load() {
		// Even a refusal may rest on a wrong guess, such as of the number of classes.
		if verdict := f.verify(t); err == nil || errors.Is(verdict, data.ErrRevised) {
			err = verdict
		}
	}
	return err
}

// bind returns a frame that has learned nothing yet.
func (b *binder) bind(t team.Team) (*Frame, error) {
	draft, err := b.formula.Bind(b.catalog, formula.Options{
		Spec:       b.spec,
		Alleles:    allelesOf(b.table),
		Identifier: func(column int) bool { return !b.factors[column] },
	})
	if err != nil {
		return nil, err
	}
	bulk, err := findBulk(t, b.table, draft.Right)
	if err != nil {
		return nil, err
	}
	if bulk == nil {
		return b.newFrame(draft, draft.Right), nil
	}
	f := b.newFrame(draft, bulk.rest)
	f.bulk = bulk
	return f, nil
}

// newFrame returns the frame that reads a draft's outcomes and the given terms in blocks.
func (b *binder) newFrame(draft *formula.Draft, terms formula.Placed) *Frame {
	f := &Frame{binder: b, draft: draft, weightsAt: -1, identifiers: draft.LeftOut}
	others := data.Request{Texts: draft.LeftOut}
	if draft.Weights >= 0 {
		others.Numbers = []int{draft.Weights}
	}
	f.reading = newReading(b.schema, b.catalog, others, terms, draft.Left, draft.Group)
	f.sides = [...]formula.Placed{f.place(terms, forTerms), f.place(draft.Left, forOutcome), f.place(draft.Group, forOutcome)}
	if draft.Weights >= 0 {
		f.weightsAt = position(f.request.Numbers, draft.Weights)
		f.needs[f.weightsAt] |= forOutcome
	}
	return f
}

// learn completes the encoding, and reports whether that rests on a guess.
func (f *Frame) learn(t team.Team, guess bool) (guessed bool, err error) {
	var lessons, later formula.Lesson
	for _, side := range f.sides {
		lessons |= side.Lessons()
	}
	if lessons&formula.MeansLesson != 0 {
		lessons, later = lessons&^formula.BasesLesson, lessons&formula.BasesLesson
	}
	if lessons != 0 || f.identifiers != nil {
		if guessed, err = f.study(t, lessons, guess && lessons&^formula.LevelsLesson == 0); err != nil {
			return false, err
		}
	}
	if later != 0 {
		if _, err := f.study(t, later, false); err != nil {
			return false, err
		}
	}
	if err := f.draft.Right.CheckWidth(); err != nil {
		return false, f.locate(err, nil, nil)
	}
	if targets := f.draft.Left.Variables; len(targets) > 0 {
		f.Encoding().Classes = targets[0].Levels
	}
	for i, side := range f.sides {
		f.plans[i] = formula.NewPlan(side, formula.RefuseUnseen)
	}
	return guessed, nil
}

// study surveys the table, or only its first rows if guess allows, and teaches the sides.
func (f *Frame) study(t team.Team, lessons formula.Lesson, guess bool) (guessed bool, err error) {
	found := f.binder.census
	if found == nil {
		if found, guessed, err = f.survey(t, lessons, guess); err != nil {
			return false, err
		}
	}
	if !guessed {
		if err := f.check(&found.losses); err != nil {
			return false, err
		}
	}
	warnings, err := f.teach(found, f.sides)
	if err != nil || guessed {
		return guessed, err
	}
	if f.report.Load() == nil {
		f.conclude(&found.losses, warnings)
	}
	f.identifiers = nil
	return false, nil
}

func (f *Frame) teach(found *census, sides [sideCount]formula.Placed) (warnings []string, err error) {
	for i, side := range sides {
		levelCase := f.binder.spec.LevelCase
		if i == groupSide {
			levelCase = spec.KeepCase
		}
		merged, err := found.surveys[i].Teach(side.Side, levelCase)
		if err != nil {
			return nil, f.locate(err, nil, nil)
		}
		warnings = append(warnings, merged...)
	}
	return warnings, nil
}

// confirm ends the first whole pass: it checks the census, and that it gives the levels in use.
func (f *Frame) confirm(found *census, stale bool) error {
	f.ending.Lock()
	defer f.ending.Unlock()
	if f.report.Load() != nil {
		return nil
	}
	if err := f.check(&found.losses); err != nil {
		return err
	}
	taught := f.sides
	for i := range taught {
		side := *taught[i].Side
		side.Variables = slices.Clone(side.Variables)
		taught[i].Side = &side
	}
	warnings, err := f.teach(found, taught)
	if err != nil {
		return err
	}
	for i, side := range taught {
		for j, v := range side.Variables {
			used := &f.sides[i].Variables[j]
			stale = stale || !slices.Equal(used.Levels, v.Levels)
			if !stale {
				used.Shares, used.Spellings = v.Shares, v.Spellings
			}
		}
	}
	if stale {
		f.binder.census = found
		return errWrongGuess
	}
	f.conclude(&found.losses, warnings)
	return nil
}

// checkIdentifiers ends a pass if a column that is left out has repeated, or
// if the whole table shows it to be too often missing to identify the rows.
func (f *Frame) checkIdentifiers(found *census, whole bool) (err error) {
	f.ending.Lock()
	defer f.ending.Unlock()
	for i, w := range found.watches {
		if w.repeats || whole && (w.present < 2 || 2*w.present <= found.rows) {
			f.binder.factors[f.identifiers[i]] = true
			err = errWrongGuess
		}
	}
	return err
}
