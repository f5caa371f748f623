// Package kube names the Kubernetes releases and operating systems that nodecfg knows.
package kube

import (
	"fmt"
	"regexp"
	"strconv"
)

// The minors that the generated tables cover.
const (
	OldestMinor = 26
	NewestMinor = 37
)

// OS is a node's operating system. The empty OS is unknown.
type OS string

// The operating systems.
const (
	Linux   OS = "linux"
	Windows OS = "windows"
)

// Version is a Kubernetes 1.x release. The zero Version is unknown.
type Version struct {
	Minor int
	// Patch is AnyPatch when only the minor is known.
	Patch int
	// Suffix is a pre-release or build tag, with its leading - or +.
	Suffix string
}

// AnyPatch stands for the latest patch release of a minor.
const AnyPatch = 999

var versionPattern = regexp.MustCompile(`^v?1\.([1-9]\d{0,2})(?:\.(0|[1-9]\d{0,1})([-+][0-9A-Za-z.+_-]+)?)?$`)

// ParseVersion reads 1.34.3, v1.34.3, v1.35.0-rc.1 or 1.34.
func ParseVersion(text string) (Version, bool) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return Version{}, false
	}
	version := Version{Patch: AnyPatch, Suffix: match[3]}
	version.Minor, _ = strconv.Atoi(match[1])
	if match[2] != "" {
		version.Patch, _ = strconv.Atoi(match[2])
	}
	return version, true
}

// Known reports whether the version was given at all.
func (v Version) Known() bool { return v.Minor != 0 }

// Table returns the minor whose tables stand in for this version: the nearest one that nodecfg knows.
func (v Version) Table() int {
	if !v.Known() {
		return NewestMinor
	}
	return min(max(v.Minor, OldestMinor), NewestMinor)
}

// Newer reports whether the version came after the tables.
func (v Version) Newer() bool { return v.Minor > NewestMinor }

// String gives 1.34.3, or 1.34 without a patch number.
func (v Version) String() string {
	if v.Patch == AnyPatch {
		return fmt.Sprintf("1.%d", v.Minor)
	}
	return fmt.Sprintf("1.%d.%d%s", v.Minor, v.Patch, v.Suffix)
}

// Release returns a version that has a patch number. If only the minor is known, the number is higher than that
// of any real release, so the version counts as the minor's latest.
func (v Version) Release() Version {
	if v.Patch == AnyPatch {
		v.Patch = 99
	}
	return v
}

// Tag gives v1.34.3.
func (v Version) Tag() string { return "v" + v.String() }

// Span is a range of minors, both ends included. An end of 0 is open.
type Span struct {
	Since, Until int
}

// Has reports whether the minor is in the range.
func (s Span) Has(minor int) bool { return minor >= s.Since && (s.Until == 0 || minor <= s.Until) }
