package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

const (
	// pipeBuffer is the most that one read takes from a pipe.
	pipeBuffer = 1 << 20
	// smallPipe is how much of a pipe is kept in memory before a spool takes over.
	smallPipe = 4 << 20
)

// A tape lets a pipe be read from its start more than once. The first bytes
// stay in memory, and the rest go to a spool unless nobody will ask for them again.
type tape struct {
	name   string
	source *io.PipeReader
	detach func() bool

	mutex sync.Mutex // guards the rest
	keep  bool
	head  []byte
	rest  spool
	taken int64 // bytes read from the source
}

func newTape(ctx context.Context, name string, file io.Reader, keep bool) *tape {
	// A read from a terminal or pipe cannot be interrupted, so it is left to a
	// goroutine that can be abandoned.
	source, sink := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(sink, cancellable{ctx, file}, make([]byte, pipeBuffer))
		sink.CloseWithError(fileError(name, err))
	}()
	detach := context.AfterFunc(ctx, func() { sink.CloseWithError(ctx.Err()) })
	return &tape{name: name, source: source, detach: detach, keep: keep, rest: spool{name: name}}
}

// reader reads from the start. What a peek reads is always kept.
func (t *tape) reader(peek bool) io.Reader { return &tapeReader{tape: t, peek: peek} }

func (t *tape) stopKeeping() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.keep = false
}

func (t *tape) Close() error {
	t.detach()
	return errors.Join(t.source.Close(), t.rest.Close())
}

type tapeReader struct {
	tape   *tape
	peek   bool
	offset int64
}

func (r *tapeReader) Read(p []byte) (int, error) {
	n, err := r.tape.readAt(p, r.offset, r.peek)
	r.offset += int64(n)
	return n, err
}

func (t *tape) readAt(p []byte, offset int64, peek bool) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	inMemory := int64(len(t.head))
	kept := inMemory + t.rest.size
	switch {
	case offset < inMemory:
		return copy(p, t.head[offset:]), nil
	case offset < kept:
		return t.rest.ReadAt(p[:min(int64(len(p)), kept-offset)], offset-inMemory)
	case offset < t.taken:
		return 0, &Error{File: t.name, Cause: "a pipe can be read only once", Remedy: "save it to a file first"}
	}
	n, err := t.source.Read(p)
	switch {
	case kept < t.taken: // some is already lost
	case t.rest.size == 0 && (peek || t.keep && inMemory < smallPipe):
		t.head = append(t.head, p[:n]...)
	case t.keep:
		if _, err := t.rest.Write(p[:n]); err != nil {
			return 0, err
		}
	}
	t.taken += int64(n)
	return n, err
}

// A spool is a temporary file that is made on the first write and leaves nothing behind.
type spool struct {
	name   string // of the input that it copies
	file   *os.File
	linked bool
	size   int64
}

func (s *spool) Write(p []byte) (int, error) {
	if s.file == nil {
		file, err := os.CreateTemp("", "ridge-spool-")
		if err != nil {
			return 0, s.explain(err)
		}
		// Windows cannot remove an open file.
		s.file, s.linked = file, os.Remove(file.Name()) != nil
	}
	n, err := s.file.Write(p)
	s.size += int64(n)
	if err != nil {
		return n, s.explain(err)
	}
	return n, nil
}

func (s *spool) explain(err error) error {
	return &Error{
		File:   s.name,
		Cause:  fmt.Sprintf("cannot keep a temporary copy (%v)", err),
		Remedy: "give an uncompressed file, or set TMPDIR to a folder with room",
	}
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) { return s.file.ReadAt(p, offset) }

func (s *spool) Close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.linked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
