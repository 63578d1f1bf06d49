package source

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestCredentialsInHeadersAreRefusedAndNeverAudited(t *testing.T) {
	for header, refused := range map[string]bool{
		"X-Auth-Token: Zq9": true, "Ocp-Apim-Subscription-Key: Zq9": true, "x_client_secret: Zq9": true,
		"X-Password: Zq9": true, "X-Auth: Zq9": true, "X-Who: Bearer Zq9": true, "X-Version: eyJhbGci.Zq9": true,
		"X-Tenant: Zq9": false, "Idempotency-Key: Zq9": false, "X-Author: Zq9": false,
	} {
		name, value, _ := strings.Cut(header, ": ")
		config := Config{Name: "a", Kind: HTTP, BaseURL: "https://a.invalid"}
		config.Headers = map[string]string{name: value, "Api-Version": "2"}
		err := config.Validate()
		if (err != nil) != refused || strings.Contains(fmt.Sprint(err), "Zq9") {
			t.Errorf("%s: %v", header, err)
		}
		if audited := config.ForAudit().Headers; audited[name] != redacted || audited["Api-Version"] != "2" {
			t.Errorf("%s is audited as %v", header, audited)
		}
		if shown := config.ForDisplay().Headers[name]; (shown == redacted) != refused || config.Headers[name] != value {
			t.Errorf("%s is shown as %s, and left as %s", header, shown, config.Headers[name])
		}
	}
}

func TestEveryCredentialIsSentAndHidden(t *testing.T) {
	t.Parallel()
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Client-Secret") != secret || r.Header.Get("X-Auth-Token") != "Token stored-long-ago" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, r.Header.Get("X-Client-Secret"), " ", r.Header.Get("X-Auth-Token"))
	})
	f.config.Headers = map[string]string{"X-Auth-Token": "Token stored-long-ago"}
	f.config.SecretHeaders = map[string]string{"X-Client-Secret": "KEY"}
	f.setSecret("KEY", secret)
	f.wantAnswer(get("/x", ""), ok(`"[secret] Token [secret]"`))
}

func TestSecretIsHiddenAnywhereInBase64(t *testing.T) {
	t.Parallel()
	for _, auth := range []Auth{{Type: BearerAuth}, {Type: BasicAuth, Username: "assay"}} {
		for _, encode := range []func([]byte) string{
			base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString,
			func(b []byte) string { return url.QueryEscape(base64.StdEncoding.EncodeToString(b)) },
		} {
			f := serve(t, func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprint(w, encode([]byte(r.URL.Query().Get("before")+r.Header.Get("Authorization")+"!")))
			})
			auth.Secret = "KEY"
			f.config.Auth = auth
			f.setSecret("KEY", "k3y???>>>~~~Zq9-long-enough")
			for _, before := range []string{"", "a", "ab"} {
				got, err := f.ask(get("/x", fmt.Sprintf(`{"before":%q}`, before)))
				// What is left is the scheme and the edges, which is less than the secret alone would be.
				if err != nil || !strings.Contains(got, redacted) || len(got) > len(ok(`""`))+len(redacted)+26 {
					t.Errorf("%s after %q: %s, %v", auth.Type, before, got, err)
				}
			}
		}
	}
}
