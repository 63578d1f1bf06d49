package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const downloadTimeout Duration = "10m"

// Download is where a file is published. Like a [Config], it holds only the name of a secret.
type Download struct {
	URL        string   `json:"url"`
	Auth       Auth     `json:"auth,omitzero"`
	RedirectTo []string `json:"redirect_to,omitempty" doc:"Base URLs on other hosts to which it may redirect."`
}

// Validate checks a download that is to be stored. The error is [score.Diagnostics].
func (d *Download) Validate() error {
	var v validator
	base, query, _ := strings.Cut(d.URL, "?")
	v.baseURL("url", base)
	params, err := url.ParseQuery(query)
	v.require(err == nil && !strings.Contains(query, "#"), "url", "must have a well-formed query, and no fragment")
	v.require(len(d.URL) <= maxURLBytes, "url", "is longer than the limit of %d bytes", maxURLBytes)
	for _, name := range slices.Sorted(maps.Keys(params)) {
		v.require(!holdsCredential(name, params.Get(name)) && !strings.EqualFold(name, "sig"), "url",
			`would store a secret in %q; give the secret's name in auth, with the type "query"`, name)
	}
	if d.Auth != (Auth{}) {
		v.auth(d.Auth)
	}
	for _, allowed := range d.RedirectTo {
		v.baseURL("redirect_to", allowed)
	}
	return v.Err()
}

// Validators are what a server said of a file, by which it can later say that the file is unchanged.
type Validators struct {
	ETag         string `db:"etag"`
	LastModified string
}

// Downloaded is a server's answer.
type Downloaded struct {
	Validators
	Unchanged bool
	Content   []byte
	secret    credential
}

// Hide takes the secret out of a text that may quote the content.
func (d *Downloaded) Hide(text string) string { return d.secret.hide(text) }

// Download fetches a file of at most limit bytes, unless it is as known. An error is fit to show and to store.
func (p *Pool) Download(ctx context.Context, d *Download, known Validators, limit int) (*Downloaded, error) {
	s, err := newService(&Config{BaseURL: d.URL, Auth: d.Auth, Timeout: "30s"}, p.secrets)
	if err != nil {
		return nil, failed("the URL is not valid")
	}
	defer s.close()
	secret, err := s.credentials(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout.value())
	defer cancel()
	request, err := s.newRequest(ctx, message{method: http.MethodGet, url: d.URL, safe: true}, secret)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "*/*")
	if known.ETag != "" {
		request.Header.Set("If-None-Match", known.ETag)
	}
	if known.LastModified != "" {
		request.Header.Set("If-Modified-Since", known.LastModified)
	}
	client := http.Client{Transport: s.transport, CheckRedirect: d.redirectRule(secret)}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.New(secret.hide(networkFailure(err, downloadTimeout).Error()))
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && known != (Validators{}) {
		return &Downloaded{Validators: known, Unchanged: true}, nil
	}
	content, err := readDownload(response, limit)
	if err != nil {
		return nil, err
	}
	validators := Validators{secret.hide(response.Header.Get("ETag")), secret.hide(response.Header.Get("Last-Modified"))}
	return &Downloaded{Validators: validators, Content: content, secret: secret}, nil
}

func readDownload(response *http.Response, limit int) ([]byte, error) {
	if refusal := statusFailure(response, Throttle{}); refusal != nil {
		return nil, refusal
	}
	if response.StatusCode != http.StatusOK {
		return nil, failed("answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	errTooLarge := failed("the file is larger than the limit of %d MiB", limit>>20)
	if response.ContentLength > int64(limit) {
		return nil, errTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, max(response.ContentLength, 0)+bytes.MinRead))
	// The transport has undone any compression by now, so the cap is on the real size.
	if _, err := content.ReadFrom(io.LimitReader(response.Body, int64(limit)+1)); err != nil {
		return nil, networkFailure(err, downloadTimeout)
	}
	if content.Len() > limit {
		return nil, errTooLarge
	}
	return content.Bytes(), nil
}

// redirectRule sends the secret only to the download's own host. Publishers often redirect to a storage service,
// which is followed if an admin has named it.
func (d *Download) redirectRule(secret credential) func(*http.Request, []*http.Request) error {
	return func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > maxRedirects {
			return failed("redirected more than %d times", maxRedirects)
		}
		next.Header.Del("Referer") // it would repeat a secret in the query
		if first := earlier[0].URL; within(&url.URL{Scheme: first.Scheme, Host: first.Host}, next.URL) {
			secret.sign(next)
			return nil
		}
		next.Header.Del("Authorization")
		if secret.Type == HeaderAuth {
			next.Header.Del(secret.Name)
		}
		if address := next.URL.String(); secret.hide(address) != address {
			return failed("redirected to another host with its secret in the address, which was not followed")
		}
		for _, allowed := range d.RedirectTo {
			if base, err := url.Parse(allowed); err == nil && within(base, next.URL) {
				return nil
			}
		}
		return failed("redirected to %.200q, which was not followed; add that to redirect_to if you trust it",
			next.URL.Scheme+"://"+next.URL.Host)
	}
}
