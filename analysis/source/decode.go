package source

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size in bytes of the largest file that is read.
const MaxFileSize = 32 << 20

// Reasons to refuse a file.
var (
	ErrTooLarge = fmt.Errorf("larger than %d MiB", MaxFileSize>>20)
	ErrBinary   = errors.New("not text: it holds NUL bytes")
)

// Decode makes a File from the bytes of a saved file. A byte-order mark selects UTF-16. Bytes that are not UTF-8,
// such as Latin-1 in a comment, are kept, and each counts as one column.
func Decode(path string, data []byte) (*File, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("cannot decode: %w", err)
	}
	text := unsafe.String(unsafe.SliceData(decoded), len(decoded)) // decoded is a fresh copy that nothing else holds
	if strings.IndexByte(text, 0) >= 0 {
		return nil, ErrBinary
	}
	return NewFile(path, text), nil
}
