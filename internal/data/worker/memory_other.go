//go:build !linux && !windows

package worker

// capMemory does nothing, because macOS enforces no limit on a process's memory. The worker's own watch remains.
func capMemory(uint64) {}
