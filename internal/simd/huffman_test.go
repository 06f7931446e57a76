package simd

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// Any table and any source decode to something, and in step or one at a time it is the same.
func TestHuffmanAdvanceMatchesFinish(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		src := make([]byte, 20_000)
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		for _, length := range append(lengths, 641, 3000) {
			var together, alone Huffman
			for i := range 2 * huffmanTable {
				together.memory[i] = uint16(random.IntN(256)<<8 | min(1+random.IntN(30), HuffmanBits))
			}
			alone.memory = together.memory
			outputs := [2][]byte{make([]byte, 8*length), make([]byte, 8*length)}
			for k := range 8 {
				bit := 8*len(src) - k*19_001
				together.Streams[k/4][k%4] = HuffmanStream{bit, outputs[0][k*length:][:length]}
				alone.Streams[k/4][k%4] = HuffmanStream{bit, outputs[1][k*length:][:length]}
			}
			together.Advance(src)
			for group := range 2 {
				together.Finish(src, group)
				alone.Finish(src, group)
			}
			if !bytes.Equal(outputs[0], outputs[1]) || together.Streams[1][3].Bit != alone.Streams[1][3].Bit {
				t.Errorf("streams of %d symbols differ", length)
			}
		}
	})
}
