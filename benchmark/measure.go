//go:build linux

package main

import (
	"cmp"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// cost is what some commands took: the sum of their times, and the peak of their memory.
type cost struct {
	time, cpu time.Duration
	megabytes int64
}

func (c cost) String() string {
	if c.time < time.Second {
		return fmt.Sprintf("%.0f ms", c.time.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", c.time.Seconds())
}

func (c cost) plus(other cost) cost {
	return cost{c.time + other.time, c.cpu + other.cpu, max(c.megabytes, other.megabytes)}
}

func (c cost) over(other cost) float64 { return c.time.Seconds() / other.time.Seconds() }

// attempt runs a command that may fail.
func attempt(dir string, command ...string) (cost, string, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	start := time.Now()
	output, err := cmd.CombinedOutput()
	elapsed := time.Since(start)
	if cmd.ProcessState == nil {
		log.Fatal(err)
	}
	state := cmd.ProcessState
	return cost{elapsed, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss / 1024},
		string(output), err
}

func run(dir string, command ...string) cost {
	spent, output, err := attempt(dir, command...)
	if err != nil {
		log.Fatalf("%v: %v\n%.2000s", command, err, output)
	}
	return spent
}

// race runs the sides in turn, so that other load on the machine slows them all alike, and returns each one's median.
func race(rounds int, sides ...func() cost) []cost {
	samples := make([][]cost, len(sides))
	for range rounds {
		for i, side := range sides {
			syscall.Sync() // Otherwise one side would pay for flushing the other's files to disk.
			samples[i] = append(samples[i], side())
		}
	}
	medians := make([]cost, len(sides))
	for i := range sides {
		medians[i] = median(samples[i])
	}
	return medians
}

func median(samples []cost) cost {
	slices.SortFunc(samples, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
	return samples[len(samples)/2]
}
