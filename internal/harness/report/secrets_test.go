package report_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/harness/config"
	"github.com/xquare/conformance/internal/harness/report"
	"github.com/xquare/conformance/internal/harness/report/reporttest"
)

func TestTheUserInfoAndQueryValuesOfEveryURLAreSecrets(t *testing.T) {
	const address = "http://us3r:p%40ss@host/path?code=t0k%2Ben&sig=a%zzb&x=Zq;y=semi&bareToken=="
	for name, c := range map[string]*config.Config{
		"endpoint.url":    {Endpoint: &config.Endpoint{URL: address}},
		"endpoint hook":   {Endpoint: &config.Endpoint{Hooks: config.Hooks{"prepare": {URL: address}}}},
		"client hook":     {Client: &config.Client{Hooks: config.Hooks{"prepare": {URL: address}}}},
		"mock.public_url": {Mock: config.Mock{PublicURL: address}},
	} {
		g, red := NewWithT(t), report.Redactor(c)
		g.Expect(red.String(address)).To(Equal("http://[redacted]:[redacted]@host/path?code=[redacted]&sig=[redacted]&x=[redacted]&[redacted]=="), name)
		for _, echo := range []string{"us3r", "p@ss", "dXMzcjpwQHNz", "t0k+en", "Zq", "semi"} {
			g.Expect(red.String("saw "+echo+" here")).To(Equal("saw [redacted] here"), name)
		}
	}
}

func TestAQueryValueDoesNotTakeTheVendorsNameOffItsCertificate(t *testing.T) {
	g, run := NewWithT(t), reporttest.Passing(t)
	run.Config.Vendor.Version, run.Config.Secrets = "b7", []string{"b7"}
	run.Config.Endpoint.URL = "http://acme@127.0.0.1/webhooks?shop=POS"
	g.Expect(reporttest.Build(run).Vendor).To(Equal(report.Product{Name: "Acme POS", Version: "[redacted]"}))
}
