package delimited

import (
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/pool"
)

// A worker holds what it takes to turn one chunk after another into blocks.
type worker struct {
	*reading
	tile         tile
	converter    converter
	dictionaries []dictionary
	block        data.Block
}

func newWorker(r *reading) *worker {
	w := &worker{reading: r, dictionaries: make([]dictionary, len(r.request.Texts))}
	w.block = data.Block{Stride: len(r.request.Numbers), Texts: make([]data.Labels, len(r.request.Texts))}
	for k, j := range r.request.Texts {
		w.dictionaries[k] = newDictionary(r.rules[j].Kind, r.missing)
	}
	return w
}

func (r *reading) readLeg(l leg, visit func(*data.Block) error) error {
	c := l.chunk
	if c == nil {
		return l.err
	}
	w := r.workers.Get()
	defer r.workers.Put(w)
	defer c.release()
	if err := c.checkEncoding(); err != nil {
		return r.locate(err)
	}
	// Blocks of equal size leave no stub at the end.
	rows := len(c.rowEnds) - c.blanks
	blocks := (rows + r.blockRows - 1) / r.blockRows
	for row, done := 0, 0; done < rows; blocks-- {
		var err error
		if row, err = w.fillBlock(c, row, (rows-done+blocks-1)/blocks); err != nil {
			return err
		}
		w.block.First = c.first + int64(done)
		if r.text.Section != nil {
			w.block.Done = min(float64(c.offset+int64(c.rowStart(row)-margin))/float64(r.text.Section.Size()), 1)
		}
		done += w.block.Rows
		if err := visit(&w.block); err != nil {
			return err
		}
	}
	return nil
}

// fillBlock reads count data rows from the chunk's given row on, and returns the row after them.
func (w *worker) fillBlock(c *chunk, row, count int) (int, error) {
	b, t := &w.block, &w.tile
	b.Rows, b.Lines = count, b.Lines[:0]
	b.Numbers = pool.Resized(b.Numbers, count*b.Stride)
	for k := range w.dictionaries {
		w.dictionaries[k].begin(count)
	}
	for have := 0; have < count; have += t.rows() {
		var faulty *data.Error
		row, faulty = t.load(c, &w.layout, row, count-have)
		if err := w.watch(t); err != nil {
			return 0, err
		}
		if err := w.readNumbers(b.Numbers[have*b.Stride:][:t.rows()*b.Stride]); err != nil {
			return 0, err
		}
		if faulty != nil {
			return 0, w.locate(faulty)
		}
		for k, j := range w.request.Texts {
			w.dictionaries[k].addColumn(t, j, c.ascii && len(c.folds) == 0 && !w.text.Sheet)
		}
		b.Lines = append(b.Lines, t.lines...)
	}
	return row, w.finishTexts()
}

// finishTexts hands the labels to the block. A column that is mostly numbers
// overall is so in some block, which is where to take a second look.
func (w *worker) finishTexts() error {
	doubt := false
	for k, j := range w.request.Texts {
		w.block.Texts[k] = w.dictionaries[k].finish()
		doubt = doubt || w.doubtful && w.rules[j].Kind == data.Text && w.dictionaries[k].mostlyValues()
	}
	if doubt {
		return w.reconsider()
	}
	return nil
}
