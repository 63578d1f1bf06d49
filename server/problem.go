package server

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/server/problem"
)

func (s *Server) sendProblem(c *fiber.Ctx, err error) error {
	if refusal, ok := errors.AsType[*fiber.Error](err); ok {
		err = problem.New(refusal.Code, refusal.Message)
		if refusal.Code == fiber.StatusRequestEntityTooLarge {
			err = problem.New(refusal.Code, fmt.Sprintf(
				"the body is larger than the limit of %d MiB, or of %d KiB without a valid key; "+
					"an admin's list may have %d MiB",
				MaxBodyBytes>>20, smallBodyBytes>>10, lists.MaxFileBytes>>20))
		}
		if refusal.Code == fiber.StatusRequestHeaderFieldsTooLarge {
			err = problem.New(refusal.Code, fmt.Sprintf("the headers are over the limit of %d KiB", maxHeaderBytes>>10))
		}
	}
	document := problem.Of(err)
	if document.RequestID = c.GetRespHeader(fiber.HeaderXRequestID); document.RequestID == "" {
		document.RequestID = requestID(c) // refused before any handler
		c.Set(fiber.HeaderXRequestID, document.RequestID)
	}
	switch document.Status {
	case fiber.StatusInternalServerError:
		// The route, not the path, which may hold a company's identifier.
		s.log.Error("a request failed", "method", c.Method(), "route", c.Route().Path, "request_id", document.RequestID,
			"error", err)
	case fiber.StatusUnauthorized:
		c.Set(fiber.HeaderWWWAuthenticate, "Bearer")
	case fiber.StatusTooManyRequests, fiber.StatusServiceUnavailable:
		c.Set(fiber.HeaderRetryAfter, strconv.Itoa(int(math.Ceil(max(document.RetryAfter, time.Second).Seconds()))))
	}
	return sendJSON(c.Status(document.Status), problem.MediaType, document)
}
