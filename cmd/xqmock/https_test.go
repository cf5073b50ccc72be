package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// selfSigned writes a file with a certificate for localhost alone, and its key.
func selfSigned(t *testing.T) string {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour)}
	return written(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}))+
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})))
}

func TestTheVerbsReachAMockOverHTTPS(t *testing.T) {
	t.Parallel()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	b := start(t, "--tls-ca-out", ca).banner
	address, authority := strings.TrimPrefix(b.URL, "https://"), string(must(os.ReadFile(ca)))
	if b.CAFile != ca || !strings.Contains(b.Try, "--cacert '"+ca+"'") {
		t.Errorf("the banner is %+v", b)
	}
	expect(t, 0, "balance of 5000", "trigger", "voucher.issued", "--url", b.URL, "--trust-ca", ca)
	expect(t, 1, "not trusted .* --trust-ca", "health", "--url", b.URL)
	expect(t, 2, "speaks HTTPS", "reset", "--url", address)
	expect(t, 2, "speaks plain HTTP", "reset", "--url", strings.Replace(start(t).banner.URL, "http", "https", 1))

	expect(t, 2, "choose another with --listen", "serve", "--listen", address, "--tls-ca-out", ca)
	if string(must(os.ReadFile(ca))) != authority {
		t.Error("a start that failed replaced the running mock's CA")
	}
	inContainer := xqmockProcess(t, "health")
	inContainer.Env = append(inContainer.Env, "XQMOCK_LISTEN="+address, "XQMOCK_TLS_CA_OUT="+ca)
	if out, err := inContainer.CombinedOutput(); err != nil {
		t.Errorf("with the variables of serve: %s", out)
	}
}
