package containerd

import (
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// The types of the built-in runtimes, on Linux and on Windows.
const (
	Runc   = "io.containerd.runc.v2"
	Runhcs = "io.containerd.runhcs.v1"
)

// Runtimes returns the name of the default runtime, and the runtimes by name, once the CRI plugin has folded in the two
// tables that containerd 1 has beside `runtimes`.
func (c *Config) Runtimes() (defaultName, runtimes *tree.Node) {
	defaultName, runtimes = c.Get("$cri.containerd.default_runtime_name"), c.Get("$cri.containerd.runtimes")
	if runtimes.Is(tree.Unknown) {
		return defaultName, runtimes
	}
	if old := c.Get("$cri.containerd.untrusted_workload_runtime"); old.Get("runtime_type").Str() != "" {
		runtimes = runtimes.With("untrusted", old)
	}
	if old := c.Get("$cri.containerd.default_runtime"); old.Get("runtime_type").Str() != "" {
		defaultName, runtimes = tree.NewString("default", old.Origin), runtimes.With("default", old)
	}
	return defaultName, runtimes
}

// Options returns the options of a runtime of the type [Runc], under runc's own spelling. It is nil for any other.
func (c *Config) Options(runtime string) *tree.Node { return c.options[runtime] }

// readOptions decodes runc's options, which containerd itself does only when it starts a pod.
func (c *Config) readOptions() {
	c.options = map[string]*tree.Node{}
	_, runtimes := c.Runtimes()
	table, _ := c.Release.Place(Path("$cri.containerd.runtimes"), nil)
	for name, runtime := range runtimes.All() {
		if runtime.Get("runtime_type").Str() != Runc {
			continue
		}
		options := runtime.Get("options")
		written := options.Rewrite(func(_ string, value *tree.Node) *tree.Node {
			if value.Origin.Written() == nil && isZero(value) {
				return nil
			}
			return value
		})
		types := upstream.ContainerdTypes(c.Release.Minor).Get("runc")
		decoded := c.decode(types, extend(table, name, "options"), written, nil)
		c.options[name] = tree.Merge(tree.NewMap(runtime.Origin), decoded)
	}
}
