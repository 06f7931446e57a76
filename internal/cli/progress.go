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

const unnamedStage = "working"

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
	m := &meter{stage: unnamedStage, quit: make(chan struct{})}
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
	erase := func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
	defer erase()
	var shownStage string
	var shownLength int
	for wait := longWork; ; wait = redrawTime {
		select {
		case <-m.quit:
			return
		case <-time.After(wait):
		}
		m.mutex.Lock()
		stage, done := m.stage, m.done
		m.mutex.Unlock()
		length := 100
		if done >= 1 { // a stage has ended, but not the work
			stage, done = unnamedStage, 0
		}
		if !(done > 0) {
			length = spinner
		}
		if stage != shownStage || length != shownLength {
			erase()
			bar, shownStage, shownLength = newBar(terminal, stage, length), stage, length
		}
		if length == spinner {
			_ = bar.Add(1)
		} else {
			_ = bar.Set(int(100 * done))
		}
	}
}

// spinner is the length of a bar for work whose length is unknown.
const spinner = -1

func newBar(terminal io.Writer, stage string, length int) *progressbar.ProgressBar {
	return progressbar.NewOptions(length, progressbar.OptionSetWriter(terminal), progressbar.OptionSetDescription(present.Printable(stage)),
		progressbar.OptionSetWidth(24), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0))
}
