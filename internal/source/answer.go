package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay-engine/assay/engine/score"
)

// xmlEncoding passes over the names of Unicode: a declaration that can be read as ASCII is not in UTF-16.
var xmlEncoding = regexp.MustCompile(`^\s*<\?xml\s[^>]*?\bencoding\s*=\s*["']((?i:[^u"']|us)[^"']*)["']`)

// asUTF8 decodes a body by its byte-order mark, or else its Content-Type's charset, or else its XML declaration.
// It is UTF-8 unless one of them names another encoding.
func asUTF8(body []byte, contentType string) []byte {
	_, parameters, _ := mime.ParseMediaType(contentType) // a bad one has no charset
	declared, _ := htmlindex.Get(parameters["charset"])
	if match := xmlEncoding.FindSubmatch(body); declared == nil && match != nil {
		declared, _ = htmlindex.Get(string(match[1]))
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(cmp.Or(declared, unicode.UTF8).NewDecoder()),
		body) // it replaces what it cannot read
	return text
}

func httpAnswer(status int, body []byte, secret credential) ([]byte, error) {
	value, err := cleanJSON(body, secret)
	if err != nil {
		value, _ = jsontext.AppendQuote(nil, secret.hide(string(body))) // it mends bad UTF-8
	}
	return usable(fmt.Appendf(nil, `{"status":%d,"body":%s}`, status, value))
}

// cleanJSON makes body compact, and hides the secret after escapes are undone. Numbers keep their digits.
func cleanJSON(body []byte, secret credential) ([]byte, error) {
	var clean bytes.Buffer
	// Half a surrogate pair becomes U+FFFD. A name given twice passes here, so that usable reports it.
	in := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	out := jsontext.NewEncoder(&clean, jsontext.AllowDuplicateNames(true))
	for more := true; more; more = in.StackDepth() > 0 {
		token, err := in.ReadToken()
		if err != nil {
			return nil, err
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			text := token.String()
			if hidden := secret.hide(text); kind == '"' || hidden != text {
				token = jsontext.String(hidden)
			}
		}
		if err := out.WriteToken(token); err != nil {
			return nil, err
		}
	}
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text after the value")
	}
	return bytes.TrimSpace(clean.Bytes()), nil
}

// usable refuses an answer that a script could not be given, before it is cached or recorded.
func usable(answer []byte) ([]byte, error) {
	if _, err := score.DecodeJSON(answer); err != nil {
		return nil, &failure{cause: "the answer cannot be used", detail: err.Error()}
	}
	return answer, nil
}
