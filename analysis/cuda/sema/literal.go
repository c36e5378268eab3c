package sema

import (
	"strconv"
	"strings"

	"github.com/abilsp/abilsp/analysis/cuda/syntax"
	"github.com/abilsp/abilsp/analysis/fact"
)

func (p *Program) literal(text string, s *scope) *term {
	switch {
	case text == "true" || text == "false":
		return p.boolean(text == "true")
	case text == "nullptr":
		return &term{kind: constant, elem: p.builtin("nullptr_t")}
	case text == "this":
		if link := s.binding("this"); link != nil {
			return link.value
		}
	case strings.HasPrefix(text, `"`) && strings.Count(text, `"`) == 2 && !strings.Contains(text, `\`) && !strings.Contains(text, fact.Hole):
		length := p.integer(p.sizeType(), int64(len(text)-len(`""`)+1))
		t := compose(&term{kind: arrayType, elem: p.builtin("char").qualified(syntax.Const), args: []*term{length}})
		return runtimeValue(t, "a string is not evaluated")
	case strings.HasSuffix(text, `"`):
		return runtimeValue(unknown(text, "the type of a string is not worked out"), "a string is not evaluated")
	case strings.HasSuffix(text, "'"):
		return p.character(text)
	default:
		if value := p.number(strings.ToLower(strings.ReplaceAll(text, "'", ""))); value != nil {
			return value
		}
	}
	return unknown(text, "`"+text+"` is not a literal that can be worked out")
}

func (p *Program) character(text string) *term {
	prefix, body, _ := strings.Cut(text[:len(text)-1], "'")
	t := p.builtin("char")
	switch prefix {
	case "L":
		t = p.builtin("wchar_t")
	case "u":
		t = p.builtin("char16_t")
	case "U":
		t = p.builtin("char32_t")
	}
	if octal, err := strconv.ParseUint(strings.TrimPrefix(body, `\`), 8, 8); err == nil && body[0] == '\\' {
		return p.integer(t, int64(octal))
	}
	value, _, rest, err := strconv.UnquoteChar(body, '\'')
	if err != nil || rest != "" {
		if rest != "" && prefix == "" {
			t = p.builtin("int")
		}
		return runtimeValue(t, "`"+text+"` is not a single character")
	}
	return p.integer(t, int64(value))
}

// number reads a literal in lower case, or gives nil.
func (p *Program) number(text string) *term {
	hex := strings.HasPrefix(text, "0x")
	if strings.Contains(text, "_") {
		return nil
	}
	if strings.ContainsAny(text, ".p") || !hex && strings.Contains(text, "e") {
		t := p.builtin("double")
		if digits, ok := strings.CutSuffix(text, "f"); ok {
			t, text = p.builtin("float"), digits
		}
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return p.floating(t, value)
		}
		return nil
	}
	digits := strings.TrimRight(text, "ul")
	value, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		return nil
	}
	suffix := text[len(digits):]
	unsigned := strings.Contains(suffix, "u")
	for _, name := range []string{"int", "long", "long long"}[min(strings.Count(suffix, "l"), 2):] {
		if fitted := p.integer(p.builtin(name), int64(value)); !unsigned && fitted.n >= 0 && uint64(fitted.n) == value {
			return fitted
		}
		if fitted := p.integer(p.builtin("unsigned "+name), int64(value)); (unsigned || digits[0] == '0') && uint64(fitted.n) == value {
			return fitted
		}
	}
	return nil
}
