package eval

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/abilsp/abilsp/analysis/source"
	"github.com/abilsp/abilsp/grammars"
)

// literal evaluates a string literal, an f-string included.
func (in *Interp) literal(n grammars.Node) Value {
	opening := n.Child("string_start")
	prefix := strings.ToLower(opening.Text())
	if content := in.span(opening.Next()); !strings.ContainsAny(prefix, "bf") && opening.Next().Kind() == "string_content" && !strings.Contains(n.Text(), `\`) {
		plain := newStr(content.Text(), content)
		plain.decoded = true
		return plain
	}
	empty := newStr("", in.frame.module.File.Span(opening.End(), opening.End()))
	empty.Bytes = strings.Contains(prefix, "b")
	empty.decoded = !empty.Bytes
	pieces := []Value{empty}
	for child := range n.NamedChildren() {
		switch child.Kind() {
		case "string_content":
			pieces = append(pieces, unescape(in.span(child), strings.Contains(prefix, "r"), strings.Contains(prefix, "f")))
		case "interpolation":
			spec := strings.TrimPrefix(child.Field("format_specifier").Text(), ":")
			if child.Field("type_conversion").Text() == "!r" || child.Child("=").Exists() {
				spec = "r"
			}
			pieces = append(pieces, in.formatted(in.eval(child.Field("expression")), spec, in.span(child)))
		case "string_end":
			// The grammar counts a raw string's last backslashes as part of its closing quote.
			if end := in.span(child); strings.HasPrefix(end.Text(), `\`) {
				end.End = end.Start + strings.LastIndexByte(end.Text(), '\\') + 1
				pieces = append(pieces, newStr(end.Text(), end))
			}
		}
	}
	return in.Concat(pieces...)
}

func unescape(span source.Span, raw, formatted bool) *Str {
	text, special := span.Text(), ""
	if !raw {
		special = `\`
	}
	if formatted {
		special += "{}"
	}
	var pieces []*Str
	add := func(piece string, length int) {
		pieces = append(pieces, newStr(piece, span.File.Span(span.Start, span.Start+length)))
		text, span.Start = text[length:], span.Start+length
	}
	for {
		i := strings.IndexAny(text, special)
		if i < 0 || i+1 == len(text) {
			add(text, len(text))
			return glue(pieces)
		}
		add(text[:i], i)
		switch next := text[1]; {
		case text[0] != '\\' && next == text[0], text[0] == '\\' && (next == '\'' || next == '"'):
			add(text[1:2], 2)
		case text[0] == '\\' && next == '\n':
			add("", 2)
		default:
			if r, _, rest, err := strconv.UnquoteChar(text, 0); err == nil {
				add(string(r), len(text)-len(rest))
			} else {
				add(text[:1], 1)
			}
		}
	}
}

// formatted is a value's text under a format's specification. What is written nowhere is placed at the field.
func (in *Interp) formatted(v Value, spec string, field source.Span) Value {
	return in.Each(v, func(v Value) Value {
		text := in.oneStr(v)
		number, _ := v.(*Number)
		switch {
		case spec == "" || spec == "s" || spec == "r" && number != nil:
		case number != nil && number.Known && number.Kind <= Int && (spec == "d" || spec == "i" || spec == "u"):
			text = Text(strconv.FormatInt(number.Int, 10))
		case number != nil && number.Known && spec == "f":
			text = Text(fmt.Sprintf("%f", number.float()))
		case strings.ContainsAny(spec[len(spec)-1:], "diufegxX"):
			text = Word()
		default:
			text = Text(Hole)
		}
		if text.PartCount() == 1 && !text.Start().Exists() {
			placed := *text
			placed.pieces = source.NewText(text.Text, field)
			return &placed
		}
		return text
	})
}

// expand replaces the fields of a template. At each of the opening bytes, field gives the length and the value of what
// starts there, or a length of 0 for plain text.
func (in *Interp) expand(template *Str, opening string, field func(rest string) (length int, v Value, spec string)) Value {
	var pieces []Value
	done := 0
	for at := 0; at < len(template.Text); at++ {
		skip := strings.IndexAny(template.Text[at:], opening)
		if skip < 0 {
			break
		}
		if at += skip; !in.Spend(1) {
			return Text(Hole)
		}
		rest := template.Text[at:]
		if len(rest) > 1 && rest[1] == rest[0] { // doubled, to stand for itself
			pieces, done = append(pieces, template.Slice(done, at+1)), at+2
			at++
		} else if length, v, spec := field(rest); length > 0 {
			pieces = append(pieces, template.Slice(done, at), in.formatted(orUnknown(v), spec, template.Slice(at, at+length).Span()))
			done = at + length
			at = done - 1
		}
	}
	return in.Concat(append(pieces, template.Slice(done, len(template.Text)))...)
}

// percent is `template % args`.
func (in *Interp) percent(template *Str, args Value) Value {
	return in.Each(args, func(args Value) Value {
		items, ok := args.(*Tuple)
		if !ok {
			items = NewTuple(args)
		}
		next := int64(0)
		return in.expand(template, "%", func(rest string) (int, Value, string) {
			start, name := 1, ""
			if end := strings.IndexByte(rest, ')'); strings.HasPrefix(rest, "%(") && end > 0 {
				start, name = end+1, rest[2:end]
			}
			length := len(rest) - len(strings.TrimLeft(rest[start:], "0123456789.+-# l")) + 1
			switch {
			case length > len(rest):
				return 0, nil, ""
			case name != "":
				return length, in.Index(args, Text(name)), rest[start:length]
			}
			next++
			return length, items.at(next - 1).Value, rest[start:length]
		})
	})
}

// format is `template.format(...)`, or `format_map`.
func (in *Interp) format(template *Str, call *Call, mapped bool) Value {
	next := 0
	return in.expand(template, "{}", func(rest string) (int, Value, string) {
		end := strings.IndexByte(rest, '}')
		if end <= 0 {
			return 0, nil, ""
		}
		name, spec, _ := strings.Cut(strings.Replace(rest[1:end], "!", ":", 1), ":")
		path := strings.Split(name, ".")
		var v Value
		switch position, err := strconv.Atoi(path[0]); {
		case path[0] == "":
			v = call.Arg(next).Value
			next++
		case err == nil:
			v = call.Arg(position).Value
		case mapped:
			v = in.Index(call.Arg(0).Value, Text(path[0]))
		default:
			v = call.Arg(-1, path[0]).Value
		}
		for _, attribute := range path[1:] {
			v = in.Attr(v, attribute)
		}
		return end + 1, v, spec
	})
}

// A template is a string.Template, or one of Jinja or Mako.
type template struct {
	in     *Interp
	text   *Str
	engine string
}

// Attr implements Attributed.
func (t *template) Attr(name string) Value {
	if name != "substitute" && name != "safe_substitute" && name != "render" {
		return nil
	}
	return &Builtin{Raw: true, Run: func(call *Call) Value {
		given := t.in.fill(t.in.newDict(), call)
		if t.engine == "string" {
			return t.substitute(given)
		}
		return t.render(given)
	}}
}

func (t *template) substitute(given *Dict) Value {
	return t.in.expand(t.text, "$", func(rest string) (int, Value, string) {
		name := source.FirstWord(strings.TrimPrefix(rest[1:], "{"))
		length := 1 + len(name)
		if strings.HasPrefix(rest, "${"+name+"}") {
			length += 2
		} else if name == "" || rest[1] == '{' {
			return 0, nil, ""
		}
		return length, t.in.Entry(given, name).Value, ""
	})
}

// render fills a template's plain variables. What a block of statements yields is not known.
func (t *template) render(given *Dict) Value {
	opening, closing := "{{", "}}"
	if t.engine == "mako" {
		opening, closing = "${", "}"
	}
	pieces := t.withoutBlocks().split(opening)
	filled := pieces[:1:1]
	for _, piece := range pieces[1:] {
		text := piece.(*Str)
		name, after, _ := strings.Cut(text.Text, closing)
		filled = append(filled, orUnknown(t.in.Entry(given, strings.TrimSpace(name)).Value), text.Slice(len(text.Text)-len(after), len(text.Text)))
	}
	return t.in.Concat(filled...)
}

// statements match the control statements of each engine, with the keyword as the group.
var statements = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"jinja2": regexp.MustCompile(`(?s)\{%[-+]?\s*(\w+).*?%\}|\{#().*?#\}`),
		"mako":   regexp.MustCompile(`(?m)^[ \t]*% *(\w+).*$|(?s:</?%().*?>)`),
	}
})

// withoutBlocks puts a Hole in the place of each outermost statement.
func (t *template) withoutBlocks() *Str {
	var pieces []*Str
	done, depth := 0, 0
	for _, match := range statements()[t.engine].FindAllStringSubmatchIndex(t.text.Text, -1) {
		if depth == 0 {
			pieces = append(pieces, t.text.Slice(done, match[0]), Text(Hole))
		}
		switch keyword := t.text.Text[max(match[2], 0):max(match[3], 0)]; {
		case strings.HasPrefix(keyword, "end"):
			depth = max(0, depth-1)
		case slices.Contains([]string{"for", "if", "while", "macro", "block", "raw", "filter", "call", "with"}, keyword):
			depth++
		}
		done = match[1]
	}
	return glue(append(pieces, t.text.Slice(done, len(t.text.Text))))
}
