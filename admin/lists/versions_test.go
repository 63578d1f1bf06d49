package lists_test

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/lists"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestEveryPublishedFileLoadsAndItsDownloadUploadsUnchanged(t *testing.T) {
	t.Parallel()
	folder, s := testkit.SharedData(t, "lists"), Start(t, Options{NoWorkers: true})
	for name, entries := range map[string]int{
		"ofac-2019-01.zip": 7379, "ofac-2021-07.zip": 8976, "ofac-nonsdn-2018.xml.gz": 639,
		"us-csl-2022.csv.gz": 14048, "us-csl-2025-excerpt.csv": 13, "un-2018-10.xml.gz": 1093,
		"uk-conlist-2016-03.csv.gz": 1924, "eu-fsf-2024-10-excerpt.csv": 4, "eu-fsf-2020-04-excerpt.xml": 7,
		"opensanctions-ua-war.targets.simple.csv.gz": 5600, "opensanctions-zala.entities.ftm.json": 14,
	} {
		file, err := os.ReadFile(filepath.Join(folder, name))
		Check(t, err)
		s.Call("PUT /admin/lists/"+name, file).
			Want(http.StatusCreated, fmt.Sprintf(`"entries":%d,`, entries), fmt.Sprintf(`"added":%d,`, entries))
		for _, again := range [][]byte{file, download(s.Caller, name, 1)} {
			if reply := s.Call("PUT /admin/lists/"+name+"?draft=true", again); reply.Status != http.StatusOK {
				t.Errorf("%s changed: %.600s\n%.2000s", name, reply.Body,
					s.Call("GET /admin/lists/"+name+"/versions/2/diff?limit=1", nil).Body)
			}
		}
	}
	later, err := os.ReadFile(filepath.Join(folder, "ofac-2021-07.zip"))
	Check(t, err)
	s.Call("PUT /admin/lists/ofac-2019-01.zip", later).Want(http.StatusCreated, `"added":1858,`, `"removed":261,`)
}

func TestAnUnchangedFileMakesNoVersion(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	const a, b = `{"name":"Aurora", "note": { "why" : "caf\u00e9" }}`, `{"name":"Boreal"}`
	put(s.Caller, List(a, b)).Want(http.StatusCreated, `"version":1,`, `"names":2,`, `"added":2,`)
	for _, same := range []any{List(a, b), List(b, a), download(s.Caller, "watch", 1)} {
		put(s.Caller, same).Want(http.StatusOK, `"version":1,`, `"added":0,"changed":0,"removed":0`)
	}
}

func TestEveryVersionHasTheSameEntriesHoweverItIsLoaded(t *testing.T) {
	t.Parallel()
	s, random := Start(t, Options{NoWorkers: true}), rand.New(rand.NewPCG(1, 2))
	var entries []watchlist.Entry
	var whenLive [][]watchlist.Entry
	for day := range 40 {
		for range 1 + 100*(1-min(day, 1)) + random.IntN(4) {
			id := fmt.Sprint(random.Uint64())
			entries = append(entries, watchlist.Entry{ID: id, Name: "Party " + id})
		}
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		entries = entries[1:]
		for i := range random.IntN(12) {
			entries[i].Identifiers = []string{fmt.Sprint("N", day, "X", i)}
		}
		put(s.Caller, entries).Want(http.StatusCreated, fmt.Sprintf(`"entries":%d,`, len(entries)))
		live := slices.Collect(s.Queue.Catalog.Current().Lists["watch"].All())
		if changes := watchlist.New(live).Diff(entries); !changes.Empty() {
			t.Fatalf("day %d differs from its file: %+v", day, changes)
		}
		whenLive = append(whenLive, live)
		if day%7 == 6 { // so that the next version branches off
			post(s.Caller, day-1, "activate", nil).Want(http.StatusOK)
		}
	}
	for i, want := range whenLive {
		if !reflect.DeepEqual(coldLoad(s, i+1), want) {
			t.Errorf("version %d loads otherwise than it was live", i+1)
		}
	}
	whole, err := db.One[int](t.Context(), s.DB, "SELECT count(*) FROM list_contents WHERE base = 0")
	if err != nil || whole < 2 || whole > 5 {
		t.Errorf("%d versions are stored whole, %v", whole, err)
	}
}

func TestADamagedVersionIsNeverLoadedInPart(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	var file strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&file, "{\"identifiers\":[%q]}\n", "N"+auth.Digest(fmt.Append(nil, i))[:40])
	}
	s.Call("PUT "+path+"?draft=true", file.String()).Want(http.StatusCreated)
	for _, parts := range []string{"part > 0", "part = 0"} {
		Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error {
			count, err := tx.Count("DELETE FROM list_parts WHERE " + parts)
			if count == 0 {
				t.Fatalf("no row has %s", parts)
			}
			return err
		}))
		if list, err := s.Queue.Catalog.ListOnce(t.Context(), "watch", 1); err == nil {
			t.Errorf("without %s, %d entries were loaded", parts, list.Len())
		}
	}
}

func TestImportedVersionsKeepTheirEntriesAndOrder(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	var history [][]watchlist.Entry
	for _, text := range []string{
		":A :B :C", ":C :B :A :A", "1:A 2:B 3:C 4:D 5:E", "1:A 2:X 3:C 4:D 5:E 6:F",
		"2:X 1:A", "1:A 1:B :C", ":Aurora :Boreal",
	} {
		var entries []watchlist.Entry
		for entry := range strings.FieldsSeq(text) {
			id, name, _ := strings.Cut(entry, ":")
			entries = append(entries, watchlist.Entry{ID: id, Name: name})
		}
		history = append(history, entries)
	}
	var importer lists.Importer
	for i, entries := range history {
		Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error {
			return importer.Add(t.Context(), tx, lists.Imported{
				Name: "watch", Version: i + 1, Entries: entries, SHA256: "abc", CreatedBy: "ana",
				CreatedAt: time.Date(2020, 1, i+1, 0, 0, 0, 0, time.UTC),
			})
		}))
	}
	for i, want := range history {
		if got := coldLoad(s, i+1); !reflect.DeepEqual(got, want) {
			t.Errorf("version %d: got %v, want %v", i+1, got, want)
		}
	}
	s.Call("GET "+path+"/versions/4", nil).
		Want(http.StatusOK, `"added":1,"changed":1,"removed":0`, `"sha256":"abc"`, `"created_by":"ana"`, "2020-01-04")
	// The same file now gives its entries ids, which loses nobody.
	post(s.Caller, 7, "activate", nil).Want(http.StatusOK)
	put(s.Caller, "name\nAurora\nBoreal\n").Want(http.StatusCreated, `"version":8,`, `"added":2,"changed":0,"removed":2`)
}

func TestEntriesDifferencesAndMatchesComeInPages(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	file := "id,name,kind,birth_date,identifiers\nship,Ivan Petrov,vessel,,\n"
	for i := range 36 {
		file += fmt.Sprintf("%d,Ivan Petrov,person,%d,AB-1\n", i, 1950+i)
	}
	put(s.Caller, file).Want(http.StatusCreated)
	next := strings.Replace(strings.Replace(file, "1950", "1940", 1), "ship,Ivan Petrov", "new,Olga Orlova", 1)
	put(s.Caller, next).Want(http.StatusCreated, `"added":1,"changed":1,"removed":1`)
	for route, want := range map[string]int{
		"/search?version=1&name=Ivan+Petrov": 37, "/search?version=1&name=Ivan+Petrov&kind=person": 36,
		"/search?name=Ivan+Petrov&birth_date=1970": 3, "/search?identifier=ab1": 36,
		"/versions/2/entries?": 37, "/versions/2/diff?": 3, "/versions/1/diff?": 37, "/versions/1/diff?against=2": 3,
	} {
		seen := map[string]bool{}
		for cursor := new(""); cursor != nil; {
			page := Get[db.Page[map[string]any]](s.Caller, path+route+"&limit=2&cursor="+*cursor)
			for _, item := range page.Items {
				text, _ := json.Marshal(item, json.Deterministic(true))
				seen[string(text)] = true
			}
			cursor = page.Next
		}
		if len(seen) != want {
			t.Errorf("%s: got %d, want %d", route, len(seen), want)
		}
	}
	s.Call("GET "+path+"/search?name=Ivan+Petrov", nil).
		Want(http.StatusOK, `"next":"10"`, `"total":36`, `"why":"the name`)
	s.Call("GET "+path+"/search?name=Ivan&kind=boat", nil).Want(http.StatusUnprocessableEntity, "kind")
	s.Call("GET "+path+"/search?name=Ivan&birth_date=soon", nil).Want(http.StatusUnprocessableEntity, "birth_date")
	s.Call("GET "+path+"/versions/3/entries", nil).Want(http.StatusNotFound)
}

func TestUploadsAtOnceEachMakeAVersion(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	servers := []*Server{s, Start(t, Options{Redis: s.Redis, NoWorkers: true})}
	put(s.Caller, parties(0, 100)).Want(http.StatusCreated)
	var uploads sync.WaitGroup
	for i := range 6 {
		uploads.Go(func() {
			version := Decode[lists.ListVersion](put(servers[i%2].Caller, parties(0, 101+i)).Want(http.StatusCreated))
			if got := len(coldLoad(s, version.Version)); got != 101+i {
				t.Errorf("version %d has %d entries, want %d", version.Version, got, 101+i)
			}
		})
	}
	uploads.Wait()
}

func TestEveryProcessHasALargeVersionBeforeItGoesLive(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	other := Start(t, Options{Redis: s.Redis, NoWorkers: true})
	testkit.Eventually(t, "both have announced themselves", func() bool {
		processes, _ := s.Store.Processes(t.Context())
		return len(processes) == 2
	})
	s.Call("PUT "+path+"?draft=true", parties(0, 30_000)).Want(http.StatusCreated)
	Check(t, s.Queue.PrepareList(t.Context(), "watch", 1))
	// With the entries gone from the database, only a process that has loaded them can go on.
	Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error { return tx.Exec("DELETE FROM list_parts") }))
	post(s.Caller, 1, "activate", nil).Want(http.StatusOK)
	wantLive(other, 1)
}

func TestAReplayNeedsNoList(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	put(s.Caller, "name\nCompany 1\n").Want(http.StatusCreated)
	s.Deploy(`return { name = "listed", lists = { "watch" }, should_run_for = "true",
		generate_context = function(company, world) return { hits = #world.search("watch", company.name) } end,
		evaluate_context = function(context) return context.hits > 0 and "negative" or "positive" end }`)
	evaluation := s.Score(Company(1))[0]
	put(s.Caller, "name\nCompany 1\nAurora\nBoreal\n").Want(http.StatusCreated) // so much more that it is stored whole
	Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error {
		return tx.Exec("DELETE FROM list_parts WHERE version = 1")
	}))
	other := Start(t, Options{Redis: s.Redis})
	other.Call("POST /score_evaluations/"+evaluation.ID+"/replay", nil).Want(http.StatusOK, `"matches":true`, "negative")
}

func TestOnlyAnAdminMaySendALargeList(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	file := append([]byte(`{"name":"Aurora"}`), bytes.Repeat([]byte("                                \n"), 1<<20)...)
	put(s.Caller, file).Want(http.StatusCreated, `"entries":1,`)
	author := s.As("ana", auth.Author)
	for _, refused := range []struct {
		line, key string
		bytes     int
	}{
		{"PUT " + path, AdminKey, lists.MaxFileBytes + 1},
		{"PUT " + path, author.Key, len(file)},
		{"PUT " + path, "wrong", 1 << 20},
		{"PUT " + path + "/follow", AdminKey, len(file)},
	} {
		status := announce(t, s, refused.line, refused.key, refused.bytes)
		if status != http.StatusRequestEntityTooLarge {
			t.Errorf("%+v: got %d", refused, status)
		}
	}
}

// announce sends the headers of a request, and no body.
func announce(t *testing.T, s *Server, line, key string, bytes int) int {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	Check(t, err)
	defer func() { _ = conn.Close() }()
	fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: assay\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n",
		line, key, bytes)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	Check(t, err)
	defer response.Body.Close()
	return response.StatusCode
}
