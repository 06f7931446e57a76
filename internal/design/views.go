package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Filter returns the rows of d for which keep is true. Hold keeps d's storage.
// keep is called concurrently, and Shape still counts the rows that it rejects.
func Filter(d Data, keep func(o *Outcomes, i int) bool) Data { return filtered{d, keep} }

type filtered struct {
	Data
	keep func(*Outcomes, int) bool
}

// kept appends the rows of o that pass to rows.
func (f filtered) kept(rows []int, o *Outcomes) []int {
	for i := range o.Index {
		if f.keep(o, i) {
			rows = append(rows, i)
		}
	}
	return rows
}

func (f filtered) Parts(t team.Team) pass.Parts[*Block] {
	type scratch struct {
		rows  []int
		block Block
	}
	return mapBlocks(f.Data.Parts(t), func(b *Block, s *scratch) *Block {
		switch s.rows = f.kept(s.rows[:0], &b.Outcomes); len(s.rows) {
		case 0:
			return nil
		case len(b.Index):
			return b
		}
		s.block.X = pickRows(s.block.X, b.X, s.rows)
		s.block.pick(&b.Outcomes, s.rows)
		return &s.block
	})
}

func (f filtered) Hold(t team.Team) (*Held, error) {
	held, err := f.Data.Hold(t)
	if err != nil {
		return nil, err
	}
	return held.Subset(t, f.kept(nil, &held.Outcomes)), t.Err()
}

// MapTerms returns d with other terms, which are dense. A mapper fills out
// (rows × terms) from a block x of d's terms; each is used by one worker at a time.
func MapTerms(d Data, terms int, newMapper func() func(x, out linalg.Dense)) Data {
	return termsView{d, terms, newMapper}
}

type termsView struct {
	source    Data
	terms     int
	newMapper func() func(x, out linalg.Dense)
}

func (v termsView) Shape() Shape {
	shape := v.source.Shape()
	shape.Terms, shape.Storage = v.terms, DenseStorage
	shape.Bytes = 8 * shape.Rows * int64(v.terms+shape.Targets)
	return shape
}

func (v termsView) Parts(t team.Team) pass.Parts[*Block] {
	type scratch struct {
		mapper func(x, out linalg.Dense)
		block  Block
	}
	// The new terms may be far more than the old, so a part or a block may have to become several.
	parts := v.source.Parts(t)
	if old := v.source.Shape().Terms; v.terms > 8*old && pass.PartRows(v.terms) < pass.PartRows(old) {
		parts = splitParts(parts, pass.PartRows(v.terms))
	}
	blocks := splitBlocks(parts, pass.BlockRows(v.terms))
	return mapBlocks(blocks, func(b *Block, s *scratch) *Block {
		if s.mapper == nil {
			s.mapper = v.newMapper()
		}
		s.block = Block{s.block.X.Resized(b.X.Rows, v.terms), b.Outcomes}
		s.mapper(b.X, s.block.X)
		return &s.block
	})
}

func (v termsView) Hold(t team.Team) (*Held, error) { return Collect(t, v) }

// MapOutcomes returns d with other outcomes, which have the given number of
// targets. Hold keeps d's storage. change is called concurrently, on some rows
// or on all; it replaces fields of its argument and never writes through them.
func MapOutcomes(d Data, targets int, change func(Outcomes) Outcomes) Data {
	return outcomesView{d, targets, change}
}

type outcomesView struct {
	source  Data
	targets int
	change  func(Outcomes) Outcomes
}

func (v outcomesView) Shape() Shape {
	shape := v.source.Shape()
	shape.Targets = v.targets
	return shape
}

func (v outcomesView) Parts(t team.Team) pass.Parts[*Block] {
	return mapBlocks(v.source.Parts(t), func(b, changed *Block) *Block {
		*changed = Block{b.X, v.change(b.Outcomes)}
		return changed
	})
}

func (v outcomesView) Hold(t team.Team) (*Held, error) {
	held, err := v.source.Hold(t)
	if err != nil {
		return nil, err
	}
	return &Held{held.X, v.change(held.Outcomes)}, nil
}

// mapBlocks replaces each block by what change returns, or leaves it out for
// nil. No two calls that overlap get the same scratch.
func mapBlocks[Scratch any](parts pass.Parts[*Block], change func(*Block, *Scratch) *Block) pass.Parts[*Block] {
	var scratches pool[Scratch]
	return expandBlocks(parts, func(b *Block, yield func(*Block) error) error {
		scratch := scratches.get()
		defer scratches.put(scratch)
		if b = change(b, scratch); b == nil {
			return nil
		}
		return yield(b)
	})
}

// splitParts reads each part into memory as it is listed, and lists it again in equal parts of at most so many rows.
// Reading is then done by one worker at a time, which suits rows that are far quicker to read than to use.
func splitParts(parts pass.Parts[*Block], most int) pass.Parts[*Block] {
	return func(list func(pass.Part[*Block], error) bool) {
		for part, err := range parts {
			var all Block
			if err == nil {
				err = part(func(b *Block) error {
					all.X, all.Y = Stacked(all.X, b.X), Stacked(all.Y, b.Y)
					all.Extend(&b.Outcomes)
					return nil
				})
			}
			if err != nil {
				list(nil, err)
				return
			}
			for rows, count, k := all.X.Rows, (all.X.Rows+most-1)/most, 0; k < count; k++ {
				first, end := rows*k/count, rows*(k+1)/count
				piece := &Block{all.X.View(first, 0, end-first, all.X.Cols), all.slice(first, end-first)}
				if !list(func(yield func(*Block) error) error { return yield(piece) }, nil) {
					return
				}
			}
		}
	}
}

// Stacked appends rows to a matrix that has no gaps between its own.
func Stacked(all, more linalg.Dense) linalg.Dense {
	for i := range more.Rows {
		all.Data = append(all.Data, more.Row(i)...)
	}
	return linalg.Of(all.Rows+more.Rows, more.Cols, all.Data)
}

// splitBlocks cuts blocks that have more than the given number of rows.
func splitBlocks(parts pass.Parts[*Block], most int) pass.Parts[*Block] {
	return expandBlocks(parts, func(b *Block, yield func(*Block) error) error {
		for first := 0; first < b.X.Rows; first += most {
			count := min(most, b.X.Rows-first)
			if err := yield(&Block{b.X.View(first, 0, count, b.X.Cols), b.slice(first, count)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// expandBlocks replaces each block by those that expand yields for it.
func expandBlocks(parts pass.Parts[*Block], expand func(b *Block, yield func(*Block) error) error) pass.Parts[*Block] {
	return func(list func(pass.Part[*Block], error) bool) {
		for part, err := range parts {
			expanded := func(yield func(*Block) error) error {
				return part(func(b *Block) error { return expand(b, yield) })
			}
			if !list(expanded, err) {
				return
			}
		}
	}
}
