package npz

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

// SciPy wrote the files in testdata.
func TestLayouts(t *testing.T) {
	want := &data.Sparse{Rows: 3, Columns: 4, Starts: []int64{0, 2, 2, 4}, Indices: []int32{1, 3, 0, 2}, Values: []float64{2, 5, 3, 4}}
	for _, name := range []string{"csr", "csc", "coo", "unsorted"} {
		table := datatest.Open(t, data.File("testdata/same_"+name+".npz"))
		if got, err := table.(data.SparseTable).Sparse(context.Background()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, want)
		}
		datatest.Expect(t, table, data.Request{Numbers: []int{1, 3}}, datatest.Cells{Numbers: [][]float64{{2, 0, 0}, {5, 0, 0}}})
	}
}

func TestRefusals(t *testing.T) {
	datatest.ExpectCutsFail(t, "testdata/same_csr.npz")
	for name, cause := range map[string]string{"dia": "tocsr", "dense": "numpy.save", "outside": "outside the matrix"} {
		datatest.ExpectError(t, datatest.Try(data.File("testdata/"+name+".npz")), name+".npz", cause)
	}
	// The value 5 becomes 6.
	changed := strings.Replace(datatest.Contents(t, "testdata/same_csr.npz"), "\x00\x00\x14\x40", "\x00\x00\x18\x40", 1)
	datatest.ExpectError(t, datatest.Try(data.File(datatest.Write(t, "bit.npz", changed))), "bit.npz", "checksum")
}

func FuzzFile(f *testing.F) { datatest.Fuzz(f, ".npz") }
