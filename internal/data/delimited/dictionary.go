package delimited

import (
	"bytes"
	"hash/maphash"
	"math/bits"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/cell"
	"github.com/ridge/ridge/internal/data/pool"
)

// A dictionary turns one block of a column's cells into labels, whose levels
// come in order of appearance. It has its own hash table because a map would
// allocate a string for each cell of a column of identifiers.
type dictionary struct {
	missing *cell.Tokens
	// gapsMissing says that N/A and its like are missing, as they are among numbers.
	gapsMissing bool

	seed    maphash.Seed
	slots   []int32 // an index in entries plus 1, or 0; at most half are in use
	entries []entry
	letters []byte // of every entry
	labels  data.Labels
	counts  []int64 // of each level
}

// An entry is a distinct cell.
type entry struct{ start, end, code int32 }

func newDictionary(kind data.Kind, missing *cell.Tokens) dictionary {
	return dictionary{missing: missing, gapsMissing: kind == data.Number || kind == data.Date, seed: maphash.MakeSeed()}
}

// begin starts a block of so many rows.
func (d *dictionary) begin(rows int) {
	d.slots = pool.Resized(d.slots, 2<<bits.Len(uint(rows)))
	clear(d.slots)
	d.entries, d.letters = d.entries[:0], d.letters[:0]
	d.labels.Codes, d.labels.Levels = d.labels.Codes[:0], d.labels.Levels[:0]
}

// addColumn takes in a tile's cells. plain says that they need no normalising.
func (d *dictionary) addColumn(t *tile, column int, plain bool) {
	for row := range t.rows() {
		text := content(t.raw(row, column))
		if !plain {
			text = normalised(text)
		}
		d.labels.Codes = append(d.labels.Codes, d.code(text))
	}
}

func (d *dictionary) code(text []byte) int32 {
	mask := uint64(len(d.slots) - 1)
	slot := maphash.Bytes(d.seed, text) & mask
	for ; d.slots[slot] != 0; slot = (slot + 1) & mask {
		if e := &d.entries[d.slots[slot]-1]; bytes.Equal(d.letters[e.start:e.end], text) {
			return e.code
		}
	}
	e := entry{start: int32(len(d.letters)), end: int32(len(d.letters) + len(text)), code: -1}
	if !d.missing.Has(text) && (!d.gapsMissing || !cell.IsGap(text)) {
		e.code, d.labels.Levels = int32(len(d.labels.Levels)), append(d.labels.Levels, "")
	}
	d.entries, d.letters = append(d.entries, e), append(d.letters, text...)
	d.slots[slot] = int32(len(d.entries))
	return e.code
}

// finish returns the block's labels. Their levels share one string.
func (d *dictionary) finish() data.Labels {
	letters := string(d.letters)
	for _, e := range d.entries {
		if e.code >= 0 {
			d.labels.Levels[e.code] = letters[e.start:e.end]
		}
	}
	return d.labels
}

// mostlyValues reports whether the block alone would make a column of numbers or dates.
func (d *dictionary) mostlyValues() bool {
	d.counts = pool.Resized(d.counts, len(d.labels.Levels))
	clear(d.counts)
	for _, code := range d.labels.Codes {
		if code >= 0 {
			d.counts[code]++
		}
	}
	var tally, scratch cell.Tally
	words := int64(0)
	for _, e := range d.entries {
		if e.code < 0 {
			continue
		}
		class := scratch.Add(d.letters[e.start:e.end], d.missing)
		if tally.AddClass(class, d.counts[e.code]); class == cell.Text {
			if words += d.counts[e.code]; 2*words >= int64(len(d.labels.Codes)) {
				return false
			}
		}
	}
	return tally.Kind() == data.Number || tally.Kind() == data.Date
}
