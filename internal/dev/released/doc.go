// Package released tests that what users of the last release rely on still works: its commands, flags, exit statuses,
// rule ids, JSON fields, exported Go names and output folders. It has no code of its own.
//
// The files in testdata were recorded from commit 2f000ef. Today's build may add to them, but may not lose a line.
// After a release, record them again from its binary and its source, both given as absolute paths:
//
//	go test ./internal/dev/released -record-binary BINARY -record-source FOLDER
package released
