package published

import (
	"math"
	"time"
)

// Text. A spec also takes 8080 for "8080", and true for "true".
#Text: string | number | bool

// A boolean, which may stand in quotes.
#Boolean: bool | "true" | "false"

// A number, which may stand in quotes.
#Number: number | =~#"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"#

_#Whole:       math.MultipleOf(1)
_#QuotedWhole: =~#"^-?(0|[1-9][0-9]*)(\.0+)?$"#

// A Go duration, such as 1m30s.
#Duration: time.Duration | 0

// A resource quantity, such as 500Mi.
#Quantity: number | =~#"^[-+]?[0-9]*(\.[0-9]*)?([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$"# & !=""

// An RFC 3339 time.
#Time: time.Time
