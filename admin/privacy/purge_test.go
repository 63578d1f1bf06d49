package privacy_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestManyErasuresLeaveNothingInAnyFile(t *testing.T) {
	s := start(t)
	const companies, groups, erasedGroups = 3000, 60, 12
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters int) string {
		text := make([]byte, letters)
		for i := range text {
			text[i] = byte('a' + random.IntN(26))
		}
		return string(text)
	}
	// Each company is named after its one member, so that both names must go.
	names, secrets := make([]string, groups), make([]string, groups)
	for i := range names {
		secrets[i] = word(4) + "qzq" + word(6)
		names[i] = "Ana " + secrets[i]
	}
	for first := 0; first < companies; first += 500 {
		var batch []string
		for n := first; n < first+500; n++ {
			group := random.IntN(groups)
			batch = append(batch, fmt.Sprintf(
				`{"name":"%s Ltd","national_id":"%d","country":"GB",`+
					`"members":[{"name":%[1]q,"document":"P7305%04[3]d"}],"note":%q}`,
				names[group], n, group, word(1<<random.IntN(15))))
		}
		s.Score(batch...)
	}
	var started []string
	for group := range erasedGroups {
		started = append(started, startErasure(s, fmt.Sprintf(`{"document":"P7305%04d"}`, group)))
		s.Submit(Company(companies + group)) // the filer goes on
	}
	for _, id := range started {
		if got := awaitErasure(s, id, finished); got.Erased == 0 || !got.FilesRewritten {
			t.Errorf("got %+v", got)
		}
	}

	all := stored(t, s)
	for group, secret := range secrets {
		// The index may store only the end of a word.
		for _, text := range []string{secret[4:], fmt.Sprintf("p7305%04d", group)} {
			if found := bytes.Contains(all, []byte(text)); found != (group >= erasedGroups) {
				t.Errorf("%s, of person %d, is stored: %v", text, group, found)
			}
		}
	}
	if !s.Queue.DB.IsPostgres() {
		// On a connection that has searched before, the check would go by the index's segments as they were then.
		fresh, err := db.Connect(t.Context(), s.Database)
		Check(t, err)
		defer fresh.Close()
		if verdict, err := db.One[string](t.Context(), fresh, "PRAGMA integrity_check"); verdict != "ok" {
			t.Errorf("the file is damaged: %s %v", verdict, err)
		}
	}
}

func TestAnErasureSaysThatItWaitsForAReader(t *testing.T) {
	s := start(t)
	if s.Queue.DB.IsPostgres() {
		t.Skip("only SQLite has its log emptied")
	}
	s.Score(Company(1, ysolde))
	var id string
	Check(t, s.Queue.DB.Snapshot(t.Context(), func(tx *db.Tx) error {
		_, err := db.ReadAuditHead(t.Context(), tx)
		id = startErasure(s, herself)
		got := awaitErasure(s, id, func(erasure privacy.Erasure) bool { return len(erasure.Notes) > 0 })
		if finished(got) || !strings.Contains(got.Notes[0], "reader") {
			t.Errorf("got %+v", got)
		}
		s.Score(Company(2))
		return err
	}))
	if got := awaitErasure(s, id, finished); len(got.Notes) > 0 {
		t.Errorf("got %+v", got)
	}
	wantNoTrace(t, s, "prawnberg")
}

func TestTheSlowLogIsClearedOrANoteSaysThatItIsNot(t *testing.T) {
	s := start(t)
	ctx, redis := t.Context(), s.Queue.Tasks
	Check(t, redis.Do(ctx, "CONFIG", "SET", "slowlog-max-len", 100_000, "slowlog-log-slower-than", 0).Err())
	s.Score(quillon)
	logged := func() bool { return strings.Contains(fmt.Sprint(redis.SlowLogGet(ctx, -1).Val()), "Vexmoor") }
	aboutIt := regexp.MustCompile("does not allow SLOWLOG RESET").MatchString
	for _, rule := range []string{"-slowlog|reset", "+slowlog|reset"} {
		Check(t, redis.Do(ctx, "ACL", "SETUSER", "default", rule).Err())
		got, refused := erase(s, `{"country":"GB","national_id":"77441902"}`), rule[0] == '-'
		if logged() != refused || slices.ContainsFunc(got.Notes, aboutIt) != refused {
			t.Errorf("with %s, the name is logged: %v, and the notes are %q", rule, logged(), got.Notes)
		}
	}
	s.Call("GET /admin/erasures?limit=1", nil).Want(http.StatusOK, `"next":"`)
}
