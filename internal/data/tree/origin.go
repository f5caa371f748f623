package tree

import (
	"fmt"
	"strconv"
)

// Span is a stretch of one line. Line and Column count from 1; Column and Width count Unicode code points.
type Span struct {
	Line, Column, Width int32
}

// Origin says where a value came from: a place in a file, or a named default or derivation.
type Origin struct {
	File string
	// Path is the value's place in its document, such as pools.numa.taints[0].
	Path string
	// Value covers a scalar, quotes included, or the start of a list or map. Key covers its key, if it has one.
	Value, Key Span
	// Plain is the source text of a scalar that was written without quotes.
	Plain string

	// Reason names a default or a derivation. It is empty for a value that stands in a file.
	Reason string
	// Cause is the written value that a derivation stems from.
	Cause *Origin
}

// Default returns the origin of a value that nobody wrote, such as "the kubelet's default".
func Default(reason string) *Origin { return &Origin{Reason: reason} }

// Derived returns the origin of a value that was computed from cause.
func Derived(reason string, cause *Origin) *Origin { return &Origin{Reason: reason, Cause: cause} }

// Written returns the place in a file that the value stands at or stems from, or nil.
func (o *Origin) Written() *Origin {
	for o != nil && o.File == "" {
		o = o.Cause
	}
	return o
}

// InFile reports whether the value itself stands in a file.
func (o *Origin) InFile() bool { return o != nil && o.File != "" }

// String gives file:line, or the reason.
func (o *Origin) String() string {
	switch {
	case o == nil:
		return ""
	case o.InFile():
		return fmt.Sprintf("%s:%d", o.File, o.Value.Line)
	case o.Written() != nil:
		return fmt.Sprintf("%s (%s)", o.Reason, o.Written())
	}
	return o.Reason
}

// KeyPath extends an Origin.Path by a map key.
func KeyPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// IndexPath extends an Origin.Path by a list index.
func IndexPath(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }
