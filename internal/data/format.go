package data

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Format is a way of storing a table in a file. Each lives in a subpackage
// that registers it when imported, as image/png does.
type Format struct {
	Name       string   // for messages, such as "Parquet"
	Extensions []string // in lower case, with the dot
	Magic      []string // a file of this format begins with one of these; none if it has no signature
	Takes      Option   // the options that apply to it
	// Companions are the extensions of files that are read with it, as .fam is with .bed.
	Companions []string
	// Open reads the schema. The input stays open until the table has been
	// closed, and the table does not close it.
	Open func(ctx context.Context, input *Input) (Table, error)
	// NewWriter begins a table in this format. It is nil for one that is only read.
	NewWriter func(output Output) (Writer, error)
}

// textExtension names the format of a file that nothing else claims.
const textExtension = ".csv"

// packages gives the subpackage that reads each well-known extension.
var packages = map[string]string{
	".csv": "csv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".npy": "npy", ".npz": "npz",
	".parquet": "parquet", ".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow",
	".svm": "svmlight", ".mtx": "mtx", ".bed": "plink",
}

var registry struct {
	sync.RWMutex
	formats []Format
}

// Register makes a format known to File.
func Register(format Format) {
	registry.Lock()
	defer registry.Unlock()
	registry.formats = append(registry.formats, format)
}

// findFormat returns the first registered format that matches.
func findFormat(matches func(Format) bool) (Format, bool) {
	registry.RLock()
	defer registry.RUnlock()
	if i := slices.IndexFunc(registry.formats, matches); i >= 0 {
		return registry.formats[i], true
	}
	return Format{}, false
}

func formatWithExtension(extension string) (Format, bool) {
	return findFormat(func(f Format) bool { return slices.Contains(f.Extensions, extension) })
}

// extensionOf returns a path's extension in lower case, past any for compression.
func extensionOf(path string) string {
	path = strings.ToLower(path)
	for _, c := range compressions {
		path = strings.TrimSuffix(path, c.extension)
	}
	return filepath.Ext(path)
}

// formatOf chooses an input's format: by a binary format's extension, else by
// its first bytes, else as text.
func formatOf(input *Input) (Format, error) {
	extension := extensionOf(input.Name)
	format, named := formatWithExtension(extension)
	isText := extension == textExtension || slices.Contains(format.Extensions, textExtension)
	if named && !isText {
		return format, nil
	}
	if _, known := packages[extension]; known && !isText {
		return Format{}, notImported(input.Name, extension)
	}
	head, err := input.Head(64)
	if err != nil {
		return Format{}, err
	}
	begins := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	if format, ok := findFormat(func(f Format) bool { return slices.ContainsFunc(f.Magic, begins) }); ok {
		return format, nil
	}
	if format, ok := formatWithExtension(textExtension); ok {
		return format, nil
	}
	return Format{}, notImported(input.Name, textExtension)
}

func notImported(name, extension string) error {
	return &Error{
		File:   name,
		Cause:  fmt.Sprintf("this program has no reader for %s files", extension),
		Remedy: fmt.Sprintf(`add import _ "github.com/ridge/ridge/data/%s"`, packages[extension]),
	}
}
