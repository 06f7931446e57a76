package simd

import (
	"encoding/binary"
	"math/bits"
)

// Marks tells where 64 bytes of text hold each of four kinds of byte: bit i of
// a word stands for byte i.
type Marks = [4]uint64

// The kinds of byte in Marks.
const (
	Separators = iota
	LineFeeds
	Returns
	Quotes
)

// everyByte times a byte repeats it through a word.
const everyByte = 0x0101010101010101

// Mark finds the marks of the first 64·len(marks) bytes of text, and reports
// whether those are all ASCII. The two separators may be the same.
func Mark(marks []Marks, text []byte, separators [2]byte) (ascii bool) {
	sought := [5]uint64{
		uint64(separators[0]) * everyByte, '\n' * everyByte, '\r' * everyByte, '"' * everyByte,
		uint64(separators[1]) * everyByte,
	}
	return markBytes(marks, text[:64*len(marks):len(text)], &sought) == 0
}

func markBytesGo(marks [][4]uint64, text []byte, sought *[5]uint64) uint64 {
	const low, top = 0x7f * everyByte, 0x80 * everyByte
	// zeros gathers a bit for each byte that is 0.
	zeros := func(x uint64) uint64 { return ^(x&low + low | x | low) >> 7 * 0x0102040810204080 >> 56 }
	var seen uint64
	for i := range marks {
		var separators, feeds, returns, quotes uint64
		for offset := 56; offset >= 0; offset -= 8 {
			x := binary.LittleEndian.Uint64(text[64*i+offset:])
			seen |= x
			separators = separators<<8 | zeros(x^sought[0]) | zeros(x^sought[4])
			feeds = feeds<<8 | zeros(x^sought[1])
			returns = returns<<8 | zeros(x^sought[2])
			quotes = quotes<<8 | zeros(x^sought[3])
		}
		marks[i] = Marks{separators, feeds, returns, quotes}
	}
	return seen & top
}

// AppendBits appends the positions of the set bits of words, in order. The
// lowest bit of words[0] has the position first.
func AppendBits(positions []int32, words []uint64, first int) []int32 {
	// A kernel needs room for every bit that it is given, set or not.
	const batch = 256
	for len(words) > 0 {
		n, used := min(len(words), batch), len(positions)
		if room := used + 64*n; cap(positions) < room {
			positions = append(make([]int32, 0, room+used), positions...)
		}
		positions = positions[:used+listBits(words[:n], positions[used:cap(positions)], first)]
		words, first = words[n:], first+64*n
	}
	return positions
}

func listBitsGo(words []uint64, positions []int32, first int) int {
	n := 0
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			positions[n] = int32(first + 64*i + bits.TrailingZeros64(word))
			n++
		}
	}
	return n
}
