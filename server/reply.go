package server

import (
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"
)

// reply is for a handler that chooses its status, or has its JSON ready. T is what that JSON holds.
type reply[T any] struct {
	status int // 0 for the route's usual one
	value  *T
	json   []byte           // sent in place of value
	list   []jsontext.Value // or these, as a list
}

// sender is a reply that sends itself: a [reply], or for what is not JSON a [stream].
type sender interface {
	send(*fiber.Ctx) error
}

func (r reply[T]) schema() reflect.Type { return reflect.TypeFor[T]() }

func (r reply[T]) send(c *fiber.Ctx) error {
	if r.status != 0 {
		c.Status(r.status)
	}
	if r.value != nil {
		return sendJSON(c, fiber.MIMEApplicationJSON, r.value)
	}
	response := c.Response()
	response.Header.SetContentType(fiber.MIMEApplicationJSON)
	if r.json == nil {
		response.SwapBody(append(appendList(response.SwapBody(nil)[:0], r.list), '\n')) // in the connection's own buffer
		return nil
	}
	return c.Send(r.json)
}

// created answers 201 if the value is new, and 200 if it was there already.
func created[T any](value *T, isNew bool, err error) (reply[T], error) {
	if isNew {
		return reply[T]{status: fiber.StatusCreated, value: value}, err
	}
	return reply[T]{status: fiber.StatusOK, value: value}, err
}

func send(c *fiber.Ctx, out any) error {
	switch out := out.(type) {
	case none:
		return nil
	case sender:
		return out.send(c)
	}
	return sendJSON(c, fiber.MIMEApplicationJSON, out)
}

func sendJSON(c *fiber.Ctx, mediaType string, value any) error {
	body, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	c.Response().Header.SetContentType(mediaType)
	return c.Send(append(body, '\n'))
}

// appendList joins values that are JSON already, which spares checking them again.
func appendList(text []byte, values []jsontext.Value) []byte {
	size := len("[]\n")
	for _, value := range values {
		size += len(value) + 1
	}
	text = append(slices.Grow(text, size), '[')
	for i, value := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, value...)
	}
	return append(text, ']')
}
