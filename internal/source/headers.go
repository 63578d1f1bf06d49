package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	credentialName = regexp.MustCompile(`(?i)token|secret|passw|credential|signature|cookie|session|jwt|bearer|` +
		`(key|keyid|key[-_]id|auth|authorization|authentication|pass|pwd)$`)
	innocentKey     = regexp.MustCompile(`(?i)(idempotency|partition|routing|cache)[-_]?key$`)
	credentialValue = regexp.MustCompile(`^\s*(?i:bearer|basic|token|apikey|api-key)\s+\S|` +
		`\beyJ[\w-]+\.|^[sr]k_(live|test)_`)

	// These say how to talk to a service, and never who is talking.
	harmlessHeader = regexp.MustCompile(`(?i)^(accept|accept-language|content-type|user-agent|.*version)$`)
)

// holdsCredential judges a header by its name and by its value.
func holdsCredential(name, value string) bool {
	return credentialName.MatchString(name) && !innocentKey.MatchString(name) || credentialValue.MatchString(value)
}

// ForAudit is the config as it may be kept for good. No rule knows every credential, so it
// has the value only of a header that is known to be harmless.
func (c *Config) ForAudit() *Config {
	kept := c.ForDisplay()
	for name := range kept.Headers {
		if !harmlessHeader.MatchString(name) {
			kept.Headers[name] = redacted
		}
	}
	return kept
}

// ForDisplay is the config without the credentials that an earlier release let into its headers.
func (c *Config) ForDisplay() *Config {
	shown := c.clone()
	for name, value := range shown.Headers {
		if holdsCredential(name, value) {
			shown.Headers[name] = redacted
		}
	}
	return shown
}

// storedCredentials are those that [Config.ForDisplay] hides, each without a scheme such as "Bearer".
func (c *Config) storedCredentials() (values []string) {
	const shortest = 8 // a shorter one would also match parts of answers
	for name, value := range c.Headers {
		if words := strings.Fields(value); len(words) > 0 && holdsCredential(name, value) {
			values = append(values, words[len(words)-1])
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < shortest })
}
