package delimited

import (
	"slices"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/data/internal/cell"
)

// A dictionary turns a column's cells into labels. It remembers spellings from
// block to block, but each block lists only its own levels, in order of appearance.
type dictionary struct {
	missing *cell.Tokens
	// gapsMissing says that N/A and its like are missing, as they are among numbers.
	gapsMissing bool
	spellings   map[string]int32 // a cell's content → its entry
	entries     []entry
	size, room  int // in bytes, roughly

	block   uint64
	labels  data.Labels
	classes []cell.Class // of each level
}

type entry struct {
	level string
	block uint64 // the one that code belongs to
	code  int32
	class cell.Class
}

// newDictionary returns a dictionary for one of so many columns, which share a bounded memory.
func newDictionary(kind data.Kind, missing *cell.Tokens, columns int) dictionary {
	const room = 16 << 20
	return dictionary{missing: missing, gapsMissing: kind == data.Number || kind == data.Date, spellings: map[string]int32{}, room: room / columns}
}

// begin starts a block.
func (d *dictionary) begin() {
	d.block++
	d.labels.Codes, d.labels.Levels, d.classes = d.labels.Codes[:0], d.labels.Levels[:0], d.classes[:0]
	if d.size > d.room {
		clear(d.spellings)
		d.entries, d.size = d.entries[:0], 0
	}
}

func (d *dictionary) addColumn(t *tile, column int) {
	for row := range t.rows() {
		text := content(t.raw(row, column))
		index, ok := d.spellings[string(text)]
		if !ok {
			index = d.learn(text)
		}
		e := &d.entries[index]
		if e.block != d.block {
			d.introduce(e)
		}
		d.labels.Codes = append(d.labels.Codes, e.code)
	}
}

// learn returns the entry for a new spelling.
func (d *dictionary) learn(text []byte) int32 {
	const overhead = 80
	level, index := label(text), int32(len(d.entries))
	d.size += len(text) + overhead
	if level != string(text) {
		if known, ok := d.spellings[level]; ok {
			index = known
		}
		d.spellings[string(text)] = index
	}
	if int(index) == len(d.entries) {
		var tally cell.Tally
		d.spellings[level] = index
		d.entries = append(d.entries, entry{level: level, class: tally.Add([]byte(level), d.missing)})
	}
	return index
}

// introduce gives an entry its code in this block.
func (d *dictionary) introduce(e *entry) {
	e.block, e.code = d.block, -1
	if e.class != cell.Missing && (e.class != cell.Gap || !d.gapsMissing) {
		e.code = int32(len(d.labels.Levels))
		d.labels.Levels, d.classes = append(d.labels.Levels, e.level), append(d.classes, e.class)
	}
}

// mostlyValues reports whether the block alone would make a column of numbers or dates.
func (d *dictionary) mostlyValues() bool {
	if !slices.Contains(d.classes, cell.Number) && !slices.Contains(d.classes, cell.Date) {
		return false
	}
	var tally cell.Tally
	for _, code := range d.labels.Codes {
		if code >= 0 {
			tally.AddClass(d.classes[code], 1)
		}
	}
	return tally.Kind() != data.Text
}
