package worker

import (
	"fmt"
	"os"
	"syscall"
)

// capMemory has the system refuse this process more than a number of bytes beyond what it has. It limits the address
// space, since RLIMIT_DATA does not notice when Go turns a reservation into memory.
func capMemory(more uint64) {
	var pages uint64
	var limit syscall.Rlimit
	status, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(status), &pages); err == nil && syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil {
		limit.Cur = min(limit.Cur, pages*uint64(os.Getpagesize())+more)
		_ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit)
	}
}
