package server

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/abilsp/abilsp/analysis"
	"github.com/abilsp/abilsp/analysis/source"
)

// A document is one version of a file that is open in the editor.
type document struct {
	uri     uri.URI // as the editor spells it
	version int32
	file    *source.File
	crlf    bool
}

// text leaves out the byte-order mark, which few editors send.
func (d *document) text() string { return strings.TrimPrefix(d.file.Text, "\uFEFF") }

func (s *server) didOpen(params *protocol.DidOpenTextDocumentParams) {
	item := params.TextDocument
	path := pathOf(item.URI)
	if path == "" {
		return
	}
	s.adopt(path)
	s.setDocument(path, &document{item.URI, item.Version, source.NewFile(path, item.Text), strings.Contains(item.Text, "\r\n")})
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	path := pathOf(params.TextDocument.URI)
	if s.documents[path] == nil {
		return
	}
	next := *s.documents[path]
	next.version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			next.file = source.NewFile(path, change.Text)
		case *protocol.TextDocumentContentChangePartial:
			old := s.editor.span(next.file, change.Range)
			next.file = source.NewFile(path, next.file.Text[:old.Start]+change.Text+next.file.Text[old.End:])
		}
	}
	s.setDocument(path, &next)
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	if path := pathOf(params.TextDocument.URI); s.documents[path] != nil {
		s.setDocument(path, nil)
	}
}

// setDocument tells every folder, since one may include or import a file of another. A nil document is closed.
func (s *server) setDocument(path string, doc *document) {
	typed := doc != nil && s.documents[path] != nil
	documents := map[string]*document{path: doc}
	for other, open := range s.documents {
		if other != path {
			documents[other] = open
		}
	}
	s.documents = documents
	if doc == nil {
		delete(documents, path)
		s.dropIdleFolders()
	}
	for _, f := range s.folders {
		if doc == nil {
			f.workspace.Close(path)
		} else {
			f.workspace.Edit(path, doc.text())
		}
	}
	if typed {
		s.reviseAfterTyping(path)
	} else {
		s.revise()
	}
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	s.changedOnDisk(pathOf(params.TextDocument.URI))
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) {
	paths := make([]string, len(params.Changes))
	for i, change := range params.Changes {
		paths[i] = pathOf(change.URI)
	}
	s.changedOnDisk(paths...)
}

func (s *server) changedOnDisk(paths ...string) {
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	matters := false // a build that writes thousands of files must not restart the check each time
	for _, f := range s.folders {
		matters = f.workspace.Changed(paths...) || matters
	}
	if matters {
		s.revise()
	}
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) {
	for _, removed := range params.Event.Removed {
		s.removeFolders(func(f *folder) bool { return f.root == pathOf(removed.URI) })
	}
	for _, added := range params.Event.Added {
		s.addFolder(pathOf(added.URI), false)
	}
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		s.adopt(path)
	}
	s.dropIdleFolders()
	s.revise()
}

// adopt finds a project for a file that lies in none of the editor's folders.
func (s *server) adopt(path string) {
	if s.folderOf(path) == nil {
		s.addFolder(analysis.ProjectRoot(path), true)
	}
}

func (s *server) dropIdleFolders() {
	busy := map[*folder]bool{}
	for path := range s.documents {
		busy[s.folderOf(path)] = true
	}
	s.removeFolders(func(f *folder) bool { return f.adopted && !busy[f] })
}
