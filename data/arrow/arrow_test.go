package arrow

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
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

func TestManyBatchesShareADictionary(t *testing.T) {
	levels := array.NewDictionaryBuilder(memory.DefaultAllocator, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String})
	datatest.Must(t, levels.AppendValueFromString("a"))
	column := levels.NewArray()
	schema := arrow.NewSchema([]arrow.Field{{Name: "level", Type: column.DataType()}}, nil)
	var file strings.Builder
	writer, err := ipc.NewFileWriter(&file, ipc.WithSchema(schema))
	datatest.Must(t, err)
	const batches = 3000
	for range batches {
		datatest.Must(t, writer.Write(array.NewRecordBatch(schema, []arrow.Array{column}, 1)))
	}
	datatest.Must(t, writer.Close())
	table := datatest.Open(t, data.File(datatest.Write(t, "many.arrow", file.String())))
	datatest.Expect(t, table, data.Request{Texts: []int{0}}, datatest.Cells{Texts: [][]string{slices.Repeat([]string{"a"}, batches)}})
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
