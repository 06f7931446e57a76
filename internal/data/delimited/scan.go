package delimited

import (
	"math/bits"

	"github.com/ridge/ridge/internal/simd"
)

// A dialect is the byte that separates cells.
type dialect byte

const (
	// spaces separates cells by any run of spaces and tabs.
	spaces dialect = ' '
	// oneColumn is a byte that UTF-8 never holds.
	oneColumn dialect = 0xff
)

func (d dialect) separators() [2]byte {
	if d == spaces {
		return [2]byte{' ', '\t'}
	}
	return [2]byte{byte(d), byte(d)}
}

// fillers returns the bytes that a blank row consists of. In a single column,
// "" is how a missing value is written.
func (d dialect) fillers() *[256]bool {
	set := new([256]bool)
	for _, c := range []byte(" \t\r\n\x00\x1a") {
		set[c] = true
	}
	set[d], set['"'] = d != oneColumn, d != oneColumn
	return set
}

// A scanner finds a chunk's cells and rows, 64 bytes at a time, with a bit for
// each byte. Its state is what the last byte passes on to the next word.
type scanner struct {
	dialect     dialect
	inside      uint64 // all ones within quotes
	reopens     uint64 // 1 after a closing quote, which another would make a doubled one
	afterReturn uint64
	afterGap    uint64 // 1 after a separator or a line break

	marks  [256]simd.Marks
	breaks [256]uint64
}

// start readies the scanner for the beginning of a row.
func (s *scanner) start(d dialect) {
	s.dialect, s.inside, s.reopens, s.afterReturn, s.afterGap = d, 0, 0, 0, 1
}

// scan indexes the chunk's text from where it last stopped to the word that holds byte to − 1.
func (s *scanner) scan(c *chunk, to int) {
	for words := (to + 63) / 64; len(c.starts) < words; {
		at := len(c.starts)
		n := min(words-at, len(s.marks))
		c.ascii = simd.Mark(s.marks[:n], c.text[64*at:], s.dialect.separators()) && c.ascii
		c.starts, c.ends = c.starts[:at+n], c.ends[:at+n]
		s.scanWords(c, at, s.marks[:n])
		c.rowEnds = simd.AppendBits(c.rowEnds, s.breaks[:n], 64*at)
	}
}

func (s *scanner) scanWords(c *chunk, at int, marks []simd.Marks) {
	starts, ends, rowEnds := c.starts[at:][:len(marks)], c.ends[at:][:len(marks)], s.breaks[:len(marks)]
	afterReturn, afterGap, runs := s.afterReturn, s.afterGap, s.dialect == spaces
	for i := range marks {
		m := &marks[i]
		// The LF of a CRLF is neither a break nor part of a cell.
		idle := m[simd.LineFeeds] & (m[simd.Returns]<<1 | afterReturn)
		breaks := (m[simd.LineFeeds] | m[simd.Returns]) ^ idle
		gaps := m[simd.Separators] | breaks | idle
		if m[simd.Quotes]|s.inside != 0 {
			inside := s.quoted(c.text, 64*(at+i), m[simd.Quotes], gaps<<1|afterGap|s.reopens)
			for folds := breaks & inside; folds != 0; folds &= folds - 1 {
				c.folds = append(c.folds, int32(64*(at+i)+bits.TrailingZeros64(folds)))
			}
			breaks, gaps, idle = breaks&^inside, gaps&^inside, idle&^inside
		} else {
			s.reopens = 0
		}
		follows := gaps<<1 | afterGap
		if runs {
			starts[i], ends[i] = follows&^gaps, gaps&^follows
		} else {
			starts[i], ends[i] = follows&^idle, gaps&^idle
		}
		rowEnds[i], afterReturn, afterGap = breaks, m[simd.Returns]>>63, gaps>>63
	}
	s.afterReturn, s.afterGap = afterReturn, afterGap
}

// quoted returns the bytes of a word that lie within quotes. A quote opens a
// cell only where allowed or after padding; elsewhere, as in 5" pipe, it is text.
func (s *scanner) quoted(text []byte, at int, quotes, allowed uint64) uint64 {
	for {
		inside := runningParity(quotes) ^ s.inside
		closing := quotes &^ inside
		stray := quotes & inside &^ (allowed | closing<<1)
		for stray != 0 && s.followsPadding(text[:at+bits.TrailingZeros64(stray)]) {
			allowed |= stray & -stray
			stray &= stray - 1
		}
		if stray == 0 {
			s.inside, s.reopens = uint64(int64(inside)>>63), closing>>63
			return inside
		}
		quotes &^= stray & -stray
	}
}

// followsPadding reports whether the cell that text ends with has only spaces so far.
func (s *scanner) followsPadding(text []byte) bool {
	i := len(text) - 1
	for text[i] == ' ' { // the margin stops this
		i--
	}
	return text[i] == byte(s.dialect) || text[i] == '\n' || text[i] == '\r'
}

// runningParity sets each bit to the parity of the bits up to it.
func runningParity(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
