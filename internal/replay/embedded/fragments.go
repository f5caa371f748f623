package embedded

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	heredocStart = regexp.MustCompile(`<<[-~]?\s*["']?([A-Za-z_]\w*)`)
	// initLine matches a line that starts `kubeadm init` with a flag, and commandEnd what may follow a command.
	initLine   = regexp.MustCompile(`^\s*(sudo( +-\w+)* +)?(\S*/)?kubeadm +init +(--|\\\n)`)
	commandEnd = regexp.MustCompile(`(&&|\|\|?|; *then)\s*$`)
)

// fragments searches a text that no shell could parse, such as Terraform, a Vagrantfile or a Dockerfile, for the
// heredocs that those languages have too, and for lines that are a `kubeadm init`.
func (w *walker) fragments(p part) (found outcome) {
	lines, ends := p.lines(), map[string][]int{}
	for i, line := range lines {
		word := string(bytes.TrimRight(line.trimmed(), `",)`))
		ends[word] = append(ends[word], i)
	}
	for i := 0; i < len(lines); i++ {
		if initLine.Match(lines[i].data) {
			first := i
			for i+1 < len(lines) && bytes.HasSuffix(lines[i].data, []byte("\\\n")) {
				i++
			}
			command := p.inner(withoutBraced(joined(lines[first:i+1])).replace(commandEnd, func(*text, text) {}), "")
			if s, file := parseShell(command.text); file != nil && w.afford(command) {
				found.add(w.parsedScript(command, s, file))
			}
			continue
		}
		match := heredocStart.FindSubmatch(lines[i].data)
		if match == nil || !lines[i].isCode() {
			continue
		}
		candidates := ends[string(match[1])]
		next, _ := slices.BinarySearch(candidates, i+1)
		if next == len(candidates) {
			continue
		}
		inner := p.inner(joined(lines[i+1:candidates[next]]).dedented(), "")
		inner.partial, inner.guessed = true, true
		found.add(w.visit(inner))
		i = candidates[next]
	}
	return found
}

func joined(lines []text) (all text) {
	for _, line := range lines {
		all.append(line)
	}
	return all
}

// initLines returns the start and the end of each line that is a `kubeadm init`.
func initLines(data []byte) (spans [][2]int) {
	if !bytes.Contains(data, []byte("kubeadm init")) {
		return nil
	}
	at := 0
	for line := range bytes.Lines(data) {
		if len(spans) < maxDocuments && bytes.Contains(line, []byte("kubeadm")) && initLine.Match(line) {
			spans = append(spans, [2]int{at, at + len(line)})
		}
		at += len(line)
	}
	return spans
}
