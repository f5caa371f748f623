//go:build !unix

package inplace

import (
	"io/fs"
	"os"
)

// keepOwner leaves the new file with the rights that it inherits from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
