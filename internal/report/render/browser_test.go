//go:build browser

package render

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/xquare/conformance/internal/browsertest"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/reporttest"
)

const openAll = `document.querySelectorAll("details").forEach(d => d.open = true);`

// lowContrast lists the text whose contrast with its background is below WCAG's 4.5 to 1.
const lowContrast = openAll + `(() => {
	const channels = colour => colour.match(/[\d.]+/g).map(Number);
	const light = colour => channels(colour).slice(0, 3).map(c => c / 255)
		.map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const ground = e => (c => channels(c)[3] === 0 ? ground(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	return [...document.body.querySelectorAll("*")]
		.filter(e => [...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim()))
		.filter(e => {
			const a = light(getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"]), b = light(ground(e));
			return Math.max(a / b, b / a) < 4.5;
		}).map(e => e.outerHTML.slice(0, 80));
})()`

func TestThePageInABrowser(t *testing.T) {
	ctx := browsertest.Start(t)
	open := func(t *testing.T, r *report.Report) {
		dir, _ := written(t, r)
		server := httptest.NewServer(http.FileServer(http.Dir(dir)))
		t.Cleanup(server.Close)
		browsertest.Do(t, ctx, chromedp.EmulateViewport(1200, 900), chromedp.Navigate(server.URL+"/"+HTMLFile))
	}
	list := func(t *testing.T, script string) []string {
		return browsertest.Get(t, ctx, chromedp.Evaluate[[]string](script))
	}
	holds := func(t *testing.T, script string) {
		t.Helper()
		if !browsertest.Get(t, ctx, chromedp.Evaluate[bool](script)) {
			t.Errorf("false: %s", script)
		}
	}

	t.Run("a vendor's text stays text, and nothing is loaded", func(t *testing.T) {
		open(t, report.Build(echoing(t, hostile)))
		holds(t, `document.querySelector("h1").textContent.includes("<script>alert(1)</script><img src=x>")`)
		holds(t, `document.querySelectorAll("script, img, iframe, [src], [href]:not([href^='#'], [href^='data:'])").length === 0`)
		holds(t, `performance.getEntriesByType("resource").length === 0`)
	})

	t.Run("it fits a phone, however long the vendor's words", func(t *testing.T) {
		open(t, report.Build(echoing(t, strings.Repeat("W", 300))))
		browsertest.Do(t, ctx, chromedp.EmulateViewport(340, 700))
		holds(t, openAll+`document.documentElement.scrollWidth <= 340`)
	})

	t.Run("it reads in light, in dark and without colour", func(t *testing.T) {
		open(t, report.Build(echoing(t, "text")))
		var grounds []string
		for _, scheme := range []string{"light", "dark"} {
			browsertest.Do(t, ctx, browsertest.ColorScheme(scheme))
			grounds = append(grounds, list(t, `[getComputedStyle(document.body).backgroundColor]`)...)
			if faint := list(t, lowContrast); len(faint) > 0 {
				t.Errorf("in %s: %q", scheme, faint)
			}
		}
		if grounds[0] == grounds[1] {
			t.Errorf("both schemes are %s", grounds[0])
		}
		words := list(t, `[...new Set([...document.querySelectorAll(".badge")].map(b => b.innerText))].sort()`)
		if want := []string{"!Warning", "?Unverified", "✓Passed", "✕Failed"}; !slices.Equal(words, want) {
			t.Errorf("verdicts read %q", words)
		}
	})

	t.Run("a scenario and its raw exchange open by keyboard", func(t *testing.T) {
		open(t, report.Build(echoing(t, "text")))
		tabTo(t, ctx, ".scenario > summary")
		holds(t, `!document.querySelector(".scenario .plot").checkVisibility()`)
		browsertest.Do(t, ctx, chromedp.KeyEvent(kb.Enter))
		holds(t, `document.querySelector(".scenario .plot .trouble").checkVisibility()`)
		tabTo(t, ctx, ".steps .flagged summary")
		browsertest.Do(t, ctx, chromedp.KeyEvent(kb.Enter))
		holds(t, `[...document.querySelectorAll("pre")].some(p => p.checkVisibility() && p.innerText.includes("X-Echo: text"))`)
	})

	t.Run("a failure links into its closed scenario", func(t *testing.T) {
		open(t, report.Build(reporttest.Failing(t)))
		holds(t, `[...document.querySelectorAll("a[href]")].every(a => document.getElementById(a.getAttribute("href").slice(1)))`)
		browsertest.Do(t, ctx, chromedp.Click(chromedp.CSS(".failure p a")))
		holds(t, `document.querySelector(".scenario").open`)
	})

	t.Run("the fullest certificate prints on one page", func(t *testing.T) {
		long := strings.Repeat("Many long words. ", 60)
		run := echoing(t, long)
		run.Config.Client, run.Config.Endpoint.Events = &config.Client{}, strings.Fields(long)
		for i := range 20 {
			add(&run, fmt.Sprint("endpoint/", i), "endpoint.dedupe", history.Gap{Reason: fmt.Sprint(i, long), Hook: long, NotApplicable: i%2 == 0})
		}
		open(t, report.Build(run))
		for _, paper := range []chromedp.PaperSize{chromedp.PaperA4, chromedp.PaperLetter} {
			pdftotext := exec.Command("pdftotext", "-l", "2", "-", "-")
			pdftotext.Stdin = bytes.NewReader(browsertest.Get(t, ctx, chromedp.PrintToPDF(chromedp.PDFPaper(paper))))
			pages := strings.Split(string(must(pdftotext.Output())), "\f")
			if !strings.Contains(pages[0], "Not certified.") || !strings.Contains(pages[0], "provisional-1") || !strings.HasPrefix(pages[1], "What to ") {
				t.Errorf("on %v the second page begins %.200q", paper, pages[1])
			}
		}
	})
}

func tabTo(t *testing.T, ctx context.Context, selector string) {
	t.Helper()
	for range 100 {
		browsertest.Do(t, ctx, chromedp.KeyEvent(kb.Tab))
		if browsertest.Get(t, ctx, chromedp.Evaluate[bool](fmt.Sprintf("document.activeElement.matches(%q)", selector))) {
			return
		}
	}
	t.Fatalf("Tab never reaches %s", selector)
}
