package server

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/abilsp/abilsp/analysis/config"
)

const settingsSection = "abilsp"

// settings is the editor's "abilsp" section. The keys are those of abilsp.toml.
type settings struct {
	Toolchain, Include, Define list
	Arch, Host                 string

	StatusNotifications bool // asks for methodStatus; read only from the initialization options
}

// A list is strings, of which a lone one needs no brackets.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	if err := json.Unmarshal(data, (*[]string)(l)); err != nil {
		return fmt.Errorf("%s is neither a string nor a list of strings", data)
	}
	if *l = slices.DeleteFunc(*l, func(item string) bool { return item == "" }); len(*l) == 0 {
		*l = nil
	}
	return nil
}

// readSettings takes the section, or an object that holds it.
func (s *server) readSettings(raw protocol.LSPAny) (read settings) {
	if section := sectionOf(raw); section != nil {
		raw = section
	}
	if raw.Kind() != '{' {
		return read
	}
	if err := json.Unmarshal(raw, &read); err != nil {
		s.showError("cannot read the editor's settings: " + err.Error())
	}
	return read
}

func sectionOf(raw protocol.LSPAny) protocol.LSPAny {
	var sections map[string]json.RawMessage
	_ = json.Unmarshal(raw, &sections) // what is not an object has no section
	return protocol.LSPAny(sections[settingsSection])
}

func (s settings) overrides() config.Values {
	return config.Values{Toolchains: s.Toolchain, Arch: s.Arch, Host: s.Host, Includes: s.Include, Defines: s.Define}
}

// didChangeConfiguration serves editors that send the settings, and those that only say that there are new ones.
func (s *server) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) {
	if section := sectionOf(params.Settings); section != nil {
		s.configure(s.readSettings(section))
	} else {
		s.pullSettings()
	}
}

func (s *server) pullSettings() {
	if !s.editor.tellsSettings {
		return
	}
	s.settingsTurn++
	turn := s.settingsTurn
	go func() {
		var sections []protocol.LSPAny
		params := &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(settingsSection)}}}
		if !s.ask(protocol.MethodWorkspaceConfiguration, params, &sections) || len(sections) != 1 || sections[0].Kind() != '{' {
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if turn == s.settingsTurn && s.phase == running {
			s.configure(s.readSettings(sections[0]))
		}
	}()
}

func (s *server) configure(next settings) {
	s.settingsTurn++
	if reflect.DeepEqual(next.overrides(), s.settings.overrides()) {
		return
	}
	s.settings = next
	for _, f := range s.folders {
		f.workspace.Configure(next.overrides())
	}
	s.revise()
}
