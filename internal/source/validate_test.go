package source

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/score"
)

func parseConfig(t *testing.T, text string) *Config {
	t.Helper()
	config := new(Config)
	if err := json.Unmarshal([]byte(text), config, json.RejectUnknownMembers(true)); err != nil {
		t.Fatal(err)
	}
	return config
}

func TestDefaults(t *testing.T) {
	config := parseConfig(t, `{"name":"a","kind":"http","base_url":"https://a.invalid","rate_limit":{"per_second":2.5}}`)
	want := parseConfig(t, `{"name":"a","kind":"http","base_url":"https://a.invalid","rate_limit":{"per_second":2.5,"burst":3},
		"timeout":"5s","total_timeout":"30s","attempts":3,"max_bytes":1048576,"cache_ttl":"5m","breaker":{"failures":5,"cooldown":"10s"}}`)
	for range 2 {
		if err := config.Validate(); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, config); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEveryBadFieldIsNamedAndNoSecretIsQuoted(t *testing.T) {
	const service = `"name":"a","kind":"http","base_url":"https://a.invalid",`
	const database = `"name":"a","kind":"postgres","queries":{"q":"SELECT 1"},`
	for fields, want := range map[string]string{
		``:                             "name kind",
		`"name":"A b","kind":"http"`:   "name base_url",
		`"name":"a","kind":"postgres"`: "database_url queries",

		`"name":"a","kind":"http","base_url":"https://u:hunter2@a.invalid"`:   "base_url",
		`"name":"a","kind":"http","base_url":"https://a.invalid?key=hunter2"`: "base_url",
		`"name":"a","kind":"http","base_url":"https://a.invalid/v1/.."`:       "base_url",
		`"name":"a","kind":"http","base_url":"a.invalid/v1"`:                  "base_url",

		service + `"timeout":"5","attempts":11,"max_bytes":-1,"cache_ttl":"-1s"`:                      "timeout attempts max_bytes cache_ttl",
		service + `"timeout":"10s","total_timeout":"10s","cache_ttl":"1ns"`:                           "total_timeout cache_ttl",
		service + `"breaker":{"cooldown":"0s"},"rate_limit":{"burst":5}`:                              "breaker.cooldown rate_limit.per_second",
		service + `"auth":{"type":"token","secret":"hunter2"}`:                                        "auth.secret auth.type",
		service + `"auth":{"type":"header","secret":"../KEY","username":"u"}`:                         "auth.secret auth.name auth.username",
		service + `"headers":{"authorization":"hunter2","host":"b","x":"a\nb"}`:                       "headers.authorization headers.host headers.x",
		service + `"auth":{"type":"oauth2","secret":"KEY","token_url":"https://u:hunter2@a.invalid"}`: "auth.token_url auth.client_id",
		service + `"auth":{"type":"bearer","secret":"KEY","scope":"read"}`:                            "auth.type",
		service + `"client_certificate":{"certificate_secret":"CERT","key_secret":"hunter2"}`:         "client_certificate.key_secret",
		service + `"throttle":{"statuses":[200],"pause":"2h"}`:                                        "throttle.statuses throttle.pause",
		service + `"safe_posts":["search"],"max_rows":5`:                                              "safe_posts max_rows",
		database + `"database_url":"postgres://u:hunter2@a.invalid/d"`:                                "database_url",
		database + `"database_url":"postgres://a.invalid/d?password=hunter2"`:                         "database_url",
		database + `"database_url":"postgres://a.invalid/d?sslpassword=hunter2"`:                      "database_url",
		database + `"database_url":"postgres://a.invalid/d?passfile=x"`:                               "database_url",
		database + `"database_url":"host=a.invalid password=hunter2"`:                                 "database_url",
		database + `"database_url":"postgres://a.invalid/d","base_url":"https://"`:                    "base_url",

		`"name":"a","kind":"postgres","database_url":"postgres://a.invalid/d","queries":{"Q":"SELECT 1","q":" ;"}`: "queries.Q queries.q",
	} {
		err := parseConfig(t, "{"+fields+"}").Validate()
		if err == nil {
			t.Errorf("{%s} was accepted", fields)
			continue
		}
		var named []string
		for _, fault := range score.DiagnosticsOf(err) {
			named = append(named, fault.Field)
		}
		if strings.Join(named, " ") != want || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("{%s} gave\n%v\nwant faults in %s", fields, err, want)
		}
	}
}
