package gitrepo

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// releaseOnSignal has the signals on which git removes its own locks remove these, and then end the process as they
// would have. It returns the function that undoes this.
func (l *locks) releaseOnSignal() (stop func()) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	stopped := make(chan struct{})
	go func() {
		received, ok := <-signals
		if !ok {
			close(stopped)
			return
		}
		// The mutex is never given back, so nothing is locked or renamed from here on.
		l.mutex.Lock()
		l.remove()
		signal.Reset(received)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
			time.Sleep(time.Second)
		}
		os.Exit(128 + int(received.(syscall.Signal))) // Windows cannot send these signals
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		<-stopped
	}
}
