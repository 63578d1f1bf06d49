package source

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode"
)

const secretPrefix = "ASSAY_SECRET_"

// Capitals only, so that most secrets pasted in place of their name are refused before they are stored.
var secretName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,63}$`)

// Secrets finds the secret NAME in the variable ASSAY_SECRET_NAME, or else in the file Dir/NAME.
type Secrets struct {
	Dir string // empty for the environment alone
}

// read gives a secret that is fit for a header.
func (s Secrets) read(name string) (string, error) {
	value, err := s.readLines(name)
	if strings.ContainsFunc(value, unicode.IsControl) {
		return "", failed("the secret %s must be one line of UTF-8 text", name)
	}
	return value, err
}

// certificate is read for each new connection.
func (s Secrets) certificate(names ClientCertificate) (*tls.Certificate, error) {
	chain, err := s.readLines(names.CertificateSecret)
	if err != nil {
		return nil, err
	}
	key, err := s.readLines(names.KeySecret)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(chain), []byte(key))
	if err != nil {
		return nil, failed("the secrets %s and %s must be a certificate and its unencrypted key, as PEM (%v)",
			names.CertificateSecret, names.KeySecret, err)
	}
	if expiry := pair.Leaf.NotAfter; time.Now().After(expiry) {
		return nil, failed("the certificate in the secret %s expired on %s", names.CertificateSecret,
			expiry.Format(time.DateOnly))
	}
	return &pair, nil
}

// readLines is called at each use, so that a replaced file takes effect at once. Validate has checked the name.
func (s Secrets) readLines(name string) (string, error) {
	value := os.Getenv(secretPrefix + name)
	if value == "" && s.Dir != "" {
		content, err := os.ReadFile(filepath.Join(s.Dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", failed("the file of the secret %s cannot be read: %v", name, errors.Unwrap(err))
		}
		value = string(content)
	}
	value = strings.TrimSpace(strings.TrimPrefix(value, "\uFEFF"))
	if value == "" {
		return "", failed("the secret %[1]s is not set: give it as %[2]s%[1]s, or as the file %[1]s in the secrets folder",
			name, secretPrefix)
	}
	return value, nil
}
