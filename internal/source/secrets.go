package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
)

const secretPrefix = "ASSAY_SECRET_"

// Capitals only, so that most secrets pasted in place of their name are refused before they are stored.
var secretName = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,63}$`)

// Secrets finds the secret NAME in the variable ASSAY_SECRET_NAME, or else in the file Dir/NAME.
type Secrets struct {
	Dir string // empty for the environment alone
}

// read is called at each use, so that a replaced file takes effect at once. Validate has checked the name.
func (s Secrets) read(name string) (string, error) {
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
	if strings.ContainsFunc(value, unicode.IsControl) {
		return "", failed("the secret %s must be one line of UTF-8 text", name)
	}
	return value, nil
}
