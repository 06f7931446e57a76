package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/ridge/ridge/internal/data/columnar"
	"github.com/ridge/ridge/internal/data/unzstd"
)

// A decompressor calls the codecs directly, because parquet-go's wrappers grow
// their output without limit on a damaged page.
type decompressor struct {
	zstd unzstd.Decoder
	gzip gzip.Reader
}

// decompress fills dst, which is exactly as long as the page declares.
func (d *decompressor) decompress(codec format.CompressionCodec, dst, src []byte) (err error) {
	var size int
	switch codec {
	case format.Snappy:
		if size, err = s2.DecodedLen(src); err == nil && size == len(dst) {
			_, err = s2.Decode(dst, src)
		}
	case format.Zstd:
		size, err = d.zstd.Decode(dst, src)
	case format.Gzip:
		if err = d.gzip.Reset(bytes.NewReader(src)); err == nil {
			size, err = readAll(&d.gzip, dst)
		}
	case format.Brotli:
		size, err = readAll(brotli.NewReader(bytes.NewReader(src)), dst)
	case format.Lz4, format.Lz4Raw:
		if size = len(dst); codec == format.Lz4Raw || !unframeHadoop(dst, src) {
			size, err = lz4.UncompressBlock(src, dst)
		}
	default:
		return fmt.Errorf("cannot read pages compressed with %v; save the file with Snappy or Zstandard", codec)
	}
	if err != nil {
		return columnar.Damaged("a page compressed with %v: %w", codec, err)
	}
	if size != len(dst) {
		return columnar.Damaged("a page of %d bytes holds %d", len(dst), size)
	}
	return nil
}

// readAll fills dst and reads one byte on, so that a checksum at the end is tested.
func readAll(r io.Reader, dst []byte) (int, error) {
	size, err := io.ReadFull(r, dst)
	if err != nil {
		return size, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return size + int(more), err
}

// unframeHadoop fills dst from LZ4 blocks that each follow their two sizes, and
// reports whether src was that. Under the older LZ4 codec Java writes such
// frames, and other writers one bare block.
func unframeHadoop(dst, src []byte) bool {
	for len(src) >= 8 {
		size, stored := int64(binary.BigEndian.Uint32(src)), int64(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; size > int64(len(dst)) || stored > int64(len(src)) {
			return false
		}
		if n, err := lz4.UncompressBlock(src[:stored], dst[:size]); err != nil || int64(n) != size {
			return false
		}
		dst, src = dst[size:], src[stored:]
	}
	return len(src) == 0 && len(dst) == 0
}
