package source

// Document is a text to check: a whole file, or what was cut out of a template, a script or another container.
// Its reader places findings in Data, under the file name Name. The caller moves them to the outer file.
type Document struct {
	// Name is the file on disk.
	Name string
	// Path is where the text is meant to lie, as far as that is known: Name itself, a template's name without `.j2`,
	// the file that a heredoc writes, or a ConfigMap's key. It may be empty.
	Path string
	Data []byte
	// Embedded says that Data is not the file as it was saved, so the files beside Name are not its neighbours.
	Embedded bool
	// Partial says that more may be added, as to a file that a script appends to. An absent key then proves nothing.
	Partial bool
}
