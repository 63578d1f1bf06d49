package source

import (
	"cmp"
	"encoding/base64"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const redacted = "[secret]"

var upperCaseEscape = regexp.MustCompile(`%[0-9A-F]{2}`)

// credential is a secret as read for one attempt. The zero value sends and hides nothing.
type credential struct {
	Auth
	value     string
	spellings []string // the ways in which a service may echo it, longest first
}

func readCredential(auth Auth, secrets Secrets) (credential, error) {
	if auth.Secret == "" {
		return credential{}, nil
	}
	value, err := secrets.read(auth.Secret)
	if err != nil {
		return credential{}, err
	}
	c := credential{Auth: auth, value: value, spellings: spellings(value)}
	if auth.Type == BasicAuth {
		c.spellings = append(c.spellings, spellings(strings.TrimRight(c.basic(), "="))...)
	}
	slices.SortFunc(c.spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	c.spellings = slices.Compact(c.spellings)
	return c, nil
}

func spellings(secret string) []string {
	quoted, _ := jsontext.AppendQuote(nil, secret) // mends bad UTF-8, as an echo would
	inJSON := string(quoted[1 : len(quoted)-1])
	all := []string{
		secret, html.EscapeString(secret), inJSON, strings.ReplaceAll(inJSON, "/", `\/`),
		base64.RawStdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	}
	for _, inURL := range []string{url.QueryEscape(secret), url.PathEscape(secret), escape(secret), strings.ReplaceAll(escape(secret), "%2F", "/")} {
		all = append(all, inURL, upperCaseEscape.ReplaceAllStringFunc(inURL, strings.ToLower), url.QueryEscape(inURL))
	}
	return all
}

func (c credential) basic() string {
	pair := c.Username + ":" + c.value
	if c.Username == "" {
		pair = c.value + ":"
	}
	return base64.StdEncoding.EncodeToString([]byte(pair))
}

func (c credential) sign(request *http.Request) {
	switch c.Type {
	case BearerAuth:
		request.Header.Set("Authorization", "Bearer "+c.value)
	case BasicAuth:
		request.Header.Set("Authorization", "Basic "+c.basic())
	case HeaderAuth:
		request.Header.Set(c.Name, c.value)
	case QueryAuth:
		query := request.URL.Query()
		query.Set(c.Name, c.value)
		request.URL.RawQuery = query.Encode()
	}
}

// hide takes the secret out of what the service said.
func (c credential) hide(text string) string {
	for _, spelling := range c.spellings {
		text = strings.ReplaceAll(text, spelling, redacted)
	}
	return text
}
