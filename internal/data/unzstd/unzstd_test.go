package unzstd

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/ridge/ridge/internal/simd"
)

// sample returns skewed bytes, normal numbers, or skewed bytes that sometimes repeat.
func sample(kind, size int) []byte {
	random := rand.New(rand.NewPCG(uint64(kind), uint64(size)))
	var raw []byte
	for len(raw) < size {
		switch x := random.NormFloat64(); {
		case kind == 1:
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(x))
		case kind == 2 && random.IntN(400) == 0:
			raw = append(raw, raw[:min(len(raw), 24)]...)
		default:
			raw = append(raw, byte(math.Abs(x*30)))
		}
	}
	return raw[:size]
}

// compress returns a frame whose blocks hold at most the given number of bytes.
func compress(t testing.TB, raw []byte, blockBytes int, checksum bool) []byte {
	var frame bytes.Buffer
	encoder, err := zstd.NewWriter(&frame, zstd.WithEncoderCRC(checksum), zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderConcurrency(1))
	for ; err == nil && len(raw) > 0; raw = raw[min(blockBytes, len(raw)):] {
		if _, err = encoder.Write(raw[:min(blockBytes, len(raw))]); err == nil {
			err = encoder.Flush()
		}
	}
	if err != nil || encoder.Close() != nil {
		t.Fatal(err)
	}
	return frame.Bytes()
}

func TestDecodesWhatTheLibraryEncoded(t *testing.T) {
	var d Decoder
	for kind := range 3 {
		for _, size := range []int{200, 5003, 300_001} {
			for _, blockBytes := range []int{700, 8191, 1 << 17} {
				raw := sample(kind, size)
				frame, got := compress(t, raw, blockBytes, blockBytes == 700), make([]byte, size)
				if n, err := d.Decode(got, frame); err != nil || n != size || !bytes.Equal(got, raw) {
					t.Fatalf("kind %d, %d bytes in blocks of %d: got %d, error %v", kind, size, blockBytes, n, err)
				}
				if clear(got); size > 200 && simd.HasHuffman() && (!d.decodeQuickly(got, frame) || !bytes.Equal(got, raw)) {
					t.Errorf("kind %d, %d bytes in blocks of %d: left to the library", kind, size, blockBytes)
				}
			}
		}
	}
}

func FuzzAgreesWithTheLibrary(f *testing.F) {
	const size = 4000
	for kind := range 3 {
		f.Add(compress(f, sample(kind, size), 1300, false))
	}
	var d Decoder
	f.Fuzz(func(t *testing.T, frame []byte) {
		got, want := make([]byte, size), make([]byte, size)
		n, err := d.Decode(got, frame)
		if m, refused := d.decodeAll(want, frame); refused == nil && (err != nil || n != m || !bytes.Equal(got[:n], want[:m])) {
			t.Errorf("got %d bytes and error %v; the library gives %d", n, err, m)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	raw := sample(0, 1<<20)
	frame := compress(b, raw, 1<<14, false)
	var d Decoder
	b.SetBytes(int64(len(raw)))
	for b.Loop() {
		if _, err := d.Decode(raw, frame); err != nil {
			b.Fatal(err)
		}
	}
}
