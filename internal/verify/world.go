package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/listfile"
)

// world is what a test cans, and behind it what its document does.
type world [2]canned

type canned struct {
	calls map[topic][]*call
	lists map[string]*lists.List
	connections
}

// topic is the part of a request that a call must state.
type topic struct {
	kind            score.RequestKind
	target, subject string
}

type call struct {
	params, body *any // nil fits any
	reply        jsontext.Value
	err          error
}

// subjectKeys has the kinds of call, each with the name of its second argument.
var subjectKeys = map[score.RequestKind]string{
	score.Get: "path", score.Post: "path", score.Query: "name", score.Lookup: "identifier", score.Search: "name",
}

func (r *reader) canned(fields map[string]*value) canned {
	c := canned{calls: map[topic][]*call{}, lists: map[string]*lists.List{}}
	for _, item := range r.list(fields["calls"], "calls") {
		topic, call := r.call(item)
		c.calls[topic] = append(c.calls[topic], call)
	}
	if named := fields["lists"]; r.is(object, named, "lists") {
		for i, name := range named.keys {
			c.lists[name.text] = lists.New(r.entries(named.items[i], "lists."+name.text))
		}
	}
	c.connections = r.connections(fields)
	return c
}

func (r *reader) call(item *value) (topic, *call) {
	i := slices.IndexFunc(item.keys, func(key *value) bool { return subjectKeys[score.RequestKind(key.text)] != "" })
	if i < 0 {
		r.fault(item, "calls", "each needs one of get, post, query, lookup and search, with the name of its source or list")
		return topic{}, nil
	}
	verb := item.keys[i].text
	kind := score.RequestKind(verb)
	subject := subjectKeys[kind]
	known := []string{verb, subject, "params", "reply", "error"}
	if kind == score.Post {
		known = append(known, "body")
	}
	fields := r.fields(item, "a "+verb, known...)
	if fields[subject] == nil {
		r.fault(item, subject, "is required in a %s", verb)
	}
	c := &call{params: r.optional(fields["params"], "params"), body: r.optional(fields["body"], "body")}
	switch reply, failure := fields["reply"], r.text(fields["error"], "error"); {
	case (reply == nil) == (failure == ""):
		r.fault(item, "calls", "each needs either a reply or an error")
	case reply == nil:
		c.err = errors.New(failure)
	case kind == score.Query:
		c.reply = r.reply(reply, "reply", map[string]*value{"rows": {kind: list}})
	case kind == score.Get || kind == score.Post:
		c.reply = r.reply(reply, "reply", map[string]*value{"status": {kind: number, text: "200"}, "body": {kind: text}})
	case r.is(list, reply, "reply"):
		r.data(reply, "reply")
		c.reply = reply.json()
	}
	return topic{kind, r.text(fields[verb], verb), r.text(fields[subject], subject)}, c
}

func (r *reader) optional(v *value, field string) *any {
	if v == nil {
		return nil
	}
	return new(r.data(v, field))
}

// reply holds an answer to the shape of a real one, and fills in what it leaves out.
func (r *reader) reply(v *value, what string, defaults map[string]*value) jsontext.Value {
	keys := slices.Sorted(maps.Keys(defaults))
	fields, reply := r.fields(v, what, keys...), &value{kind: object, line: v.line}
	for _, key := range keys {
		if key != "body" { // which may be any JSON
			r.is(defaults[key].kind, fields[key], key)
		}
		reply.keys, reply.items = append(reply.keys, &value{kind: text, text: key}), append(
			reply.items,
			cmp.Or(fields[key], defaults[key]),
		)
	}
	if status := fields["status"]; status != nil && status.kind == number && !reachesScript(status.text) {
		r.fault(status, "status", "%s never reaches a script, whose call fails instead; write error: in place of reply:",
			status.text)
	}
	r.data(reply, what)
	return reply.json()
}

// reachesScript keeps a test from proving a branch that no real reply can take.
func reachesScript(status string) bool {
	code, _ := strconv.Atoi(status)
	return code/100 == 2 || code/100 == 4 && !slices.Contains([]int{401, 403, 407, 408, 429}, code)
}

// entries reads a list as an upload of it would be read.
func (r *reader) entries(v *value, field string) []lists.Entry {
	items := r.list(v, field)
	var lines []byte
	for _, item := range items {
		if !r.is(object, item, field) {
			return nil
		}
		lines = append(item.appendJSON(lines), '\n')
	}
	const readerBytes = 2 << 10 // what reading even the shortest list costs
	if lines == nil || !r.spend(v.line, readerBytes) {
		return nil
	}
	list, err := listfile.Read(bytes.NewReader(lines), files.Options{})
	if err != nil {
		for _, fault := range score.DiagnosticsOf(err) {
			r.faultsOf(items[min(max(fault.Line, 1), len(items))-1], field, fault)
		}
	}
	return list.Entries
}

// player answers the requests of one run.
type player struct {
	world
	stored     func(score.Request) (jsontext.Value, error) // may be nil
	used       map[*call]bool
	unanswered *score.Request // the first
}

func (p *player) answer(request score.Request) (jsontext.Value, error) {
	for _, canned := range p.world {
		if call := p.next(canned.calls[topic{request.Kind, request.Target, request.Subject}], request); call != nil {
			return call.reply, call.err
		}
		if list := canned.lists[request.Target]; list != nil && request.ReadsList() {
			return list.Answer(request)
		}
		if answer := canned.answers[topic{request.Kind, request.Target, request.Subject}]; answer != nil {
			return answer, nil
		}
	}
	if p.stored != nil && request.ReadsHistory() {
		return p.stored(request)
	}
	p.unanswered = cmp.Or(p.unanswered, &request)
	return nil, errors.New("the test has no answer to this request")
}

// next hands out the calls that fit in their order, and then repeats the last.
func (p *player) next(calls []*call, request score.Request) (last *call) {
	params, _ := score.DecodeJSON(request.Params) // nil if there are none
	body, _ := score.DecodeJSON(request.Body)
	for _, call := range calls {
		if call.params != nil && !sameRequest(*call.params, params) || call.body != nil && !sameRequest(*call.body, body) {
			continue
		}
		if last = call; !p.used[call] {
			p.used[call] = true
			break
		}
	}
	return last
}

// sameRequest lets an identifier typed without quotes fit the string that the script sends.
func sameRequest(typed, sent any) bool {
	switch typed := typed.(type) {
	case map[string]any:
		sent, ok := sent.(map[string]any)
		return ok && maps.EqualFunc(typed, sent, sameRequest)
	case []any:
		sent, ok := sent.([]any)
		return ok && slices.EqualFunc(typed, sent, sameRequest)
	case float64:
		return typed == sent || strconv.FormatFloat(typed, 'f', -1, 64) == sent
	}
	return typed == sent
}

// Describe spells a request much as the script did.
func Describe(request score.Request) string {
	switch request.Kind {
	case score.Links, score.Owners:
		return fmt.Sprintf("world.%s()", request.Kind)
	case score.Similar:
		return fmt.Sprintf("world.similar(%q)", request.Subject)
	}
	described := fmt.Sprintf("world.%s(%q, %q", request.Kind, request.Target, request.Subject)
	if len(request.Params)+len(request.Body) > 0 {
		described += ", " + cmp.Or(string(request.Params), "nil")
	}
	if len(request.Body) > 0 {
		described += ", " + string(request.Body)
	}
	return described + ")"
}
