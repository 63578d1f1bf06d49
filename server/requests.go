package server

import (
	"crypto/rand"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/assay-engine/assay/engine/score"
)

func newRequestHistogram() *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "assay_http_request_duration_seconds",
		Help:    "Requests that this process answered.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
	}, []string{"method", "route", "status"})
}

var saneRequestID = regexp.MustCompile(`^[\w.:=/+-]{1,128}$`)

// requestID keeps the caller's, so that a request can be followed through proxies.
func requestID(c *fiber.Ctx) string {
	if id := c.Get(fiber.HeaderXRequestID); id != "" && saneRequestID.MatchString(id) {
		return strings.Clone(id)
	}
	return rand.Text()
}

// record gives a request its id, and counts and logs it by its route: a path may hold a company's identifier.
func (s *Server) record(c *fiber.Ctx) error {
	started, id := time.Now(), requestID(c)
	c.Set(fiber.HeaderXRequestID, id)
	own := c.Route()
	if err := c.Next(); err != nil {
		if err := s.sendProblem(c, err); err != nil {
			return err
		}
	}
	route, status, took := c.Route().Path, c.Response().StatusCode(), time.Since(started)
	if c.Route() == own {
		route = "none"
	}
	method := c.Route().Method
	s.requests.WithLabelValues(method, route, strconv.Itoa(status)).Observe(took.Seconds())
	if ctx, level := c.UserContext(), levelOf(method, route); s.log.Enabled(ctx, level) {
		s.log.Log(ctx, level, "request", "method", method, "route", route, "status", status, "duration_ms",
			score.Milliseconds(took), "request_id", id)
	}
	return nil
}

// levelOf keeps what machines call all day out of the usual log.
func levelOf(method, route string) slog.Level {
	if strings.HasPrefix(route, "/admin/") || strings.HasPrefix(route, "/console") && method != fiber.MethodGet {
		return slog.LevelInfo
	}
	return slog.LevelDebug
}
