package cli

import (
	"bufio"
	"io"
	"sync"
	"time"
)

const logDelay = 20 * time.Millisecond

// logBuffer gathers the lines of a moment into one write. A write for each
// request would cost a tenth of the request.
type logBuffer struct {
	mu  sync.Mutex
	out io.Writer
	buf *bufio.Writer
}

func newLogBuffer(out io.Writer) *logBuffer {
	return &logBuffer{out: out, buf: bufio.NewWriterSize(out, 64<<10)}
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(line) > l.buf.Available() {
		l.flushLocked()
	}
	if l.buf.Buffered() == 0 {
		time.AfterFunc(logDelay, l.flush)
	}
	return l.buf.Write(line)
}

func (l *logBuffer) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flushLocked()
}

func (l *logBuffer) flushLocked() {
	_ = l.buf.Flush()
	l.buf.Reset(l.out) // forgets a failure, such as a full disk, so that logging resumes
}
