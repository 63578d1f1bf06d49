package listfile

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// xmlEntry is a publisher's element for one party.
type xmlEntry interface{ addTo(*parties) }

// readXML holds one entry's element at a time. It goes by local names alone, since namespaces have changed.
func readXML(content io.ReadSeeker) (File, error) {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return File{}, err
	}
	in := xml.NewDecoder(bufio.NewReaderSize(content, 64<<10))
	in.CharsetReader = decodeCharset
	var ps parties
	var root string
	for {
		token, err := in.Token()
		if errors.Is(err, io.EOF) {
			return ps.file(xmlFormats[root])
		}
		if err != nil {
			return File{}, xmlFault(err)
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		if root == "" {
			if root = start.Name.Local; xmlFormats[root] == "" {
				return File{}, unknownXML(root)
			}
		}
		if entry := newXMLEntry(start.Name.Local); entry != nil {
			if err := in.DecodeElement(entry, &start); err != nil {
				return File{}, xmlFault(err)
			}
			entry.addTo(&ps)
		}
	}
}

// xmlFormats are known by their root elements.
var xmlFormats = map[string]string{
	"sdnList": "OFAC XML", "CONSOLIDATED_LIST": "UN consolidated list", "export": euFormat,
}

func newXMLEntry(element string) xmlEntry {
	switch element {
	case "sdnEntry":
		return new(ofacEntry)
	case "INDIVIDUAL", "ENTITY":
		return new(unEntry)
	case "sanctionEntity":
		return new(euEntry)
	}
	return nil
}

func unknownXML(root string) error {
	switch strings.ToLower(root) {
	case "sanctions", "sanctionsdata":
		return faultAt(0, "OFAC's advanced and enhanced XML are not read; use SDN.XML or CONSOLIDATED.XML")
	case "designations", "arrayoffinancialsanctionstarget":
		return faultAt(0, "the UK's XML is not read; use the CSV that is published beside it")
	case "html":
		return faultAt(0, "this is a web page, not a list; download the file that it links to")
	}
	return faultAt(0, "XML that starts with <%.60s> is not a list of OFAC, the UN or the EU; use CSV or JSON", root)
}

func xmlFault(err error) error {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return faultAt(syntax.Line, "the XML is damaged or cut short: %s", syntax.Msg)
	}
	return err
}

func decodeCharset(name string, in io.Reader) (io.Reader, error) {
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(in), nil
}
