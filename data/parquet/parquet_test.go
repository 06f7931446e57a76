package parquet

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

func TestTypesEncodingsAndCodecs(t *testing.T) {
	paths, err := filepath.Glob("testdata/typed_*.parquet")
	if len(paths) < 8 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		datatest.ExpectTyped(t, path)
	}
}

func TestNestedColumnsFailOnlyWhenUsed(t *testing.T) {
	table := datatest.Open(t, data.File("testdata/pandas.parquet"))
	datatest.Expect(t, table, data.Request{Numbers: []int{2, 3}}, datatest.Cells{Numbers: [][]float64{{1.5, 2.5}, {7, 3}}})
	if aside := table.Schema().Aside; !slices.Equal(aside, []int{3}) {
		t.Errorf("aside %v, want the index", aside)
	}
	_, err := datatest.Read(table, data.Request{Texts: []int{1}})
	datatest.ExpectError(t, err, "pandas.parquet", `"point"`, "lists or records")
}

func TestTextIsNoNumber(t *testing.T) {
	table := datatest.Open(t, data.File("testdata/typed_encodings.parquet"))
	_, err := datatest.Read(table, data.Request{Numbers: []int{4}})
	datatest.ExpectError(t, err, "row 1", `"text"`, `"north"`)
}

func TestOneRowGroupMakesManyParts(t *testing.T) {
	type row struct {
		X float64
		N int32
	}
	rows := make([]row, 300_000)
	x, n := make([]float64, len(rows)), make([]float64, len(rows))
	for i := range rows {
		rows[i] = row{float64(i) / 3, int32(-i)}
		x[i], n[i] = rows[i].X, float64(-i)
	}
	path := filepath.Join(t.TempDir(), "one.parquet")
	datatest.Must(t, parquet.WriteFile(path, rows, parquet.Compression(&parquet.Zstd), parquet.PageBufferSize(100_000)))
	table, parts := datatest.Open(t, data.File(path)), 0
	for _, err := range table.Parts(context.Background(), data.Request{Numbers: []int{0, 1}}) {
		datatest.Must(t, err)
		parts++
	}
	if parts < 4 {
		t.Errorf("%d parts, want at least 4", parts)
	}
	datatest.ExpectNumbers(t, data.File(path), x, n)

	datatest.Must(t, os.Truncate(path, 1000))
	_, err := datatest.Read(table, data.Request{Numbers: []int{0}})
	datatest.ExpectError(t, err, "one.parquet", "truncated")
}

func TestDamage(t *testing.T) {
	datatest.ExpectCutsFail(t, "testdata/typed_dictionary.parquet")
	contents := []byte(datatest.Contents(t, "testdata/typed_version2.parquet"))
	contents[60] ^= 1
	datatest.ExpectError(t, datatest.Try(data.File(datatest.Write(t, "bit.parquet", string(contents)))), "bit.parquet", "checksum")
	// The footer declares a schema of 2³¹ − 1 elements.
	huge := datatest.Write(t, "huge.parquet", "PAR1\x15\x02\x19\xfc\xff\xff\xff\xff\x07\x09\x00\x00\x00PAR1")
	datatest.ExpectError(t, datatest.Try(data.File(huge)), "huge.parquet", "damaged")
}

func TestRepetitionLevelsOfAFlatColumnAreSkipped(t *testing.T) {
	c := cursor{field: field{optional: true}, shared: new(workspace)}
	p := page{count: 3, version2: true, levelEncoding: format.RLE, repetitionBytes: 1, levelBytes: 3}
	levels, present, values, err := c.readLevels(&p, []byte{3 << 1, 1<<1 | 1, 0b101, 'v'})
	if err != nil || !slices.Equal(levels, []int32{1, 0, 1}) || present != 2 || string(values) != "v" {
		t.Errorf("levels %v, %d present, values %q, error %v", levels, present, values, err)
	}
}

func TestHadoopFrames(t *testing.T) {
	// Each frame is its size, its stored size, and an LZ4 block of literals alone.
	got := make([]byte, 5)
	if !unframeHadoop(got, []byte("\x00\x00\x00\x03\x00\x00\x00\x04\x30abc\x00\x00\x00\x02\x00\x00\x00\x03\x20de")) || string(got) != "abcde" {
		t.Errorf("got %q", got)
	}
}

func TestRoundTrip(t *testing.T) {
	datatest.ExpectRoundTrip(t, "out.parquet", 150_000)
	datatest.ExpectRoundTrip(t, "empty.parquet", 0)
	datatest.ExpectKept(t, "testdata/typed_dictionary.parquet")
}

func FuzzFile(f *testing.F) { datatest.Fuzz(f, ".parquet") }
