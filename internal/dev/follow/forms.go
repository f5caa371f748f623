package follow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/fix/yamledit"
)

// form is one way in which helps are worded. read gets the codes that the words match, and may return nil.
type form struct {
	words *regexp.Regexp
	read  func(codes []string) step
}

func worded(pattern string, read func([]string) step) form {
	return form{regexp.MustCompile(pattern), read}
}

// forms are tried in order.
var forms = []form{
	worded(`^(set|add) §( and §)? (under|to) (the chart's )?§$`, func(c []string) step {
		return lines(c[len(c)-1], c[:len(c)-1]...)
	}),
	worded(`^add § to the API server's flag §$`, func(c []string) step {
		api, on, _ := strings.Cut(c[0], "=")
		return func(at place) []string { // kind has a key of its own for it
			inSpec := at.set("controlPlane.apiServer.extraArgs."+c[1], c[0])
			return append(inSpec, at.set("runtimeConfig", "{"+api+`: "`+on+`"}`)...)
		}
	}),
	worded(`^add § to the flag §$`, func(c []string) step {
		return func(at place) []string { return append(at.append(c[1], c[0]), at.set(c[1], c[0])...) }
	}),
	worded(`^set it to § under §$`, func(c []string) step {
		return func(at place) []string {
			return at.edit(func(t *yamledit.Text) (all []*yamledit.Text) {
				for _, home := range at.homes(t, c[1]) {
					all = append(all, t.Set(home.With(at.keysUnder("values")...), valueOf(c[0])))
				}
				return all
			})
		}
	}),
	worded(`^set § in § to §$`, func(c []string) step { return lines(c[1], c[0]+": "+c[2]) }),
	worded(`^set § to ([^§]*such as )?§$`, func(c []string) step { return lines("", c[0]+": "+c[1]) }),
	worded(`^add § (to|under) § under § and §$`, func(c []string) step {
		return both(appended(c[2]+"."+c[1], c[0]), appended(c[3]+"."+c[1], c[0]))
	}),
	worded(`^[^§]* § in place of §$`, func(c []string) step {
		if write := lines("", c[0]); write != nil {
			return both(write, func(at place) []string { return at.remove(c[1]) })
		}
		return nil
	}),
	worded(`^(set|add|write|put|use|start it with|this kind needs|it needs|[^§]*(such as|as in|:)) §( and §)?`,
		func(c []string) step { return lines("", c...) }),
	worded(`^(add|write) § or §`, func(c []string) step { return lines("", c[1]) }),
	worded(`^§$|^set the container's §$`, func(c []string) step { return lines("", c[0]) }),
	worded(`^turn on §$`, func(c []string) step { return lines("", c[0]+": true") }),
	worded(`^turn off §$`, func(c []string) step { return lines("", c[0]+": false") }),
	worded(`^add §( and §)?( to the list)?$`, func(c []string) step { return appended("", c...) }),
	worded(`^add § to §$`, func(c []string) step { return appended(c[1], c[0]) }),
	worded(`^list § under §$`, func(c []string) step { return appended(c[1], c[0]) }),
	worded(`^move it (under|to|to the top-level) §( to say so)?$`, func(c []string) step {
		return func(at place) []string { return at.move(c[0]) }
	}),
	worded(`^remove (it|it here|the (flag|line|key|option|entry|gate|setting))($|:)`, func([]string) step {
		return func(at place) []string { return at.remove("") }
	}),
	worded(`^remove (your own )?§( and §)?($|:| to get| from )`, func(c []string) step {
		var all []step
		for _, key := range c {
			all = append(all, func(at place) []string { return at.remove(key) })
		}
		return both(all...)
	}),
	worded(`^(did you mean|(write|use|choose)( one of)?) §((,| or) §)*($|[?,:]| for )`, values),
	worded(`^(write|use|choose|give|name|leave out)\b.*?(such as|as in|:) §( or §)?`, func(c []string) step {
		return values(c[max(len(c)-2, 0):])
	}),
}

func both(steps ...step) step {
	return func(at place) []string { return Advice{steps: steps}.from(at) }
}

// lines writes whole lines, such as `a: b`, below a path if there is one.
func lines(under string, written ...string) step {
	var all []step
	for _, text := range written {
		if !line.MatchString(text) {
			return nil
		}
		if item, isItem := strings.CutPrefix(text, "- "); isItem {
			return appended(under, "{"+item+"}")
		}
		key, value, isYAML := strings.Cut(text, ": ")
		if !isYAML {
			key, value, _ = strings.Cut(text, " = ")
		}
		all = append(all, func(at place) []string { return at.set(strings.TrimPrefix(under+"."+key, "."), value) })
	}
	return both(all...)
}

func appended(list string, items ...string) step {
	var all []step
	for _, item := range items {
		all = append(all, func(at place) []string { return at.append(list, item) })
	}
	return both(all...)
}

// values writes any one of several in place of what the finding marks.
func values(options []string) step {
	return func(at place) (texts []string) {
		for _, option := range options {
			texts = slices.Concat(texts, at.replace(option))
		}
		return texts
	}
}
