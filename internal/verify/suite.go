// Package verify reads and runs the tests that sit beside an algorithm. It is pure, so that the command line and
// the server come to the same report. docs/testing.md describes the file.
//
//   - [Parse] reads a file: yaml.go reads it into the values of value.go, as they were typed, and suite.go gives
//     them their meaning.
//   - world.go is what a test cans for the script to ask, and expect.go what it expects of the run.
//     policy.go has both for a policy.
//   - [Suite.Run] gives a [Report], with coverage.
//   - [Save] writes a stored run as a test.
package verify

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// The limits of one file.
const (
	MaxBytes = 4 << 20
	MaxTests = 1000

	maxExpandedBytes = 32 << 20 // once aliases and the shared company are written out
)

// Suite is the tests of one algorithm. The zero value has none.
type Suite struct{ tests []test }

type test struct {
	name    string
	line    int
	company *score.Company
	now     time.Time
	world   world
	expect  expectation
	policy  *policyTest // nil in an algorithm's test
}

// given is what a test may state for itself, or a document for all of its tests.
type given struct {
	company, now *value
	canned       canned
	runs         map[string]*score.Run // for a policy
}

var (
	givenKeys    = append([]string{"company", "now", "runs", "calls", "lists"}, connectionKeys...)
	documentKeys = append([]string{"tests"}, givenKeys...)
	testKeys     = append([]string{"name", "expect"}, givenKeys...)
)

// Parse reads a test file. The error is [score.Diagnostics], with every fault and its line.
func Parse(text string) (*Suite, error) {
	r := &reader{names: map[string]int{}}
	suite := &Suite{}
	for _, document := range r.documents(text) {
		fields := r.fields(document, "the file", documentKeys...)
		shared, tests := r.given(fields), r.list(fields["tests"], "tests")
		if len(tests) == 0 {
			r.fault(document, "tests", "is required, with at least one test")
		}
		for _, item := range tests {
			if len(suite.tests) == MaxTests {
				r.fault(item, "tests", "are more than the limit of %d", MaxTests)
				break
			}
			suite.tests = append(suite.tests, r.test(item, shared))
		}
	}
	if r.faults != nil {
		slices.SortStableFunc(r.faults, func(a, b score.Diagnostic) int { return a.Line - b.Line })
		return nil, r.faults
	}
	return suite, nil
}

// Len is the number of tests.
func (s *Suite) Len() int { return len(s.tests) }

func (r *reader) given(fields map[string]*value) given {
	return given{company: fields["company"], now: fields["now"], canned: r.canned(fields), runs: r.runs(fields["runs"])}
}

func (r *reader) test(item *value, shared given) test {
	if !r.is(object, item, "a test") {
		return test{}
	}
	fields := r.fields(item, "a test", testKeys...)
	own := r.given(fields)
	t := test{name: r.text(fields["name"], "name"), line: item.line, world: world{own.canned, shared.canned}}
	if t.name == "" {
		r.fault(item, "name", "is required")
	} else if line, taken := r.names[t.name]; taken {
		r.fault(fields["name"], "name", "is taken by the test on line %d", line)
	}
	r.names[t.name] = t.line
	r.spend(item.line, len(shared.canned.stored)*storedCost)
	t.company = r.company(item, shared.company, own.company)
	if isPolicyTest(shared, own, fields["expect"]) {
		t.policy = r.policyTest(item, shared, own, fields["expect"])
		return t
	}
	t.now = r.time(item, cmp.Or(own.now, shared.now))
	t.expect = r.expectation(item, fields["expect"])
	return t
}

func (r *reader) time(test, now *value) time.Time {
	if now == nil {
		r.fault(test, "now", "is required, in the test or above the tests: it is the time that the script sees")
		return time.Time{}
	}
	parsed, err := score.ParseTime(now.text)
	if err != nil {
		r.fault(now, "now", "%v", err)
	}
	return parsed
}

// company lays a test's own fields over the shared ones.
func (r *reader) company(test, shared, own *value) *score.Company {
	place := cmp.Or(own, shared)
	if place == nil {
		r.fault(test, "company", "is required, in the test or above the tests")
		return nil
	}
	merged := &value{kind: object}
	for _, part := range []*value{own, shared} {
		if r.is(object, part, "company") {
			merged.inherit(part)
		}
	}
	if shared != nil && !r.spend(test.line, shared.size) {
		return nil
	}
	merged = merged.withText("name", "national_id", "type", "country", "business_description")
	if i := merged.index("members"); i >= 0 {
		merged.items[i] = merged.items[i].each(func(member *value) *value { return member.withText("name", "document") })
	}
	company, err := score.ParseSubmission(merged.json())
	if err != nil {
		r.faultsOf(place, "company", err)
	}
	return company
}

// faultsOf places the faults that another package found in a value.
func (r *reader) faultsOf(at *value, field string, err error) {
	for _, fault := range score.DiagnosticsOf(err) {
		if fault.Field == "" {
			r.fault(at, field, "%s", fault.Message)
		} else {
			r.fault(at, fmt.Sprintf("%s.%s", field, fault.Field), "%s", fault.Message)
		}
	}
}
