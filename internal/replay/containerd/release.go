// Package containerd does to its configuration what containerd does at start: it follows imports, migrates older
// versions, and lays the result over the defaults. It also notes each setting that does not arrive.
//
// [Read] takes files, and [Run] the tables that a spec gives. Both return a [Config], which the rules judge.
package containerd

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

var knowledge = sync.OnceValue(func() *tree.Node { return cuefile.Data("containerd.cue", nil) })

// The minors in which containerd changed how it reads its files.
const (
	// version3 brought another TOML parser, the migration, and a deep merge of imports.
	version3 = 200
	// version4 migrates each file by itself.
	version4 = 203
)

// Release is a release of containerd. The zero value is unknown.
type Release struct {
	// Minor is 100 * major + minor: 107 is 1.7.
	Minor int
	// Patch may be kube.AnyPatch.
	Patch int
}

var releaseText = regexp.MustCompile(`^v?([1-9])\.(\d{1,2})(?:\.(\d{1,4})(?:[-+~][\w.+~-]*)?)?$`)

// ParseRelease reads 2.1, 2.1.9, or a package's 1.7.24~ds1.
func ParseRelease(text string) (Release, bool) {
	match := releaseText.FindStringSubmatch(text)
	if match == nil {
		return Release{}, false
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	patch, err := strconv.Atoi(match[3])
	if err != nil {
		patch = kube.AnyPatch
	}
	return Release{100*major + minor, patch}, true
}

// Releases lists the minors that the tables know, oldest first.
func Releases() (all []Release) {
	for _, minor := range upstream.ContainerdMinors() {
		all = append(all, Release{minor, kube.AnyPatch})
	}
	return all
}

// Known reports whether the release is not the zero value.
func (r Release) Known() bool { return r.Minor != 0 }

// String gives 2.1.9, or 2.1 if the patch is open.
func (r Release) String() string {
	text := fmt.Sprintf("%d.%d", r.Minor/100, r.Minor%100)
	if r.Patch != kube.AnyPatch {
		text += "." + strconv.Itoa(r.Patch)
	}
	return text
}

// TooOld reports whether the release predates the tables. No kubelet that nodecfg knows can use it.
func (r Release) TooOld() bool { return r.Minor < upstream.ContainerdMinors()[0] }

// Newer reports whether the release is past the tables.
func (r Release) Newer() bool { return r.Minor > slices.Max(upstream.ContainerdMinors()) }

// ConfigVersion returns the newest `version` that the release reads.
func (r Release) ConfigVersion() int {
	version, _ := upstream.ContainerdDefaults(r.Minor, kube.Linux).Get("version").Int()
	return int(version)
}

// Supported lists the first release of each minor that containerd supports with a Kubernetes release.
func Supported(kubernetes kube.Version) []string {
	return from("supportedContainerd", kubernetes).Strings()
}

// LinuxDefault returns the release that a Linux machine gets if its spec names none.
func LinuxDefault(kubernetes kube.Version) string { return from("linuxContainerd", kubernetes).Str() }

// PackagedCNI returns where a family of distributions, such as debian, keeps its own CNI plugins, or "".
func PackagedCNI(family string) string { return knowledge().Get("packagedCNI", family).Str() }

// from returns the entry of a table that holds for a Kubernetes release.
func from(table string, kubernetes kube.Version) (entry *tree.Node) {
	for key, value := range knowledge().Get(table).All() {
		if minor, _ := strconv.Atoi(key); minor <= kubernetes.Table() || entry == nil {
			entry = value
		}
	}
	return entry
}
