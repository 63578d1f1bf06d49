package history_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/server/problem"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// viaProxies is another process of the deployment. SQLite has no proxy.
func (s stores) viaProxies() (other stores, proxies []*testkit.Proxy) {
	proxies = append(proxies, testkit.StartProxy(s.t, s.urls.Redis))
	urls := cli.Storage{Redis: proxies[0].URL, Database: s.urls.Database}
	if s.DB.IsPostgres() {
		proxies = append(proxies, testkit.StartProxy(s.t, s.urls.Database))
		urls.Database = proxies[1].URL
	}
	return openStores(s.t, urls), proxies
}

// To the stores, a filer that dies is one that is cut off from both for good. Here it is at each request in turn.
func TestAFilerMayDieAtEveryRequest(t *testing.T) {
	for name, cut := range map[string]testkit.Cut{"before it": testkit.CutRequest, "before its reply": testkit.CutReply} {
		t.Run(name, func(t *testing.T) {
			testkit.OnBoth(t, func(t *testing.T, database string) { dieAtEveryRequest(newStores(t, database), cut) })
		})
	}
}

func dieAtEveryRequest(s stores, cut testkit.Cut) {
	var accepted []record.ID
	outcomes := map[string]int{}
	for fatal := int64(1); outcomes["lived"] == 0; fatal++ {
		accepted = append(accepted, s.acceptFinished()...)
		mortal, proxies := s.viaProxies()
		var requests atomic.Int64
		for _, proxy := range proxies {
			proxy.Judge(func([]byte) testkit.Cut {
				switch number := requests.Add(1); {
				case number < fatal:
					return testkit.NoCut
				case number == fatal:
					return cut
				}
				return testkit.CutRequest
			})
		}
		death := mortal.History.Drain(s.t.Context())
		if death != nil && problem.Of(death).Status != http.StatusServiceUnavailable {
			s.t.Errorf("at request %d, %v is not taken for an outage", fatal, death)
		}
		_ = mortal.Close()
		switch filed, _ := db.One[int](s.t.Context(), s.DB, "SELECT count(*) FROM evaluation_records"); {
		case requests.Load() < fatal:
			Check(s.t, death)
			outcomes["lived"]++
		case filed < len(accepted):
			outcomes["died before its commit"]++
		default:
			outcomes["died after its commit"]++
		}
		if found, err := s.History.Records(s.t.Context(), accepted); len(found) != len(accepted) {
			s.t.Fatalf("after a death at request %d, %d of %d can be read: %v", fatal, len(found), len(accepted), err)
		}
		s.wantFiled(accepted)
	}
	if s.t.Log(outcomes); len(outcomes) < 3 {
		s.t.Error("some deaths were not tried")
	}
}

func TestSeveralFilersFileEachEvaluationOnce(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := newStores(t, database)
		var filers sync.WaitGroup
		var done atomic.Bool
		for range 3 {
			other := openStores(t, s.urls)
			filers.Go(func() {
				for !done.Load() {
					if err := other.History.Drain(t.Context()); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		var accepted []record.ID
		for range 50 {
			accepted = append(accepted, s.acceptFinished()...)
		}
		done.Store(true)
		filers.Wait()
		s.wantFiled(accepted)
	})
}

func TestARedisThatLostItsLastWritesFilesNothingTwice(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := newStores(t, database)
		open := s.accept(0, score.Processing)
		accepted := append(s.acceptFinished(), open)
		rewind := s.saveRedis()
		s.finish(open)
		accepted = append(accepted, s.acceptFinished()...)
		s.wantFiled(accepted)

		rewind()
		s.finish(open)
		s.wantFiled(append(accepted, s.acceptFinished()...))
	})
}

// Its new entries are then numbered below the database's cursor, as if they had been filed.
func TestARedisThatLostWritesAndWhoseClockIsBehindLosesNoMore(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := newStores(t, database)
		var accepted []record.ID
		for ahead, filer := range []stores{s, openStores(t, s.urls)} { // one knows the cursor, and one does not
			rewind := s.saveRedis()
			future := fmt.Sprint(time.Now().Add(time.Duration(ahead+1)*time.Hour).UnixMilli(), "-0")
			clock := &redis.XAddArgs{Stream: "assay:{0}:unfiled", ID: future, Values: []string{"id", ""}}
			Check(t, s.redis.XAdd(t.Context(), clock).Err())
			Check(t, s.redis.XDel(t.Context(), clock.Stream, future).Err())
			accepted = append(accepted, s.acceptFinished()...)
			s.wantFiled(accepted)

			rewind()
			accepted = append(accepted, s.acceptFinished()...)
			filer.wantFiled(accepted)
		}
	})
}

func TestABatchFromAMasterThatIsReplacedMeanwhileIsNotFiled(t *testing.T) {
	t.Parallel()
	s := newStores(t, testkit.Database(t))
	id := s.accept(0, score.Processing)
	promote := s.saveRedis()
	s.finish(id)
	filer, proxies := s.viaProxies()
	var once sync.Once
	proxies[0].Judge(func(request []byte) testkit.Cut {
		if bytes.Contains(request, []byte("hmget")) { // between the read of the feed and that of its records
			once.Do(promote)
		}
		return testkit.NoCut
	})
	wantError(t, filer.History.Drain(t.Context()), "feed changed")
	s.finish(id)
	s.wantFiled([]record.ID{id})
	if filed, err := s.History.Record(t.Context(), id.String()); filed.Status() != score.Processed {
		t.Errorf("it was filed as %s: %v", filed.Status(), err)
	}
}

func TestAnOutageNamesItsOwnStore(t *testing.T) {
	t.Parallel()
	s := newStores(t, testkit.Postgres(t))
	ids := s.acceptFinished()
	s.wantFiled(ids)
	reader, proxies := s.viaProxies()
	for i, name := range []string{"Redis is not", "the database is not"} {
		proxies[i].Judge(func([]byte) testkit.Cut { return testkit.CutRequest })
		_, err := reader.History.Records(t.Context(), ids)
		if got := problem.Of(err); got.Status != http.StatusServiceUnavailable || !strings.HasPrefix(got.Detail, name) {
			t.Errorf("got %+v, want %q", got, name)
		}
		proxies[i].Judge(nil)
	}
}

func TestNoCompanyStopsTheFiler(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := Start(t, Options{Database: database})
		members := make([]string, 900)
		for i := range members {
			members[i] = fmt.Sprintf(`{"name":"N%d\u0000","document":"'%d\\"}`, i, i)
		}
		awkward := []string{
			`{"name":"a\u0000b 'c' \\ \"d\" & | ! ( :* <->","national_id":"1\u0000'","country":"\u0000"}`,
			`{"name":"` + strings.Repeat("𠀀", 120) + `","national_id":"2"}`,
			`{"name":"… !","national_id":"3"}`,
			Company(4, `"members":`+List(members...)),
		}
		s.Score(awkward...)
		Check(t, s.History.Drain(t.Context()))
		if filed, err := db.One[int](t.Context(), s.DB, "SELECT count(*) FROM companies"); filed != len(awkward) {
			t.Errorf("%d companies are filed: %v", filed, err)
		}
	})
}

func TestAnIdempotencyKeyHoldsAcrossFiling(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := Start(t, Options{Redis: testkit.Redis(t), Database: database})
		client := openStores(t, s.Storage).redis
		send := func(body string) Reply {
			return s.Call("POST /score_evaluations?wait=1m", List(body), "Idempotency-Key", "order-1")
		}
		first := Decode[[]score.Evaluation](send(Company(1)).Want(http.StatusOK))[0]
		send(Company(1)).Want(http.StatusOK, first.ID)
		Check(t, s.History.Drain(t.Context()))
		send(Company(1)).Want(http.StatusOK, first.ID)

		receipts := client.Keys(t.Context(), "assay:*:receipt:*").Val()
		if len(receipts) != 1 || client.TTL(t.Context(), receipts[0]).Val() <= 0 {
			t.Fatalf("want one receipt that expires, got %q", receipts)
		}
		Check(t, client.Del(t.Context(), receipts...).Err())
		send(Company(1)).Want(http.StatusOK, first.ID)
		send(Company(2)).Want(http.StatusUnprocessableEntity, "another body")
		if all := Get[db.Page[score.Evaluation]](s.Caller, "/score_evaluations").Items; len(all) != 1 {
			t.Errorf("there are %d evaluations", len(all))
		}
	})
}

func TestDamagedOpenRecordsDoNotBlockTheirShardsTimeouts(t *testing.T) {
	t.Parallel()
	s, ctx := newStores(t, testkit.Database(t)), t.Context()
	var ids []record.ID
	for range 4 {
		id := s.accept(0, score.Waiting)
		Check(t, s.redis.ZAdd(ctx, "assay:{0}:open_deadlines", redis.Z{Score: 1, Member: id[:]}).Err())
		ids = append(ids, id)
	}
	const records = "assay:{0}:records"
	whole := s.redis.HGet(ctx, records, string(ids[0][:])).Val()
	Check(t, s.redis.HSet(ctx, records, ids[0][:], whole[:len(whole)-9], ids[1][:], "?").Err())
	Check(t, s.redis.HDel(ctx, records, string(ids[2][:])).Err())

	server := Start(t, Options{Redis: s.urls.Redis, Database: s.urls.Database})
	if healthy := server.Await(ids[3].String()); healthy.Status != score.TimedOut {
		t.Errorf("got %+v", healthy)
	}
	Check(t, s.History.Drain(ctx))
	closed, err := db.One[int](ctx, s.DB, "SELECT count(*) FROM evaluations WHERE status = 'timed_out'")
	if closed != len(ids) {
		t.Errorf("%d were closed: %v", closed, err)
	}
	if left := append(s.redis.Keys(ctx, "assay:{0}:open*").Val(), s.redis.Keys(ctx, records).Val()...); len(left) > 0 {
		t.Errorf("Redis still has %q", left)
	}
}

func TestTheFilingBacklogHasACountAndAnAge(t *testing.T) {
	t.Parallel()
	s := newStores(t, testkit.Database(t))
	old := fmt.Sprint(time.Now().Add(-time.Hour).UnixMilli(), "-0")
	entry := &redis.XAddArgs{Stream: "assay:{5}:unfiled", ID: old, Values: []string{"id", ""}}
	Check(t, s.redis.XAdd(t.Context(), entry).Err())
	s.accept(0, score.Processed) // with its key
	got, err := s.Store.FilingBacklog(t.Context())
	Check(t, err)
	if got.Age = got.Age.Truncate(time.Hour); got != (store.FilingBacklog{Count: 3, Age: time.Hour}) {
		t.Errorf("got %+v", got)
	}
}
