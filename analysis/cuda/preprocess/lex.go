package preprocess

import (
	"strings"

	"github.com/abilsp/abilsp/analysis/source"
)

// A lexer splits text, from pos on, into tokens.
type lexer struct {
	text string
	pos  int
	file uint16
	// inFile is set for a run of a file, where a line that starts with # is a directive of no consequence.
	inFile bool
}

// lex gives the next token, or the zero Token at the end.
func (w *words) lex(l *lexer) (t Token) {
	w.lexInto(l, &t)
	return t
}

func (w *words) lexInto(l *lexer, t *Token) {
	*t = Token{}
	start := l.skipSpace()
	if start >= len(l.text) {
		l.pos = start
		return
	}
	kind, end := scanToken(l.text, start)
	text := l.text[start:end]
	if end < len(l.text) && l.text[end] == '\\' {
		kind, text, end = scanSpliced(l.text, start, end)
	} else if kind == String && !isRawQuote(text, strings.IndexByte(text, '"')) {
		text = strings.ReplaceAll(text, "\\\n", "")
	}
	t.Kind, t.Word, t.start, t.end, t.file = kind, w.intern(text), int32(start), int32(end), l.file
	if start > l.pos || start > 0 && l.text[start-1] == '\n' {
		t.flags = spaced
	}
	l.pos = end
}

// lexAll splits a text that has no place.
func (m *memory) lexAll(text string) []Token { return m.lexRest(&lexer{text: text, file: nowhere}) }

func (m *memory) lexRest(l *lexer) []Token {
	m.lexed = m.lexed[:0]
	for t := m.lex(l); t.Kind != End; t = m.lex(l) {
		m.lexed = append(m.lexed, t)
	}
	return append(m.tokens.Make(len(m.lexed)), m.lexed...)
}

// skipSpace finds the start of the next token.
func (l *lexer) skipSpace() int {
	text, i := l.text, l.pos
	for i < len(text) {
		next := i
		switch c := text[i]; {
		case c <= ' ':
			i++
			continue
		case c == '/':
			next = commentEnd(text, i)
		case c == '\\':
			next = spliceEnd(text, i)
		case c == '#' && l.inFile && startsLine(text, i):
			next = directiveEnd(text, i)
		}
		if next == i {
			break
		}
		i = next
	}
	return i
}

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isIdentByte(c byte) bool { return source.IsWordByte(c) || c == '$' }

func identEnd(text string, i int) int {
	for i < len(text) && isIdentByte(text[i]) {
		i++
	}
	return i
}

func scanToken(text string, start int) (kind Kind, end int) {
	switch c := text[start]; {
	case isDigit(c) || c == '.' && start+1 < len(text) && isDigit(text[start+1]):
		return Number, numberEnd(text, start)
	case isIdentByte(c):
		end = identEnd(text, start)
		if end == len(text) || text[end] != '"' && text[end] != '\'' || !isLiteralPrefix(text[start:end]) {
			return Ident, end
		}
		start = end
	case c != '"' && c != '\'':
		return scanPunct(text, start)
	}
	if text[start] == '\'' {
		return Char, literalEnd(text, start)
	}
	return String, literalEnd(text, start)
}

// scanSpliced reads a token that a backslash follows, and that may so go on in the next line.
func scanSpliced(text string, start, end int) (kind Kind, spelling string, newEnd int) {
	const longest = 256
	joined := []byte(text[start:end])
	known, ends := len(joined), []int{end}
	for i := end; i < len(text) && len(ends) < longest; {
		if next := spliceEnd(text, i); next > i {
			i = next
			continue
		}
		if text[i] <= ' ' {
			break
		}
		joined, ends = append(joined, text[i]), append(ends, i+1)
		i++
	}
	kind, length := scanToken(string(joined), 0)
	length = max(length, known)
	return kind, string(joined[:length]), ends[length-known]
}

func scanPunct(text string, start int) (kind Kind, end int) {
	switch text[start] {
	case '(', ')', ',', ';', '{', '}', '[', ']', '?', '~':
		return Punct, start + 1
	case '\\', '@', '`', 0x7f:
		return Other, start + 1
	}
	switch text[start:min(start+3, len(text))] {
	case "<<=", ">>=", "...", "->*", "<=>":
		return Punct, start + 3
	}
	switch text[start:min(start+2, len(text))] {
	case "::", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "##", ".*",
		"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return Punct, start + 2
	}
	return Punct, start + 1
}

func numberEnd(text string, i int) int {
	for i++; i < len(text); i++ {
		c, before := text[i], text[i-1]|0x20
		sign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		separator := c == '\'' && i+1 < len(text) && isIdentByte(text[i+1])
		if !isIdentByte(c) && c != '.' && !sign && !separator {
			break
		}
	}
	return i
}

func isLiteralPrefix(word string) bool {
	switch word {
	case "L", "u", "U", "u8", "R", "LR", "uR", "UR", "u8R":
		return true
	}
	return false
}

// wordBefore is the identifier or the digits that end at i.
func wordBefore(text string, i int) string {
	start := i
	for start > 0 && isIdentByte(text[start-1]) {
		start--
	}
	return text[start:i]
}

func isRawQuote(text string, quote int) bool {
	return quote > 0 && text[quote] == '"' && text[quote-1] == 'R' && isLiteralPrefix(wordBefore(text, quote))
}

// literalEnd is the end of the string or character whose opening quote is given. An open one ends with its line.
func literalEnd(text string, quote int) int {
	if isRawQuote(text, quote) {
		const longestDelimiter = 16
		if delimiter, _, ok := strings.Cut(text[quote+1:min(quote+2+longestDelimiter, len(text))], "("); ok {
			return endOf(text, quote+2+len(delimiter), ")"+delimiter+`"`)
		}
	}
	for i := quote + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return i
		case text[quote]:
			return i + 1
		}
	}
	return len(text)
}

// quoteEnd is for scans that skip words: it passes the literal or the separated digits at a quote.
func quoteEnd(text string, quote int) int {
	if text[quote] == '\'' {
		if word := wordBefore(text, quote); word != "" && isDigit(word[0]) && quote+1 < len(text) && isIdentByte(text[quote+1]) {
			return numberEnd(text, quote)
		}
	}
	return literalEnd(text, quote)
}

// endOf is the end of the first closer from i on, or of the text.
func endOf(text string, i int, closer string) int {
	if n := strings.Index(text[i:], closer); n >= 0 {
		return i + n + len(closer)
	}
	return len(text)
}

// commentEnd is the end of the comment at i, without its newline. It is i if the slash there starts none.
func commentEnd(text string, i int) int {
	switch {
	case i+1 == len(text):
	case text[i+1] == '*':
		return endOf(text, i+2, "*/")
	case text[i+1] == '/':
		for {
			n := strings.IndexByte(text[i:], '\n')
			if n < 0 {
				return len(text)
			}
			if i += n + 1; text[i-2] != '\\' {
				return i - 1
			}
		}
	}
	return i
}

// spliceEnd is the end of the backslash and newline at i, or i.
func spliceEnd(text string, i int) int {
	if text[i] == '\\' {
		if rest := strings.TrimLeft(text[i+1:], " \t"); strings.HasPrefix(rest, "\n") {
			return len(text) - len(rest) + 1
		}
	}
	return i
}

// startsLine reports whether nothing but blanks, or a comment, is before i in its line.
func startsLine(text string, i int) bool {
	before := strings.TrimRight(text[:i], " \t\f\v")
	return before == "" || before[len(before)-1] == '\n' || strings.HasSuffix(before, "*/")
}

// directiveEnd is the offset of the newline that ends the directive at i.
func directiveEnd(text string, i int) int {
	for i < len(text) {
		switch text[i] {
		case '\n':
			return i
		case '\\':
			i = max(i+1, spliceEnd(text, i))
		case '/':
			i = max(i+1, commentEnd(text, i))
		case '"', '\'':
			i = quoteEnd(text, i)
		default:
			i++
		}
	}
	return len(text)
}

// cutWord splits off the identifier that text starts with, after any space.
func cutWord(text string) (word, rest string) {
	l := lexer{text: text}
	start := l.skipSpace()
	end := identEnd(text, start)
	return text[start:end], text[end:]
}

func isBlank(text string) bool {
	l := lexer{text: text}
	return l.skipSpace() == len(text)
}
