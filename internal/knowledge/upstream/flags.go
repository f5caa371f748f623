package upstream

import "github.com/nodecfg/nodecfg/internal/data/kube"

// Flag is a command-line flag. Type, Field and OS are those of the last minor that has it, and are empty
// for a flag that was removed before kube.OldestMinor.
type Flag struct {
	// Name has no leading dashes. Every component also takes _ in place of -.
	Name string
	Span kube.Span
	// Type is the name that --help gives, such as bool, int32, duration, stringSlice or mapStringBool.
	Type string
	// Field is the KubeletConfiguration field that a kubelet flag sets, such as authentication.anonymous.enabled.
	Field string
	// FieldSince is the first known minor that has Field. Before it, the setting is a flag alone.
	FieldSince int
	// OS is set if only that build has the flag.
	OS kube.OS
	// DeprecatedSince is the first known minor from which the component calls the flag deprecated, or 0.
	// The kubelet says so of most flags that have a Field.
	DeprecatedSince int
	history         timeline
}

// TypeAt returns the flag's type in one minor, or "" if the minor lacks the flag. A few types have changed:
// the control plane's --feature-gates gained a component prefix.
func (f Flag) TypeAt(minor int) string { return f.history.at(minor).Get("type").Str() }

func newFlag(name string, history timeline) Flag {
	latest := history.latest()
	return Flag{
		Name:            name,
		Span:            history.span(),
		Type:            latest.Get("type").Str(),
		Field:           latest.Get("field").Str(),
		FieldSince:      history.setSince("field"),
		OS:              kube.OS(latest.Get("os").Str()),
		DeprecatedSince: history.setSince("deprecated"),
		history:         history,
	}
}

var flags = func() map[string]func() map[string]Flag {
	tables := map[string]func() map[string]Flag{}
	components := []string{"kubelet", "kube-proxy", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}
	for _, component := range components {
		tables[component] = table(file("flags-"+component), newFlag, "flags", component)
	}
	return tables
}()

// Flags returns the flags, removed ones included, of kubelet, kube-proxy, kube-apiserver, kube-controller-manager
// or kube-scheduler. It returns nil for any other component.
func Flags(component string) map[string]Flag {
	if read := flags[component]; read != nil {
		return read()
	}
	return nil
}

// FlagsExact reports whether a flag that Flags lacks for this minor is sure to be rejected.
func FlagsExact(component string, minor int) bool {
	return flags[component] != nil && minor >= kube.OldestMinor && minor <= kube.NewestMinor
}
