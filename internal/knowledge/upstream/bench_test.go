package upstream

import "testing"

// BenchmarkRead times what the first use of each file adds to a run.
func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"gates", "defaults", "names", "flags-kubelet"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				file(name)()
			}
		})
	}
}
