//go:build browser

package render

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/text/unicode/norm"

	"github.com/xquare/conformance/internal/testkit/browsertest"
)

type browser = browsertest.Browser

// The widths of two windows.
const desktop, phone = 1200, 340

// tab is a page that one test has open.
type tab struct {
	browser
	t *testing.T
}

// open shows the first of the files. The page's all(selector) lists elements.
func open(t *testing.T, b browser, width int, files []File) tab {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(files[0].Content) }))
	t.Cleanup(server.Close)
	b.Open(t, server.URL, width, 800)
	b.Eval(t, `!!(window.all = selector => [...document.querySelectorAll(selector)])`)
	return tab{b, t}
}

func (p tab) unfold() tab {
	p.Eval(p.t, `all("details").map(d => d.open = true)`)
	return p
}

func (p tab) list(expression string) (items []string) {
	p.t.Helper()
	if err := json.Unmarshal(p.Eval(p.t, expression), &items); err != nil {
		p.t.Fatal(err)
	}
	return items
}

// texts is what can be read of the elements that match, each on one line.
func (p tab) texts(selector string) []string {
	p.t.Helper()
	return p.list(`all("` + selector + `").filter(e => e.checkVisibility()).map(e => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim())`)
}

func (p tab) holds(expression string) bool { return string(p.Eval(p.t, expression)) == "true" }

// offScreen lists what is shown but lies past the window's edge, also inside a box that scrolls.
func (p tab) offScreen() []string {
	return p.list(`all("body *").filter(e => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth).map(e => e.outerHTML.slice(0, 80))`)
}

func (p tab) tabTo(selector string) {
	p.t.Helper()
	for range 100 {
		if p.Press(p.t, "\t"); p.holds(`document.activeElement.matches("` + selector + `")`) {
			return
		}
	}
	p.t.Fatalf("Tab never reaches %s", selector)
}

// printed is the text of the first two sheets, without white space. They are as narrow as A4 and as short as Letter.
func (p tab) printed() []string {
	pdftotext := exec.Command("pdftotext", "-raw", "-l", "2", "-", "-")
	pdftotext.Stdin = bytes.NewReader(p.PDF(p.t, chromedp.PaperA4.Width, chromedp.PaperLetter.Height))
	sheets := strings.Split(string(must(pdftotext.Output())), "\f")
	for i, text := range sheets {
		sheets[i] = strings.Join(strings.Fields(norm.NFKC.String(text)), "")
	}
	return sheets
}
