package listfile

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine/lists"
)

// assignIDs makes an id from the name of each entry that has none, and tells apart those that share one by what else
// identifies them. Neither depends on an entry's line, so ids outlast the adding and sorting of rows.
func assignIDs(entries []lists.Entry) {
	holders := make(map[string]int, len(entries))
	for i := range entries {
		entry := &entries[i]
		if entry.ID == "" {
			entry.ID = digest(8, cmp.Or(entry.Name, strings.Join(entry.Identifiers, "|")))
		}
		holders[entry.ID]++
	}
	for i := range entries {
		entry := &entries[i]
		if holders[entry.ID] == 1 {
			continue
		}
		id := entry.ID + "#" + digest(4, entry.Name, strings.Join(entry.Identifiers, "|"),
			strings.Join(entry.BirthDates, "|"), strings.Join(entry.Aliases, "|"), string(entry.Fields))
		entry.ID = id
		for holders[entry.ID] > 0 { // rows that are the same in every way
			holders[id]++
			entry.ID = id + "-" + strconv.Itoa(holders[id])
		}
		holders[entry.ID] = 1
	}
}

func digest(bytes int, texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:bytes])
}
