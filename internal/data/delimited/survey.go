package delimited

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/simd"
)

// finalDecision returns the decision that rests on every row, surveying them if
// nobody has. For a text that cannot be read again it returns the one there is.
func (t *table) finalDecision(ctx context.Context) (*decision, error) {
	t.surveying.Lock()
	defer t.surveying.Unlock()
	if d := t.decision.Load(); d.final || !t.text.Repeatable {
		return d, nil
	}
	stream, err := t.stream()
	if err != nil {
		return nil, err
	}
	if err := t.survey(ctx, stream, true); err != nil {
		return nil, data.InFile(t.text.Name, errors.Join(err, stream.Close()))
	}
	return t.decision.Load(), stream.Close()
}

// survey tallies the columns of a text, which is the whole table or its head,
// and decides how to read them. It leaves faulty rows for a reading to report.
func (t *table) survey(ctx context.Context, text io.Reader, whole bool) error {
	const chunkSize = 64 << 10
	s, split := surveyor{table: t, tallies: make([]cell.Tally, len(t.layout.names))}, t.splitter(min(max(chunkSize, 2*t.layout.rowBytes), largestChunk))
	split.partial = !whole
	err := split.attach(text)
	for err == nil && !split.ended {
		var c *chunk
		if c, err = split.next(); err == nil {
			err = cmp.Or(s.addChunk(c), ctx.Err())
		}
	}
	if err != nil {
		return err
	}
	if whole {
		t.counted(split.progress)
	}
	rules, found := cell.Decide(s.tallies, t.text.Options, t.layout.dialect != ',')
	t.update(func(schema *data.Schema) {
		schema.Columns = make([]data.Column, len(rules))
		for j, rule := range rules {
			schema.Columns[j] = data.Column{Name: t.layout.names[j], Kind: rule.Kind}
		}
		schema.Decimal, schema.DateOrder = found.Decimal, found.DateOrder
	})
	t.decision.Store(&decision{rules: rules, final: whole})
	return nil
}

type surveyor struct {
	*table
	tallies []cell.Tally
	tile    tile
	values  []float64
}

func (s *surveyor) addChunk(c *chunk) error {
	defer c.release()
	for row := 0; row < len(c.rowEnds); {
		row, _ = s.tile.load(c, &s.layout, row, len(c.rowEnds))
		s.addTile()
	}
	return s.locate(c.checkEncoding())
}

// addTile counts plain decimals as fast as they can be read, once their column
// has shown its decimal point, and classifies every other cell.
func (s *surveyor) addTile() {
	t := &s.tile
	s.values = pool.Resized(s.values, len(t.ends))
	simd.ParseDecimals(s.values, t.text, t.starts, t.ends, nil, cell.Point)
	s.missing.Erase(s.values, 1)
	for row := range t.rows() {
		for j, x := range s.values[row*t.columns:][:t.columns] {
			switch tally, raw := &s.tallies[j], t.raw(row, j); {
			case math.IsNaN(x) && !s.isTyped(raw):
				tally.Add(content(raw), s.missing)
			case s.text.Sheet || x == math.Trunc(x) && bytes.IndexByte(raw, cell.Point) < 0:
				tally.AddClass(cell.Number, 1)
			case tally.HasPoints():
				tally.AddPoint()
			default:
				tally.Add(raw, s.missing)
			}
		}
	}
}

// isTyped reports whether a cell is a worksheet's number, which follows no convention.
func (t *table) isTyped(raw []byte) bool {
	return t.text.Sheet && len(raw) > 0 && raw[0] != '"' && !t.missing.Has(raw)
}
