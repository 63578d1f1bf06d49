package servertest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"
)

// largestChecked keeps the tests of size limits quick.
const largestChecked = 1 << 20

// described is the OpenAPI document, which every server of one test binary has in common.
var described struct {
	sync.Mutex
	document *openapi3.T
}

// Document gives the server's OpenAPI document, checked, and made strict: it allows no field that it does not name.
func (c Caller) Document() *openapi3.T {
	c.T.Helper()
	described.Lock()
	defer described.Unlock()
	if described.document == nil {
		document, err := loadDocument(c.URL)
		Check(c.T, err)
		described.document = document
	}
	return described.document
}

var emptySchema = regexp.MustCompile(`(": )\{\}`)

func loadDocument(url string) (*openapi3.T, error) {
	response, err := http.Get(url + "/openapi.json")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("GET /openapi.json answered %s", response.Status), err)
	}
	// To OpenAPI 3.0.3 the empty schema takes any value, but this validator wants to be told so of null.
	text = emptySchema.ReplaceAll(text, []byte(`$1{"nullable": true}`))
	document, err := openapi3.NewLoader().LoadFromData(text)
	if err != nil {
		return nil, err
	}
	for _, schema := range document.Components.Schemas {
		for _, property := range schema.Value.Properties {
			// Likewise where it has only a description.
			property.Value.Nullable = property.Value.Nullable || property.Value.Type == nil && property.Value.AllOf == nil
		}
		if others := &schema.Value.AdditionalProperties; schema.Value.Type.Is("object") && others.Schema == nil {
			others.Has = new(false)
		}
	}
	return document, document.Validate(context.Background())
}

// Conform gives the way in which a reply differs from what the OpenAPI document promises for a request.
func (c Caller) Conform(method, path string, reply Reply) error {
	operation := findOperation(c.Document(), method, path)
	if operation == nil {
		if strings.HasPrefix(path, "/console") || reply.Status >= http.StatusMultipleChoices || method == http.MethodHead {
			return nil
		}
		return errors.New("there is no such route")
	}
	response := operation.Responses.Status(reply.Status)
	if reply.Status >= http.StatusBadRequest && response == nil {
		response = operation.Responses.Default()
	}
	if response == nil {
		return fmt.Errorf("the route has no status %d", reply.Status)
	}
	if len(response.Value.Content) == 0 && len(reply.Body) == 0 {
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	media := response.Value.Content.Get(mediaType)
	if media == nil {
		return fmt.Errorf("the status %d has no media type %q", reply.Status, mediaType)
	}
	if media.Schema.Value.Type.Is("string") || len(reply.Body) > largestChecked {
		return nil
	}
	var value any
	if err := json.Unmarshal(reply.Body, &value); err != nil {
		return err
	}
	return media.Schema.Value.VisitJSON(value, openapi3.VisitAsResponse())
}

// findOperation prefers the path with the fewest parameters.
func findOperation(document *openapi3.T, method, path string) (found *openapi3.Operation) {
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	fewest := len(segments)
	for template, item := range document.Paths.Map() {
		parameters := strings.Count(template, "{")
		if operation := item.Operations()[method]; operation != nil && parameters < fewest &&
			fits(strings.Split(template, "/"), segments) {
			found, fewest = operation, parameters
		}
	}
	return found
}

func fits(template, segments []string) bool {
	return slices.EqualFunc(template, segments, func(wanted, segment string) bool {
		return wanted == segment || strings.HasPrefix(wanted, "{")
	})
}
