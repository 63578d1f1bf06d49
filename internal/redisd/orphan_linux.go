package redisd

import (
	"os/exec"
	"syscall"
)

// startTied starts a command that the kernel kills when the calling thread ends.
// It is SIGKILL because a server busy with a script puts off SIGTERM.
func startTied(cmd *exec.Cmd) (untie func(), err error) {
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	return func() {}, cmd.Start()
}
