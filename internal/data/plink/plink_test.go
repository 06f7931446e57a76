package plink

import (
	"context"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/data/datatest"
)

// Five individuals take two bytes a variant, with the first in the lowest bits.
const (
	bed = magic + "\x01\xe4\x02\x1b\x00"
	bim = "1\trs1\t0\t100\tA\tG\n1 . 0 200 T C\n"
	fam = "f a 0 0 1 1.5\nf b 0 0 1 -9\nf c 0 0 2 NA\ng d 0 0 2 0\ng a 0 0 2 -9.0\n"
)

var nan = math.NaN()

func fileset(t testing.TB, bed, bim, fam string) string {
	path := datatest.Write(t, "herd.bed", bed)
	datatest.Must(t, os.WriteFile(data.Companion(path, ".bim"), []byte(bim), 0o600))
	datatest.Must(t, os.WriteFile(data.Companion(path, ".fam"), []byte(fam), 0o600))
	return path
}

func names(schema *data.Schema, columns ...int) (names []string) {
	for _, j := range columns {
		names = append(names, schema.Columns[j].Name)
	}
	return names
}

func TestRead(t *testing.T) {
	path := fileset(t, bed, bim, fam)
	table := datatest.Open(t, data.File(path)).(data.GenotypeTable)
	schema := table.Schema()
	datatest.Expect(t, table, datatest.Everything(schema), datatest.Cells{
		Numbers: [][]float64{{2, nan, 1, 0, 1}, {0, 1, nan, 2, 2}, {1.5, nan, nan, 0, nan}},
		Texts:   [][]string{{"f", "f", "f", "g", "g"}, {"a", "b", "c", "d", "a"}},
	})
	got := names(schema, slices.Concat([]int{0, 1}, schema.Targets, schema.Keys)...)
	if !slices.Equal(got, []string{"rs1", "1:200:C:T", "phenotype", "FID", "IID"}) || table.Alleles()[1] != [2]string{"T", "C"} {
		t.Errorf("names %q, alleles %q", got, table.Alleles())
	}
	if genotypes, err := table.Genotypes(context.Background()); err != nil || string(genotypes.Packed) != bed[3:] {
		t.Errorf("genotypes %v, error %v", genotypes, err)
	}
	if files, err := data.Files(path); len(files) != 3 {
		t.Errorf("files %q, error %v", files, err)
	}
}

func TestJoin(t *testing.T) {
	herd := data.File(fileset(t, bed, bim, fam))
	fid, iid := data.Texts("#FID", []string{"g", "x", "f"}), data.Texts("IID", []string{"a", "a", "b"})
	traits := data.Columns(fid, iid, data.Numbers("phenotype", []float64{1, 2, 3}), data.Texts("sex", []string{"m", "m", "f"}))
	table := datatest.Open(t, data.WithTargets(herd, traits)).(data.GenotypeTable)
	if got := names(table.Schema(), 2, 5, 6); !slices.Equal(got, []string{"", "phenotype", "sex"}) {
		t.Errorf("names %q: the table's phenotype should replace the .fam file's", got)
	}
	datatest.Expect(t, table, data.Request{Numbers: []int{0, 2, 5}, Texts: []int{6, 4}}, datatest.Cells{
		Numbers: [][]float64{{2, nan, 1, 0, 1}, {1.5, nan, nan, 0, nan}, {nan, 3, nan, nan, 1}},
		Texts:   [][]string{{"", "f", "", "", "m"}, {"a", "b", "c", "d", "a"}},
	})

	for cause, targets := range map[string]data.Source{
		`herd.bed: row 5: column "IID": "a" is repeated`: data.Columns(data.Texts("IID", []string{"a"})),
		`row 2: column "IID": "a" is repeated`:           data.Columns(data.Texts("FID", []string{"f", "f", "f"}), iid),
		"no row has the FID and IID":                     data.Columns(data.Texts("FID", []string{"1", "2", "3"}), iid),
		"add an IID column":                              data.Columns(data.Numbers("y", []float64{1})),
	} {
		datatest.ExpectError(t, datatest.Try(data.WithTargets(herd, targets)), cause)
	}
}

func TestRefusals(t *testing.T) {
	for cause, path := range map[string]string{
		"herd.bed: has 6 bytes":      fileset(t, bed[:6], bim, fam),
		"herd.bed: not a PLINK":      fileset(t, "chr1\t1\t2\n", bim, fam),
		"--make-bed":                 fileset(t, magic+"\x00", bim, fam),
		"herd.fam:6: the line has 2": fileset(t, bed, bim, fam+"g e\n"),
		"alone.bim: no such file":    datatest.Write(t, "alone.bed", bed),
	} {
		datatest.ExpectError(t, datatest.Try(data.File(path)), cause)
	}
}

func FuzzFileset(f *testing.F) {
	f.Add(bed, bim, fam)
	f.Fuzz(func(t *testing.T, bed, bim, fam string) {
		if err := datatest.Try(data.File(fileset(t, bed, bim, fam))); err != nil {
			datatest.ExpectError(t, err, "herd.")
		}
	})
}
