package spec

import "github.com/nodecfg/nodecfg/internal/spec/secret"

// HoldsSecret reports whether a text is one that a spec refuses as a credential, whatever its key.
func HoldsSecret(text string) bool {
	what, _ := secret.InText(text)
	return what != ""
}

// IsDeviceName reports whether Windows keeps a name for a device, so that no folder can have it.
func IsDeviceName(name string) bool { return deviceName.MatchString(name) }
