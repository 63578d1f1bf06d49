package lists_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/assay-engine/assay/admin/lists"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/catalog"
	. "github.com/assay-engine/assay/test/servertest"
)

const path = "/admin/lists/watch"

// parties is a file of the parties from one number up to another.
func parties(from, to int) string {
	var file strings.Builder
	file.WriteString("id,name\n")
	for i := from; i < to; i++ {
		fmt.Fprintf(&file, "%d,Party %d Trading\n", i, i)
	}
	return file.String()
}

func put(c Caller, file any) Reply { return c.Call("PUT "+path, file) }

func post(c Caller, version int, action string, body any) Reply {
	return c.Call(fmt.Sprintf("POST %s/versions/%d/%s", path, version, action), body)
}

func stateOf(c Caller) *lists.ListState { return Get[*lists.ListState](c, path) }

func wantLive(s *Server, version int) {
	s.T.Helper()
	Check(s.T, s.Queue.Catalog.Refresh(s.T.Context()))
	stated, used := stateOf(s.Caller).LiveVersion(), s.Queue.Catalog.Current().Lists["watch"].Version
	if stated != version || used != version {
		s.T.Fatalf("version %d is said to be live, and %d is used; want %d", stated, used, version)
	}
}

func download(c Caller, name string, version int) []byte {
	return c.Call(fmt.Sprintf("GET /admin/lists/%s/versions/%d/download", name, version), nil).Want(http.StatusOK).Body
}

// coldLoad reads a version as a process that has just started would.
func coldLoad(s *Server, version int) []watchlist.Entry {
	list, err := catalog.New(s.Store, s.DB).ListOnce(s.T.Context(), "watch", version)
	Check(s.T, err)
	return slices.Collect(list.All())
}
