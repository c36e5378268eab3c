package analysis

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/project"
	"github.com/abilsp/abilsp/analysis/source"
)

// refuse notes the files and folders that could not be read.
func (s *survey) refuse(unreadable []project.Unreadable) {
	for _, u := range unreadable {
		if _, noted := s.harmless[u.Path]; !noted {
			s.harmless[u.Path] = !mayHoldBoundary(u)
			s.refusals = append(s.refusals, fact.Refusal{Span: source.NewFile(u.Path, "").Span(0, 0), Reason: project.Cause(u.Err)})
		}
	}
}

func (s *survey) isHarmless(refusal fact.Refusal) bool { return s.harmless[refusal.Span.Path()] }

// mayHoldBoundary is false for what has no text, such as a broken link, and for binary data under a source's suffix.
func mayHoldBoundary(u project.Unreadable) bool {
	garbled, ok := errors.AsType[*project.NotTextError](u.Err)
	switch {
	case !ok:
		return !errors.Is(u.Err, fs.ErrNotExist) && !errors.Is(u.Err, project.ErrNotRegular)
	case fact.LanguageOf(u.Path) == fact.Python:
		return strings.Contains(garbled.Legible, "import") // any module may lead to a launch
	}
	return relevant(source.NewFile(u.Path, garbled.Legible))
}
