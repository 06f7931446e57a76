package design

import (
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/team"
)

// Collect reads every row of d into a dense matrix.
//
// Workers copy each block straight to its position in the source, which is its
// final place unless earlier rows were dropped. Only blocks past the estimated
// number of rows wait in memory of their own.
func Collect(t team.Team, d Data) (*Held, error) {
	shape := d.Shape()
	room := int(shape.Rows + shape.Rows/16) // pages that are never touched cost nothing
	c := collector{x: gatherer{all: linalg.New(room, shape.Terms)}, y: gatherer{all: linalg.New(room, shape.Targets)}}
	if err := pass.Run(t, d.Parts(t), c.reducer); err != nil {
		return nil, err
	}
	c.outcomes.Y = c.y.finish(t)
	return &Held{Dense(c.x.finish(t)), c.outcomes}, t.Err()
}

// WithoutTerms returns all the rows in memory with their outcomes alone. It never holds dense terms that are not yet there.
func WithoutTerms(t team.Team, d Data) (*Held, error) {
	if shape := d.Shape(); shape.Storage == DenseStorage && (shape.Bytes > 0 || shape.Rows == 0) {
		d = MapTerms(d, 0, func() func(_, _ linalg.Dense) { return func(_, _ linalg.Dense) {} })
	}
	held, err := d.Hold(t)
	if err != nil {
		return nil, err
	}
	return &Held{Dense(linalg.Dense{Rows: held.Y.Rows}), held.Outcomes}, nil
}

type collector struct {
	x, y     gatherer
	outcomes Outcomes // but for Y
}

func (c *collector) reducer() pass.Reducer[*Block] {
	var xs, ys []linalg.Dense
	var part Outcomes
	return pass.Reducer[*Block]{
		Add: func(b *Block) error {
			at := int(b.Index[0])
			xs, ys = append(xs, c.x.park(b.X, len(b.Index), at)), append(ys, c.y.park(b.Y, len(b.Index), at))
			part.Extend(&b.Outcomes)
			return nil
		},
		Flush: func() error {
			for k := range xs {
				c.x.add(xs[k])
				c.y.add(ys[k])
			}
			c.outcomes.Extend(&part)
			xs, ys, part = nil, nil, Outcomes{}
			return nil
		},
	}
}

// Extend appends all of more but its targets.
func (o *Outcomes) Extend(more *Outcomes) {
	if more.W != nil {
		o.padWeights()
	}
	o.W, o.Offset = append(o.W, more.W...), append(o.Offset, more.Offset...)
	o.Group, o.Index = append(o.Group, more.Group...), append(o.Index, more.Index...)
	if o.W != nil {
		o.padWeights()
	}
}

// padWeights spells out the weights of 1 that blocks without weights stand for.
func (o *Outcomes) padWeights() {
	for len(o.W) < len(o.Index) {
		o.W = append(o.W, 1)
	}
}

// A gatherer joins blocks into one matrix.
type gatherer struct {
	all      linalg.Dense
	rows     int            // those of all that are final
	overflow []linalg.Dense // what follows them, once all is full
}

// park copies a block to row at of the matrix, or aside if that is past its end.
// Blocks may be parked concurrently.
func (g *gatherer) park(block linalg.Dense, rows, at int) linalg.Dense {
	if g.all.Cols == 0 {
		return linalg.Dense{Rows: rows}
	}
	if at+rows > g.all.Rows {
		return block.Clone()
	}
	place := g.all.View(at, 0, rows, g.all.Cols)
	place.CopyFrom(block)
	return place
}

// add makes a parked block the next rows. It only ever moves rows towards the
// start, so it cannot disturb the blocks that are parked further on.
func (g *gatherer) add(block linalg.Dense) {
	if g.overflow != nil || g.rows+block.Rows > g.all.Rows {
		g.overflow = append(g.overflow, block)
		return
	}
	if place := g.all.Data[g.rows*g.all.Cols:]; block.Cols > 0 && &place[0] != &block.Data[0] {
		copy(place, block.Data)
	}
	g.rows += block.Rows
}

func (g *gatherer) finish(t team.Team) linalg.Dense {
	head := linalg.Of(g.rows, g.all.Cols, g.all.Data)
	if g.overflow == nil {
		return head
	}
	blocks := append([]linalg.Dense{head}, g.overflow...)
	starts := make([]int, len(blocks)+1)
	for k, block := range blocks {
		starts[k+1] = starts[k] + block.Rows
	}
	whole := linalg.New(starts[len(blocks)], head.Cols)
	t.Each(len(blocks), func(_, k int) { copy(whole.Data[starts[k]*whole.Cols:], blocks[k].Data) })
	return whole
}
