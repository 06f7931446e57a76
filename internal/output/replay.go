package output

import (
	"errors"
	"hash/crc32"
)

// errChanged ends a stream whose second writing does not begin as its first did.
var errChanged = errors.New("a late row of the data changed the rows already written; write to a file instead")

// A digest stands for the bytes that were written to a stream.
type digest struct {
	size int64
	sum  uint32
}

func (d *digest) add(p []byte) {
	d.size, d.sum = d.size+int64(len(p)), crc32.Update(d.sum, crc32.IEEETable, p)
}

// A replay lets a stream, which cannot take bytes back, be written again from
// its start: the bytes that it has had are checked and skipped.
type replay struct{ sent, repeated digest }

// fresh returns the end of p that the stream has not had.
func (r *replay) fresh(p []byte) ([]byte, error) {
	old := min(int64(len(p)), r.sent.size-r.repeated.size)
	if r.repeated.add(p[:old]); r.repeated.size < r.sent.size {
		return nil, nil
	}
	if r.repeated != r.sent {
		return nil, errChanged
	}
	r.sent.add(p[old:])
	r.repeated = r.sent
	return p[old:], nil
}
