package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

// failure is why a well-formed question got no answer.
type failure struct {
	cause  string // our own words, with no company data
	detail string // for the run alone, since it may quote the question or the answer

	outage     bool // the source is unwell: worth a retry, and counted by the breaker
	throttle   bool // the source wants fewer calls: worth a retry after a pause
	staleToken bool // worth a retry with a new access token
	noTurn     bool // it was never asked

	pause time.Duration // that a throttle asked for; 0 if it did not say
}

var errBreakerOpen = failed("not called, because its recent calls failed (the circuit breaker is open)")

func (f *failure) Error() string {
	if f.detail == "" {
		return f.cause
	}
	return f.cause + ": " + f.detail
}

func failed(format string, args ...any) *failure {
	return &failure{cause: fmt.Sprintf(format, args...)}
}

func outage(format string, args ...any) *failure {
	return &failure{cause: fmt.Sprintf(format, args...), outage: true}
}

func outageIn(err error) (*failure, bool) {
	f, ok := errors.AsType[*failure](err)
	return f, ok && f.outage
}

func hadNoTurn(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.noTurn
}

func tooLarge(limit int) *failure {
	return failed("the answer is larger than max_bytes (%d)", limit)
}

// networkFailure words an error of a connection. Only kinds known to be harmless are quoted:
// the rest may repeat the URL or what the source sent, and so a secret or company data.
func networkFailure(err error, timeout Duration) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return outage("timed out after %s", timeout)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return outage("its certificate is not trusted: %v", certificate.Err)
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		if operation.Op == "remote error" && strings.Contains(operation.Err.Error(), "certificate") { // a TLS alert
			return failed("refused the connection (%v); check its client_certificate", operation.Err)
		}
		return outage("cannot be reached: %v", operation)
	}
	if name, ok := errors.AsType[*net.DNSError](err); ok {
		return outage("cannot be reached: %v", name)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return outage("closed the connection before it had answered")
	}
	return outage("broke off, or does not speak the protocol of its URL")
}
