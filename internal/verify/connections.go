package verify

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/history/links"
)

// connections is what a test says of other companies: the answers themselves, or companies to work them out from.
type connections struct {
	answers map[topic]jsontext.Value
	stored  []storedCompany // nil if the test says nothing of them
}

type storedCompany struct {
	*score.Company
	trustScore float64
	at         time.Time // zero for the test's own time
}

// storedCost is what it takes to index one stored company, which each test does anew, in bytes of a test file.
const storedCost = 64

var connectionKeys = []string{"links", "owners", "similar", "counts", "stored"}

var (
	no, none, zero = &value{kind: boolean, text: "false"}, &value{kind: list}, &value{kind: number, text: "0"}

	linksShape  = map[string]*value{"companies": none, "crowded": none, "truncated": no}
	countShape  = map[string]*value{"submissions": zero, "companies": zero}
	ownersShape = map[string]*value{
		"parties": none, "holdings": none, "ultimate": none, "unknown_share": zero, "cyclic": no, "truncated": no,
	}
)

func (r *reader) connections(fields map[string]*value) connections {
	c := connections{answers: map[topic]jsontext.Value{}}
	if given := fields["links"]; given != nil {
		c.answers[topic{kind: score.Links}] = r.answer(given, "links", linksShape, "unidentified", zero)
	}
	if given := fields["owners"]; given != nil {
		c.answers[topic{kind: score.Owners}] = r.reply(given, "owners", ownersShape)
	}
	if named := fields["similar"]; r.is(object, named, "similar") {
		for i, name := range named.keys {
			c.answers[topic{score.Similar, "", name.text}] = r.reply(named.items[i], "similar", linksShape)
		}
	}
	if counted := fields["counts"]; r.is(object, counted, "counts") {
		for i, field := range counted.keys {
			r.counts(c, field.text, counted.items[i])
		}
	}
	if r.is(list, fields["stored"], "stored") {
		c.stored = []storedCompany{}
		for _, item := range fields["stored"].items {
			c.stored = append(c.stored, r.storedCompany(item))
		}
	}
	return c
}

// answer is [reader.reply] with one more key, which a real answer leaves out when it is zero.
func (r *reader) answer(v *value, what string, shape map[string]*value, key string, like *value) jsontext.Value {
	if v.kind == object && v.index(key) >= 0 {
		shape = maps.Clone(shape)
		shape[key] = like
	}
	return r.reply(v, what, shape)
}

func (r *reader) counts(c connections, field string, windows *value) {
	if !r.is(object, windows, "counts."+field) {
		return
	}
	for i, window := range windows.keys {
		if _, err := score.ParseWindow(window.text); err != nil {
			r.fault(window, "counts."+field, "%v", err)
			continue
		}
		c.answers[topic{score.Count, field, window.text}] = r.answer(windows.items[i], "a count", countShape, "truncated", no)
	}
}

// storedCompany reads a company, with two keys that are not its own.
func (r *reader) storedCompany(item *value) (stored storedCompany) {
	if !r.is(object, item, "stored") {
		return stored
	}
	own := &value{kind: object, line: item.line}
	for i, key := range item.keys {
		switch given := item.items[i]; key.text {
		case "trust_score":
			if number := r.number(given, key.text); number != nil {
				stored.trustScore = *number
			}
		case "submitted_at":
			var err error
			if stored.at, err = score.ParseTime(given.text); err != nil {
				r.fault(given, key.text, "%v", err)
			}
		default:
			own.keys, own.items = append(own.keys, key), append(own.items, given)
		}
	}
	stored.Company = r.company(item, nil, own)
	return stored
}

// storedAnswers works out answers as a server would that had only the test's stored companies.
// It gives nil if the test has none, not even an empty list.
func (t test) storedAnswers(algorithm *engine.Algorithm) func(score.Request) (jsontext.Value, error) {
	stored := t.world[0].stored
	if stored == nil {
		stored = t.world[1].stored
	}
	if stored == nil {
		return nil
	}
	memory := links.NewMemory(keys.FieldsOf(algorithm))
	for _, company := range stored {
		if company.at.IsZero() {
			company.at = t.now
		}
		_, seen := memory.Add(company.Company, company.at)
		seen.TrustScore, seen.Complete = company.trustScore, true
	}
	view, asker := memory.View(), &links.Asker{Company: t.company, Now: t.now}
	return func(request score.Request) (jsontext.Value, error) {
		return view.Answer(context.Background(), asker, request)
	}
}

// addConnections writes the first answer to each question about stored companies.
func addConnections(test *yaml.Node, calls []score.Call) {
	var asked []score.Question
	for _, call := range calls {
		if !call.ReadsHistory() || slices.Contains(asked, call.Question()) {
			continue
		}
		switch asked = append(asked, call.Question()); call.Kind {
		case score.Similar:
			add(within(test, "similar"), call.Subject, call.Answer)
		case score.Count:
			add(within(within(test, "counts"), call.Target), call.Subject, call.Answer)
		default:
			add(test, string(call.Kind), call.Answer)
		}
	}
}

// within gives the mapping under a key, which it adds if need be.
func within(node *yaml.Node, key string) *yaml.Node {
	for i := 0; i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	inner := mapping()
	add(node, key, inner)
	return inner
}
