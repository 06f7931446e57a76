// Package pool keeps the buffers of a reading for the parts that follow.
package pool

import "sync"

// A Pool is a list of idle values. Unlike a sync.Pool it never drops one, so it
// makes no more of them than are in use at once.
type Pool[T any] struct {
	New   func() T
	mutex sync.Mutex
	idle  []T
}

// Get returns an idle value, or a new one.
func (p *Pool[T]) Get() T {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return p.New()
	}
	value := p.idle[last]
	p.idle = p.idle[:last]
	return value
}

// Put makes a value idle.
func (p *Pool[T]) Put(value T) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, value)
}

// Resized returns a slice of the given length, reusing s if it is large enough.
// Its contents are undefined.
func Resized[T any](s []T, length int) []T {
	if cap(s) < length {
		return make([]T, length)
	}
	return s[:length]
}
