package source

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const redacted = "[secret]"

var upperCaseEscape = regexp.MustCompile(`%[0-9A-F]{2}`)

// credential is a source's secrets as read for one attempt. The zero value sends and hides nothing.
type credential struct {
	Auth
	value     string            // of Auth's secret, or the access token that it was exchanged for
	headers   map[string]string // the values of secret_headers
	spellings []string          // the ways in which a service may echo any of them, longest first
}

func (s *service) credentials(ctx context.Context) (c credential, err error) {
	config, secrets := s.config, s.secrets
	c = credential{Auth: config.Auth, headers: map[string]string{}}
	all := config.storedCredentials()
	if c.Secret != "" {
		if c.value, err = secrets.read(c.Secret); err != nil {
			return credential{}, err
		}
		all = append(all, c.value)
	}
	if c.Type == BasicAuth {
		all = append(all, strings.TrimRight(c.basic(), "="))
	}
	if c.Type == OAuth2Auth {
		if c.value, err = s.tokens.get(ctx, c.value); err != nil {
			return credential{}, err
		}
		all = append(all, c.value)
	}
	for _, header := range slices.Sorted(maps.Keys(config.SecretHeaders)) {
		if c.headers[header], err = secrets.read(config.SecretHeaders[header]); err != nil {
			return credential{}, err
		}
		all = append(all, c.headers[header])
	}
	for _, secret := range all {
		c.spellings = append(c.spellings, spellings(secret)...)
	}
	slices.SortFunc(c.spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	c.spellings = slices.Compact(c.spellings)
	return c, nil
}

func spellings(secret string) []string {
	plain := escapings(secret)
	all := append(slices.Clone(plain), hex.EncodeToString([]byte(secret)))
	for _, text := range plain {
		for _, encoded := range inBase64(text) {
			all = append(all, escapings(encoded)...)
		}
	}
	return all
}

// escapings are a text as it is, and as it stands in JSON, HTML and URLs.
func escapings(text string) []string {
	quoted, _ := jsontext.AppendQuote(nil, text) // mends bad UTF-8, as an echo would
	inJSON := string(quoted[1 : len(quoted)-1])
	all := []string{text, html.EscapeString(text), inJSON, strings.ReplaceAll(inJSON, "/", `\/`)}
	for _, inURL := range []string{
		url.QueryEscape(text), url.PathEscape(text), escape(text), strings.ReplaceAll(escape(text), "%2F", "/"),
	} {
		all = append(all, inURL, upperCaseEscape.ReplaceAllStringFunc(inURL, strings.ToLower), url.QueryEscape(inURL))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// inBase64 gives a text as it is encoded alone, and within a longer one such as "Bearer TEXT". There it may start at
// any of three places in a group of bytes, and the characters at its two ends also depend on its neighbours.
func inBase64(text string) (all []string) {
	const shortest = 6 // fewer characters would also match parts of answers
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(text)))
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), text...))
			if start, end := (8*before+5)/6, 8*(before+len(text))/6; end-start >= shortest {
				all = append(all, encoded[start:end])
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (c credential) basic() string {
	pair := c.Username + ":" + c.value
	if c.Username == "" {
		pair = c.value + ":"
	}
	return base64.StdEncoding.EncodeToString([]byte(pair))
}

func (c credential) sign(request *http.Request) {
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	switch c.Type {
	case BearerAuth, OAuth2Auth:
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
