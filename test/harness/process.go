package harness

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// Process is a server or a simulator. It keeps its address across restarts.
// Only URL and Log may be used by several goroutines at once.
type Process struct {
	// URL is where it listens, such as http://127.0.0.1:21000.
	URL string

	binary    Binary
	env, args []string
	readyPath string
	log       tail

	running *os.Process
	exited  chan struct{}
	// exit is set once exited is closed.
	exit error
}

func launch(ctx context.Context, p *Process) (*Process, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	p.URL, p.args = "http://"+address, append(p.args, "--listen", address)
	if err := p.Restart(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// freeAddress picks a port below those that systems hand out by themselves, so
// that no other socket is given it while its process is down.
func freeAddress() (address string, err error) {
	for range 100 {
		address = fmt.Sprint("127.0.0.1:", 10000+rand.IntN(22000))
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", err
}

// Restart kills the process if it runs, starts it again and waits until it is ready.
func (p *Process) Restart(ctx context.Context) error {
	p.Kill()
	command := p.binary.command(context.WithoutCancel(ctx), p.env, p.args)
	command.Stdout, command.Stderr, command.SysProcAttr = &p.log, &p.log, dieWithParent()
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// Linux takes the starting thread for the parent, so it must outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			p.exit = command.Wait()
			close(exited)
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	p.running, p.exited = command.Process, exited
	if err := p.awaitReady(ctx); err != nil {
		p.Kill()
		return fmt.Errorf("unavez %s did not start: %w\n%s", p.args[0], err, p.Log())
	}
	return nil
}

func (p *Process) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+p.readyPath, nil)
	if err != nil {
		return err
	}
	for transport := (&http.Transport{DisableKeepAlives: true}); ; {
		if response, err := transport.RoundTrip(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-p.exited:
			return fmt.Errorf("it ended: %w", p.exit)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// PID is the id of the latest process.
func (p *Process) PID() int { return p.running.Pid }

// Running reports whether the process is alive, paused or not.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.running != nil
	}
}

// Kill ends the process with SIGKILL, if it runs, and waits until it is gone.
func (p *Process) Kill() {
	if p.Running() {
		_ = p.running.Kill() // it fails only if the process has just ended
		<-p.exited
	}
}

// Stop sends SIGTERM and waits for the end. It fails unless the exit status is 0.
func (p *Process) Stop() error {
	if err := p.running.Signal(syscall.SIGTERM); err != nil {
		p.Kill()
		return err
	}
	<-p.exited
	return p.exit
}

// Log returns the end of what the process has printed, over all its restarts.
func (p *Process) Log() string {
	p.log.Lock()
	defer p.log.Unlock()
	return string(p.log.text)
}

// tail keeps at least the last tailSize bytes written to it.
type tail struct {
	sync.Mutex
	text []byte
}

const tailSize = 64 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	if t.text = append(t.text, data...); len(t.text) > 2*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-tailSize:]...)
	}
	return len(data), nil
}
