package unzstd

// The kinds of block, which are also the first three kinds of literals.
const (
	rawBlock = iota
	repeatedBlock
	compressedBlock
	treelessLiterals
)

const maxBlockBytes = 1 << 17

// A block is a frame's block, taken apart as in section 3.1.1.2 of the RFC.
type block struct {
	header, kind int
	literals     int // how many bytes are coded, or stored in a raw block
	// code describes the table of coded literals, which lie in four streams
	// between five offsets of the frame. It is nil for a block without them.
	code    []byte
	streams [5]int
	single  bool   // there is one stream, between the first two offsets
	rest    []byte // what follows the coded literals, or all of any other block
	out     []byte // where the literals go
}

// isAllCoded reports whether a block is coded literals and no matches.
func (b *block) isAllCoded() bool { return b.code != nil && len(b.rest) == 1 && b.rest[0] == 0 }

// little returns up to five bytes as a little-endian number.
func little(bytes []byte) (value int64) {
	for k, b := range bytes {
		value |= int64(b) << (8 * k)
	}
	return value
}

// split lists the blocks that begin at offset, and returns where they end.
func (d *Decoder) split(src []byte, offset int) (end int, ok bool) {
	var code []byte // the latest
	d.blocks = d.blocks[:0]
	for last := false; !last; {
		if offset+3 > len(src) {
			return 0, false
		}
		header := int(little(src[offset : offset+3]))
		b, size := block{header: header, kind: header >> 1 & 3}, header>>3
		if b.kind == repeatedBlock {
			size = 1
		}
		start := offset + 3
		if last, offset = header&1 == 1, start+size; offset > len(src) || size > maxBlockBytes {
			return 0, false
		}
		if b.rest = src[start:offset]; b.kind == rawBlock {
			b.literals = size
		} else if b.kind == compressedBlock && size > 0 && b.rest[0]&3 >= compressedBlock {
			if !b.findStreams(start, code) {
				return 0, false
			}
			code = b.code
		}
		d.blocks = append(d.blocks, b)
	}
	return offset, true
}

// findStreams reads the header of coded literals (section 3.1.1.3.1), which
// begins the block at the given offset. Treeless literals keep the previous code.
func (b *block) findStreams(offset int, previous []byte) bool {
	body, form := b.rest, int(b.rest[0]>>2&3)
	headerBytes, sizeBits := max(form, 1)+2, 4*max(form, 1)+6
	if len(body) < headerBytes {
		return false
	}
	sizes := little(body[:headerBytes]) >> 4
	end := headerBytes + int(sizes>>sizeBits)
	if b.literals = int(sizes & (1<<sizeBits - 1)); end > len(body) || end == headerBytes || b.literals > maxBlockBytes {
		return false
	}
	start := headerBytes
	if b.code, b.rest = previous, body[end:]; body[0]&3 != treelessLiterals {
		if start += codeBytes(body[start]); start > end {
			return false
		}
		b.code = body[headerBytes:start]
	}
	if b.single = form == 0; b.single {
		b.streams = [5]int{offset + start, offset + end}
		return b.code != nil
	}
	const jumpTable = 6
	if start+jumpTable > end {
		return false
	}
	b.streams[0], b.streams[4] = offset+start+jumpTable, offset+end
	for k := range 3 {
		b.streams[k+1] = b.streams[k] + int(little(body[start+2*k:][:2]))
	}
	return b.code != nil && b.streams[3] < b.streams[4]
}
