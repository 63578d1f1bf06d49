package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/assay-engine/assay/engine/score"
)

// Save writes what an algorithm or the policy did in a finished evaluation as a test. That is a YAML document of its
// own, so it can be appended to any test file, and takes nothing from what the file's other tests share.
func Save(evaluation *score.Evaluation, algorithm, name string) (string, error) {
	test := mapping("name", name, "now", evaluation.FixedTime().Format(time.RFC3339Nano), "company", evaluation.Company)
	switch run := evaluation.Run(algorithm); {
	case algorithm == evaluation.Policy && evaluation.Decision != "":
		if err := addRuling(test, evaluation); err != nil {
			return "", err
		}
	case run == nil:
		add(test, "expect", mapping("selected", jsontext.Value("false")))
	case slices.ContainsFunc(run.Calls, func(call score.Call) bool { return call.ReadsHistory() && call.Error != "" }):
		return "", errors.New("a question about stored companies failed in the run, and a test cannot make it fail")
	case run.Status == score.Processed:
		addCalls(test, run.Calls)
		add(test, "expect", mapping("result", string(run.Result), "points", jsontext.Value(run.PointsText()),
			"reason", run.Reason))
	case run.Error != nil && run.Error.Repeatable():
		addCalls(test, run.Calls)
		add(test, "expect", mapping("error", cmp.Or(run.Error.Message, run.Error.Error())))
	default:
		return "", errors.New("the run was cut short, so it has no decision to expect")
	}
	var out bytes.Buffer
	out.WriteString("---\n")
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(mapping("tests", sequence(test))), encoder.Close())
	if out.Len() > MaxBytes {
		return "", fmt.Errorf("as a test, the run is larger than the limit of %d MiB", MaxBytes>>20)
	}
	return out.String(), err
}

// addCalls keeps their order, in which the script will be given them.
func addCalls(test *yaml.Node, calls []score.Call) {
	var items []*yaml.Node
	for _, call := range calls {
		if call.ReadsHistory() {
			continue
		}
		item := mapping(string(call.Kind), call.Target, subjectKeys[call.Kind], call.Subject, "params", call.Params,
			"body", call.Body, "reply", call.Answer)
		if call.Error != "" {
			add(item, "error", call.Error)
		}
		items = append(items, item)
	}
	if items != nil {
		add(test, "calls", sequence(items...))
	}
	addConnections(test, calls)
}

func sequence(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func mapping(pairs ...any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for i := 0; i < len(pairs); i += 2 {
		add(node, pairs[i].(string), pairs[i+1])
	}
	return node
}

// add takes a string, a node, or valid JSON, which is left out if it is empty.
func add(node *yaml.Node, key string, item any) {
	switch item := item.(type) {
	case string:
		add(node, key, textNode(item))
	case jsontext.Value:
		if len(item) > 0 {
			add(node, key, nodeOf(jsontext.NewDecoder(bytes.NewBuffer(item))))
		}
	case *yaml.Node:
		node.Content = append(node.Content, textNode(key), item)
	}
}

// nodeOf keeps the order of keys and the digits of numbers.
func nodeOf(in *jsontext.Decoder) *yaml.Node {
	token, _ := in.ReadToken()
	node := sequence()
	switch token.Kind() {
	case '"':
		return textNode(token.String())
	case '{':
		node = mapping()
	case '[':
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	}
	for depth := in.StackDepth(); in.StackDepth() == depth; {
		if next := in.PeekKind(); next == '}' || next == ']' {
			_, _ = in.ReadToken()
		} else {
			node.Content = append(node.Content, nodeOf(in))
		}
	}
	return node
}

var plainWords = regexp.MustCompile(`^[\pL/][\pL\d _./{}-]*$`)

// textNode quotes all that any reader could take for something else.
func textNode(content string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: content}
	if !plainWords.MatchString(content) || kindOfPlain(content) != text {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
