package frame

import (
	"sync"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/pass"
)

// A relay stands between a table's parts and whoever reads them, and gathers
// something from every part without owning the pass.
type relay[Out any] struct {
	// read runs one part. The merge that it returns is called once those of all earlier parts have been.
	read func(part data.Part, yield func(Out) error) (merge func() error, err error)
	// end is called after the last merge. Its error comes out of whichever part finishes last.
	end func() error

	mutex          sync.Mutex
	waiting        map[int]func() error
	listed, merged int
	complete       bool // every part has been listed
	err            error
}

// run lists the parts to yield. A relay runs once.
func (r *relay[Out]) run(parts pass.Parts[*data.Block], yield func(pass.Part[Out], error) bool) {
	r.waiting = map[int]func() error{}
	listed := 0
	for part, err := range parts {
		if err != nil {
			yield(nil, err)
			return
		}
		index := listed
		listed++
		relayed := func(yield func(Out) error) error {
			merge, err := r.read(part, yield)
			if err != nil {
				return err
			}
			return r.advance(func() { r.waiting[index] = merge })
		}
		if !yield(relayed, nil) {
			return
		}
	}
	if err := r.advance(func() { r.listed, r.complete = listed, true }); err != nil {
		yield(nil, err)
	}
}

// advance records an event, and then does all that it makes possible.
func (r *relay[Out]) advance(record func()) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	record()
	for r.err == nil && r.waiting[r.merged] != nil {
		r.err = r.waiting[r.merged]()
		delete(r.waiting, r.merged)
		r.merged++
	}
	if r.err == nil && r.complete && r.merged == r.listed {
		r.err = r.end()
	}
	return r.err
}
