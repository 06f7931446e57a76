package data

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
)

// An Input is the bytes of one file or pipe, decompressed, for a Format to
// read. Its readers' errors already name the file.
type Input struct {
	Name    string // for messages
	Path    string // for finding sibling files; empty for standard input
	Options Options

	stored      *io.SectionReader // the bytes of a regular file, or nil for a pipe
	pipe        *tape
	compression *compression // nil for plain bytes
	unpacked    func() (*io.SectionReader, error)
	closers     []io.Closer
}

func openInput(ctx context.Context, path string, options Options) (*Input, error) {
	input, file := &Input{Name: "standard input", Options: options}, os.Stdin
	if path != standardInput {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, fileError(path, err)
		}
		input.Name, input.Path, input.closers = path, path, []io.Closer{file}
	}
	if err := input.attach(ctx, file); err != nil {
		_ = input.close() // nothing was written, and err says more
		return nil, fileError(input.Name, err)
	}
	return input, nil
}

// attach finds out what kind of file the input is.
func (in *Input) attach(ctx context.Context, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return &Error{File: in.Name, Cause: "it is a directory", Remedy: "name a file, or a quoted glob such as 'folder/*.csv'"}
	}
	// Some regular files, as in /proc, show no size until they are read.
	if info.Mode().IsRegular() && info.Size() > 0 {
		start, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		in.stored = io.NewSectionReader(wholeFile{file, in.Name}, start, max(info.Size()-start, 0))
	} else {
		in.pipe = newTape(ctx, in.Name, file, !in.Options.Once)
		in.closers = append(in.closers, in.pipe)
	}
	in.unpacked = sync.OnceValues(func() (*io.SectionReader, error) { return in.unpack(ctx) })
	head, err := in.Head(4)
	in.compression = compressionOf(head)
	return err
}

// Size returns the number of bytes if Section gives them at no cost, and -1 for
// a pipe or a compressed file.
func (in *Input) Size() int64 {
	if in.stored == nil || in.compression != nil {
		return -1
	}
	return in.stored.Size()
}

// Head returns the first n bytes, or all if there are fewer. It does not use up
// an input that can be read only once, but must then come before Stream.
func (in *Input) Head(n int) ([]byte, error) {
	stream, err := in.open(true)
	if err != nil {
		return nil, err
	}
	var head bytes.Buffer
	if size := in.Size(); size >= 0 {
		head.Grow(int(min(size, int64(n))) + bytes.MinRead)
	}
	_, err = head.ReadFrom(io.LimitReader(stream, int64(n)))
	return head.Bytes(), errors.Join(err, stream.Close())
}

// Stream returns the bytes from their start, unbuffered. It may be called again
// for another reading, except for a pipe with Options.Once.
func (in *Input) Stream() (io.ReadCloser, error) { return in.open(false) }

// Repeatable reports whether Stream may be called more than once.
func (in *Input) Repeatable() bool { return in.pipe == nil || !in.Options.Once }

func (in *Input) open(peek bool) (io.ReadCloser, error) {
	var raw io.Reader
	if in.pipe != nil {
		raw = in.pipe.reader(peek)
	} else {
		raw = io.NewSectionReader(in.stored, 0, in.stored.Size())
	}
	if in.compression == nil {
		return io.NopCloser(raw), nil
	}
	return in.compression.open(in.Name, raw)
}

// Section returns the bytes for reading in any order; its ReadAt is safe for
// concurrent use. A pipe or a compressed file is first copied to a temporary
// file, so a format that can be read in order should prefer Stream.
func (in *Input) Section() (*io.SectionReader, error) {
	section, err := in.unpacked()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(section, 0, section.Size()), nil
}

func (in *Input) unpack(ctx context.Context) (*io.SectionReader, error) {
	if in.Size() >= 0 {
		return in.stored, nil
	}
	// The copy replaces the pipe's own spool.
	if in.pipe != nil {
		in.pipe.stopKeeping()
	}
	stream, err := in.Stream()
	if err != nil {
		return nil, err
	}
	copied := &spool{name: in.Name}
	in.closers = append(in.closers, copied)
	_, err = io.CopyBuffer(copied, cancellable{ctx, stream}, make([]byte, pipeBuffer))
	if err = errors.Join(err, stream.Close()); err != nil {
		return nil, err
	}
	in.stored, in.pipe, in.compression = io.NewSectionReader(copied, 0, copied.size), nil, nil
	return in.stored, nil
}

func (in *Input) close() error {
	var err error
	for _, closer := range in.closers {
		err = errors.Join(err, closer.Close())
	}
	in.closers = nil
	return err
}

// wholeFile is read only within the size that it had when it was opened, so
// meeting its end means that it has shrunk.
type wholeFile struct {
	file *os.File
	name string
}

func (f wholeFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if err == io.EOF {
		return n, &Error{File: f.name, Cause: "the file was truncated while it was being read", Remedy: "run again once nothing is writing to it"}
	}
	if err != nil {
		return n, fileError(f.name, err)
	}
	return n, nil
}

// Cancellable returns a reader that stops once its context is done.
func Cancellable(ctx context.Context, reader io.Reader) io.Reader { return cancellable{ctx, reader} }

type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
