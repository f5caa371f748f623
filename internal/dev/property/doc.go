// Package property holds seeded tests of what must be true of every spec. It has no code of its own.
package property
