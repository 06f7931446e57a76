package arrow

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/data/internal/datatest"
)

func TestTypes(t *testing.T) {
	for _, name := range []string{"lz4", "stream", "polars"} {
		datatest.ExpectTyped(t, "testdata/typed_"+name+".arrow")
	}
}

func TestNestedColumnsFailOnlyWhenUsed(t *testing.T) {
	table := datatest.Open(t, data.File("testdata/pandas.arrow"))
	datatest.Expect(t, table, data.Request{Numbers: []int{2}}, datatest.Cells{Numbers: [][]float64{{1.5, 2.5}}})
	if aside := table.Schema().Aside; !slices.Equal(aside, []int{3}) {
		t.Errorf("aside %v, want the index", aside)
	}
	_, err := datatest.Read(table, data.Request{Texts: []int{0}})
	datatest.ExpectError(t, err, "pandas.arrow", `"tags"`, "list")
}

func TestCuts(t *testing.T) {
	datatest.ExpectCutsFail(t, "testdata/typed_lz4.arrow")
	datatest.ExpectCutsFail(t, "testdata/typed_stream.arrow")
}

func TestImpossibleCountsAreRefusedBeforeTheyAreAllocated(t *testing.T) {
	stream := []byte(datatest.Contents(t, "testdata/typed_stream.arrow"))
	schema := root(stream[8:]).child(messageHeader)
	binary.LittleEndian.PutUint32(schema.Bytes[schema.vector(schemaFields, 4)[0]-4:], 1<<31-1)
	datatest.ExpectError(t, datatest.Try(data.File(datatest.Write(t, "s.arrows", string(stream)))), "s.arrows", "longer than the metadata")
}

func TestStreamWithoutItsEndMarkerWarns(t *testing.T) {
	whole := datatest.Contents(t, "testdata/typed_stream.arrow")
	for warnings, contents := range []string{whole, whole[:len(whole)-8]} {
		table := datatest.Open(t, data.File(datatest.Write(t, "s.arrows", contents)))
		_, err := datatest.Read(table, data.Request{Numbers: []int{0}})
		if got := table.Schema().Warnings; err != nil || len(got) != warnings || !table.Schema().Counted || table.Schema().Rows != 21 {
			t.Errorf("error %v and warnings %q, want %d", err, got, warnings)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	datatest.ExpectKept(t, "testdata/typed_lz4.arrow")
	for _, name := range []string{"file.arrow", "stream.arrows"} {
		datatest.ExpectRoundTrip(t, name, 150_000)
		datatest.ExpectRoundTrip(t, name, 0)
	}
}

func FuzzFile(f *testing.F) { datatest.Fuzz(f, ".arrow") }
