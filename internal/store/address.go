package store

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

// address is a Redis URL, with Assay's own parameters taken out of what go-redis will read.
type address struct {
	url         *url.URL
	tls         *tls.Config // nil unless the scheme is rediss
	replicaWait string
	aofOptional bool // the service keeps its data by other means than an append-only file
}

// The values of replica_wait.
const (
	waitAuto   = "auto"
	waitAlways = "always"
	waitNever  = "never"
)

func parseAddress(text string) (*address, error) {
	parsed, err := url.Parse(text)
	if whole, ok := errors.AsType[*url.Error](err); ok {
		return nil, whole.Err // the whole error quotes the URL, with its password
	}
	query := parameters{parsed.Query()}
	replicaWait, waitErr := query.choice("replica_wait", waitAuto, waitAlways, waitNever)
	aof, aofErr := query.choice("aof", "required", "optional")
	config, tlsErr := query.tls(parsed)
	parsed.RawQuery = query.Encode()
	return &address{
		url:         parsed,
		tls:         config,
		replicaWait: replicaWait,
		aofOptional: aof == "optional",
	}, errors.Join(waitErr, aofErr, tlsErr)
}

type parameters struct{ url.Values }

func (p parameters) take(name string) string {
	defer p.Del(name)
	return p.Get(name)
}

// choice gives the first of the values if the parameter is absent.
func (p parameters) choice(name string, values ...string) (string, error) {
	value := p.take(name)
	if value == "" {
		return values[0], nil
	}
	if !slices.Contains(values, value) {
		return "", fmt.Errorf("%s must be one of %s", name, strings.Join(values, ", "))
	}
	return value, nil
}

func (p parameters) tls(server *url.URL) (*tls.Config, error) {
	authority, certificate, key := p.take("tls_ca"), p.take("tls_cert"), p.take("tls_key")
	switch {
	case p.Has("skip_verify"):
		return nil, errors.New("skip_verify would let anyone pose as Redis: name the certificate's authority with tls_ca")
	case server.Scheme != "rediss" && authority+certificate+key != "":
		return nil, errors.New("tls_ca, tls_cert and tls_key need the scheme rediss://")
	case server.Scheme != "rediss":
		return nil, nil
	}
	config := &tls.Config{ServerName: server.Hostname()}
	if authority != "" {
		pem, err := os.ReadFile(authority)
		if err != nil {
			return nil, fmt.Errorf("tls_ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls_ca: %s holds no PEM certificate", authority)
		}
	}
	if certificate+key != "" {
		pair, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("tls_cert and tls_key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
