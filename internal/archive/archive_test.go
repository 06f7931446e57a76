package archive

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/ndarray"
)

type note struct {
	Header
	Text string `json:"text"`
}

var noteKind = Kind{Format: "ridge note", Version: 2}

func written(t *testing.T, kind Kind) []byte {
	var file bytes.Buffer
	var contents Contents
	contents.Dense("grid", linalg.Of(2, 3, []float64{1, 2, 3, 4, 5, 6}).View(0, 1, 2, 2))
	if err := contents.Write(&file, kind, &note{Text: "hello"}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// zipped returns a zip of names and contents, in turn.
func zipped(t *testing.T, method uint16, entries ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for pair := range slices.Chunk(entries, 2) {
		entry, err := w.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		if err == nil {
			_, err = io.WriteString(entry, pair[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func readNote(file []byte) (saved note, grid linalg.Dense, err error) {
	r, err := Open(bytes.NewReader(file), int64(len(file)), noteKind, &saved)
	if err != nil {
		return saved, grid, err
	}
	grid = r.Matrix("grid", Any, 2)
	return saved, grid, r.Err()
}

func TestAnEarlierVersionComesBack(t *testing.T) {
	saved, grid, err := readNote(written(t, Kind{noteKind.Format, 1}))
	if err != nil || saved.Text != "hello" || !slices.Equal(grid.Data, []float64{2, 3, 5, 6}) {
		t.Errorf("got %v, %v, %v", saved, grid, err)
	}
}

func TestAnyTextsComeBack(t *testing.T) {
	texts := []string{"plain", "", "two\nlines", `"quoted"`, "\xff\r"}
	var contents Contents
	var file bytes.Buffer
	contents.Lines("texts", texts)
	if err := contents.Write(&file, noteKind, new(note)); err != nil {
		t.Fatal(err)
	}
	r, err := Open(bytes.NewReader(file.Bytes()), int64(file.Len()), noteKind, new(note))
	if err != nil {
		t.Fatal(err)
	}
	if got := r.Lines("texts"); !slices.Equal(got, texts) || r.Err() != nil {
		t.Errorf("got %q, %v", got, r.Err())
	}
}

func TestFaultsAreNamed(t *testing.T) {
	const manifest = `{"format":"ridge note","version":1}`
	good := written(t, noteKind)
	flipped := slices.Clone(good)
	flipped[bytes.Index(good, []byte(ndarray.Magic))+130] ^= 1
	for want, file := range map[string][]byte{
		"not a ridge note file":                  []byte("a,b\n1,2\n"),
		"not a ridge note file, but a map file":  zipped(t, zip.Store, manifestName, `{"text":7,"format":"map"}`),
		"has version 3":                          written(t, Kind{noteKind.Format, 3}),
		"has version 9":                          zipped(t, zip.Store, manifestName, `{"text":[],"format":"ridge note","version":9}`),
		"damaged: its end is missing":            good[:len(good)-30],
		"damaged: grid.npy: zip: checksum error": flipped,
		"damaged: grid.npy: it is missing":       zipped(t, zip.Store, manifestName, manifest),
		"it is compressed":                       zipped(t, zip.Deflate, manifestName, manifest),
		"cut short":                              zipped(t, zip.Store, manifestName, manifest, "grid.npy", string(ndarray.FloatHeader(1<<40, 2))),
		"does not suit the manifest":             zipped(t, zip.Store, manifestName, manifest, "grid.npy", string(ndarray.FloatHeader(0, 3))),
	} {
		if _, _, err := readNote(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
