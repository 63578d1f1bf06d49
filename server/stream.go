package server

import (
	"bufio"
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"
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
	c.Response().Header.SetContentType(r.mediaType)
	if r.filename != "" {
		c.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": r.filename}))
	}
	c.Response().ImmediateHeaderFlush = true
	c.Response().SetBodyStream(
		&streamBody{produce: r.write, conn: c.Context().Conn(), patience: c.App().Config().WriteTimeout}, -1,
	)
	return nil
}

// streamBody is a fasthttp.BodyWriterTo. It renews the write deadline as it goes, so that only a reader that
// has stalled is cut off.
type streamBody struct {
	produce  func(io.Writer) error
	conn     net.Conn
	patience time.Duration
	chunks   io.Writer
}

func (*streamBody) SupportsBodyWriteTo() bool { return true }
func (*streamBody) Read([]byte) (int, error)  { return 0, errors.ErrUnsupported }

func (b *streamBody) WriteTo(chunks io.Writer) (int64, error) {
	b.chunks = chunks
	buffered := bufio.NewWriterSize(b, 32<<10)
	return 0, errors.Join(b.produce(buffered), buffered.Flush(), b.renew())
}

func (b *streamBody) Write(data []byte) (int, error) {
	if err := b.renew(); err != nil {
		return 0, err
	}
	return b.chunks.Write(data)
}

func (b *streamBody) renew() error { return b.conn.SetWriteDeadline(time.Now().Add(b.patience)) }
