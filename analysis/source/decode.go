package source

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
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
// such as Latin-1 in a comment, are kept, and each counts as one column. The File keeps data, which must not change.
func Decode(path string, data []byte) (*File, error) {
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // no mark starts in ASCII, and decoding copies
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, fmt.Errorf("cannot decode: %w", err)
		}
	}
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if strings.IndexByte(text, 0) >= 0 {
		return nil, ErrBinary
	}
	return NewFile(path, text), nil
}
