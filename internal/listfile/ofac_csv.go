package listfile

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

// ofacPart is one of the CSV files that make up an OFAC list. They have no header, and join on their first column.
type ofacPart string

const (
	ofacEntries   ofacPart = "sdn.csv"
	ofacAliases   ofacPart = "alt.csv"
	ofacAddresses ofacPart = "add.csv"
	ofacComments  ofacPart = "sdn_comments.csv"

	ofacNull = "-0-"

	// Remarks of this length go on in the file of comments.
	ofacRemarksLength = 1000
)

var (
	ofacWidths = map[ofacPart]int{ofacEntries: 12, ofacAliases: 5, ofacAddresses: 6, ofacComments: 2}

	errOFACIncomplete = errors.New("OFAC's sdn.csv has no aliases, and alt.csv no entries: give one zip of sdn.csv, " +
		"alt.csv, add.csv and sdn_comments.csv (or of cons_prim.csv, cons_alt.csv, cons_add.csv and " +
		"cons_comments.csv), or else OFAC's XML")
)

// ofacPartOf knows a file by the width of its first row. The comments have nothing to be known by.
func ofacPartOf(head []byte) ofacPart {
	in := csv.NewReader(bytes.NewReader(head))
	in.LazyQuotes = true
	first, err := in.Read()
	if err != nil || !hasDigit(first[0]) || strings.Trim(first[0], "0123456789 ") != "" {
		return ""
	}
	for part, width := range ofacWidths {
		if len(first) == width && part != ofacComments && bytes.Contains(head, []byte(ofacNull)) {
			return part
		}
	}
	return ""
}

// ofacFiles is a zip of OFAC's CSV files: those of the SDN list, of the consolidated list, or of both.
type ofacFiles struct {
	archive io.ReadSeeker
	options files.Options
	names   map[ofacPart][]string
}

// findOFACFiles gives nil for any other file.
func findOFACFiles(in io.ReadSeeker, options files.Options) (*ofacFiles, error) {
	names, err := files.ZipEntries(in)
	if err != nil || options.Entry != "" {
		return nil, err
	}
	found := &ofacFiles{in, options, map[ofacPart][]string{}}
	for _, name := range names {
		lower := strings.ToLower(name)
		if !strings.HasSuffix(lower, ".csv") {
			continue
		}
		if strings.Contains(lower, "comments") {
			found.names[ofacComments] = append(found.names[ofacComments], name)
			continue
		}
		options.Entry = name
		text, err := files.OpenText(in, options)
		if err != nil {
			return nil, score.DiagnosticsOf(err).In(name)
		}
		part := ofacPartOf(text.Head)
		found.names[part] = append(found.names[part], name)
	}
	if found.names[ofacEntries] == nil {
		return nil, nil
	}
	if len(found.names[ofacAliases]) < len(found.names[ofacEntries]) {
		return nil, errOFACIncomplete
	}
	return found, nil
}

func (f *ofacFiles) read() (File, error) {
	var ps parties
	remarks := map[string]string{}
	err := f.each(ofacEntries, func(cells []string) error {
		p := ps.get(cells[0])
		p.addName(cells[1])
		p.Kind = cmp.Or(kindOf(cells[2]), lists.Company) // OFAC states every other type
		p.addField("programs", strings.Split(cells[3], "] [")...)
		p.addIdentifiers(cells[5])
		p.addCountries(cells[9])
		remarks[p.ID] = cells[11]
		return nil
	})
	if err != nil {
		return File{}, err
	}
	for part, add := range map[ofacPart]func(*party, []string){
		ofacAliases:   func(p *party, cells []string) { p.addAlias(cells[3], false) },
		ofacAddresses: func(p *party, cells []string) { p.addCountries(cells[4]) },
		ofacComments:  func(p *party, cells []string) { remarks[p.ID] += cells[1] },
	} {
		err := f.each(part, func(cells []string) error {
			if p := ps.byID[cells[0]]; p != nil {
				add(p, cells)
			} else if part == ofacAliases {
				return fmt.Errorf("there is no entry %.20s: the file of entries is cut short, or of another day",
					cells[0])
			}
			return nil
		})
		if err != nil {
			return File{}, err
		}
	}
	cutShort := 0
	for _, p := range ps.order {
		p.addOFACRemarks(remarks[p.ID])
		if len(remarks[p.ID]) >= ofacRemarksLength && f.names[ofacComments] == nil {
			cutShort++
		}
	}
	file, err := ps.file("OFAC CSV")
	if cutShort > 0 {
		file.Summary.Notes = append(file.Summary.Notes,
			fmt.Sprintf("entries whose remarks, with their identifiers, go on in the missing %s: %d",
				ofacComments, cutShort))
	}
	return file, err
}

// each visits the rows of a part, with nulls made empty.
func (f *ofacFiles) each(part ofacPart, visit func(cells []string) error) error {
	for _, name := range f.names[part] {
		if err := f.scan(name, ofacWidths[part], visit); err != nil {
			return score.DiagnosticsOf(err).In(name)
		}
	}
	return nil
}

func (f *ofacFiles) scan(name string, width int, visit func(cells []string) error) error {
	options := f.options
	options.Entry = name
	content, err := files.Unpack(f.archive, options)
	if err != nil {
		return err
	}
	if options.Encoding, err = windowsOrUnicode(content, options); err != nil {
		return err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	text, err := decodeCharset(cmp.Or(options.Encoding, "utf-8"), content)
	if err != nil {
		return err
	}
	in := csv.NewReader(text)
	in.FieldsPerRecord, in.LazyQuotes = -1, true // OFAC does not double the quotes within a cell
	for {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		line, _ := in.FieldPos(0)
		if cells[0] = strings.Trim(cells[0], "\ufeff\x1a \r"); cells[0] == "" { // 0x1A ends the file
			continue
		}
		if len(cells) != width {
			return faultAt(line, "the row has %d cells, not %d: the file is damaged or cut short", len(cells), width)
		}
		for i, cell := range cells {
			if strings.Trim(cell, " \x1a") == ofacNull {
				cells[i] = ""
			}
		}
		if err := visit(cells); err != nil {
			return score.DiagnosticsOf(err).At(line)
		}
	}
}

var (
	weakAliasRemark = regexp.MustCompile(`[afn]\.k\.a\. '(.+?)'(?:;|\.?$)`)
	countryRemark   = regexp.MustCompile(`^(?:nationality|citizen|Nationality of Registration) (.+)`)

	// A label, a number, and perhaps its country and dates. The number starts at its first digit's word, or at a
	// series of capitals before that, as in "Passport P 182583 (Tunisia) issued 13 Sep 2003".
	numberRemark = regexp.MustCompile(`^(.*?(?:SWIFT/BIC|Tail Number|Call Sign|Address - \w+)|\D+?) ` +
		`((?:[A-Z]{1,4} )?\S*\d.*?|[A-Z-]+)(?: \(([^()]+)\))?(?: (?:issued|expires) .*)?$`)
	labelEnd = regexp.MustCompile(`^(ID|FEIN) `)
)

// addOFACRemarks reads what the CSV has no columns for.
func (p *party) addOFACRemarks(remarks string) {
	p.addField("remarks", remarks)
	for _, match := range weakAliasRemark.FindAllStringSubmatch(remarks, -1) {
		p.addAlias(match[1], true)
	}
	for _, remark := range splitOn(strings.TrimSuffix(strings.TrimSpace(remarks), "."), ";") {
		remark = strings.TrimPrefix(remark, "alt. ")
		isAlias := strings.Contains(remark, ".k.a. ")
		if date, ok := strings.CutPrefix(remark, "DOB "); ok {
			p.addBirthDate(date)
		} else if match := countryRemark.FindStringSubmatch(remark); match != nil {
			p.addCountries(match[1])
		} else if match := numberRemark.FindStringSubmatch(remark); match != nil && !isAlias {
			end := labelEnd.FindString(match[2])
			label, number := joinWords(match[1], end), strings.TrimPrefix(match[2], end)
			if identifierLabel.MatchString(label) && isIdentifier(label, number) {
				p.addIdentifiers(treasuryNumbers(number)...)
				if isCountry(match[3]) { // and not the town of a register
					p.addCountries(match[3])
				}
			}
		}
	}
}
