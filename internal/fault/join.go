package fault

import (
	"errors"
	"strings"
)

// IsPublic reports whether err is a fault of any kind.
func IsPublic(err error) bool { return errors.As(err, new(*Error)) }

// Join makes one fault of several, of the first one's kind. It gives nil for none, and a single one as it is.
func Join(faults []error) error {
	switch len(faults) {
	case 0:
		return nil
	case 1:
		return faults[0]
	}
	messages := make([]string, len(faults))
	for i, err := range faults {
		messages[i] = err.Error()
	}
	first, _ := errors.AsType[*Error](faults[0])
	return first.Kind.Errorf("%s", strings.Join(messages, ". Also, "))
}
