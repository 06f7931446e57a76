package design

import "sync"

// A pool lends scratch values to parallel work. The zero pool is ready for use.
type pool[T any] struct{ idle sync.Pool }

// get returns a value that was put back, or a zero one.
func (p *pool[T]) get() *T {
	if value, ok := p.idle.Get().(*T); ok {
		return value
	}
	return new(T)
}

func (p *pool[T]) put(value *T) { p.idle.Put(value) }
