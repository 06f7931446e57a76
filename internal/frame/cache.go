package frame

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
)

// cacheBytes is the most that is kept of a decoded table.
const cacheBytes = 32 << 20

// A cache keeps the blocks of a small table that is costly to decode, so that
// it is parsed once however many passes follow.
type cache struct {
	table     data.Table
	kept      atomic.Pointer[recording]
	abandoned atomic.Bool
}

type recording struct {
	request data.Request
	parts   [][]*data.Block
	numbers slab[float64]
	lines   slab[int64]
	codes   slab[int32]
}

// A slab hands out pieces of one allocation, since many small ones would cost
// as much in page faults as parsing does. Past its size it allocates each piece.
type slab[T float64 | int64 | int32] struct {
	size int
	once sync.Once
	all  []T
	used atomic.Int64
}

func (s *slab[T]) take(n int) []T {
	s.once.Do(func() { s.all = linalg.Make[T](s.size) })
	if end := int(s.used.Add(int64(n))); end <= s.size {
		return s.all[end-n : end : end]
	}
	return make([]T, n)
}

// clone returns a copy of from, or nil if that is nil.
func (s *slab[T]) clone(from []T) []T {
	if from == nil {
		return nil
	}
	return append(s.take(len(from))[:0], from...)
}

// recording reports whether reading the table to its end would save decoding it again.
func (c *cache) recording() bool { return !c.abandoned.Load() }

func (c *cache) parts(ctx context.Context, request data.Request) pass.Parts[*data.Block] {
	if kept := c.kept.Load(); kept != nil && slices.Equal(kept.request.Numbers, request.Numbers) && slices.Equal(kept.request.Texts, request.Texts) {
		return kept.replay
	}
	schema := c.table.Schema()
	if schema.Rows*int64(8*len(request.Numbers)+4*len(request.Texts)+8) > cacheBytes {
		c.abandoned.Store(true)
	}
	if !c.recording() {
		return c.table.Parts(ctx, request)
	}
	return func(yield func(data.Part, error) bool) {
		c.recorder(request, schema).run(c.table.Parts(ctx, request), yield)
	}
}

func (r *recording) replay(yield func(data.Part, error) bool) {
	for _, blocks := range r.parts {
		part := func(yield func(*data.Block) error) error {
			for _, block := range blocks {
				if err := yield(block); err != nil {
					return err
				}
			}
			return nil
		}
		if !yield(part, nil) {
			return
		}
	}
}

// recorder copies the blocks that pass. It gives up on a table that proves
// large, or whose counted rows without lines show that it is not text.
func (c *cache) recorder(request data.Request, schema *data.Schema) *relay[*data.Block] {
	var size atomic.Int64
	rows := int(schema.Rows + schema.Rows/16)
	kept := &recording{request: request}
	kept.numbers.size, kept.lines.size, kept.codes.size = rows*len(request.Numbers), rows, rows*len(request.Texts)
	read := func(part data.Part, yield func(*data.Block) error) (func() error, error) {
		var blocks []*data.Block
		err := part(func(block *data.Block) error {
			if schema.Counted && block.Lines == nil {
				c.abandoned.Store(true)
			}
			if c.recording() {
				copied, bytes := kept.clone(block)
				blocks = append(blocks, copied)
				c.abandoned.CompareAndSwap(false, size.Add(bytes) > cacheBytes)
			}
			return yield(block)
		})
		return func() error {
			if kept.parts = append(kept.parts, blocks); !c.recording() {
				kept.parts = nil
			}
			return nil
		}, err
	}
	return &relay[*data.Block]{read: read, end: func() error {
		if c.recording() {
			c.kept.Store(kept)
		}
		return nil
	}}
}

// clone copies a block, and returns about how many bytes that took.
func (r *recording) clone(block *data.Block) (*data.Block, int64) {
	compact := func(m linalg.Dense) ([]float64, int) {
		to := linalg.Of(m.Rows, m.Cols, r.numbers.take(m.Rows*m.Cols))
		to.CopyFrom(m)
		return to.Data, to.Stride
	}
	copied, columns := *block, len(r.request.Numbers)
	cells := cellsOf(block, columns)
	copied.Numbers, copied.Stride = compact(cells.Numbers)
	copied.Tail.Numbers, copied.Tail.Stride = compact(cells.Tail)
	copied.Lines = r.lines.clone(block.Lines)
	copied.Texts = make([]data.Labels, len(block.Texts))
	bytes := 8 * block.Rows * (columns + 1)
	for k, labels := range block.Texts {
		copied.Texts[k] = r.cloneLabels(labels)
		bytes += 4 * block.Rows
		for _, level := range copied.Texts[k].Levels {
			bytes += 16 + len(level)
		}
	}
	return &copied, int64(bytes)
}

// cloneLabels copies labels, with no more levels than rows.
func (r *recording) cloneLabels(labels data.Labels) data.Labels {
	copied := data.Labels{Codes: r.codes.clone(labels.Codes)}
	if len(labels.Levels) <= len(labels.Codes) {
		copied.Levels = slices.Clone(labels.Levels)
		return copied
	}
	for row, code := range labels.Codes {
		if code >= 0 {
			copied.Codes[row] = int32(len(copied.Levels))
			copied.Levels = append(copied.Levels, labels.Levels[code])
		}
	}
	return copied
}
