package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
)

// An application is the command line of any command that takes MODEL DATA.
type application struct {
	session *session
	options ridge.Options
	reading model.Reading
}

func (a *application) addFlags(cmd *cobra.Command, own ...topic) {
	cmd.Args = expectedArguments
	reading := readingTopic(&a.reading)
	reading.flags = append(reading.flags, flag{"unseen", unseenChoice(&a.options.UnseenMean), "a level that training never saw is an error (default), or takes the training mean"})
	addTopics(cmd, append(own, reading, topic{"Computing", []flag{threadsFlag(&a.options.Threads)}})...)
}

func unseenChoice(mean *bool) *value {
	return named(mean, "HOW", map[string]bool{"error": false, "mean": true})
}

// accept refuses a request that is wrong before any file is touched.
func (a *application) accept(args []string) error {
	if err := a.options.Check(); err != nil {
		return err
	}
	return a.session.reads(args[0], args[1], a.reading.Targets)
}

// begin returns the model and the data.
func (a *application) begin(args []string) (*ridge.Model, data.Source, error) {
	m, err := loadModel(args[0])
	if err != nil {
		return nil, nil, err
	}
	a.options.Progress = a.session.begin(a.options.Threads)
	base := m.ReadOptions()
	base.Once = true
	source, _ := sources(&a.reading, base, args[1], "")
	return m, source, nil
}

func loadModel(path string) (*ridge.Model, error) {
	if path != standardStream {
		return ridge.Load(path)
	}
	m, err := ridge.Read(os.Stdin)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return m, nil
}
