package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/xquare/conformance/internal/xquare/server"
)

func addHTTPSFlags(flags *pflag.FlagSet, o *server.Options) {
	flags.BoolVar(&o.HTTPS.Throwaway, "tls", false, "serve HTTPS under a throwaway CA, and print where its certificate is")
	flags.StringVar(&o.HTTPS.CAFile, "tls-ca-out", "", "`file` to write that CA's certificate to (default a temporary one); implies --tls")
	flags.StringSliceVar(&o.HTTPS.Hosts, "tls-host", nil, "further `names` that the mock is called by, besides localhost; implies --tls")
	flags.StringVar(&o.HTTPS.CertFile, "tls-cert", "", "PEM `file` of your own certificate to serve HTTPS with")
	flags.StringVar(&o.HTTPS.KeyFile, "tls-key", "", "PEM `file` of that certificate's key")
	flags.StringVar(&o.TrustCA, "trust-ca", "", "PEM `file` of a CA that deliveries trust, besides the system's")
}

func settleHTTPS(o *server.HTTPS) error {
	switch forCA := o.CAFile != "" || len(o.Hosts) > 0; {
	case (o.CertFile == "") != (o.KeyFile == ""):
		return errors.New("--tls-cert and --tls-key go together; for a throwaway certificate, give --tls alone")
	case o.CertFile != "" && forCA:
		return errors.New("--tls-ca-out and --tls-host are for a throwaway certificate, and do not go with --tls-cert")
	case forCA:
		o.Throwaway = true
	}
	return nil
}
