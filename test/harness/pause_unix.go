//go:build unix

package harness

import "syscall"

// Pause freezes the process with SIGSTOP.
func (p *Process) Pause() error { return p.running.Signal(syscall.SIGSTOP) }

// Resume wakes a paused process.
func (p *Process) Resume() error { return p.running.Signal(syscall.SIGCONT) }
