package cli

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/ridge/ridge/internal/present"
)

// Work that ends before longWork shows no progress.
const (
	longWork   = 700 * time.Millisecond
	redrawTime = 100 * time.Millisecond
)

// A meter draws the progress of long work on a terminal. The workers only note
// how far they are, so a slow terminal cannot hold them up.
type meter struct {
	mutex sync.Mutex
	stage string
	done  float64

	quit  chan struct{}
	drawn sync.WaitGroup
}

func startMeter(terminal io.Writer) *meter {
	m := &meter{stage: "working", quit: make(chan struct{})}
	m.drawn.Go(func() { m.draw(terminal) })
	return m
}

// report is a Spec's Progress.
func (m *meter) report(stage string, done float64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.stage, m.done = stage, done
}

// stop returns once the line has been cleared.
func (m *meter) stop() {
	close(m.quit)
	m.drawn.Wait()
}

// draw ignores the bar's errors: progress that cannot be shown is no reason to stop the work.
func (m *meter) draw(terminal io.Writer) {
	var bar *progressbar.ProgressBar
	for wait := longWork; ; wait = redrawTime {
		select {
		case <-m.quit:
			if bar != nil {
				_ = bar.Clear()
			}
			return
		case <-time.After(wait):
		}
		m.mutex.Lock()
		stage, percent := m.stage, int(100*m.done)
		m.mutex.Unlock()
		if bar == nil {
			bar = progressbar.NewOptions(100, progressbar.OptionSetWriter(terminal), progressbar.OptionSetWidth(24),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true))
		}
		_ = bar.Set(min(max(percent, 0), 99)) // a full bar would never be drawn again
		bar.Describe(present.Printable(stage))
	}
}
