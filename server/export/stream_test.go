package export

import (
	"io"
	"net"
	"testing"
	"time"
)

func TestAStreamOutlastsTheWriteTimeout(t *testing.T) {
	conn, reader := net.Pipe()
	t.Cleanup(func() { _ = conn.Close() })
	go func() { _, _ = io.Copy(io.Discard, reader) }()
	body := streamBody{conn: conn, patience: time.Minute, produce: func(out io.Writer) error {
		for range 3 {
			_ = conn.SetWriteDeadline(time.Now().Add(-time.Second))
			if _, err := out.Write(make([]byte, 100<<10)); err != nil {
				return err
			}
		}
		return nil
	}}
	if _, err := body.WriteTo(conn); err != nil {
		t.Error(err)
	}
}
