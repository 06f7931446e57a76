package report_test

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ridge/ridge"
	"github.com/ridge/ridge/data"
)

// A browser is headless Chromium with one tab.
type browser struct {
	t   *testing.T
	ctx context.Context

	mutex    sync.Mutex
	requests []string
}

func newBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs chromium on PATH")
	}
	// chromedp passes --no-sandbox only when it runs as root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b := &browser{t: t}
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
			b.mutex.Lock()
			defer b.mutex.Unlock()
			b.requests = append(b.requests, sent.Request.URL)
		}
	}))
	t.Cleanup(cancel)
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.t.Fatal(expression, err)
	}
	return value
}

// visit opens a page at the width of a phone and lets look use it. The page must not scroll sideways, nor ask for anything.
func (b *browser) visit(html string, look func()) {
	b.t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, html) }))
	defer server.Close()
	const phone = 320
	b.do(chromedp.EmulateViewport(phone, 640), chromedp.Navigate(server.URL))
	look()
	if width := evaluate[int](b, `document.querySelectorAll("details").forEach(d => d.open = true); document.documentElement.scrollWidth`); width > phone {
		b.t.Errorf("the page is %d pixels wide", width)
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !slices.Equal(b.requests, []string{server.URL + "/"}) {
		b.t.Errorf("the browser asked for %q", b.requests)
	}
	b.requests = nil
}

// A view is what the slider moves in the section that is shown.
type view struct {
	Reading, Cursor, Constraint, Touching, Dot, Estimate string
	ErrorsShown                                          bool
}

// view reads the section, with the estimate of its third term.
func (b *browser) view() view {
	return evaluate[view](b, `(() => {
		const find = selector => document.querySelector("section.fit:not([hidden]) " + selector), path = name => find("path." + name).getAttribute("d");
		return {
			Reading: find("output").textContent, Cursor: path("cursor"), Constraint: path("constraint"), Touching: path("touching"), Dot: path("estimate"),
			Estimate: find("tbody tr:nth-child(4) .value").textContent, ErrorsShown: getComputedStyle(find(".error")).visibility === "visible",
		};
	})()`)
}

func TestInChromium(t *testing.T) {
	b := newBrowser(t)

	b.visit(page(t, diabetes, ridge.Spec{Formula: "progression"}), func() {
		own := b.view()
		if own.Estimate != "5.534" || !strings.HasPrefix(own.Reading, "λ = 14.89 (the fit)") || !own.ErrorsShown {
			t.Errorf("at first: %+v", own)
		}
		b.do(chromedp.Focus(".slider input"), chromedp.KeyEvent(strings.Repeat(kb.ArrowRight, 10)))
		moved := b.view()
		if moved.Cursor == own.Cursor || moved.Constraint == own.Constraint || moved.Touching == own.Touching || moved.Dot == own.Dot || moved.ErrorsShown {
			t.Errorf("from %+v the slider moved only to %+v", own, moved)
		}
		checkEstimate(t, moved)
		if b.do(chromedp.Click(".slider button")); b.view() != own {
			t.Errorf("after a reset: %+v", b.view())
		}
	})

	b.visit(page(t, sample("wine"), ridge.Spec{Formula: "cultivar", Family: ridge.Classifier}), func() {
		first := b.view()
		b.do(chromedp.Focus(".picker select"), chromedp.KeyEvent(kb.ArrowDown))
		if heading := evaluate[string](b, `document.querySelector("section.fit:not([hidden]) h2").textContent`); heading != "cultivar = 1" || b.view() == first {
			t.Errorf("picking the second class shows %q", heading)
		}
	})

	names := []string{`"x'); --<b>`, "</script><b>", "</svg><b>{{.}}", strings.Repeat("long", 60)}
	classes := slices.Repeat([]string{"</option><b>", "</title><b>", "<!--<script>"}, 4)
	columns := []data.Vector{data.Texts("<b>", classes)}
	for j, name := range names {
		values := make([]float64, len(classes))
		for i := range values {
			values[i] = math.Sin(float64((i + 1) * (j + 2)))
		}
		columns = append(columns, data.Numbers(name, values))
	}
	b.visit(page(t, data.Columns(columns...), ridge.Spec{Formula: "`<b>`", Family: ridge.Classifier}), func() {
		text := evaluate[string](b, `document.querySelector(".coefficients").textContent + document.querySelector("select").textContent`)
		for _, name := range slices.Concat(names[:3], classes[:3]) {
			if !strings.Contains(text, name) {
				t.Errorf("%s is not shown", name)
			}
		}
		if evaluate[int](b, `document.querySelectorAll("b").length`) > 0 || b.view().Reading == "" {
			t.Error("a name became markup, or broke the script")
		}
	})
}

// checkEstimate compares a view of the diabetes data with a fit at its λ.
func checkEstimate(t *testing.T, shown view) {
	lambda, _ := strconv.ParseFloat(strings.Fields(shown.Reading)[2], 64) // a 0 fails below
	estimate, _ := strconv.ParseFloat(shown.Estimate, 64)
	model, err := ridge.Fit(t.Context(), diabetes, ridge.Spec{Formula: "progression", Lambda: ridge.Fixed(lambda)})
	if err != nil {
		t.Fatal(err)
	}
	if bmi, _ := model.Coefficient("bmi"); lambda < 100 || math.Abs(estimate-bmi.Estimate) > 1e-3 {
		t.Errorf("at %s the page shows %v, and a fit gives %v", shown.Reading, estimate, bmi.Estimate)
	}
}
