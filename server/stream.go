package server

import (
	"context"
	"io"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/server/export"
)

// stream is a reply that is not JSON, or is too large to hold. A route's reply type embeds it, with a tag that
// gives its media types to the OpenAPI document:
//
//	type backupReply struct {
//		stream `media:"application/zstd"`
//	}
type stream struct {
	mediaType string
	filename  string // if set, a browser saves the reply
	write     func(io.Writer) error
}

// newStream makes a reply that write produces after the handler has returned and the status has been sent, so
// check all that can be checked before. If write fails, the connection is cut short of the body's last chunk,
// which every HTTP client reports. Its context ends when shutdown begins.
func (s *Server) newStream(mediaType, filename string, write func(context.Context, io.Writer) error) stream {
	return stream{mediaType, filename, func(out io.Writer) error {
		err := write(s.stopping, out)
		if err != nil {
			s.log.Warn("a streamed reply was cut short", "media_type", mediaType, "error", err)
		}
		return err
	}}
}

func (r stream) send(c *fiber.Ctx) error {
	export.Stream(c, r.mediaType, r.filename, r.write)
	return nil
}
