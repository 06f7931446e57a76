package accumulate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
	"github.com/ridge/ridge/internal/tune"
)

// Rows sums the rows of a source in one pass. It also returns the warnings about them.
func Rows(ctx context.Context, source data.Source, s spec.Spec) (sums *Sums, warnings []string, err error) {
	if err := s.CheckAccumulation(); err != nil {
		return nil, nil, err
	}
	if _, err := formula.Parse(s.Formula); err != nil {
		return nil, nil, err
	}
	request := Request{Formula: s.Formula, Weights: s.Weights, Folds: s.Folds, Drop: s.Missing == spec.DropMissing}
	if s.Folds.Column == "" {
		request.Folds.Count = cmp.Or(s.Folds.Count, tune.DefaultFolds)
	}
	table, err := source.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	t := team.New(ctx, s.Threads, s.Progress)
	for err = data.ErrRevised; errors.Is(err, data.ErrRevised); {
		sums, warnings, err = read(t, table, s, request)
	}
	return sums, warnings, cmp.Or(t.Err(), err)
}

func read(t team.Team, table data.Table, s spec.Spec, request Request) (*Sums, []string, error) {
	piece, err := frame.NewPiece(table, s)
	if err != nil {
		return nil, nil, err
	}
	r := &reading{total: newLedger(piece.Encoding(), allowance(s)), folds: request.Folds, seed: s.Seed}
	if err := r.run(t, piece); err != nil {
		return nil, nil, err
	}
	sums := &Sums{request: request, schema: *table.Schema(), losses: piece.Losses(), piece: piece, ledger: r.total}
	if err := cmp.Or(r.total.count(piece.Counts()), r.total.checkRange(), sums.bind()); err != nil {
		return nil, nil, data.InFile(sums.schema.Name, err)
	}
	if sums.Rows() > 0 {
		sums.turnFolds(s.Seed, r.firstRow)
		sums.parts = []string{sums.fingerprint(s.Seed)}
	}
	return sums, piece.Report().Warnings, nil
}

// A reading is one pass over a piece.
type reading struct {
	total    *ledger
	folds    spec.Folds
	seed     uint64
	firstRow []float64
}

func (r *reading) run(t team.Team, piece *frame.Piece) error {
	parts := piece.Parts(t)
	if !moments.Shares(cmp.Or(r.folds.Count, tune.DefaultFolds), r.total.terms.Width(), r.total.targets) {
		return pass.Run(t, parts, func() pass.Reducer[*frame.SpelledBlock] {
			c := r.newClerk(t.Solo())
			return pass.Reducer[*frame.SpelledBlock]{Add: c.add, Flush: c.flush}
		})
	}
	// Flushing now and then keeps the origin near the mean where the rows drift.
	const flushRows = 1 << 16
	c, rows := r.newClerk(t), 0
	err := pass.Each(t, parts, func(b *frame.SpelledBlock) error {
		if rows += b.X.Rows; rows > flushRows {
			if err := c.flush(); err != nil {
				return err
			}
			rows = b.X.Rows
		}
		return c.add(b)
	})
	if err != nil {
		return err
	}
	return c.flush()
}

// A clerk sums some rows between flushes.
type clerk struct {
	*reading
	team   team.Team
	dealer *dealer
	terms  *formula.Side // of the sorter
	sorter *moments.Sorter
	early  *ledger   // the rows from before the terms last changed
	first  []float64 // the first row since the last flush
}

func (r *reading) newClerk(t team.Team) *clerk {
	return &clerk{reading: r, team: t, dealer: newDealer(r.folds, r.seed), early: r.newLedger()}
}

func (r *reading) newLedger() *ledger { return newLedger(r.total.encoding, r.total.memory) }

func (c *clerk) add(b *frame.SpelledBlock) error {
	c.dealer.meet(b.Groups)
	folds, width := len(c.dealer.labels), b.X.Cols
	if err := c.early.need(folds, width); err != nil {
		return err
	}
	if c.terms == nil || !sameSpellings(c.terms, b.Terms) {
		if err := c.post(c.early); err != nil {
			return err
		}
		if c.terms == nil || c.terms.Width() != width {
			c.sorter = moments.NewSorter(c.team, width, b.Y.Cols, c.dealer.foldOf)
		}
	}
	if c.terms = b.Terms; c.first == nil {
		c.first = slices.Concat(b.X.Row(0), b.Y.Row(0))
	}
	return c.sorter.Add(b.Block, folds)
}

// post empties the sorter into a ledger.
func (c *clerk) post(to *ledger) error {
	if c.first == nil {
		return nil
	}
	page := to
	if !sameSpellings(c.terms, to.terms) {
		page = c.newLedger()
		page.terms = c.terms
		for i, v := range c.terms.Variables {
			for _, spelling := range v.Levels {
				page.counts[i] = append(page.counts[i], formula.Count{Spelling: spelling}) // the piece counts the rows
			}
		}
	}
	c.sorter.Flush(func(fold int) *moments.Moments { return page.fold(c.dealer.labels[fold]) })
	if page == to {
		return to.need(len(to.folds), to.terms.Width())
	}
	return to.add(page)
}

func (c *clerk) flush() error {
	if err := cmp.Or(c.total.add(c.early), c.post(c.total)); err != nil {
		return err
	}
	if c.firstRow == nil {
		c.firstRow = c.first
	}
	c.early, c.first = c.newLedger(), nil
	return nil
}
