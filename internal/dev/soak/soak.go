// Package soak sizes the tests that repeat one check on many inputs. A plain `go test` runs a few rounds of each, so
// that it stays quick. With NODECFG_SOAK=1, which .ci/run sets, it runs them all.
package soak

import "os"

// Enabled reports whether the long runs are on. Call it inside a test, so that Go's test cache sees the variable.
func Enabled() bool { return os.Getenv("NODECFG_SOAK") == "1" }

// Rounds returns full if the long runs are on, and quick otherwise.
func Rounds(quick, full int) int {
	if Enabled() {
		return full
	}
	return quick
}
