package render

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/harness/report"
	"github.com/xquare/conformance/internal/harness/report/reporttest"
)

func TestAFailedWriteLeavesTheFolderAsItWas(t *testing.T) {
	g := NewWithT(t)
	dir, old := written(t, reporttest.Build(reporttest.Passing(t)))
	g.Expect(Replace(dir, File{HTMLFile, []byte("new")}, File{"no/such/folder", nil})).NotTo(Succeed())
	g.Expect(filesIn(dir)).To(Equal(old))
	g.Expect(Claim(filepath.Join(dir, HTMLFile))).Error().To(MatchError(ContainSubstring("cannot write")))
}

func TestAReportIsKeptUnderOtherNamesUntilANewOneIsWritten(t *testing.T) {
	g := NewWithT(t)
	dir, old := written(t, reporttest.Build(reporttest.Passing(t)))
	kept := map[string]string{}
	for name, text := range old {
		kept[name+report.Previous] = text
	}
	for range 2 {
		must(Claim(dir)).Release()
		g.Expect(filesIn(dir)).To(Equal(kept))
	}

	folder := must(Claim(dir))
	defer folder.Release()
	g.Expect(folder.Write(reporttest.Build(reporttest.Failing(t)))).To(Succeed())
	g.Expect(Claim(dir + "/.")).Error().To(MatchError(ContainSubstring("another run is writing")))
	g.Expect(filepath.Glob(filepath.Join(dir, "*"+report.Previous))).To(BeEmpty())
	g.Expect(must(report.Load(dir)).Failed()).To(BeTrue())
}
