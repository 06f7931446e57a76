// Package output writes files that appear whole or not at all.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A File is an output being written. Until Commit, whatever was at its path is untouched.
// A device or a pipe cannot be replaced, and is written directly.
type File struct {
	path   string // as given, for messages
	file   *os.File
	target string // where file goes on Commit; empty if it is written directly
	lent   bool   // file belongs to the caller, and stays open
	replay replay // of a file that is written directly
}

// Stream returns an output that writes directly to an open file, and never closes it.
func Stream(name string, file *os.File) *File { return &File{path: name, file: file, lent: true} }

// Create starts an output, failing at once if it could not be written. A file
// that is replaced passes on its permissions, and a link keeps pointing to it.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, f.failed(err)
	}
	return f, nil
}

func (f *File) open() error {
	old, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.openTemporary(0o666)
	}
	if err != nil {
		return err
	}
	// Renaming needs no permission on the old file, so this is also what protects a read-only one.
	if f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0); err != nil {
		return err
	}
	if !old.Mode().IsRegular() || isDescriptor(f.path) {
		return nil
	}
	if err := f.file.Close(); err != nil {
		return err
	}
	if err := f.openTemporary(old.Mode().Perm()); err != nil {
		return err
	}
	_ = f.file.Chmod(old.Mode().Perm()) // undoes the umask, where the file system has permissions at all
	return nil
}

// isDescriptor reports whether path names a file that this process was given open.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func (f *File) openTemporary(permissions fs.FileMode) (err error) {
	if f.target, err = resolve(f.path); err != nil {
		return err
	}
	name := filepath.Join(filepath.Dir(f.target), ".ridge-"+rand.Text()[:12]+".tmp")
	f.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	return err
}

// resolve returns the absolute path that writing to path would change, following links even to a file that is not there yet.
func resolve(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(folder, name))
		if err != nil {
			return filepath.Abs(filepath.Join(folder, name))
		}
		if path = link; !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link
		}
	}
	return "", errors.New("too many levels of symbolic links")
}

func (f *File) Write(p []byte) (int, error) {
	fresh, err := p, error(nil)
	if f.target == "" {
		fresh, err = f.replay.fresh(p)
	}
	if err == nil {
		_, err = f.file.Write(fresh)
	}
	if err != nil {
		return 0, f.failed(err)
	}
	return len(p), nil
}

// Rewind starts the output again. If it is written directly, what follows must repeat what was written before.
func (f *File) Rewind() error {
	if f.target == "" {
		f.replay.repeated = digest{}
		return nil
	}
	if size, err := f.file.Seek(0, io.SeekCurrent); err != nil || size == 0 {
		return f.failed(err)
	}
	if _, err := f.file.Seek(0, io.SeekStart); err != nil {
		return f.failed(err)
	}
	return f.failed(f.file.Truncate(0))
}

// Replaces reports whether two outputs would be put in one place.
func (f *File) Replaces(other *File) bool { return f.target != "" && f.target == other.target }

// WriteAt changes what was written already, which a pipe cannot do.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.failed(err)
}

// Commit puts the file in its place.
func (f *File) Commit() error {
	if f.replay.repeated != f.replay.sent {
		return f.failed(errChanged)
	}
	if f.lent {
		return nil
	}
	err := f.file.Close()
	if err == nil && f.target != "" {
		err = os.Rename(f.file.Name(), f.target)
	}
	return f.failed(err)
}

// Discard removes what was written, unless it was committed. It may be called during a Write.
func (f *File) Discard() {
	// There is nothing more to be done about a failure, and after Commit both fail harmlessly.
	if !f.lent {
		_ = f.file.Close()
	}
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

// failed names the user's path in an error, instead of the temporary file.
func (f *File) failed(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
