// Package textfile reads and writes the files that users also edit.
package textfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"unicode/utf16"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// Read returns a file as UTF-8 with LF line ends and no byte order mark, however an editor or shell saved it.
func Read(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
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
