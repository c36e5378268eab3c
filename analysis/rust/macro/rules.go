package macro

import (
	"errors"
	"fmt"

	"github.com/abilsp/abilsp/analysis/source"
)

// The limits of one expansion. A caller bounds how many it asks for.
const (
	MaxDepth   = 128     // expansions within expansions; rustc's own default
	MaxTokens  = 1 << 18 // tokens written
	MaxBytes   = 4 << 20 // text written
	maxNesting = 256     // groups within groups in a definition
	maxSteps   = 1 << 22 // tokens looked at while matching
)

// ErrLimit is wrapped by the error of an expansion that was given up at a limit.
var ErrLimit = errors.New("is past a limit")

func pastLimit(format string, limit int) error {
	return fmt.Errorf("the macro %w: "+format, ErrLimit, limit)
}

// Rules is a macro_rules! definition. It is immutable.
type Rules struct {
	rules []rule
	err   error
}

type rule struct{ matcher, body []element }

// An element of a matcher or a body is a token, a group, a variable or a repetition.
type element struct {
	token     Token // a variable's name, or a group's opening bracket
	close     Token
	inner     []element // of a group or a repetition
	variable  bool
	specifier string // of a variable in a matcher
	repeat    string // "*", "+" or "?"
	separator Token
	names     []string // the variables within a repetition
}

// Define reads the rules that lie from start up to end in file, inside the definition's outer brackets.
func Define(file *source.File, start, end int) *Rules {
	defined := &Rules{}
	tokens := Lex(file.Text, start, end)
	for i := 0; tokens.At(i).Kind == Open && tokens.Is(tokens.After(i), "=>"); {
		body := tokens.After(i) + 1
		defined.rules = append(defined.rules, rule{
			matcher: defined.elements(tokens.Inside(i), true, 0),
			body:    defined.elements(tokens.Inside(body), false, 0),
		})
		i = tokens.After(body) + 1
	}
	return defined
}

func (r *Rules) elements(tokens Tokens, inMatcher bool, depth int) []element {
	if depth > maxNesting {
		r.err = pastLimit("its brackets nest more than %d deep", maxNesting)
		return nil
	}
	var list []element
	for i := 0; i < len(tokens); {
		e := element{token: tokens[i]}
		next := tokens.After(i)
		switch {
		case e.token.Kind == Open:
			e.inner, e.close = r.elements(tokens.Inside(i), inMatcher, depth+1), tokens[next-1]
		case e.token.Text == "$" && tokens.Is(i+1, "("):
			e.inner = r.elements(tokens.Inside(i+1), inMatcher, depth+1)
			e.names = variablesOf(e.inner, nil)
			next = tokens.After(i + 1)
			if !tokens.isAny(next, "*", "+", "?") || tokens.isAny(next+1, "*", "+") && tokens.At(next).End() == int(tokens.At(next+1).Start) {
				e.separator, next = tokens.At(next), tokens.After(next)
			}
			if e.repeat, next = tokens.At(next).Text, tokens.After(next); e.repeat == "" {
				e.repeat = "*"
			}
		case e.token.Text == "$" && tokens.At(i+1).Kind == Ident:
			e.token, e.variable, next = tokens[i+1], true, i+2
			if inMatcher && tokens.Is(next, ":") {
				e.specifier, next = tokens.At(next+1).Text, tokens.After(next+1)
			}
		}
		list, i = append(list, e), next
	}
	return list
}

func variablesOf(elements []element, names []string) []string {
	for _, e := range elements {
		if e.variable {
			names = append(names, e.token.Text)
		}
		names = variablesOf(e.inner, names)
	}
	return names
}

// A capture is what a variable matched: one fragment, or one capture for each round of a repetition.
type capture struct {
	specifier string // "" for a repetition
	tokens    Tokens
	rounds    []capture
}

type captures map[string]capture

type matcher struct{ steps int }

// match is the index after the tokens that elements match from i on. A repetition takes all that it can, as rustc
// rejects a matcher that would have to give a fragment back.
func (m *matcher) match(elements []element, tokens Tokens, i int, into captures) int {
	for _, e := range elements {
		if m.steps++; m.steps > maxSteps {
			return noMatch
		}
		switch {
		case e.repeat != "":
			i = m.repeat(e, tokens, i, into)
		case e.variable:
			end := tokens.fragmentEnd(e.specifier, i)
			if end != noMatch {
				into[e.token.Text] = capture{specifier: e.specifier, tokens: tokens[i:end]}
				m.steps += end - i
			}
			i = end
		case !tokens.Is(i, e.token.Text):
			return noMatch
		default:
			inside := tokens.Inside(i)
			i = endIf(m.match(e.inner, inside, 0, into) == len(inside), tokens.After(i))
		}
		if i == noMatch {
			return noMatch
		}
	}
	return i
}

func (m *matcher) repeat(e element, tokens Tokens, i int, into captures) int {
	rounds := make([][]capture, len(e.names))
	round := captures{}
	count := 0
	for ; count == 0 || e.repeat != "?"; count++ {
		start := i
		if count > 0 && e.separator.Text != "" {
			if !tokens.Is(i, e.separator.Text) {
				break
			}
			start++
		}
		end := m.match(e.inner, tokens, start, round)
		if end <= i {
			break
		}
		for n, name := range e.names {
			rounds[n] = append(rounds[n], round[name])
		}
		i = end
	}
	for n, name := range e.names {
		into[name] = capture{rounds: rounds[n]}
	}
	return endIf(count > 0 || e.repeat != "+", i)
}
