package project

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

const ignoreFile = ".gitignore"

// An ignoreRule is a line of a .gitignore.
type ignoreRule struct {
	pattern gitignore.Pattern
	byName  bool // it has no slash, and the walk has already let the folders above through
	last    byte // what every match ends in, or 0; this spares most names the slow match
}

// ignoreRules is the rules in force in a folder. Later ones win.
type ignoreRules []ignoreRule

// with adds the .gitignore of the folder at the given path.
func (rules ignoreRules) with(text string, folder []string) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.SplitSeq(text, "\n") {
		glob := strings.TrimRight(line, "/ ")
		if glob == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{byName: !strings.Contains(glob, "/")}
		if last := glob[len(glob)-1]; !strings.ContainsRune(`*?]\`, rune(last)) {
			rule.last = last
		}
		if rule.byName {
			rule.pattern = gitignore.ParsePattern(line, nil)
		} else {
			rule.pattern = gitignore.ParsePattern(line, folder)
		}
		rules = append(rules, rule)
	}
	return rules
}

func (rules ignoreRules) ignore(path []string, isFolder bool) bool {
	name := path[len(path)-1:]
	last := name[0][len(name[0])-1]
	for _, rule := range slices.Backward(rules) {
		if rule.last != 0 && rule.last != last {
			continue
		}
		subject := path
		if rule.byName {
			subject = name
		}
		if result := rule.pattern.Match(subject, isFolder); result != gitignore.NoMatch {
			return result == gitignore.Exclude
		}
	}
	return false
}
