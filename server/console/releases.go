package console

import (
	"net/url"
	"strconv"

	"github.com/assay-engine/assay/internal/catalog"
)

// A change travels in a page's address, and in its forms, as a field for each part: "script.NAME" and "list.NAME"
// have a version. A script's 0 retires it, and a blank leaves the part as it is.
const (
	scriptField = "script."
	listField   = "list."
)

func fieldsOf(change catalog.Changeset) url.Values {
	fields := url.Values{}
	for name, version := range change.Versions {
		fields.Set(scriptField+name, strconv.Itoa(version))
	}
	for _, name := range change.Retire {
		fields.Set(scriptField+name, "0")
	}
	for name, version := range change.Lists {
		fields.Set(listField+name, strconv.Itoa(version))
	}
	return fields
}

// proposalPath is the page, within the console, that plans a change.
func proposalPath(change catalog.Changeset) string {
	return "/releases/new?" + fieldsOf(change).Encode()
}
