package source

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// maxURLBytes is about what servers take.
const maxURLBytes = 8192

var (
	// pathPart is a placeholder, or a character that cannot stand in a path as it is.
	pathPart = regexp.MustCompile(`\{[^{}]*\}|[^A-Za-z0-9._~!$&'()*+,;=:@/%-]`)

	// dotSegment allows for servers that take \ for /, or drop spaces, a ";parameter" or what follows a NUL, ? or #.
	dotSegment   = regexp.MustCompile(`(^|[/\\])\s*\.\.?\s*($|[/\\;?#\x00])`)
	percentSigns = regexp.MustCompile(`%[0-7][0-9A-Fa-f]`)
)

// address builds a request's URL. Only the path and the query come from the script, so the host cannot change.
func address(base *url.URL, template string, params map[string]any) (*url.URL, error) {
	if strings.ContainsAny(template, `?#\`) || strings.Contains(template, "//") {
		return nil, errors.New(`the path must be one below the base URL, such as "/companies/{id}", ` +
			`with no "?", "#", "\" or "//"; pass values as params`)
	}
	path, unused, err := fillPath(template, params)
	if err != nil {
		return nil, err
	}
	target := *base
	if path != "" {
		target.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + "/" + strings.TrimPrefix(path, "/")
		if target.Path, err = url.PathUnescape(target.RawPath); err != nil {
			return nil, errors.New(`the path has a stray "%"; pass values as params`)
		}
	}
	if target.RawQuery, err = queryString(unused); err != nil {
		return nil, err
	}
	if len(target.RawPath)+len(target.RawQuery) > maxURLBytes {
		return nil, fmt.Errorf("the path and params are longer than the limit of %d bytes", maxURLBytes)
	}
	if climbs(path) {
		return nil, errors.New(`the path, with its params, must have no "." or ".." segment: it could leave the base URL`)
	}
	return &target, nil
}

// fillPath gives the escaped path, and the params that it did not use.
func fillPath(template string, params map[string]any) (path string, unused map[string]any, err error) {
	unused = maps.Clone(params)
	path = pathPart.ReplaceAllStringFunc(template, func(part string) string {
		if part == "{" || part == "}" {
			err = errors.New("the path has a brace without its pair")
		}
		if err != nil || part[0] != '{' {
			return escape(part)
		}
		name := part[1 : len(part)-1]
		text, _ := scalarText(params[name])
		if text == "" { // which would ask for the whole collection instead of one item
			err = fmt.Errorf("the path needs the param %q, as a number or a string that is not empty%s", name,
				suggestParam(name, params))
		}
		delete(unused, name)
		return escape(text)
	})
	return path, unused, err
}

func suggestParam(name string, params map[string]any) string {
	if _, given := params[name]; given {
		return ""
	}
	return score.DidYouMean(name, slices.Collect(maps.Keys(params)))
}

// escape leaves nothing that has a meaning in a path or a query.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func queryString(params map[string]any) (string, error) {
	query := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if text, ok := scalarText(params[name]); ok {
			query.Set(name, text)
		} else if texts, ok := listText(params[name]); ok {
			query[name] = texts
		} else if table, isTable := params[name].(map[string]any); params[name] != nil && (!isTable || len(table) > 0) {
			return "", fmt.Errorf("the param %q must be a string, a number, a boolean or a list of them", name)
		}
	}
	return query.Encode(), nil
}

// climbs reports whether a path has a dot segment, however many times a chain of proxies decodes it.
func climbs(path string) bool {
	const mostLayers = 8
	for range mostLayers {
		if dotSegment.MatchString(path) {
			return true
		}
		decoded := percentSigns.ReplaceAllStringFunc(path, func(code string) string {
			character, _ := url.PathUnescape(code) // the pattern admits only valid ones
			return character
		})
		if decoded == path {
			return false
		}
		path = decoded
	}
	return true
}

// within reports whether a redirect's target is the base URL or below it.
func within(base, target *url.URL) bool {
	path, root := target.EscapedPath(), strings.TrimSuffix(base.EscapedPath(), "/")
	return target.Scheme == base.Scheme && strings.EqualFold(target.Host, base.Host) && target.User == nil &&
		strings.HasPrefix(path+"/", root+"/") && !climbs(path)
}
