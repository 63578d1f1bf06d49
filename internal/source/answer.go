package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/assay-engine/assay/engine/score"
)

const byteOrderMark = "\uFEFF"

// asUTF8 decodes a body by its declared charset. A body that is valid UTF-8 with no NUL is taken as such,
// since services mislabel it more often than another charset passes for it.
func asUTF8(body []byte, contentType string) []byte {
	if !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0 {
		_, parameters, _ := mime.ParseMediaType(contentType) // a bad one has no charset
		if encoding, err := htmlindex.Get(parameters["charset"]); err == nil {
			body, _ = encoding.NewDecoder().Bytes(body) // a decoder replaces what it cannot read
		}
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	return bytes.TrimPrefix(body, []byte(byteOrderMark))
}

func httpAnswer(status int, body []byte, secret credential) ([]byte, error) {
	value, err := cleanJSON(body, secret)
	if err != nil {
		value, _ = jsontext.AppendQuote(nil, secret.hide(string(body))) // body is valid UTF-8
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
