package data

import (
	"context"
	"iter"
	"sync/atomic"

	"github.com/ridge/ridge/internal/data/pool"
)

func (p *pair) Parts(ctx context.Context, request Request) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		r, err := p.newReading(ctx, request)
		if err != nil {
			yield(nil, p.noted(err))
			return
		}
		r.unfinished.Add(1)
		for part, err := range p.terms.Parts(ctx, r.ofTerms) {
			if err != nil {
				yield(nil, p.noted(err))
				return
			}
			r.unfinished.Add(1)
			if !yield(func(use func(*Block) error) error { return p.noted(r.read(part, use)) }, nil) {
				return
			}
		}
		if err := r.finish(); err != nil {
			yield(nil, err)
		}
	}
}

// A pairReading is one reading of a pair.
type pairReading struct {
	pair       *pair
	ofTerms    Request
	ofTargets  Request // counted in targets
	fromTerms  []bool  // for each requested text
	targets    *GridTable
	setters    pool.Pool[*sideSetter]
	rows       atomic.Int64 // read so far
	unfinished atomic.Int64 // parts, and the listing of them
}

func (p *pair) newReading(ctx context.Context, request Request) (*pairReading, error) {
	schema, added := p.layout()
	width := len(schema.Columns) - len(added)
	r := &pairReading{pair: p}
	r.ofTerms.Numbers, r.ofTargets.Numbers = splitAt(request.Numbers, width)
	r.ofTerms.Texts, r.ofTargets.Texts = splitAt(request.Texts, width)
	for _, columns := range [][]int{r.ofTargets.Numbers, r.ofTargets.Texts} {
		for k, j := range columns {
			columns[k] = added[j]
		}
	}
	for _, j := range request.Texts {
		r.fromTerms = append(r.fromTerms, j < width)
	}
	r.setters.New = func() *sideSetter { return &sideSetter{reading: r, targets: r.targets.reader(r.ofTargets)} }
	if r.targets = gridOf(p.targets); r.targets != nil && p.join == nil {
		return r, nil
	}
	// Any other table of targets is held in memory, as it cannot be read from the middle.
	vectors, rows, err := collect(ctx, p.targets, r.ofTargets)
	if err != nil {
		return nil, err
	}
	if p.join != nil {
		vectors, rows = p.join.arrange(vectors), schema.Rows
	}
	r.targets = NewGridTable(Schema{Name: p.targets.Schema().Name}, nil, vectors...)
	r.targets.schema.Rows = rows
	for k := range vectors {
		if numbers := len(r.ofTargets.Numbers); k < numbers {
			r.ofTargets.Numbers[k] = k
		} else {
			r.ofTargets.Texts[k-numbers] = k
		}
	}
	if schema.Counted {
		return r, p.sameLength(schema.Rows, rows)
	}
	return r, nil
}

// gridOf returns the GridTable that a table is, or nil.
func gridOf(table Table) *GridTable {
	if file, ok := table.(plainFile); ok {
		table = file.Table
	}
	grid, _ := table.(*GridTable)
	return grid
}

// read hands on the blocks of a part of the terms, each with its targets.
func (r *pairReading) read(part Part, use func(*Block) error) error {
	setter := r.setters.Get()
	defer r.setters.Put(setter)
	err := part(func(terms *Block) error {
		if targets := r.targets.schema.Rows; terms.First+int64(terms.Rows) > targets {
			return r.pair.lengthError("more", targets)
		}
		r.rows.Add(int64(terms.Rows))
		return setter.targets.read(terms.First, terms.Rows, func(targets *Block) error {
			return use(setter.beside(terms, targets))
		})
	})
	if err != nil {
		return err
	}
	return r.finish()
}

// finish ends a part or the listing. The last to end knows how many rows there were.
func (r *pairReading) finish() error {
	if r.unfinished.Add(-1) > 0 {
		return nil
	}
	return r.pair.sameLength(r.rows.Load(), r.targets.schema.Rows)
}

// A sideSetter sets blocks of targets beside blocks of terms, one at a time.
type sideSetter struct {
	reading *pairReading
	targets *gridTableReader
	tail    []float64
	block   Block
}

func (s *sideSetter) beside(terms, targets *Block) *Block {
	texts := s.block.Texts[:0]
	left, right := terms.Texts, targets.Texts
	for _, fromTerms := range s.reading.fromTerms {
		if fromTerms {
			texts, left = append(texts, left[0]), left[1:]
		} else {
			texts, right = append(texts, right[0]), right[1:]
		}
	}
	s.block = *terms
	s.block.Texts = texts
	switch count := len(s.reading.ofTargets.Numbers); {
	case count == 0:
	case len(s.reading.ofTerms.Numbers) == 0:
		s.block.Numbers, s.block.Stride, s.block.Tail = targets.Numbers, targets.Stride, targets.Tail
	case terms.Tail.Columns == 0 && targets.Tail.Columns == 0:
		s.block.Tail = Tail{Numbers: targets.Numbers, Columns: count, Stride: targets.Stride}
	default:
		s.block.Tail = s.joinTails(terms, targets, count)
	}
	return &s.block
}

// joinTails copies the terms' tail and the count numbers of the targets into one tail.
func (s *sideSetter) joinTails(terms, targets *Block, count int) Tail {
	own := terms.Tail.Columns
	width := own + count
	s.tail = pool.Resized(s.tail, terms.Rows*width)
	for k := range width {
		var numbers []float64
		var stride int
		if k < own {
			numbers, stride = terms.Column(k, own)
		} else {
			numbers, stride = targets.Column(k-own, count)
		}
		for i := range terms.Rows {
			s.tail[i*width+k] = numbers[i*stride]
		}
	}
	return Tail{Numbers: s.tail, Columns: width, Stride: width}
}
