package ridge

import (
	"context"
	"errors"
	"slices"

	"github.com/ridge/ridge/data"
	tables "github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/model"
)

// Options say how to use a model on new data: SE, Interval, Level and Keep add
// columns to predictions, and UnseenMean, Threads and Progress apply to scores too.
type Options = model.Options

// An Interval is a kind of interval around a prediction.
type Interval = model.Interval

// The kinds of interval.
const (
	Confidence = model.Confidence // for the mean of the target
	Prediction = model.Prediction // for one new value of it
)

// A RowPredictor predicts one row at a time, without allocating. It is safe for concurrent use.
// Inputs names the numbers and texts that Predict takes, and Outputs counts the values that it gives.
type RowPredictor = model.RowPredictor

// RowPredictor returns a predictor of single rows. With unseenMean, a level that
// training never saw takes the training average instead of being an error.
func (m *Model) RowPredictor(unseenMean bool) *RowPredictor {
	return m.fitted().RowPredictor(unseenMean)
}

// ReadOptions returns options for [data.FileWith] that settle what a new file
// leaves ambiguous, such as its decimal mark, as the training file had it.
func (m *Model) ReadOptions() data.Options { return m.fitted().ReadOptions() }

// Score measures the model's errors on data that holds the targets.
func (m *Model) Score(ctx context.Context, source data.Source, options Options) (*Scores, error) {
	return m.fitted().Score(ctx, source, options)
}

// Predictions is a table with a row for each row of data. Its columns are those
// of "ridge predict", such as price_pred, price_se and kind_p_cheap.
type Predictions struct {
	Rows     int
	Columns  []string // their names
	Warnings []string

	numbers [][]float64 // by column
	texts   [][]string
}

// Numbers returns a column of numbers, with NaN where nothing was predicted. It is nil if there is no such column.
func (p *Predictions) Numbers(name string) []float64 { return p.column(p.numbers, name) }

// Texts returns a column of classes or a kept column, with "" for a missing value. It is nil if there is no such column.
func (p *Predictions) Texts(name string) []string { return p.column(p.texts, name) }

func (p *Predictions) column[T any](columns [][]T, name string) []T {
	j := slices.Index(p.Columns, name)
	if j < 0 {
		return nil
	}
	return columns[j]
}

// Predict returns the predictions for every row of the source, whose columns are matched by name.
func (m *Model) Predict(ctx context.Context, source data.Source, options Options) (*Predictions, error) {
	var all *Predictions
	warnings, err := m.fitted().Predict(ctx, source, options, model.Destination{Begin: func(columns []tables.Column) (tables.Writer, error) {
		all = newPredictions(columns)
		return &collector{columns, all.extend}, nil
	}})
	if err != nil {
		return nil, err
	}
	all.Warnings = warnings
	return all, nil
}

// PredictEach is Predict in bounded memory. It hands the rows to use in order, some
// at a time, and returns the warnings. They are valid only until use returns.
func (m *Model) PredictEach(ctx context.Context, source data.Source, options Options, use func(*Predictions) error) (warnings []string, err error) {
	used := false
	return m.fitted().Predict(ctx, source, options, model.Destination{Begin: func(columns []tables.Column) (tables.Writer, error) {
		if used {
			return nil, errors.New("a late row changed how the earlier ones are read; use Predict, or state the data's conventions in data.Options")
		}
		return &collector{columns, func(p *Predictions) error { used = true; return use(p) }}, nil
	}})
}

func newPredictions(columns []tables.Column) *Predictions {
	names := make([]string, len(columns))
	for j, column := range columns {
		names[j] = column.Name
	}
	return &Predictions{Columns: names, numbers: make([][]float64, len(columns)), texts: make([][]string, len(columns))}
}

func (p *Predictions) extend(more *Predictions) error {
	p.Rows += more.Rows
	for j := range p.Columns {
		p.numbers[j], p.texts[j] = append(p.numbers[j], more.numbers[j]...), append(p.texts[j], more.texts[j]...)
	}
	return nil
}

// A collector is the writer that turns blocks into Predictions.
type collector struct {
	columns []tables.Column
	use     func(*Predictions) error
}

func (c *collector) NewBatch() tables.Batch {
	return &collected{rows: newPredictions(c.columns), collector: c, places: tables.Output{Columns: c.columns}.Places()}
}

func (c *collector) Close() error { return nil }

type collected struct {
	*collector
	rows   *Predictions
	places []int
}

func (c *collected) Add(block *tables.Block) error {
	p := c.rows
	p.Rows += block.Rows
	for j, place := range c.places {
		for i := range block.Rows {
			if c.columns[j].Kind == tables.Text {
				p.texts[j] = append(p.texts[j], block.Texts[place].At(i))
			} else {
				p.numbers[j] = append(p.numbers[j], block.Numbers[i*block.Stride+place])
			}
		}
	}
	return nil
}

func (c *collected) Flush() error {
	p := c.rows
	if p.Rows == 0 {
		return nil
	}
	err := c.use(p)
	p.Rows = 0
	for j := range p.Columns {
		p.numbers[j], p.texts[j] = p.numbers[j][:0], p.texts[j][:0]
	}
	return err
}
