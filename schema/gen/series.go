package main

import "fmt"

// series holds the value of one thing, such as a flag, in each minor that has it, oldest first.
type series[T any] []at[T]

type at[T any] struct {
	minor int
	value T
}

// span is a range of minors, both ends included. An end of 0 is open.
type span struct{ since, until int }

func (s series[T]) last() T { return s[len(s)-1].value }

func (s series[T]) span() span { return span{s[0].minor, s[len(s)-1].minor} }

// unbroken returns the span of a series. It fails if the thing was removed and came back, since a span has no gaps.
func (s series[T]) unbroken(name string) span {
	life := s.span()
	if life.until-life.since+1 != len(s) {
		reason := fmt.Sprintf("%s is missing from a minor between 1.%d and 1.%d", name, life.since, life.until)
		panic(upstreamError(reason))
	}
	return life
}

// inside returns s with each end that it shares with outer left open.
func (s span) inside(outer span) span {
	if s.since == outer.since {
		s.since = 0
	}
	if s.until == outer.until {
		s.until = 0
	}
	return s
}

// transpose turns a table per minor into a series per name.
func transpose[M ~map[string]T, T any](tables series[M]) map[string]series[T] {
	byName := map[string]series[T]{}
	for _, table := range tables {
		for name, value := range table.value {
			byName[name] = append(byName[name], at[T]{table.minor, value})
		}
	}
	return byName
}

// pick takes one part of each minor's value.
func pick[A, B any](s series[A], part func(A) B) series[B] {
	parts := make(series[B], len(s))
	for i, entry := range s {
		parts[i] = at[B]{entry.minor, part(entry.value)}
	}
	return parts
}
