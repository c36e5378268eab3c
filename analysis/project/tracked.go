package project

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/abilsp/abilsp/analysis/fact"
)

const gitFolder = ".git"

// A tracking gives the files that a repository tracks, and the folders on the way to its sources. Git applies no
// .gitignore to those. It reads the index when it is first asked.
type tracking func() map[string]bool

// trackingAround is that of the nearest repository at or above a folder.
func trackingAround(folder string) tracking {
	return sync.OnceValue(func() map[string]bool {
		for ; !holds(folder, gitFolder); folder = filepath.Dir(folder) {
			if folder == filepath.Dir(folder) {
				return nil
			}
		}
		tracked := map[string]bool{}
		for _, entry := range readIndex(folder) {
			path := filepath.Join(folder, filepath.FromSlash(entry.Name))
			tracked[path] = true
			if fact.LanguageOf(path) == fact.NoLanguage {
				continue // a build folder that a placeholder keeps is not worth a walk
			}
			for up := filepath.Dir(path); !tracked[up] && len(up) > len(folder); up = filepath.Dir(up) {
				tracked[up] = true
			}
		}
		return tracked
	})
}

// readIndex gives as many entries as can be read.
func readIndex(repository string) []*index.Entry {
	folder := filepath.Join(repository, gitFolder)
	if pointer, err := read(folder); err == nil { // a submodule or a further work tree
		if folder = strings.TrimSpace(strings.TrimPrefix(pointer.Text, "gitdir:")); !filepath.IsAbs(folder) {
			folder = filepath.Join(repository, folder)
		}
	}
	path := filepath.Join(folder, "index")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var decoded index.Index
	_ = index.NewDecoder(bufio.NewReader(file)).Decode(&decoded) // the entries come before the extensions that it may not know
	return decoded.Entries
}
