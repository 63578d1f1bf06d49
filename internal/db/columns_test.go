package db_test

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/test/testkit"
)

type colour string

type stamps struct {
	CreatedAt time.Time
	EndedAt   *time.Time
}

type limits struct {
	Most int `json:"most"`
}

type sample struct {
	ID     int
	Big    int64
	Wait   time.Duration
	Maybe  *int
	Ratio  float64
	Live   bool
	Colour colour `db:"shade"`
	Note   string
	Source string `db:",exact"`
	Raw    []byte
	Sum    [4]byte
	Tags   []string
	Counts map[string]int
	Limits *limits
	stamps
	Skipped string `db:"-"`
}

func createSamples(t *testing.T, d *db.DB) {
	table := `CREATE TABLE samples (id BIGINT PRIMARY KEY, big BIGINT NOT NULL, wait BIGINT NOT NULL, maybe BIGINT,
		ratio DOUBLE PRECISION NOT NULL, live BIGINT NOT NULL, shade TEXT NOT NULL, note TEXT NOT NULL,
		source BLOB NOT NULL, raw BLOB NOT NULL, sum BLOB NOT NULL, tags TEXT NOT NULL, counts TEXT NOT NULL, limits TEXT,
		created_at BIGINT, ended_at BIGINT)`
	if d.IsPostgres() {
		table = strings.ReplaceAll(table, "BLOB", "BYTEA")
	}
	exec(t, d, table)
}

func drawSample(t *rapid.T) sample {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "007", "1e3", "null", "'; --", `\x00`, "$1"}))
	plain := text.Filter(func(s string) bool { return !strings.Contains(s, "\x00") })
	moment := rapid.Map(rapid.Int64Range(-1<<55, 1<<55), func(n int64) time.Time { return time.UnixMicro(n).UTC() })
	bytes := rapid.SliceOf(rapid.Byte())
	return sample{
		ID:     rapid.IntRange(0, 3).Draw(t, "id"),
		Big:    rapid.Int64().Draw(t, "big"),
		Wait:   time.Duration(rapid.Int64().Draw(t, "wait")),
		Maybe:  rapid.Ptr(rapid.Int(), true).Draw(t, "maybe"),
		Ratio:  rapid.Float64Range(math.Inf(-1), math.Inf(1)).Draw(t, "ratio"),
		Live:   rapid.Bool().Draw(t, "live"),
		Colour: colour(plain.Draw(t, "colour")),
		Note:   plain.Draw(t, "note"),
		Source: string(bytes.Draw(t, "source")),
		Raw:    append([]byte{}, bytes.Draw(t, "raw")...),
		Sum:    [4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "sum")),
		Tags:   append([]string{}, rapid.SliceOf(text).Draw(t, "tags")...),
		Counts: rapid.MapOf(text, rapid.Int()).Draw(t, "counts"),
		Limits: rapid.Ptr(rapid.Make[limits](), true).Draw(t, "limits"),
		stamps: stamps{
			CreatedAt: rapid.OneOf(moment, rapid.Just(time.Time{})).Draw(t, "created"),
			EndedAt:   rapid.Ptr(moment, true).Draw(t, "ended"),
		},
	}
}

func TestARowIsReadAsItWasWritten(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d, ctx := open(t, url), t.Context()
		createSamples(t, d)
		testkit.Property(t, func(t *rapid.T) {
			want := drawSample(t)
			check(t, d.Write(ctx, func(tx *db.Tx) error { return tx.Put("samples", "id", want) }))
			got, err := db.One[sample](ctx, d, "SELECT * FROM samples WHERE id = $1 AND note = $2", want.ID, want.Note)
			check(t, err)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("got  %#v\nwant %#v", got, want)
			}
		})
	})
}

func TestTextThatPostgresRefusesIsMendedOnBoth(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d, ctx := open(t, url), t.Context()
		createSamples(t, d)
		const dirty = "a\x00b\xffc"
		row := sample{Raw: []byte{}, Note: dirty, Source: dirty, Tags: []string{dirty}}
		check(t, d.Write(ctx, func(tx *db.Tx) error { return tx.Insert("samples", &row) }))
		got, err := db.One[sample](ctx, d, "SELECT * FROM samples WHERE note = $1", dirty)
		check(t, err)
		if got.Note != "a\uFFFDb\uFFFDc" || got.Source != dirty || !slices.Equal(got.Tags, []string{"a\x00b\uFFFDc"}) {
			t.Errorf("got %#v", got)
		}
	})
}

func TestAValueThatDoesNotFitIsAnError(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d, ctx := open(t, url), t.Context()
		createSamples(t, d)
		row := sample{Big: 300, Ratio: 1.5, Raw: []byte("five!")}
		check(t, d.Write(ctx, func(tx *db.Tx) error { return tx.Insert("samples", row) }))
		errs := map[string]error{}
		_, errs["a column with no field"] = db.One[stamps](ctx, d, "SELECT * FROM samples")
		_, errs["a number as text"] = db.One[string](ctx, d, "SELECT big FROM samples")
		_, errs["an overflow"] = db.One[int8](ctx, d, "SELECT big FROM samples")
		_, errs["a fraction as an integer"] = db.One[int](ctx, d, "SELECT ratio FROM samples")
		_, errs["too many bytes"] = db.One[[4]byte](ctx, d, "SELECT raw FROM samples")
		for what, err := range errs {
			if err == nil {
				t.Errorf("%s was read", what)
			}
		}
	})
}

func TestManyRowsAreWrittenAndReadInParts(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d, ctx := open(t, url), t.Context()
		exec(t, d, "CREATE TABLE numbers (n BIGINT PRIMARY KEY)")
		var numbers []int
		var rows [][]any
		for n := 600; n > 0; n-- {
			numbers, rows = append(numbers, n), append(rows, []any{n})
		}
		check(t, d.Write(ctx, func(tx *db.Tx) error {
			for _, step := range []struct{ given, added int }{{0, 0}, {1, 1}, {300, 299}, {600, 300}} {
				added, err := tx.InsertRows("INSERT INTO numbers (n)", rows[:step.given], "ON CONFLICT DO NOTHING")
				if err != nil || added != step.added {
					t.Errorf("of %d rows, added %d: %v", step.given, added, err)
				}
			}
			return nil
		}))
		found, err := db.AllIn[int](ctx, d, "SELECT n FROM numbers WHERE n IN", append(slices.Clone(numbers), 601))
		if err != nil || len(found) != len(numbers) {
			t.Errorf("found %d: %v", len(found), err)
		}

		var paged []int
		for paging := (db.Paging{Limit: 200}); ; {
			before, err := paging.Before()
			check(t, err)
			page, err := db.PageOf(ctx, d, paging, func(n *int) string { return strconv.Itoa(*n) },
				"SELECT n FROM numbers WHERE n < $1 ORDER BY n DESC", before)
			check(t, err)
			if paged = append(paged, page.Items...); page.Next == nil {
				break
			}
			paging.Cursor = *page.Next
		}
		if !slices.Equal(paged, numbers) {
			t.Errorf("the pages held %v", paged)
		}
	})
}
