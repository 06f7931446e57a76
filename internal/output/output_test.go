package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, path, text string) *File {
	t.Helper()
	f, err := Create(path)
	check(t, err)
	_, err = io.WriteString(f, text)
	check(t, err)
	return f
}

func expect(t *testing.T, path, want string, entries int) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	all, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if string(got) != want || len(all) != entries {
		t.Errorf("holds %q among %v, want %q among %d files", got, all, want, entries)
	}
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	check(t, os.WriteFile(path, []byte("old"), 0o600))
	_, err := Create(path)
	check(t, err)
	expect(t, path, "old", 1)
	begin(t, path, "abandoned").Discard()
	expect(t, path, "old", 1)

	f := begin(t, path, "first thoughts")
	check(t, f.Rewind())
	_, err = io.WriteString(f, "new")
	check(t, err)
	expect(t, path, "old", 2)
	check(t, f.Commit())
	f.Discard()
	expect(t, path, "new", 1)
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither by default")
	}
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "link")
	check(t, os.Symlink("target", link))
	check(t, begin(t, link, "through a dangling link").Commit())
	check(t, os.Chmod(target, 0o620))
	check(t, begin(t, link, "again").Commit())
	expect(t, target, "again", 2)
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o620 {
		t.Errorf("the permissions became %v, %v", info.Mode(), err)
	}
}

func TestErrorsNameTheUsersPath(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "no", "folder")} {
		if _, err := Create(path); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAStreamIsWrittenAgainOnlyIfItsStartIsTheSame(t *testing.T) {
	for _, tc := range []struct {
		again []string
		want  string
		err   error
	}{
		{[]string{"ab", "cdef", "g"}, "abcdefg", nil},
		{[]string{"ab", "Xdef"}, "abcd", errChanged},
		{[]string{"abc"}, "abcd", errChanged},
	} {
		file, err := os.Create(filepath.Join(t.TempDir(), "stream"))
		check(t, err)
		f := Stream("the stream", file)
		_, err = io.WriteString(f, "abcd")
		check(t, errors.Join(err, f.Rewind()))
		for _, text := range tc.again {
			_, err = io.WriteString(f, text)
		}
		if err = errors.Join(err, f.Commit()); !errors.Is(err, tc.err) {
			t.Errorf("%q: %v, want %v", tc.again, err, tc.err)
		}
		check(t, file.Close())
		expect(t, file.Name(), tc.want, 1)
	}
}
