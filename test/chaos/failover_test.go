//go:build linux

package chaos

import (
	"bytes"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestSentinelPromotionLosesNothing(t *testing.T) {
	t.Parallel()
	vault := newVault(t)
	master := vault.startRedis()
	replica := vault.startRedis("replicaof 127.0.0.1 " + master.port)
	master.await("state=online", "INFO", "replication")
	var sentinels []*node
	for range 3 {
		sentinels = append(sentinels, vault.start("", []string{
			"sentinel monitor main 127.0.0.1 " + master.port + " 2", "sentinel auth-pass main " + rootPassword,
			"sentinel down-after-milliseconds main 2000", "sentinel failover-timeout main 5000",
		}, "--sentinel"))
	}
	url := "rediss://" + sentinels[0].address() + "?master_name=main&username=assay&password=PASSWORD"
	for _, sentinel := range sentinels {
		sentinel.await("OK 3 usable", "SENTINEL", "CKQUORUM", "main")
		url += "&addr=" + sentinel.address()
	}
	failOver(t, url+"&"+vault.parameters(), master, replica)
}

func TestClusterSpreadsTheWorkAndPromotionLosesNothing(t *testing.T) {
	t.Parallel()
	vault := newVault(t)
	var nodes []*node
	var firstBus string
	for i := range 4 {
		bus := freePort(t)
		node := vault.startRedis("cluster-enabled yes", "tls-cluster yes", "cluster-port "+bus, "cluster-node-timeout 2000", "cluster-replica-validity-factor 0")
		node.do("CLUSTER", "SET-CONFIG-EPOCH", i+1)
		if i < 3 {
			node.do("CLUSTER", "ADDSLOTSRANGE", 16384*i/3, 16384*(i+1)/3-1)
		}
		if nodes = append(nodes, node); i == 0 {
			firstBus = bus
		} else {
			node.do("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, firstBus)
		}
	}
	masters, replica := nodes[:3], nodes[3]
	id := masters[0].client.ClusterMyID(t.Context()).Val()
	replica.await("OK", "CLUSTER", "REPLICATE", id)
	masters[0].await("state=online", "INFO", "replication")
	for _, node := range nodes {
		node.await("cluster_state:ok", "CLUSTER", "INFO")
		node.await("slave "+id, "CLUSTER", "NODES")
	}

	failOver(t, "rediss://assay:PASSWORD@"+masters[1].address()+"?"+vault.parameters(), masters[0], replica)
	for _, master := range nodes[1:] {
		master.checkACL()
		for _, pattern := range []string{"assay:*:dropped", "asynq:{evaluations*:processed", "asynq:{runs*:processed"} {
			if len(master.client.Keys(t.Context(), pattern).Val()) == 0 {
				t.Errorf("a master has no key like %s", pattern)
			}
		}
	}
}

// failOver kills a master under load. It first cuts the replica off, so that a write acknowledged too early is lost.
func failOver(t *testing.T, url string, master, replica *node) {
	storage := storageOf(t, url)
	api := startAPI(t, storage)
	startWorker(t, storage)
	deploy(api.caller(), parity)
	load := startLoad(t, 300, api)
	load.awaitMore(500)

	replica.do("CONFIG", "SET", "masterauth", "wrong")
	master.do("CLIENT", "KILL", "TYPE", "replica")
	goal := load.attempts.Load() + 30
	testkit.Eventually(t, "clients keep trying", func() bool { return load.attempts.Load() >= goal })
	master.checkACL()
	master.kill()
	replica.await("role:master", "INFO", "replication")

	load.awaitMore(500)
	load.verify(new(feed))
	replica.checkACL()
	if report, healthy := doctor(storage); !healthy {
		t.Errorf("the doctor says:\n%s", report)
	}
}

func TestAClusterOfOneNodeServes(t *testing.T) {
	t.Parallel()
	for _, endpoint := range []string{"ip", "unknown-endpoint"} {
		node := startRedis(t, "cluster-enabled yes", "cluster-port "+freePort(t), "cluster-preferred-endpoint-type "+endpoint)
		node.do("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
		node.await("cluster_state:ok", "CLUSTER", "INFO")
		api := startServer(t, storageOf(t, node.url())).caller()
		api.Deploy(Threshold("size", 1))
		api.Await(api.Submit(Company(1))[0].ID)
	}
}

func TestReadinessAndWritesAgreeWhileAReplicaLoads(t *testing.T) {
	t.Parallel()
	master := startRedis(t, "repl-diskless-sync-delay 0")
	api := startServer(t, storageOf(t, master.url())).caller()
	master.do("EVAL", `for i = 1, 50000 do redis.call("SET", i, "slow to load") end return 1`, 0)
	join := func() *node {
		replica := startRedis(t, "key-load-delay 5000", "loading-process-events-interval-bytes 1024")
		replica.do("REPLICAOF", "127.0.0.1", master.port)
		replica.await("\nloading:1", "INFO", "persistence")
		master.await("state=online", "INFO", "replication")
		return replica
	}

	first := join()
	for i := range 20 { // a replica that has never had the data is no rival, so nothing waits for it
		api.Call("GET /readyz", nil).Want(http.StatusOK)
		api.Await(api.Submit(Company(i))[0].ID)
	}
	first.do("CONFIG", "SET", "key-load-delay", "0")
	testkit.Eventually(t, "writes wait for the replica", func() bool {
		api.Submit(Company(0))
		return len(master.client.Keys(t.Context(), "*awaited*").Val()) > 0
	})

	first.kill()
	second := join()
	awaitReadiness(api, "no replica")
	wantRefusal(api, "no replica", "POST /score_evaluations", "GET /readyz")
	second.do("CONFIG", "SET", "key-load-delay", "0")
	awaitReadiness(api, `"ok"`)
}

// Redis makes handshakes one at a time, between commands, so a burst of new connections keeps the last one waiting.
func TestAHandshakeMayWaitForABusyRedis(t *testing.T) {
	t.Parallel()
	vault := newVault(t)
	proxy := testkit.StartProxy(t, vault.startRedis().url())
	proxy.Judge(func(request []byte) testkit.Cut {
		if bytes.HasPrefix(request, []byte("\x16\x03\x01")) { // the client's hello
			time.Sleep(1100 * time.Millisecond)
		}
		return testkit.NoCut
	})
	url := strings.Replace(proxy.URL, "redis://", "rediss://assay:PASSWORD@", 1)
	client, err := store.Connect(t.Context(), url+"?"+vault.parameters())
	Check(t, err)
	Check(t, client.Close())
}
