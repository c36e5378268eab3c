package analysis

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/abilsp/abilsp/abi"
	"github.com/abilsp/abilsp/analysis/config"
	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/project"
	"github.com/abilsp/abilsp/analysis/rules"
)

// settled is the settings of a folder, and the first mistake in them.
type settled struct {
	*config.Config
	err error
}

type settingsKey string

// settingsIn gives the settings of a folder: those of the nearest abilsp.toml in the project, under the overrides.
func (s *Snapshot) settingsIn(files fact.Files, folder string) settled {
	if !project.Within(folder, files.Root()) {
		folder = files.Root()
	}
	return fact.Shared(files, settingsKey(folder), func(files fact.Files) settled {
		file := files.Open(filepath.Join(folder, config.FileName))
		if file == nil && folder != files.Root() {
			return s.settingsIn(files, filepath.Dir(folder))
		}
		loaded, err := config.Load(files.Root(), file, s.overrides, rules.Codes())
		return settled{loaded, err}
	})
}

// settingsOf gives the settings of a file, outside any unit.
func (s *Snapshot) settingsOf(path string) settled {
	return s.settingsIn(s.newRecorder(), filepath.Dir(path))
}

// severities gives those that the settings of a file name, by rule code.
type severities = func(path string) map[string]abi.Severity

// severities asks for each file's settings once. It is for one goroutine.
func (s *Snapshot) severities() severities {
	byPath := map[string]map[string]abi.Severity{}
	return func(path string) map[string]abi.Severity {
		if byPath[path] == nil {
			byPath[path] = s.settingsOf(path).Severity
		}
		return byPath[path]
	}
}

// ErrAt is the mistake in the settings of one file, or nil. One in an abilsp.toml is a *config.Error.
func (s *Snapshot) ErrAt(path string) error {
	return cmp.Or(s.unreadableSettings(filepath.Dir(path)), s.settingsOf(path).err)
}

// unreadableSettings is why the abilsp.toml of a folder cannot be read. settingsIn would take it for absent.
func (s *Snapshot) unreadableSettings(folder string) error {
	if !project.Within(folder, s.view.Root()) {
		folder = s.view.Root()
	}
	path := filepath.Join(folder, config.FileName)
	switch err := s.Unreadable(path); {
	case err == nil:
	case !errors.Is(err, fs.ErrNotExist):
		return &config.Error{Path: path, Line: 1, Message: "cannot be read: " + project.Cause(err)}
	case folder != s.view.Root():
		return s.unreadableSettings(filepath.Dir(folder))
	}
	return nil
}

// Err is the first mistake in any of the project's settings, or nil.
func (s *Snapshot) Err() error {
	err := s.ErrAt(filepath.Join(s.view.Root(), config.FileName))
	for _, path := range s.view.Listing().Find(config.FileName) {
		if err == nil {
			err = s.ErrAt(path)
		}
	}
	return err
}
