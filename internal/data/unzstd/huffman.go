package unzstd

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/klauspost/compress/fse"

	"github.com/ridge/ridge/internal/simd"
)

// huffman decodes the literals of two blocks at a time, one in each group of streams.
type huffman struct {
	kernel   simd.Huffman
	current  [2]*block
	codes    [2][]byte // of the groups' tables
	fse      fse.Scratch
	weights  [256]byte
	byWeight [simd.HuffmanBits + 1][256]byte // symbols
}

// decodeLiterals fills the out of each block that has coded literals. One group
// works forwards from the first block and one backwards from the last, so that
// each meets runs of blocks that share a table, and both finish together.
func (h *huffman) decodeLiterals(src []byte, blocks []block) bool {
	h.current, h.codes = [2]*block{}, [2][]byte{}
	for {
		for group := range h.current {
			for h.current[group] == nil && len(blocks) > 0 {
				b := &blocks[group*(len(blocks)-1)]
				if blocks = blocks[1-group : len(blocks)-group]; b.code != nil && !h.begin(src, group, b) {
					return false
				}
			}
		}
		if h.current[0] == nil || h.current[1] == nil {
			break
		}
		if !h.finish(src, h.kernel.Advance(src)) {
			return false
		}
	}
	for group, b := range h.current {
		if b != nil { // the last block stands in both groups
			h.kernel.Streams[1-group], *h.kernel.Table(1 - group) = h.kernel.Streams[group], *h.kernel.Table(group)
			h.kernel.Advance(src)
			return h.finish(src, group)
		}
	}
	return true
}

// begin gives a block to a group.
func (h *huffman) begin(src []byte, group int, b *block) bool {
	if !bytes.Equal(b.code, h.codes[group]) && !h.buildTable(b.code, h.kernel.Table(group)) {
		return false
	}
	h.codes[group], h.current[group], h.kernel.Streams[group] = b.code, b, [4]simd.HuffmanStream{}
	count := b.streamCount()
	share := (len(b.out) + count - 1) / count
	for k := range count {
		end := b.streams[k+1]
		if end == b.streams[k] || src[end-1] == 0 || k*share > len(b.out) {
			return false
		}
		// The codes end at the highest 1 of the stream's last byte.
		h.kernel.Streams[group][k] = simd.HuffmanStream{Bit: 8*(end-1) + bits.Len8(src[end-1]) - 1, Out: b.out[k*share : min((k+1)*share, len(b.out))]}
	}
	return true
}

func (b *block) streamCount() int {
	if b.single {
		return 1
	}
	return 4
}

// finish completes a group's block, and reports whether its streams were used up exactly.
func (h *huffman) finish(src []byte, group int) bool {
	b := h.current[group]
	h.kernel.Finish(src, group)
	h.current[group] = nil
	for k, stream := range h.kernel.Streams[group][:b.streamCount()] {
		if stream.Bit != 8*b.streams[k] {
			return false
		}
	}
	return true
}

// codeBytes returns the length of a table's description from its first byte (section 4.2.1.1).
func codeBytes(first byte) int {
	if first < 128 {
		return 1 + int(first)
	}
	return 1 + (int(first)-127+1)/2
}

// readWeights returns the weights of all symbols but the last.
func (h *huffman) readWeights(code []byte) []byte {
	if code[0] >= 128 {
		weights := h.weights[:code[0]-127]
		for k := range weights {
			weights[k] = code[1+k/2] >> (4 - k%2*4) & 15
		}
		return weights
	}
	const maxAccuracy = 6
	if len(code) < 2 || code[1]&15+5 > maxAccuracy {
		return nil
	}
	h.fse.Out, h.fse.DecompressLimit = h.weights[:0], len(h.weights)-1
	weights, err := fse.Decompress(code[1:], &h.fse)
	if err != nil || len(weights) >= len(h.weights) {
		return nil
	}
	return weights
}

// buildTable fills a table from its description. A symbol of weight w > 0 takes
// a share of it in proportion to 2^w, in order of weight and then of symbol.
func (h *huffman) buildTable(code []byte, table *[1 << simd.HuffmanBits]uint16) bool {
	weights := h.readWeights(code)
	var counts [len(h.byWeight)]int
	total := 0 // in units of a symbol of weight 1
	for symbol, weight := range weights {
		if weight > simd.HuffmanBits {
			return false
		}
		h.byWeight[weight][counts[weight]] = byte(symbol)
		counts[weight]++
		total += 1 << weight >> 1
	}
	longest := bits.Len(uint(total))
	left := uint(1<<longest - total) // the last symbol's share
	if total == 0 || longest > simd.HuffmanBits || left&(left-1) != 0 {
		return false
	}
	last := bits.Len(left)
	h.byWeight[last][counts[last]] = byte(len(weights))
	counts[last]++
	rest := table[:]
	for weight := 1; weight <= longest; weight++ {
		length := longest + 1 - weight
		share := len(table) >> length
		symbols := h.byWeight[weight][:counts[weight]]
		fill(rest[:share*len(symbols)], symbols, share, uint16(length))
		rest = rest[share*len(symbols):]
	}
	return true
}

// fill gives each symbol a share of the entries, which is a power of two.
func fill(entries []uint16, symbols []byte, share int, length uint16) {
	if share < 4 {
		for k := range entries {
			entries[k] = uint16(symbols[k>>(share-1)])<<8 | length
		}
		return
	}
	fours, shift := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(entries))), len(entries)/4), bits.TrailingZeros(uint(share/4))
	for k := range fours {
		fours[k] = uint64(uint16(symbols[k>>shift])<<8|length) * 0x0001_0001_0001_0001
	}
}
