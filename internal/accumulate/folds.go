package accumulate

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"github.com/ridge/ridge/internal/design"
	"github.com/ridge/ridge/internal/moments"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/tune"
)

// A dealer puts rows in folds in a way that parts agree on without meeting:
// by a column's labels, by a hash of a group's name, or at random.
type dealer struct {
	folds  spec.Folds
	labels []string // of the folds so far
	// foldOf returns a row's position in labels. It is nil where there is one fold.
	foldOf func(o *design.Outcomes, i int) int

	known  map[string]int // the fold of each label
	groups []string       // the spelling of each code
	byCode []int          // the fold of each code
}

func newDealer(folds spec.Folds, seed uint64) *dealer {
	d := &dealer{folds: folds, known: map[string]int{}}
	for fold := range folds.Count {
		d.labels = append(d.labels, foldLabel(fold))
	}
	switch {
	case folds.Count == 1:
	case isRandom(folds):
		d.foldOf = tune.Dealt(folds.Count, seed).Segment
	default:
		d.foldOf = func(o *design.Outcomes, i int) int { return d.byCode[o.Group[i]] }
	}
	return d
}

func isRandom(folds spec.Folds) bool { return folds.Column == "" && folds.GroupColumn == "" }

func foldLabel(fold int) string { return strconv.Itoa(fold + 1) }

// meet learns the spellings of a block's fold or group column, which mostly extend those of the last block.
func (d *dealer) meet(groups []string) {
	if len(groups) < len(d.groups) || !slices.Equal(groups[:len(d.groups)], d.groups) {
		d.byCode = d.byCode[:0]
	}
	for _, spelling := range groups[len(d.byCode):] {
		d.byCode = append(d.byCode, d.foldFor(norm.NFC.String(spelling)))
	}
	d.groups = groups
}

func (d *dealer) foldFor(spelling string) int {
	if d.folds.Column == "" {
		return draw([]byte(spelling), d.folds.Count)
	}
	fold, ok := d.known[spelling]
	if !ok {
		fold = len(d.labels)
		d.known[spelling], d.labels = fold, append(d.labels, spelling)
	}
	return fold
}

// draw returns a number below count that looks random but depends only on the key.
func draw(key []byte, count int) int {
	hash := sha256.Sum256(key)
	return int(binary.LittleEndian.Uint64(hash[:]) % uint64(count))
}

// turnFolds rotates a part's random folds by an amount of its own. Every part
// deals its first row alike, so otherwise many small parts would fill only a few folds.
func (s *Sums) turnFolds(seed uint64, firstRow []float64) {
	if !isRandom(s.request.Folds) {
		return
	}
	count := s.request.Folds.Count
	turn, turned := draw(fmt.Append(s.signature(seed), firstRow), count), map[string]*moments.Moments{}
	for fold := range count {
		if m := s.ledger.folds[foldLabel(fold)]; m != nil {
			turned[foldLabel((fold+turn)%count)] = m
		}
	}
	s.ledger.folds = turned
}

func (s *Sums) signature(seed uint64) []byte {
	return fmt.Appendln(nil, filepath.Base(s.schema.Name), seed, s.losses.Rows, s.ledger.counts)
}

// fingerprint is the same for two parts only if their file's name, seed and sums are.
func (s *Sums) fingerprint(seed uint64) string {
	key := s.signature(seed)
	for _, label := range s.ledger.labels() {
		m := s.ledger.folds[label]
		key = fmt.Appendln(key, label, m.Weight, m.Origin, m.Shift, m.Squares(), m.YY, m.YX.Row(0))
	}
	hash := sha256.Sum256(key)
	return hex.EncodeToString(hash[:12])
}
