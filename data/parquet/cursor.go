package parquet

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"sort"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/linalg"
)

// A cursor holds one decoded page of a column, and its chunk's dictionary.
type cursor struct {
	table  *table
	field  field
	shared *workspace

	cells   columnar.Cells
	current store
	places  []int32

	dictionaryPage *page // the one that is decoded
	dictionary     columnar.Values
	entries        store
}

// A store is the memory that a page's values live in.
type store struct {
	body, decoded []byte
	offsets       []uint32
}

// A workspace is the memory that the cursors of one worker share.
type workspace struct {
	decompressor
	stored []byte
	levels []int32
	slab   []byte
}

// resize is pool.Resized for the body of a page. Large ones are cut from slabs
// of huge pages, as touching fresh memory would otherwise rival decompressing into it.
func (w *workspace) resize(body []byte, size int) []byte {
	const small, slab, slack = 1 << 16, 1 << 23, 64 // the codecs copy faster with room to spare
	if cap(body) >= size+slack {
		return body[:size]
	}
	room := max(size+slack, 2*cap(body))
	if room < small || room > slab/4 {
		return linalg.Make[byte](room)[:size]
	}
	if len(w.slab) < room {
		w.slab = linalg.Make[byte](slab)
	}
	body, w.slab = w.slab[:size:room], w.slab[room:]
	return body
}

// seek is the column's columnar.Cursor.
func (c *cursor) seek(row int64) (*columnar.Cells, error) {
	if row >= c.cells.First && row < c.cells.First+int64(c.cells.Rows) {
		return &c.cells, nil
	}
	c.cells = columnar.Cells{Type: c.field.kind}
	groups := c.table.groups
	chunk := &groups[sort.Search(len(groups), func(g int) bool { return groups[g].end > row })].chunks[c.field.leaf]
	directory, err := chunk.directory()
	if err != nil {
		return nil, err
	}
	p := &directory.pages[sort.Search(len(directory.pages), func(i int) bool { return directory.pages[i].first > row })-1]
	if err := c.decode(p, directory.dictionary, chunk.codec); err != nil {
		return nil, err
	}
	c.cells.First, c.cells.Rows = p.first, p.count
	return &c.cells, nil
}

// decode sets the cells' values and places from a data page.
func (c *cursor) decode(p, dictionary *page, codec format.CompressionCodec) error {
	if err := c.load(p, codec, &c.current); err != nil {
		return err
	}
	levels, present, encoded, err := c.readLevels(p, c.current.body)
	if err != nil {
		return err
	}
	indexed := present > 0 && (p.encoding == format.RLEDictionary || p.encoding == format.PlainDictionary) //nolint:staticcheck // files of format version 1 use it
	if indexed || levels != nil {
		c.places = pool.Resized(c.places, p.count)
		c.cells.Places = c.places
	}
	if indexed {
		err = c.readIndices(encoded, present, dictionary, codec)
	} else if present > 0 {
		c.cells.Values, err = c.current.decode(c.field, p.encoding, encoded, present)
	}
	if err != nil {
		return err
	}
	// Nulls have no values, so the places of the others move down to their rows.
	for row := len(levels) - 1; row >= 0; row-- {
		place := int32(-1)
		if levels[row] != 0 {
			present--
			if place = int32(present); indexed {
				place = c.places[present]
			}
		}
		c.places[row] = place
	}
	return nil
}

// load reads a page's body into a store, decompressed.
func (c *cursor) load(p *page, codec format.CompressionCodec, into *store) error {
	w := c.shared
	plain := codec == format.Uncompressed || p.uncompressed || p.size == p.levelBytes
	var stored []byte
	if plain {
		into.body = w.resize(into.body, p.stored)
		stored = into.body
	} else {
		into.body, w.stored = w.resize(into.body, p.size), w.resize(w.stored, p.stored)
		stored = w.stored
	}
	if _, err := c.table.file.ReadAt(stored, p.offset); err != nil {
		return err
	}
	if p.checksum != 0 && crc32.ChecksumIEEE(stored) != p.checksum {
		return columnar.Damaged("a page fails its checksum")
	}
	if plain {
		return nil
	}
	copy(into.body, stored[:p.levelBytes])
	return w.decompress(codec, into.body[p.levelBytes:], stored[p.levelBytes:])
}

// readLevels splits a page's body into its definition levels, which are 0 for a
// null and nil if there is none, and the encoded values that are present.
func (c *cursor) readLevels(p *page, body []byte) (levels []int32, present int, values []byte, err error) {
	if !c.field.optional {
		return nil, p.count, body[p.levelBytes:], nil
	}
	if p.levelEncoding != format.RLE {
		return nil, 0, nil, fmt.Errorf("its nulls are in the obsolete encoding %v; save the file again", p.levelEncoding)
	}
	encoded, values := body[p.repetitionBytes:p.levelBytes], body[p.levelBytes:]
	if !p.version2 {
		if encoded, values, err = cutPrefixed(body); err != nil {
			return nil, 0, nil, err
		}
	}
	if header, n := binary.Uvarint(encoded); header == uint64(p.count)<<1 && len(encoded) > n && encoded[n] == 1 {
		return nil, p.count, values, nil // one run says that every value is present
	}
	c.shared.levels = pool.Resized(c.shared.levels, p.count)
	if err := decodeHybrid(c.shared.levels, encoded, 1); err != nil {
		return nil, 0, nil, err
	}
	for _, level := range c.shared.levels {
		present += int(level)
	}
	if present == p.count {
		return nil, present, values, nil
	}
	return c.shared.levels, present, values, nil
}

// readIndices sets the first count places to positions in the dictionary, which becomes the values.
func (c *cursor) readIndices(encoded []byte, count int, dictionary *page, codec format.CompressionCodec) (err error) {
	if dictionary == nil || len(encoded) == 0 {
		return columnar.Damaged("a page lacks its dictionary")
	}
	if dictionary != c.dictionaryPage {
		c.dictionaryPage = nil
		if err := c.load(dictionary, codec, &c.entries); err != nil {
			return err
		}
		if c.dictionary, err = c.entries.decode(c.field, format.Plain, c.entries.body, dictionary.count); err != nil {
			return err
		}
		c.dictionaryPage = dictionary
	}
	if err := decodeHybrid(c.places[:count], encoded[1:], int(encoded[0])); err != nil {
		return err
	}
	for _, place := range c.places[:count] {
		if uint32(place) >= uint32(dictionary.count) {
			return columnar.Damaged("an index lies outside its dictionary")
		}
	}
	c.cells.Values = c.dictionary
	return nil
}
