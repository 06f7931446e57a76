package arrow

import (
	"slices"
	"testing"

	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/data/internal/tabletest"
)

func TestTypes(t *testing.T) {
	for _, name := range []string{"lz4", "stream", "polars"} {
		tabletest.ExpectTyped(t, "testdata/typed_"+name+".arrow")
	}
}

func TestNestedColumnsFailOnlyWhenUsed(t *testing.T) {
	table := tabletest.Open(t, data.File("testdata/pandas.arrow"))
	tabletest.Expect(t, table, data.Request{Numbers: []int{2}}, tabletest.Cells{Numbers: [][]float64{{1.5, 2.5}}})
	if aside := table.Schema().Aside; !slices.Equal(aside, []int{3}) {
		t.Errorf("aside %v, want the index", aside)
	}
	_, err := tabletest.Read(table, data.Request{Texts: []int{0}})
	tabletest.ExpectError(t, err, "pandas.arrow", `"tags"`, "list")
}

func TestCuts(t *testing.T) {
	tabletest.ExpectCutsFail(t, "testdata/typed_lz4.arrow")
	tabletest.ExpectCutsFail(t, "testdata/typed_stream.arrow")
}

func TestStreamWithoutItsEndMarkerWarns(t *testing.T) {
	whole := tabletest.Contents(t, "testdata/typed_stream.arrow")
	for warnings, contents := range []string{whole, whole[:len(whole)-8]} {
		table := tabletest.Open(t, data.File(tabletest.File(t, "s.arrows", contents)))
		_, err := tabletest.Read(table, data.Request{Numbers: []int{0}})
		if got := table.Schema().Warnings; err != nil || len(got) != warnings {
			t.Errorf("error %v and warnings %q, want %d", err, got, warnings)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	for _, name := range []string{"file.arrow", "stream.arrows"} {
		tabletest.ExpectRoundTrip(t, name, 150_000)
		tabletest.ExpectRoundTrip(t, name, 0)
	}
}

func FuzzFile(f *testing.F) { tabletest.Fuzz(f, ".arrow") }
