//go:build linux

package chaos

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
)

func (p *process) peakMegabytes() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	Check(p.t, err)
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindSubmatch(status)[1]))
	Check(p.t, err)
	return kilobytes >> 10
}

// companiesOf gives each company the members whose numbers come with it.
func companiesOf(count int, members func(company int) []int) (companies []string) {
	for number := range count {
		var texts []string
		for _, member := range members(number) {
			texts = append(texts, fmt.Sprintf(`{"name":"Ann Lee","document":"D%d"}`, member))
		}
		companies = append(companies, Company(number, `"members":`+List(texts...)))
	}
	return companies
}

func ownMembers(count int) func(int) []int {
	return func(company int) (members []int) {
		for i := range count {
			members = append(members, company*count+i)
		}
		return members
	}
}

// TestLargeInputFitsInMemory sends legal requests to a server with its default settings. Each must be done within the
// longest wait that a client may ask for.
func TestLargeInputFitsInMemory(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 7))
	notes := fmt.Sprintf(`"notes":%q`, strings.Repeat("x", 3<<20))
	var long []string
	for number := range 10 {
		long = append(long, Company(number, notes))
	}
	for _, c := range []struct {
		name, starter    string
		companies        []string
		times, megabytes int
	}{
		{"screening thousands of members", "watch_list", companiesOf(4, ownMembers(5000)), 1, 250},
		{"linking thousands of members", "linked_companies", companiesOf(20, ownMembers(9000)), 1, 400},
		{"a ring", "linked_companies", companiesOf(1000, func(int) []int { return random.Perm(60)[:5] }), 2, 400},
		{"a feed of 300 MB", "ownership", long, 10, 600},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := startSupervising(t, t.TempDir())
			api := server.caller()
			api.Call("PUT /admin/lists/sanctions", "name\nIvan Petrov\n").Want(http.StatusCreated)
			starter, err := scripts.Files.ReadFile(c.starter + ".lua")
			Check(t, err)
			api.Deploy(string(starter))
			for range c.times {
				api.Call("POST /score_evaluations?wait=1m", List(c.companies...)).Want(http.StatusOK)
			}
			api.Call("GET /events?limit=1000", nil).Want(http.StatusOK, `"status":"processed"`)
			peak := server.peakMegabytes()
			if t.Logf("%d MB", peak); peak > c.megabytes {
				t.Errorf("the server took more than %d MB", c.megabytes)
			}
		})
	}
}
