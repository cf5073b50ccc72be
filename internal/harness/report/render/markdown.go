package render

import (
	"fmt"
	"strings"
	"sync"
	"text/template"
)

var markdown = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(words).Funcs(template.FuncMap{"text": markdownText}).
		ParseFS(templates, "templates/*.md"))
})

// A word joiner (&#8288;) is invisible, and keeps a code host from making a link, a mention or a
// reference to an issue.
var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8288;", "#", `\#&#8288;`, "://", ":&#8288;//", "www.", "www&#8288;.",
)

// markdownText makes any value one line of literal text. The template never starts a line with it,
// so that a leading dash or digit cannot begin a list.
func markdownText(value any) string {
	return markdownEscapes.Replace(strings.Join(strings.Fields(fmt.Sprint(value)), " "))
}
