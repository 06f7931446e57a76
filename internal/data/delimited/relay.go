package delimited

import (
	"bytes"
	"io"
	"iter"
	"sync"
)

// A leg is the outcome of splitting a text up to one boundary.
type leg struct {
	chunk *chunk // may be nil
	progress
	err error
}

// legs lists the chunks of a stream, each read as it is listed.
func (s *splitter) legs() iter.Seq[func() leg] {
	return func(yield func(func() leg) bool) {
		for more := true; more; {
			c, err := s.next()
			done := leg{c, s.progress, err}
			more = yield(func() leg { return done }) && err == nil && !s.ended
		}
	}
}

// relay lists the same chunks as legs, but each is read when it is asked for, so
// that many are read at once. A leg guesses that it begins at the last line
// break before its boundary, and then checks with the leg before, which by then
// has usually finished. Only a wrong guess, as within quotes, is read again.
func (s *splitter) relay(text *io.SectionReader) iter.Seq[func() leg] {
	return func(yield func(func() leg) bool) {
		last := func() leg { return leg{progress: s.progress} }
		for boundary := s.boundary; boundary <= max(text.Size(), s.offset); boundary += s.size {
			previous := last
			last = sync.OnceValue(func() leg { return s.run(text, boundary, previous) })
			if !yield(last) {
				return
			}
		}
	}
}

func (s *splitter) run(text *io.SectionReader, boundary int64, previous func() leg) leg {
	guess, guessed := s.lineStart(text, boundary)
	var ahead leg
	if guessed {
		ahead = s.from(text, progress{offset: guess, line: 1, boundary: boundary})
	}
	before := previous()
	switch {
	case before.err != nil || before.ended || before.boundary > boundary: // a long row has covered this leg
		return leg{progress: before.progress, err: before.err}
	case !guessed || guess != before.offset || ahead.err != nil || ahead.totalsLine > 0:
		if ahead.chunk != nil {
			ahead.chunk.release()
		}
		return s.from(text, before.progress)
	}
	ahead.chunk.first, ahead.chunk.line = before.rows, before.line
	ahead.rows, ahead.line = ahead.rows+before.rows, ahead.line-1+before.line
	return ahead
}

// from splits off one chunk.
func (s splitter) from(text *io.SectionReader, start progress) leg {
	s.progress, s.reader = start, io.NewSectionReader(text, start.offset, max(text.Size()-start.offset, 0))
	c, err := s.next()
	return leg{c, s.progress, err}
}

// lineStart returns where the line that holds a boundary begins, unless that is before the last boundary.
func (s *splitter) lineStart(text io.ReaderAt, boundary int64) (int64, bool) {
	var window [4096]byte
	floor := max(boundary-s.size, s.offset)
	for end := boundary; end > floor; {
		start := max(end-int64(len(window)), floor)
		piece := window[:end-start]
		if _, err := text.ReadAt(piece, start); err != nil {
			break
		}
		if end == boundary {
			piece = bytes.TrimSuffix(piece, []byte{'\r'})
		}
		if at := bytes.LastIndexAny(piece, "\r\n"); at >= 0 {
			return start + int64(at) + 1, true
		}
		end = start
	}
	return 0, false
}
