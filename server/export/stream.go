package export

import (
	"bufio"
	"errors"
	"io"
	"mime"
	"net"
	"time"

	"github.com/gofiber/fiber/v2"
)

// Stream has write produce the reply after the handler has returned. If it fails, the connection is cut short of
// the body's last chunk. With a filename, a browser saves the reply.
func Stream(c *fiber.Ctx, mediaType, filename string, write func(io.Writer) error) {
	c.Response().Header.SetContentType(mediaType)
	if filename != "" {
		disposition := mime.FormatMediaType("attachment", map[string]string{"filename": filename})
		c.Set(fiber.HeaderContentDisposition, disposition)
	}
	c.Response().ImmediateHeaderFlush = true
	body := &streamBody{produce: write, conn: c.Context().Conn(), patience: c.App().Config().WriteTimeout}
	c.Response().SetBodyStream(body, -1)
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
