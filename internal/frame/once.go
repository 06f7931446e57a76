package frame

import (
	"slices"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/formula"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// A Piece is a table that holds only some of the rows of a fit, and that may be
// read only once. It cannot know the levels of the whole, so it keeps each by its
// spelling. The ordinary encoding follows from the pieces' added counts, by
// Variable.LearnLevels, and its terms from the spelled ones by Side.ColumnsIn.
type Piece struct {
	frame *Frame
	total *census
	// unnamed marks the text columns that only "." asks for.
	unnamed map[int]bool
}

// A SpelledBlock is rows of a piece, with a column for each spelling met so far in its part.
type SpelledBlock struct {
	*design.Block
	Terms  *formula.Side // the columns of X; the pointer changes only when they do
	Groups []string      // the spelling of each code in Group
}

// NewPiece binds the spec's formula to a table, without reading it. It refuses
// what pieces would learn differently. Every text column in "." is a factor.
func NewPiece(table data.Table, s spec.Spec) (*Piece, error) {
	parsed, err := formula.Parse(s.Formula)
	if err != nil {
		return nil, err
	}
	b := newBinder(table, s, parsed)
	b.cache.abandoned.Store(true)
	unnamed := map[int]bool{}
	draft, err := parsed.Bind(b.catalog, formula.Options{Spec: s, Alleles: allelesOf(table), Identifier: func(column int) bool {
		unnamed[column] = true
		return false
	}})
	if err != nil {
		return nil, err
	}
	switch lessons := draft.Right.Lessons(); {
	case lessons&formula.BasesLesson != 0:
		return nil, spec.Errorf("s() and orthogonal poly() learn their basis from the rows, so parts would learn different ones; use poly(x, n, raw = TRUE)")
	case draft.Right.Fills:
		return nil, spec.Errorf("--missing fill needs the means of all the rows, so it cannot apply to a part of them")
	case lessons&formula.MeansLesson != 0:
		return nil, &data.Error{File: b.schema.Name, Cause: "missing calls take the means of all the rows, so genotypes cannot be summarised in parts"}
	case draft.Left.Lessons() != 0:
		return nil, &data.Error{File: b.schema.Name, Column: draft.Encoding.Targets()[0], Cause: "a target of classes cannot be summarised in parts"}
	}
	f := b.newFrame(draft, draft.Right)
	return &Piece{frame: f, total: f.newCensus(formula.LevelsLesson), unnamed: unnamed}, nil
}

// Encoding returns the bound formula, whose factors have no levels.
func (p *Piece) Encoding() *formula.Encoding { return p.frame.Encoding() }

// Counts returns the spellings of each variable of the terms, once the rows have been read.
func (p *Piece) Counts() [][]formula.Count { return p.total.surveys[termSide].Counts() }

// Report is empty until the rows have been read. A piece may have none.
func (p *Piece) Report() Report { return p.frame.Report() }

// Parts streams the rows. It may be run once.
func (p *Piece) Parts(t team.Team) pass.Parts[*SpelledBlock] {
	f := p.frame
	s := &sweep{Frame: f, team: t, lessons: formula.LevelsLesson, total: p.total}
	s.end = func() error {
		f.conclude(&p.total.losses, nil)
		return nil
	}
	return mapped(s.parts, func(w *worker, yield func(*SpelledBlock) error) error {
		// A level for every row would soon fill the memory.
		const suspectRows = 2000
		if err := p.refuseIdentifiers(w.census.surveys[termSide].Counts(), suspectRows); err != nil {
			return err
		}
		if err := w.respell(f); err != nil {
			return err
		}
		if err := w.load(f); err != nil {
			return w.locate(err)
		}
		block := SpelledBlock{Terms: w.spelled[termSide]}
		if groups := w.spelled[groupSide].Variables; groups != nil {
			block.Groups = groups[0].Levels
		}
		return w.blocks(func(b *design.Block) error {
			block.Block = b
			return yield(&block)
		})
	})
}

// respell makes new encoders for the sides whose spellings in this part are not those that they have.
func (w *worker) respell(f *Frame) error {
	unchanged := func(v formula.Variable, counts []formula.Count) bool {
		return slices.EqualFunc(v.Levels, counts, func(level string, count formula.Count) bool { return level == count.Spelling })
	}
	for i, side := range f.sides {
		counts := w.census.surveys[i].Counts()
		if w.spelled[i] != nil && slices.EqualFunc(w.spelled[i].Variables, counts, unchanged) {
			continue
		}
		side.Side = side.Spelled(counts)
		if err := side.CheckWidth(); err != nil {
			return f.locate(err, nil, nil)
		}
		w.spelled[i], w.encoders[i] = side.Side, formula.NewPlan(side, formula.RefuseUnseen).Encoder()
	}
	return nil
}
