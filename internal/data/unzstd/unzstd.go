// Package unzstd decompresses Zstandard frames (RFC 8878) of numbers quickly.
//
// Floating-point numbers seldom repeat, so their frames are almost all literals
// in Huffman's code. This package decodes those, two blocks at a time, and
// leaves everything else to the library: matches, checksums, unusual frames,
// and saying what is wrong with a damaged one.
package unzstd

import (
	"encoding/binary"

	"github.com/klauspost/compress/zstd"

	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/simd"
)

// A Decoder decompresses one frame at a time. The zero Decoder is ready to use.
type Decoder struct {
	library   *zstd.Decoder
	blocks    []block
	rewritten []byte
	huffman
}

// Decode decompresses src to the start of dst, and returns the size of its
// contents. More than cap(dst) is an error.
func (d *Decoder) Decode(dst, src []byte) (size int, err error) {
	if d.library == nil {
		if d.library, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return 0, err
		}
	}
	if simd.HasHuffman() && d.decodeQuickly(dst, src) {
		return len(dst), nil
	}
	return d.decodeAll(dst, src)
}

func (d *Decoder) decodeAll(dst, src []byte) (int, error) {
	decoded, err := d.library.DecodeAll(src, dst[:0])
	if len(decoded) > 0 && len(dst) > 0 && &decoded[0] != &dst[0] {
		copy(dst, decoded) // the library moved to a buffer with more slack
	}
	return len(decoded), err
}

// decodeQuickly reports whether src was one frame that it could decode, and that fills dst.
func (d *Decoder) decodeQuickly(dst, src []byte) bool {
	var header zstd.Header
	if header.Decode(src) != nil || header.Skippable || header.DictionaryID != 0 ||
		header.HasFCS && header.FrameContentSize != uint64(len(dst)) {
		return false
	}
	end, ok := d.split(src, header.HeaderSize)
	literals, plain := 0, end == len(src) && !header.HasCheckSum
	for _, b := range d.blocks {
		literals += b.literals
		plain = plain && (b.kind == rawBlock || b.isAllCoded())
	}
	if !ok || literals > len(dst) || 2*literals < len(dst) {
		return false // mostly matches
	}
	if !plain {
		frame := d.rewrite(src[:header.HeaderSize], src[end:])
		if !d.decodeLiterals(src, d.blocks) {
			return false
		}
		size, err := d.decodeAll(dst, frame)
		return err == nil && size == len(dst)
	}
	rest := dst
	for k := range d.blocks {
		b := &d.blocks[k]
		if b.out, rest = rest[:b.literals], rest[b.literals:]; b.kind == rawBlock {
			copy(b.out, b.rest)
		}
	}
	return len(rest) == 0 && d.decodeLiterals(src, d.blocks)
}

// rewrite returns the frame with raw literals in place of coded ones, and
// points the blocks at the room that it leaves for them.
func (d *Decoder) rewrite(header, trailer []byte) []byte {
	size := len(header) + len(trailer)
	for _, b := range d.blocks {
		size += 8 + b.literals + len(b.rest)
	}
	d.rewritten = pool.Resized(d.rewritten, size)
	frame := append(d.rewritten[:0], header...)
	append3 := func(value int) { frame = binary.LittleEndian.AppendUint32(frame, uint32(value))[:len(frame)+3] }
	for k := range d.blocks {
		b := &d.blocks[k]
		rest, last := b.rest, b.header&1
		switch {
		case b.code == nil:
			append3(b.header)
		case b.isAllCoded():
			append3(last | rawBlock<<1 | b.literals<<3)
			rest = nil
		default:
			const threeByteSize = 3 << 2
			append3(last | compressedBlock<<1 | (3+b.literals+len(rest))<<3)
			append3(threeByteSize | b.literals<<4)
		}
		if b.code != nil {
			frame = frame[:len(frame)+b.literals]
			b.out = frame[len(frame)-b.literals:]
		}
		frame = append(frame, rest...)
	}
	return append(frame, trailer...)
}
