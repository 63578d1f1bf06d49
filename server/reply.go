package server

import (
	"io"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/server/export"
)

// reply is for a handler that chooses its status, or writes its own JSON. T is what that JSON holds.
type reply[T any] struct {
	status int // 0 for the route's usual one
	value  *T
	write  func([]byte) ([]byte, error) // appends JSON, in place of value
	stream func(io.Writer) error        // likewise, for JSON that is too large to gather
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
	if r.stream != nil {
		export.Stream(c, fiber.MIMEApplicationJSON, "", r.stream)
		return nil
	}
	response := c.Response()
	body, err := r.write(response.SwapBody(nil)[:0]) // in the connection's own buffer
	if err == nil {
		response.Header.SetContentType(fiber.MIMEApplicationJSON)
		response.SwapBody(append(body, '\n'))
	}
	return err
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

// streamOf writes records as a JSON list, and decodes one at a time. There must be at least one.
func streamOf(records []record.Record) func(io.Writer) error {
	return func(out io.Writer) error {
		text := []byte{'['}
		for _, stored := range records {
			evaluation, err := stored.Evaluation()
			if err != nil {
				return err
			}
			if text, err = evaluation.AppendJSON(text); err != nil {
				return err
			}
			if _, err := out.Write(text); err != nil {
				return err
			}
			text = append(text[:0], ',')
		}
		_, err := io.WriteString(out, "]\n")
		return err
	}
}

// listOf writes evaluations as a JSON list.
func listOf(evaluations []*score.Evaluation) func([]byte) ([]byte, error) {
	return func(text []byte) (_ []byte, err error) {
		size := 0
		for _, evaluation := range evaluations {
			size += evaluation.UsualSize()
		}
		text = append(slices.Grow(text, size), '[')
		for i, evaluation := range evaluations {
			if i > 0 {
				text = append(text, ',')
			}
			if text, err = evaluation.AppendJSON(text); err != nil {
				return nil, err
			}
		}
		return append(text, ']'), nil
	}
}
