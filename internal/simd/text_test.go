package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMarkFindsEachKindOfByte(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, alphabet := range []string{"a1 \t\n\r\"\x00\x01!", "a\x89\xa0\x8a\xff \t\n"} {
			text := make([]byte, 64*9)
			want := make([]Marks, 9)
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
				if kind, ok := map[byte]int{' ': Separators, '\t': Separators, '\n': LineFeeds, '\r': Returns, '"': Quotes}[text[i]]; ok {
					want[i/64][kind] |= 1 << (i % 64)
				}
			}
			got := make([]Marks, 9)
			ascii := Mark(got, text, [2]byte{' ', '\t'})
			if !slices.Equal(got, want) || ascii != (slices.Max(text) < 0x80) {
				t.Errorf("%q: marks %x and ASCII %v, want %x", alphabet, got, ascii, want)
			}
		}
	})
}

func TestAppendBitsAtEveryDensity(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		words, want := make([]uint64, 650), []int32{7}
		for i := range 64 * len(words) {
			if random.IntN(64) < i/64%65 {
				words[i/64] |= 1 << (i % 64)
				want = append(want, int32(128+i))
			}
		}
		if got := AppendBits([]int32{7}, words, 128); !slices.Equal(got, want) {
			t.Errorf("got %d positions, want %d, or they differ", len(got), len(want))
		}
	})
}
