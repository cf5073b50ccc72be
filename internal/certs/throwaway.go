package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"regexp"
	"time"
)

const throwawayName = "XQUARE conformance kit throwaway CA"

var hostName = regexp.MustCompile(`^(\*\.)?[\w-]+(\.[\w-]+)*$`)

// Throwaway makes a CA, writes its certificate to caFile, and returns the settings of a server
// whose certificate it has signed, for localhost, 127.0.0.1, ::1 and the given names and addresses.
// The CA's key is never stored, so whoever trusts the file trusts this one server.
// An existing caFile is replaced only if it is empty or an earlier throwaway CA.
func Throwaway(caFile string, hosts ...string) (*tls.Config, error) {
	leaf := &x509.Certificate{
		Subject:  pkix.Name{CommonName: "localhost"},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range append([]string{"localhost", "127.0.0.1", "::1"}, hosts...) {
		if ip := net.ParseIP(host); ip != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, ip)
		} else if hostName.MatchString(host) {
			leaf.DNSNames = append(leaf.DNSNames, host)
		} else {
			return nil, fmt.Errorf("a certificate is for a host name or an IP address, with no scheme or port, not %.100q", host)
		}
	}
	if !replaceable(caFile) {
		return nil, fmt.Errorf("the CA file %s exists and is not a throwaway CA, so it is left as it is; name another file", caFile)
	}
	authority, err := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: throwawayName}, IsCA: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
	if err != nil {
		return nil, err
	}
	pair, err := issue(leaf, authority)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Leaf.Raw}), 0o644); err != nil {
		return nil, fmt.Errorf("the CA file %s cannot be written: %w", caFile, withoutPath(err))
	}
	return serving(*pair), nil
}

func replaceable(caFile string) bool {
	if info, err := os.Stat(caFile); err != nil || info.Size() == 0 {
		return true
	}
	_, found, _ := readCertificates("CA", caFile)
	return len(found) == 1 && found[0].Subject.CommonName == throwawayName
}

// issue makes a key and its certificate, which with no issuer signs itself.
func issue(template *x509.Certificate, issuer *tls.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	// It starts a day early, for a container or virtual machine whose clock lags.
	template.NotBefore, template.NotAfter, template.BasicConstraintsValid = time.Now().AddDate(0, 0, -1), time.Now().AddDate(1, 0, 0), true
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return nil, err
	}
	parsed, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: parsed}, err
}
