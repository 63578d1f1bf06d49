package store

import (
	"math"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAReportSentTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	s := must(Open(t.Context(), testkit.Redis(t)))
	defer func() { _ = s.Close() }()
	report := &Report{Process: Process{ID: "one", SeenAt: score.Now()}, Totals: Totals{Throughput: Throughput{Finished: 5}}}
	for _, report.Number = range []int{1, 1, 2} {
		if err := s.Report(t.Context(), report); err != nil {
			t.Fatal(err)
		}
	}
	if totals := must(s.Totals(t.Context())); totals.Finished != 10 {
		t.Errorf("got %+v", totals)
	}
}

func TestLatencyIsSummarized(t *testing.T) {
	var latency Latency
	for i := range 1000 {
		latency.Add(float64(i+1) / 10)
	}
	latency.summarize()
	if math.Abs(latency.MeanMS-50.05)+math.Abs(latency.P50MS-50)+math.Abs(latency.P99MS-99) > 1e-6 {
		t.Errorf("got %+v", latency)
	}
}

func TestWhichWritesWaitForAReplica(t *testing.T) {
	master := func(line, formerLine, replica string) []Master {
		info := map[string]string{"master_replid": line, "master_replid2": formerLine, "connected_slaves": "1", "slave0": "state=" + replica}
		if replica == "online" {
			info["slave0"] += ",offset=14,lag=0"
		}
		return []Master{{Address: "redis", Info: info}}
	}
	var known replicated
	for _, step := range []struct {
		name    string
		masters []Master
		awaits  bool
	}{
		{"a replica is copying the data", master("a", "0", "send_bulk"), false},
		{"it is loading them", master("a", "0", "online,offset=0,lag=0"), false},
		{"it hangs", master("a", "0", "online,offset=14,lag=10"), false},
		{"it has joined", master("a", "0", "online"), true},
		{"it has gone", master("a", "0", ""), true},
		{"the master has restarted", master("b", "0", ""), true},
		{"the replica has been promoted", master("c", "a", ""), false},
		{"the old master has joined it", master("c", "a", "online"), true},
		{"and gone", master("c", "a", ""), true},
	} {
		if known = known.next(step.masters, waitAuto); known.awaits("redis") != step.awaits {
			t.Errorf("%s: want %t", step.name, step.awaits)
		}
	}
	if !(replicated{}).next(master("a", "0", ""), waitAlways).awaits("redis") || (replicated{}).next(master("a", "0", "online"), waitNever).awaits("redis") {
		t.Error("replica_wait is ignored")
	}
}

func TestABadURLIsExplainedWithoutItsPassword(t *testing.T) {
	for url, want := range map[string]string{
		"redis://:hunter2@127.0.0.1:port":               "invalid port",
		"redis://:hunter2@127.0.0.1?replica_wait=yes":   "replica_wait must be one of auto, always, never",
		"redis://:hunter2@127.0.0.1?tls_ca=ca.pem":      "need the scheme rediss://",
		"rediss://:hunter2@127.0.0.1?tls_ca=absent.pem": "tls_ca: open absent.pem",
		"rediss://:hunter2@127.0.0.1?tls_ca=doc.go":     "holds no PEM certificate",
		"rediss://:hunter2@127.0.0.1?tls_cert=doc.go":   "tls_cert and tls_key",
		"rediss://:hunter2@127.0.0.1?skip_verify=true":  "tls_ca",
	} {
		if _, err := parseAddress(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
