package listfile_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/listfile"
	"github.com/assay-engine/assay/test/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// read also checks what holds of every list: each entry has an id of its own, and dates that a search can read.
func read(t *testing.T, content []byte) listfile.File {
	t.Helper()
	list, err := listfile.Read(bytes.NewReader(content), files.Options{})
	if err != nil {
		t.Fatalf("%.100q: %v", content, err)
	}
	taken := map[string]bool{"": true}
	for _, entry := range list.Entries {
		if taken[entry.ID] {
			t.Errorf("the id %q is empty or repeated", entry.ID)
		}
		taken[entry.ID] = true
		for _, date := range entry.BirthDates {
			if !lists.ValidBirthDate(date) {
				t.Errorf("%s was born on %q", entry.ID, date)
			}
		}
	}
	return list
}

func readShared(t *testing.T, name string) listfile.File {
	t.Helper()
	return read(t, must(os.ReadFile(testkit.SharedData(t, name))))
}

// brief is an entry on one line: name = aliases ~ weak aliases # identifiers : kind * birth dates @ countries.
func brief(e lists.Entry) string {
	text := e.Name
	for i, values := range [][]string{e.Aliases, e.WeakAliases, e.Identifiers, {string(e.Kind)}, e.BirthDates, e.Countries} {
		if joined := strings.Join(values, "|"); joined != "" {
			text += fmt.Sprintf(" %c %s", "=~#:*@"[i], joined)
		}
	}
	return strings.TrimSpace(text)
}

func briefs(list listfile.File) (lines []string) {
	for _, entry := range list.Entries {
		lines = append(lines, entry.ID+" "+brief(entry))
	}
	return lines
}

var ofacXML = []string{
	"1 DROZDHENKO, Casimir = DROZD, Kazimir ~ THE OWL # P 182000 : person * 1975-11-20 @ BY",
	"2 ZEPHYR BANK # ZEPHAEAD : company @ AE",
}

func TestEachLayout(t *testing.T) {
	eu := []string{"1 Casimir Drozdhenko = Kazimir Drozd ~ The Owl # P182000 : person * 1973/1977 @ BY"}
	for name, want := range map[string][]string{
		"ofac.xml": ofacXML,
		"eu.xml":   eu,
		"eu.csv":   eu,
		"un.xml": {
			"1 CASIMIR DROZDHENKO = Kazik Drozd|Kazimir Drozd|Казимир Дрозд ~ The Owl # P182000 : person " +
				"* 1970/1972|1975-11-20 @ BY",
			"2 ZEPHYR BANK = Breeze Credit : company",
		},
		"csl.csv": {
			"1 DROZDHENKO, Casimir = DROZD, Kazimir|Kazik Drozd # P182000 : person * 1970/1972|1975-11-20 @ BY",
			"2 ZEPHYR BANK = Breeze Credit # 7700000001|ZEPHAEAD : company @ AE|RU",
			"3 Obsidian Arms = Basalt Export",
		},
		"uk.csv": {
			"EXA0001 Casimir DROZDHENKO = Kazimir DROZD|Казимир Дрозденко ~ The Owl # P182000 : person " +
				"* 1958-09|1968|1975-11-02|1985 @ BY",
			"EXA0002 ZEPHYR BANK # 1020000000001|7700000001|INN 7700000001 : company",
			"EXA0003 POLAR WREN # IMO9000001 : vessel",
		},
		"ofsi-2022.csv": {
			"1 Casimir DROZDHENKO = Казимир Дрозденко ~ The Owl # 4455667|P182000 : person * 1975 @ BY|FR",
			"2 POLAR WREN # 9000001 : vessel",
		},
		"ofsi-2016.csv":       {"1 Casimír DROZDHENKO # P182000 : person * 1975-11"},
		"opensanctions.csv":   {`NK-1 Zephyr Bank = Bank "Breeze; Credit"|Zefir # 7700000001|ZEPHAEAD @ AE|RU`},
		"opensanctions.jsonl": {"NK-1 Casimir Drozdhenko = Kazimir Drozd ~ The Owl # P182000 : person * 1975-11 @ BY"},
	} {
		content := must(os.ReadFile("testdata/" + name))
		for _, file := range [][]byte{content, zipOf("list", string(content))} {
			if diff := cmp.Diff(want, briefs(read(t, file))); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
	}
}

func zipOf(namesAndContents ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(namesAndContents); i += 2 {
		must(must(archive.Create(namesAndContents[i])).Write([]byte(namesAndContents[i+1])))
	}
	must(0, archive.Close())
	return out.Bytes()
}

const (
	nulls = "-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- "
	sdn   = `1,"DROZDHENKO, Casimir","individual","EXAMPLE",` + nulls +
		`,"DOB 20 Nov 1975; Passport P 182000 (Belarus) expires 12 Sep 2007; Phone Number 5550100; a.k.a. 'THE O"` + "\r\n" +
		`2,"ZEPHYR BANK",-0- ,"EXAMPLE",` + nulls + `,"SWIFT/BIC ZEPHAEAD."` + "\r\n\x1a"
	alt = `1,6,"aka","DROZD, Kazimir",-0- ` + "\r\n\x1a"
)

func TestOFACsFilesAgreeWithItsXML(t *testing.T) {
	add, comments := `2,5,-0- ,"Dubai","United Arab Emirates",-0- `, `1,"WL'."`
	for _, archive := range [][]byte{
		zipOf("add.csv", add, "alt.csv", alt, "sdn.csv", sdn, "sdn_comments.csv", comments),
		zipOf("x/CONS_PRIM.CSV", sdn, "x/CONS_ALT.CSV", alt, "x/CONS_ADD.CSV", add, "x/CONS_COMMENTS.CSV", comments),
	} {
		if diff := cmp.Diff(ofacXML, briefs(read(t, archive))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestIncompleteFilesAreRefused(t *testing.T) {
	un, uk := must(os.ReadFile("testdata/un.xml")), must(os.ReadFile("testdata/uk.csv"))
	for _, c := range []struct {
		file []byte
		want string
	}{
		{[]byte(sdn), "alt.csv"},
		{[]byte(alt), "sdn.csv"},
		{[]byte("ent_num,SDN_Name,SDN_Type,Call_Sign\n2,ZEPHYR BANK,,"), "alt.csv"},
		{bytes.Replace(uk, []byte("WREN"), []byte("WR\xc9N"), 1), "line 8: the text is not UTF-8"},
		{[]byte("name,aliases\nAcme," + strings.Repeat("A|", 5001)), "past the limit of 5000 values"},
		{zipOf("sdn.csv", sdn), "alt.csv"},
		{zipOf("sdn.csv", sdn, "alt.csv", "3"+alt), "there is no entry 31"},
		{zipOf("sdn.csv", sdn[:len(sdn)-40], "alt.csv", alt), "cut short"},
		{un[:bytes.Index(un, []byte("<ENTITIES>"))], "cut short"},
		{uk[:len(uk)-20], "line 8: the row has"},
		{[]byte(`<sdnList><sdnEntry><uid>1</uid><surname>A</surname></sdnEntry></sdnList>`), "has no name"},
		{[]byte(`<sdnList/>`), "no entries"},
		{[]byte(`<Sanctions/>`), "use SDN.XML"},
		{[]byte("<!DOCTYPE html>\n<html><p>Try later"), "a web page"},
	} {
		if _, err := listfile.Read(bytes.NewReader(c.file), files.Options{}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.60q gave %v, want %s", c.file, err, c.want)
		}
	}
}

// The counts were made without Assay. A zero was not counted.
func TestPublishedFiles(t *testing.T) {
	for name, want := range map[string]struct{ entries, names, weak, people, companies, born, identifiers int }{
		"ofac-2019-01.zip": {entries: 7379, names: 7379 + 9682, weak: 2037},
		"ofac-2021-07.zip": {entries: 8976, names: 8976 + 11910, people: 4620, companies: 3673, born: 4428,
			weak: 2439 + 2}, // with the two in sdn_comments.csv
		"ofac-nonsdn-2018.xml.gz": {entries: 639, names: 639 + 1209, people: 94, companies: 471,
			weak: 46 - 1}, // one is given twice
		"us-csl-2022.csv.gz":         {entries: 14048},
		"us-csl-2025-excerpt.csv":    {entries: 13},
		"un-2018-10.xml.gz":          {entries: 1093, people: 703, companies: 390},
		"uk-conlist-2016-03.csv.gz":  {entries: 1924, names: 4968},
		"eu-fsf-2024-10-excerpt.csv": {entries: 4, names: 10, people: 4},
		"eu-fsf-2020-04-excerpt.xml": {entries: 7, names: 29, people: 7},

		"opensanctions-ua-war.targets.simple.csv.gz": {entries: 5600, names: 5600 + 7730, identifiers: 8743},
		"opensanctions-zala.entities.ftm.json":       {entries: 14},
	} {
		s := readShared(t, "lists/"+name).Summary
		for what, counts := range map[string][2]int{
			"entries": {s.Entries, want.entries}, "names": {s.Names, want.names}, "weak aliases": {s.WeakAliases, want.weak},
			"people": {s.Kinds[lists.Person], want.people}, "companies": {s.Kinds[lists.Company], want.companies},
			"birth dates": {s.BirthDates, want.born}, "identifiers": {s.Identifiers, want.identifiers},
		} {
			if counts[1] != 0 && counts[0] != counts[1] {
				t.Errorf("%s has %d %s, want %d", name, counts[0], what, counts[1])
			}
		}
	}
}

func TestEditionsDifferByID(t *testing.T) {
	old, next := readShared(t, "lists/ofac-2019-01.zip").Entries, readShared(t, "lists/ofac-2021-07.zip").Entries
	if changes := lists.New(old).Diff(next); len(changes.Added) != 1858 || len(changes.Removed) != 261 {
		t.Errorf("%d were added and %d removed", len(changes.Added), len(changes.Removed))
	}
}

func TestEntriesReadBackUnchanged(t *testing.T) {
	entries := read(t, must(os.ReadFile("testdata/csl.csv"))).Entries
	if changes := lists.New(entries).Diff(read(t, must(json.Marshal(entries))).Entries); !changes.Empty() {
		t.Errorf("the changes are %+v", changes)
	}
}
