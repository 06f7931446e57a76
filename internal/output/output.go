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
	"sync"
)

// A File is an output being written. Until Commit, whatever was at its path is untouched.
// A device or a pipe cannot be replaced, and is written directly.
type File struct {
	path   string // as given, for messages
	target string // where the file goes on Commit; empty if it is written directly
	old    fs.FileInfo
	lent   bool   // file belongs to the caller, and stays open
	replay replay // of a file that is written directly

	// Through, if set before the first write, gives what writes to the open file.
	Through func(*os.File) io.Writer

	mutex     sync.Mutex // guards the rest against Discard
	file      *os.File   // nil until there is something to write
	discarded bool
}

// Stream returns an output that writes directly to an open file, and never closes it.
func Stream(name string, file *os.File) *File { return &File{path: name, file: file, lent: true} }

// Create starts an output, failing at once if it could not be written. It leaves
// nothing on disk before the first write, so even a process that is killed during
// a long fit leaves nothing. A file that is replaced passes on its permissions,
// and a link keeps pointing to it.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.check(); err != nil {
		return nil, f.failed(err)
	}
	return f, nil
}

func (f *File) check() (err error) {
	if f.old, err = os.Stat(f.path); err == nil {
		// Renaming needs no permission on the old file, so this is also what protects a read-only one.
		file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil || !f.old.Mode().IsRegular() || isDescriptor(f.path) {
			f.file = file
			return err
		}
		_ = file.Close() // nothing was written
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f.target, err = resolve(f.path); err != nil {
		return err
	}
	trial, err := f.temporary()
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// isDescriptor reports whether path names a file that this process was given open.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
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

// temporary creates a file beside the target.
func (f *File) temporary() (*os.File, error) {
	permissions := fs.FileMode(0o666)
	if f.old != nil {
		permissions = f.old.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(f.target), ".ridge-"+rand.Text()[:12]+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err == nil && f.old != nil {
		_ = file.Chmod(permissions) // undoes the umask, where the file system has permissions at all
	}
	return file, err
}

// with calls use on the open file, creating it if this is the first time.
func (f *File) with(use func(*os.File) error) (err error) {
	f.mutex.Lock()
	if f.discarded {
		err = fs.ErrClosed
	} else if f.file == nil {
		f.file, err = f.temporary()
	}
	file := f.file
	f.mutex.Unlock()
	if err == nil {
		err = use(file)
	}
	return f.failed(err)
}

func (f *File) Write(p []byte) (n int, err error) {
	err = f.with(func(file *os.File) (err error) {
		fresh := p
		if f.target == "" {
			if fresh, err = f.replay.fresh(p); err != nil {
				return err
			}
		}
		if f.Through != nil {
			n, err = f.Through(file).Write(fresh)
		} else {
			n, err = file.Write(fresh)
		}
		n += len(p) - len(fresh)
		return err
	})
	return n, err
}

// WriteAt changes what was written already, which a pipe cannot do.
func (f *File) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.with(func(file *os.File) (err error) {
		n, err = file.WriteAt(p, offset)
		return err
	})
	return n, err
}

// Rewind starts the output again. If it is written directly, what follows must repeat what was written before.
func (f *File) Rewind() error {
	if f.target == "" {
		f.replay.repeated = digest{}
		return nil
	}
	return f.with(func(file *os.File) error {
		if size, err := file.Seek(0, io.SeekCurrent); err != nil || size == 0 {
			return err
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		return file.Truncate(0)
	})
}

// Replaces reports whether two outputs would be put in one place.
func (f *File) Replaces(other *File) bool { return f.target != "" && f.target == other.target }

// Commit puts the file in its place.
func (f *File) Commit() error {
	return f.with(func(file *os.File) error {
		if f.replay.repeated != f.replay.sent {
			return errChanged
		}
		if f.lent {
			return nil
		}
		if err := file.Close(); err != nil || f.target == "" {
			return err
		}
		return os.Rename(file.Name(), f.target)
	})
}

// Discard removes what was written, unless it was committed. It may be called during a write.
func (f *File) Discard() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.discarded = true; f.file == nil || f.lent {
		return
	}
	// There is nothing more to be done about a failure, and after Commit both fail harmlessly.
	_ = f.file.Close()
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

// Save has write fill a file, which appears only if that succeeds.
func Save(path string, write func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}
