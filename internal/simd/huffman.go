package simd

import (
	"encoding/binary"
	"runtime"
)

// HuffmanBits is the length of the longest code.
const HuffmanBits = 11

const (
	huffmanTable  = 1 << HuffmanBits
	huffmanRound  = 5   // codes that surely fit in one load of a stream
	huffmanRounds = 128 // in one call of the kernel
	huffmanRun    = huffmanRounds * huffmanRound
)

// A HuffmanStream is codes that are read from the highest bit of the source
// downwards, as in Zstandard, and the bytes that they have yet to fill.
type HuffmanStream struct {
	Bit int // how many bits of the source lie below the next code's end
	Out []byte
}

// A Huffman decodes two groups of four streams, each group with its own table.
// A code cannot be looked up before the last one's length is known, so it takes
// eight streams to keep a processor busy.
type Huffman struct {
	Streams [2][4]HuffmanStream
	memory  [2*huffmanTable + 8*huffmanRun]uint16 // the tables, then the entries that each stream met
}

// Table returns a group's table. The entry for the next HuffmanBits bits is
// symbol<<8 | length, with a length of at most HuffmanBits.
func (h *Huffman) Table(group int) *[huffmanTable]uint16 {
	return (*[huffmanTable]uint16)(h.memory[group*huffmanTable:])
}

// Advance decodes all the streams in step until one is near its end, or near
// the start of src. It returns that one's group.
func (h *Huffman) Advance(src []byte) (group int) {
	var bits [8]int
	for {
		rounds := huffmanRounds
		for k := range bits {
			s := &h.Streams[k/4][k%4]
			bits[k], _ = s.Bit, src[:(s.Bit+7)/8:len(src)]
			if rounds = min(rounds, len(s.Out)/huffmanRound, (s.Bit-64)/(huffmanRound*HuffmanBits)); rounds <= 0 {
				return k / 4
			}
		}
		decodeHuffman(h.memory[:], bits[:], src, rounds)
		count := rounds * huffmanRound
		for k, bit := range bits {
			s, entries := &h.Streams[k/4][k%4], h.memory[2*huffmanTable+k*huffmanRun:]
			if whole := count &^ 31; whole > 0 {
				highBytes(s.Out[:whole], entries)
				highBytes(s.Out[count-32:count], entries[count-32:])
			} else {
				highBytesGo(s.Out[:count], entries)
			}
			s.Bit, s.Out = bit, s.Out[count:]
		}
	}
}

// Finish decodes what is left of a group's streams. One that runs out of source ends with a negative Bit.
func (h *Huffman) Finish(src []byte, group int) {
	table := h.Table(group)
	for k := range h.Streams[group] {
		s := &h.Streams[group][k]
		for ; len(s.Out) > 0 && s.Bit >= 0; s.Out = s.Out[1:] {
			entry := table[nextBits(src, s.Bit)]
			s.Out[0], s.Bit = byte(entry>>8), s.Bit-int(entry&0xff)
		}
	}
}

// nextBits returns the HuffmanBits bits below the given one, with zeros before the start of src.
func nextBits(src []byte, bit int) uint32 {
	end := (bit + 7) / 8
	if end >= 4 {
		return binary.LittleEndian.Uint32(src[end-4:]) << (-bit & 7) >> (32 - HuffmanBits)
	}
	var padded [4]byte
	copy(padded[4-end:], src[:end])
	return binary.LittleEndian.Uint32(padded[:]) << (-bit & 7) >> (32 - HuffmanBits)
}

func decodeHuffmanGo(memory []uint16, bits []int, src []byte, rounds int) {
	for i := range rounds * huffmanRound {
		for k, bit := range bits {
			entry := memory[k/4*huffmanTable+int(nextBits(src, bit))]
			memory[2*huffmanTable+k*huffmanRun+i], bits[k] = entry, bit-int(entry&0xff)
		}
	}
}

func highBytesGo(dst []byte, src []uint16) {
	for i, entry := range src[:len(dst)] {
		dst[i] = byte(entry >> 8)
	}
}

// HasHuffman reports whether Huffman runs in assembly. Its twins are slower than a library's decoder.
func HasHuffman() bool { return runtime.GOARCH == "amd64" && level > portable }
