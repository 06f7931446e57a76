package model

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/ridge/ridge/internal/data"
	"github.com/ridge/ridge/internal/family"
	"github.com/ridge/ridge/internal/frame"
	"github.com/ridge/ridge/internal/linalg"
	"github.com/ridge/ridge/internal/pass"
	"github.com/ridge/ridge/internal/result"
	"github.com/ridge/ridge/internal/spec"
	"github.com/ridge/ridge/internal/team"
)

// Options say how to use a model on new data. Each has a flag of the same name in the command.
type Options struct {
	SE       bool     // add each prediction's standard error
	Interval Interval // add the ends of an interval
	Level    float64  // of the interval; 0 means 0.95
	Linear   bool     // add each fit's linear prediction η, before any link or calibration
	Keep     []string // columns of the data to copy in front of the predictions

	UnseenMean bool // a level that training never saw takes the training average, instead of being an error
	Threads    int  // 0 uses every processor; results do not depend on it
	// Progress is as in Spec.
	Progress func(stage string, done float64)
}

// Check returns a *spec.Error if the options are wrong whatever the model and the data.
func (o *Options) Check() error {
	switch {
	case o.Interval != "" && o.Interval != Confidence && o.Interval != Prediction:
		return spec.Errorf("--interval cannot be %q; use confidence or prediction", o.Interval)
	case o.Level != 0 && o.Interval == "":
		return spec.Errorf("--level applies only with --interval")
	case !(o.Level >= 0 && o.Level < 1):
		return spec.Errorf("--level cannot be %v; it must be between 0 and 1, such as 0.95", o.Level)
	}
	return (&spec.Spec{Threads: o.Threads}).Check()
}

// A Destination takes a table of predictions.
type Destination struct {
	// Begin starts the table. If the data proves to have been misread, it is called again to start afresh.
	Begin func(columns []data.Column) (data.Writer, error)
	// NoKeys leaves out the columns that identify the data's rows, for a format that holds only numbers.
	NoKeys bool
}

// Predict writes a row of predictions for each row of the source, in order, and returns any warnings.
func (m *Model) Predict(ctx context.Context, source data.Source, options Options, to Destination) (warnings []string, err error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	spreads, err := m.spreads(&options)
	if err != nil {
		return nil, err
	}
	t := team.New(ctx, options.Threads, options.Progress)
	err = withTable(ctx, source, func(table data.Table) error {
		p := prediction{model: m, options: &options, spreads: spreads}
		err := p.run(t, table, to)
		warnings = lackingWarning(table, p.lacking.Load(), "nothing is predicted for %s")
		return err
	})
	return warnings, err
}

// A prediction is one reading of a table.
type prediction struct {
	model   *Model
	options *Options
	spreads []spread
	kept    []int // which of the batches' kept columns are written
	numbers int   // the columns of numbers that are written
	lacking atomic.Int64
}

func (p *prediction) run(t team.Team, table data.Table, to Destination) error {
	m := p.model
	encoding, predictor := m.forNewData(p.options.UnseenMean, p.spreads != nil)
	applied, err := frame.Apply(t, table, encoding, frame.Options{Keep: p.options.Keep, UnseenMean: p.options.UnseenMean})
	if err != nil {
		return err
	}
	columns, err := p.layout(applied.Kept(), table.Schema(), to.NoKeys)
	if err != nil {
		return err
	}
	writer, err := to.Begin(columns)
	if err != nil {
		return err
	}
	v := evaluation{predictor: predictor, fits: len(m.Summary.Fits), variances: p.spreads != nil}
	v.newReducer = func() pass.Reducer[*evaluated] {
		w := &predictionWorker{prediction: p, batch: writer.NewBatch(), scores: make([]float64, v.fits)}
		return pass.Reducer[*evaluated]{Add: w.add, Flush: w.batch.Flush}
	}
	if err := v.run(t, applied.Parts(t)); err != nil {
		return err
	}
	return writer.Close()
}

// layout returns the columns of the table of predictions.
func (p *prediction) layout(kept []string, schema *data.Schema, noKeys bool) ([]data.Column, error) {
	own := p.model.columns(p.options)
	var columns []data.Column
	for j, name := range kept {
		if noKeys && j < len(schema.Keys) && !slices.Contains(p.options.Keep, name) {
			continue
		}
		if slices.ContainsFunc(own, func(c data.Column) bool { return c.Name == name }) {
			return nil, &data.Error{File: schema.Name, Column: name, Cause: "cannot be kept beside the predictions of the same name", Remedy: "rename it or leave it out of --keep"}
		}
		column := data.Column{Name: name, Kind: data.Text}
		if k := slices.IndexFunc(schema.Columns, func(c data.Column) bool { return c.Name == name }); k >= 0 {
			column = schema.Columns[k].AsText()
		}
		p.kept, columns = append(p.kept, j), append(columns, column)
	}
	if p.numbers = len(own); own[0].Kind == data.Text {
		p.numbers--
	}
	return append(columns, own...), nil
}

// Columns names the columns that Predict gives without options.
func (m *Model) Columns() []string {
	return converted(m.columns(&Options{}), func(c data.Column) string { return c.Name })
}

// columns returns the columns that the model itself gives.
func (m *Model) columns(options *Options) []data.Column {
	var columns []data.Column
	add := func(name string) { columns = append(columns, data.Column{Name: name, Kind: data.Number}) }
	for _, target := range m.Targets() {
		add(target + "_pred")
		for _, class := range m.Encoding.Classes {
			columns[0].Kind = data.Text
			add(target + "_p_" + class)
		}
		if options.SE {
			add(target + "_se")
		}
		if options.Interval != "" {
			add(target + "_lower")
			add(target + "_upper")
		}
	}
	for k := 0; options.Linear && k < len(m.Summary.Fits); k++ {
		fit := &m.Summary.Fits[k]
		if m.Summary.Family.HasClasses() {
			add(fit.Target + "_linear_" + fit.Class)
		} else {
			add(fit.Target + "_linear")
		}
	}
	return columns
}

// Targets names what the model predicts.
func (m *Model) Targets() []string {
	if m.Summary.Family.HasClasses() {
		return []string{m.Summary.Fits[0].Target}
	}
	return converted(m.Summary.Fits, func(fit result.Fit) string { return fit.Target })
}

// A predictionWorker turns linear predictions into rows of the table.
type predictionWorker struct {
	*prediction
	batch   data.Batch
	block   data.Block
	values  linalg.Dense
	classes []int32
	scores  []float64
}

func (w *predictionWorker) add(run *evaluated) error {
	rows, classes := run.rows(), w.model.Encoding.Classes
	w.values, w.classes = w.values.Resized(rows, w.numbers), w.classes[:0]
	for i := range rows {
		class := w.predictRow(run, i, w.values.Row(i))
		w.classes = append(w.classes, int32(class))
	}
	texts := w.block.Texts[:0]
	for _, j := range w.kept {
		kept := run.batch.Kept[j]
		texts = append(texts, data.Labels{Codes: kept.Codes[run.first : run.first+rows], Levels: kept.Levels})
	}
	if len(classes) > 0 {
		texts = append(texts, data.Labels{Codes: w.classes, Levels: classes})
	}
	w.block = data.Block{First: run.batch.First + int64(run.first), Rows: rows, Numbers: w.values.Data, Stride: w.numbers, Texts: texts}
	return w.batch.Add(&w.block)
}

// predictRow sets values to the numbers of row i, and returns its class or -1.
func (w *predictionWorker) predictRow(run *evaluated, i int, values []float64) (class int) {
	if run.lacks(i) {
		w.lacking.Add(1)
		fill(values, math.NaN())
		return -1
	}
	m := w.model
	run.scores(i, w.scores)
	if w.options.Linear {
		last := len(values) - len(w.scores)
		copy(values[last:], w.scores)
		values = values[:last]
	}
	if classes := len(m.Encoding.Classes); classes > 0 {
		m.Respond(w.scores, values[:classes])
		if w.spreads != nil {
			w.uncertainty(run, 0, i, values[classes:])
		}
		return family.Class(w.scores)
	}
	if w.spreads == nil {
		m.Respond(w.scores, values)
		return -1
	}
	for k, width := 0, len(values)/len(w.scores); k < len(w.scores); k++ {
		m.Respond(w.scores[k:k+1], values[k*width:])
		w.uncertainty(run, k, i, values[k*width+1:])
	}
	return -1
}

// uncertainty sets values to what was asked for of fit k at row i. An interval
// is made around η and then carried through the link, so it stays within the
// target's range; the standard error is carried through by the link's slope.
func (w *predictionWorker) uncertainty(run *evaluated, k, i int, values []float64) {
	kind, eta := w.model.Summary.Family, run.eta.At(k, i)
	sd, reach := w.spreads[k].around(run.variances.At(k, i), w.options.Interval)
	if w.options.SE {
		_, slope := family.Mean(kind, eta)
		values[0], values = sd*slope, values[1:]
	}
	if w.options.Interval != "" {
		values[0], _ = family.Mean(kind, eta-reach)
		values[1], _ = family.Mean(kind, eta+reach)
	}
}

// Respond sets out to the mean of each target, or the probability of each class, from each fit's η.
func (m *Model) Respond(scores, out []float64) {
	kind := m.Summary.Family
	switch {
	case kind == spec.Poisson:
		for k, eta := range scores {
			out[k], _ = family.Mean(kind, eta)
		}
	case kind.HasClasses():
		family.LogProbabilities(out, scores, m.Calibration)
		for class, log := range out {
			out[class] = math.Exp(log)
		}
	default:
		copy(out, scores)
	}
}

func fill(values []float64, value float64) {
	for i := range values {
		values[i] = value
	}
}
