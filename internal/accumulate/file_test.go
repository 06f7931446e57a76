package accumulate_test

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
	"github.com/ridge/ridge/internal/accumulate"
	"github.com/ridge/ridge/internal/data/datatest"
)

// version1 must never be written again, since it stands for the files that users keep. It was made by
//
//	ridge accumulate testdata/insurance.csv 'Claims ~ Group + factor(District) + log(Holders)' --weights Holders --folds 3
const version1 = "testdata/version1.moments"

func TestVersion1StillOpens(t *testing.T) {
	// From R: lm(Claims ~ Group + factor(District) + log(Holders), insurance, weights = Holders), in the C locale.
	want, sigma := []float64{-358.31467579317, -37.8506642247485, -78.4264675627029, -18.1342512125854, -31.7038568708853, -48.6414385410162, -28.9081690086966, 84.6747342669545}, 1056.95184403342
	found := fit(t, data.File(version1), ridge.Spec{Lambda: ridge.Fixed(0)})
	if got := found.Fits[0]; !floats.EqualApprox(append(got.Estimates, got.Sigma), append(want, sigma), 1e-11) {
		t.Errorf("%v: got %v and σ %v", found.Terms, got.Estimates, got.Sigma)
	}
	fit(t, data.File(version1), ridge.Spec{Select: ridge.CV})
	today := sum(t, "District,Group,Age,Holders,Claims\n5,new,<25,10,2\n", ridge.Spec{Formula: found.Formula, Weights: "Holders", Folds: ridge.Folds{Count: 3}})
	if rows := must(ridge.Merge(t.Context(), data.File(version1), today)).Rows(); rows != 65 {
		t.Errorf("%d rows after a merge, want 65", rows)
	}
}

func entries(file string) []*zip.File {
	return must(zip.NewReader(strings.NewReader(file), int64(len(file)))).File
}

func entry(file, name string) string {
	return string(must(io.ReadAll(must(must(zip.NewReader(strings.NewReader(file), int64(len(file)))).Open(name)))))
}

// withEntry returns a file with one entry replaced, and with checksums that are right.
func withEntry(file, name, contents string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, old := range entries(file) {
		if old.Name == name {
			must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: name})), contents))
		} else {
			must(0, w.Copy(old))
		}
	}
	must(0, w.Close())
	return out.String()
}

func read(file string) (*accumulate.Sums, error) {
	return accumulate.Read("part.moments", strings.NewReader(file), int64(len(file)))
}

func TestAFileIsWrittenAsItWasRead(t *testing.T) {
	want := bytesOf(sum(t, "\"a\nb\",k,y\n1,\"\"\"red\",2\n2,\"two\nlines\",3\n,blue,4\n", ridge.Spec{Formula: "y"}))
	var got strings.Builder
	if must(0, must(read(want)).Write(&got)); got.String() != want {
		t.Error("the bytes changed")
	}
}

func TestAFileThatIsCutShortFails(t *testing.T) { datatest.ExpectCutsFail(t, version1) }

func TestAChangedByteIsNoticedOrHarmless(t *testing.T) {
	whole := datatest.Contents(t, version1)
	var want strings.Builder
	must(0, must(read(whole)).Write(&want))
	for i := 0; i < len(whole); i += 3 {
		changed := []byte(whole)
		changed[i] ^= 0x11
		if sums, err := read(string(changed)); err == nil {
			var got strings.Builder
			if must(0, sums.Write(&got)); got.String() != want.String() {
				t.Fatalf("a change of byte %d passed", i)
			}
		}
	}
}

func TestAFileThatContradictsItselfFails(t *testing.T) {
	whole := datatest.Contents(t, version1)
	for _, tc := range []struct{ entry, old, new, want string }{
		{"manifest.json", `"version":1`, `"version":2`, "install a newer ridge"},
		{"manifest.json", "ridge moments", "ridge model", "not a ridge moments file, but a ridge model file"},
		{"manifest.json", `"text"`, `"words"`, "no known kind"},
		{"manifest.json", `"used":64`, `"used":63`, "do not add up"},
		{"manifest.json", `"used":64`, `"used":-1`, "counts of rows"},
		{"columns.txt", "Age\n", "", "columns do not fit"},
		{"terms.txt", "Group", "Age", "not those of its formula"},
		{"folds.txt", "2", "1", "out of range"},
		{"folds.txt", "3\n", "", "shape"},
	} {
		_, err := read(withEntry(whole, tc.entry, strings.Replace(entry(whole, tc.entry), tc.old, tc.new, 1)))
		datatest.ExpectError(t, err, tc.want)
	}
}

// FuzzEntry replaces one entry of a file. What still opens must merge and fit, or fail, without a panic.
func FuzzEntry(f *testing.F) {
	whole := datatest.Contents(f, version1)
	all, manifest := entries(whole), entry(whole, "manifest.json")
	for i, e := range all {
		f.Add(uint8(i), []byte(entry(whole, e.Name)))
		f.Add(uint8(i), []byte{})
	}
	for _, place := range regexp.MustCompile(`"[^"]*"|\d+`).FindAllStringIndex(manifest, -1) {
		for _, wrong := range []string{"-1", "9000000000000000000", `"Age"`} {
			f.Add(uint8(0), []byte(manifest[:place[0]]+wrong+manifest[place[1]:]))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, contents []byte) {
		sums, err := read(withEntry(whole, all[int(which)%len(all)].Name, string(contents)))
		if err != nil {
			return
		}
		_, _ = ridge.Merge(t.Context(), sums, data.File(version1))
		for _, rule := range []ridge.Rule{ridge.REML, ridge.CV} {
			_, _ = ridge.Fit(t.Context(), sums, ridge.Spec{Select: rule})
		}
	})
}
