package parquet

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/data/pool"
	"github.com/ridge/ridge/internal/ndarray"
)

var errFewValues = columnar.Damaged("a page holds fewer values than it declares")

// decode returns count values from src. They may share memory with src and with the store.
func (s *store) decode(f field, method format.Encoding, src []byte, count int) (values columnar.Values, err error) {
	var decoder encoding.Encoding
	switch method {
	case format.Plain:
		decoder = new(plain.Encoding)
	case format.ByteStreamSplit:
		decoder = new(bytestreamsplit.Encoding)
	case format.DeltaBinaryPacked:
		decoder, err = new(delta.BinaryPackedEncoding), checkDeltaCount(src, count)
	case format.DeltaLengthByteArray:
		decoder, err = new(delta.LengthByteArrayEncoding), checkDeltaCount(src, count)
	case format.DeltaByteArray:
		decoder, err = new(delta.ByteArrayEncoding), checkDeltaCount(src, count)
	default:
		if method != format.RLE || f.physical != format.Boolean {
			err = fmt.Errorf("its values are in the unknown encoding %d", method)
		}
	}
	if err != nil {
		return values, err
	}
	if values.Count = count; f.physical == format.ByteArray {
		values.Varying, err = s.decodeStrings(decoder, src, count)
		return values, err
	}
	if f.physical == format.Boolean {
		values.Fixed, err = s.decodeBooleans(method, src, count)
		return values, err
	}
	if values.Fixed, err = s.decodeFixed(f, method, decoder, src); err != nil {
		return values, columnar.Damaged("%w", err)
	}
	if len(values.Fixed) < count*f.kind.Element.Size {
		return values, errFewValues
	}
	return values, nil
}

func (s *store) decodeFixed(f field, method format.Encoding, decoder encoding.Encoding, src []byte) (_ []byte, err error) {
	switch {
	case method == format.Plain:
		return src, nil
	case method == format.DeltaBinaryPacked && f.physical == format.Int32:
		numbers, err := decoder.DecodeInt32(nil, src)
		return ndarray.Memory(numbers), err
	case method == format.DeltaBinaryPacked:
		numbers, err := decoder.DecodeInt64(nil, src)
		return ndarray.Memory(numbers), err
	}
	s.decoded, err = decoder.DecodeFixedLenByteArray(s.decoded, src, f.kind.Element.Size)
	return s.decoded, err
}

func (s *store) decodeStrings(decoder encoding.Encoding, src []byte, count int) (_ func(int) string, err error) {
	if s.decoded, s.offsets, err = decoder.DecodeByteArray(s.decoded, src, s.offsets); err != nil {
		return nil, columnar.Damaged("%w", err)
	}
	if len(s.offsets) <= count {
		return nil, errFewValues
	}
	text, offsets := unsafe.String(unsafe.SliceData(s.decoded), len(s.decoded)), s.offsets
	return func(i int) string { return text[offsets[i]:offsets[i+1]] }, nil
}

// decodeBooleans returns a byte for each bit.
func (s *store) decodeBooleans(method format.Encoding, src []byte, count int) (_ []byte, err error) {
	s.decoded = pool.Resized(s.decoded, count)
	if method == format.Plain {
		return s.decoded, unpack(s.decoded, src, 1)
	}
	if src, _, err = cutPrefixed(src); err != nil {
		return nil, err
	}
	return s.decoded, decodeHybrid(s.decoded, src, 1)
}

// checkDeltaCount compares the count in a header of deltas, which the library
// would allocate, with the page's.
func checkDeltaCount(src []byte, count int) error {
	var field uint64
	for range 3 { // the block size, the miniblocks in a block, the count
		var n int
		if field, n = binary.Uvarint(src); n <= 0 {
			return errFewValues
		}
		src = src[n:]
	}
	if field != uint64(count) {
		return columnar.Damaged("a page of %d values holds %d", count, field)
	}
	return nil
}

// cutPrefixed splits off the bytes that follow their length.
func cutPrefixed(src []byte) (prefixed, rest []byte, err error) {
	if len(src) < 4 || uint64(binary.LittleEndian.Uint32(src)) > uint64(len(src)-4) {
		return nil, nil, errFewValues
	}
	end := 4 + int(binary.LittleEndian.Uint32(src))
	return src[4:end], src[end:], nil
}

// decodeHybrid fills dst from runs that either repeat a value or pack groups of
// eight. Unlike the library's, it is bounded by dst and not by what the runs claim.
func decodeHybrid[T int32 | byte](dst []T, src []byte, width int) error {
	if width > 32 {
		return columnar.Damaged("values of %d bits", width)
	}
	for len(dst) > 0 {
		header, n := binary.Uvarint(src)
		if n <= 0 {
			return errFewValues
		}
		src = src[n:]
		length := int(min(header>>1, maxPageValues))
		count, size := min(length, len(dst)), (width+7)/8
		packed := header&1 == 1
		if packed {
			count, size = min(8*length, len(dst)), min(length*width, len(src))
		}
		run := dst[:count]
		if !packed {
			run = dst[:min(count, 1)]
		}
		if size > len(src) || unpack(run, src, width) != nil {
			return errFewValues
		}
		for i := len(run); i < count; i++ {
			dst[i] = dst[0]
		}
		dst, src = dst[count:], src[size:]
	}
	return nil
}

// unpack fills dst with values of the given width, which src packs from its lowest bit up.
func unpack[T int32 | byte](dst []T, src []byte, width int) error {
	if len(dst)*width > 8*len(src) {
		return errFewValues
	}
	mask := uint64(1)<<width - 1
	for i := range dst {
		bit := uint(i * width)
		word := src[bit/8:]
		if len(word) < 8 {
			var padded [8]byte
			copy(padded[:], word)
			word = padded[:]
		}
		dst[i] = T(binary.LittleEndian.Uint64(word) >> (bit % 8) & mask)
	}
	return nil
}
