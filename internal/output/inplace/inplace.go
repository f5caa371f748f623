// Package inplace replaces a file of the user's own.
package inplace

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Replace gives a file new content in one step, so that no reader and no crash sees half of it. The file keeps its
// mode and, where the system allows that, its owner. A symbolic link stays, and its target is replaced.
// It is an error if the file holds neither old nor data: somebody has saved it since it was read.
func Replace(name string, old, data []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is no regular file, so it cannot be replaced", name)
	}
	switch now, err := os.ReadFile(target); {
	case err != nil || bytes.Equal(now, data): // another link has led here before
		return err
	case !bytes.Equal(now, old):
		return fmt.Errorf("%s changed while it was checked, and is left as it is", name)
	}
	file, err := os.CreateTemp(filepath.Dir(target), ".nodecfg-*")
	if err != nil {
		return fmt.Errorf("%s cannot be replaced: %w", name, err)
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	keepOwner(file, info)
	if err = errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("%s cannot be replaced: %w", name, err)
	}
	return os.Rename(file.Name(), target)
}
