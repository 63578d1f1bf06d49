package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// lenient leaves to the row's own check the faults that need not stop the file.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func readJSON(text *source, head []byte, options Options, yield emit) error {
	if len(options.Columns) > 0 {
		return score.Invalid("--columns", "is only for a table with no header, and this is JSON")
	}
	scan := scanValues
	if isJSONLines(head) {
		scan = scanLines
	}
	if len(options.Map)+len(options.Set) == 0 {
		return scan(text, yield)
	}
	if err := checkMappedKeys(text, scan, options.Map); err != nil {
		return err
	}
	return scan(text, func(row Row, err error) bool {
		// What is no object passes unchanged, for the row's own check to describe.
		if keys, values, ok := splitObject(row.JSON); ok {
			row.JSON = remap(keys, values, options)
		}
		return yield(row, err)
	})
}

func isJSONLines(head []byte) bool {
	head = bytes.TrimSpace(head)
	if head[0] != '{' {
		return false
	}
	if first, err := jsontext.NewDecoder(bytes.NewReader(head), lenient...).ReadValue(); err == nil {
		return !bytes.Contains(first, newline)
	}
	// The first object is broken or very long, so the line after it decides.
	_, rest, _ := bytes.Cut(head, newline)
	return len(rest) == 0 || rest[0] == '{'
}

func scanLines(text *source, yield emit) error {
	if err := text.rewind(); err != nil {
		return err
	}
	lines := bufio.NewReader(text)
	for line := 1; ; line++ {
		text.nextRow()
		data, err := lines.ReadBytes('\n')
		var fault error
		for errors.Is(err, errTooLarge) {
			text.nextRow()
			data, fault = nil, faultAt(line, "%v", err)
			_, err = lines.ReadBytes('\n')
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return readFault(line, err)
		}
		data = bytes.TrimSpace(data)
		if err := text.checkEncoding(data, line); err != nil {
			return err
		}
		if (len(data) > 0 || fault != nil) && !yield(Row{Line: line, JSON: data}, fault) || errors.Is(err, io.EOF) {
			return nil
		}
	}
}

// scanValues reads objects that may span lines, alone or in arrays.
func scanValues(text *source, yield emit) error {
	if err := text.rewind(); err != nil {
		return err
	}
	in := jsontext.NewDecoder(text, lenient...)
	for {
		text.nextRow()
		var value jsontext.Value
		var err error
		if next := in.PeekKind(); next == ']' || next == '[' && in.StackDepth() == 0 {
			_, err = in.ReadToken()
		} else {
			value, err = in.ReadValue()
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return decodingFault(text, in, err)
		case value == nil:
			continue
		}
		line := text.lineBefore(in.UnreadBuffer()) - bytes.Count(value, newline)
		if err := text.checkEncoding(value, line); err != nil {
			return err
		}
		if !yield(Row{Line: line, JSON: value.Clone()}, nil) {
			return nil
		}
	}
}

func decodingFault(text *source, in *jsontext.Decoder, err error) error {
	unread := in.UnreadBuffer()
	if errors.Is(err, errTooLarge) {
		return faultAt(text.lineBefore(bytes.TrimLeft(unread, ", \t\n")), "%v", errTooLarge)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		unread = unread[min(max(int(syntax.ByteOffset-in.InputOffset()), 0), len(unread)):]
	}
	return faultAt(text.lineBefore(unread), "%s", score.SyntaxMessage(err))
}

// checkMappedKeys reads until it has met every mapped key, since any one row may lack some.
func checkMappedKeys(text *source, scan func(*source, emit) error, mapped map[string]string) error {
	missing := slices.Sorted(maps.Values(mapped))
	var example []string
	err := scan(text, func(row Row, _ error) bool {
		keys, _, _ := splitObject(row.JSON)
		if example == nil {
			example = keys
		}
		missing = slices.DeleteFunc(missing, func(key string) bool { return findColumn(keys, key) >= 0 })
		return len(missing) > 0
	})
	if err == nil && len(missing) > 0 && example != nil {
		return unknownColumn("--map", missing[0], example)
	}
	return err
}

func remap(keys []string, values []jsontext.Value, options Options) jsontext.Value {
	out := newObject(len(keys) * 64)
	unset := maps.Clone(options.Set)
	for _, p := range place(keys, keys, options.Map) {
		value := values[p.index]
		if _, set := options.Set[p.field]; set && (value.Kind() == 'n' || string(value) == `""`) {
			continue
		}
		delete(unset, p.field)
		out = out.with(p.field, value)
	}
	return out.withTexts(unset).close()
}
