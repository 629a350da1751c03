// Package textfile reads and writes the files that users also edit.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"unicode/utf16"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// maxMegabytes is the size of the largest file that Read takes.
const maxMegabytes = 256

// Read returns a file as UTF-8 with LF line ends and no byte order mark, however an editor or shell saved it.
func Read(name string) ([]byte, error) { return ReadAtMost(name, maxMegabytes) }

// ReadAtMost is Read with a lower limit on the size.
func ReadAtMost(name string, megabytes int64) ([]byte, error) {
	data, err := readBytes(name, megabytes)
	if err != nil {
		return nil, err
	}
	if order := utf16Order(data); order != nil {
		if len(data)%2 != 0 {
			return nil, fmt.Errorf("%s: UTF-16 text is cut short; save the file as UTF-8", name)
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data = bytes.TrimLeft(data, BOM)
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), nil
}

func readBytes(name string, megabytes int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	limit := megabytes << 20
	// A pipe or a device has no size, and is refused once it has given too much.
	if info, err := file.Stat(); err != nil || info.Size() <= limit {
		if data, err := io.ReadAll(io.LimitReader(file, limit+1)); int64(len(data)) <= limit {
			return data, err
		}
	}
	return nil, fmt.Errorf("%s is larger than the limit of %d MB", name, megabytes)
}

// utf16Order goes by a byte order mark or a first character in ASCII. It returns nil for other encodings.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}
