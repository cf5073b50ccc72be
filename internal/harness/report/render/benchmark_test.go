package render

import (
	"testing"

	"github.com/xquare/conformance/internal/harness/report"
	"github.com/xquare/conformance/internal/harness/report/reporttest"
)

// BenchmarkLargeReport redacts, judges, encodes, draws and writes a run of 450 played scenarios.
func BenchmarkLargeReport(b *testing.B) {
	for _, c := range []struct{ name, from, secret string }{
		{"passing", "both-passing-signed", ""}, {"failing", "both-failing-signed", ""}, {"with the secret 1", "both-passing-signed", "1"},
	} {
		b.Run(c.name, func(b *testing.B) {
			run, dir := reporttest.Large(c.from), b.TempDir()
			run.Secrets = append(run.Secrets, c.secret)
			folder := must(Claim(dir))
			defer folder.Release()
			for b.Loop() {
				if err := folder.Write(reporttest.Build(run)); err != nil {
					b.Fatal(err)
				}
			}
			files := filesIn(dir)
			b.ReportMetric(float64(len(files[report.FileName]))/1e6, "MB-json")
			b.ReportMetric(float64(len(files[HTMLFile]))/1e6, "MB-html")
		})
	}
}
