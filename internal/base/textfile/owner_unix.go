//go:build unix

package textfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters when root, as in a container, changes a user's checkout. Others may not chown.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
