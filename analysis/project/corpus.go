package project

import (
	"slices"
	"sync"

	"github.com/abilsp/abilsp/analysis/fact"
	"github.com/abilsp/abilsp/analysis/parallel"
	"github.com/abilsp/abilsp/analysis/source"
)

// A corpus is the loaded files of one language, and the searches made in them.
type corpus struct {
	files      []*source.File
	unreadable []Unreadable
	answers    *sync.Map // word to []string

	// After an edit, an answer is the earlier one, corrected for the few files that changed.
	earlier *sync.Map
	changed []*source.File
}

func (v *View) newCorpus(language fact.Language) *corpus {
	type loaded struct {
		file *source.File
		err  error
	}
	paths := v.Listing().byLanguage[language]
	c := &corpus{files: make([]*source.File, 0, len(paths)), answers: &sync.Map{}}
	for i, result := range parallel.Map(paths, func(path string) loaded {
		file, err := v.Read(path)
		return loaded{file, err}
	}) {
		if result.err != nil {
			c.unreadable = append(c.unreadable, Unreadable{paths[i], result.err})
		} else {
			c.files = append(c.files, result.file)
		}
	}
	if recent := v.recent[language].Load(); recent != nil {
		c.inherit(recent)
	}
	v.recent[language].Store(c)
	return c
}

func (c *corpus) inherit(recent *corpus) {
	if !slices.EqualFunc(c.files, recent.files, func(a, b *source.File) bool { return a.Path == b.Path }) {
		return
	}
	c.earlier = recent.answers
	for i, file := range c.files {
		if file != recent.files[i] {
			c.changed = append(c.changed, file)
		}
	}
}

func (c *corpus) mentioning(text string) []string {
	if answer, ok := c.answers.Load(text); ok {
		return answer.([]string)
	}
	var paths []string
	word, unsearched := source.NewWord(text), c.files
	if c.earlier != nil {
		if answer, ok := c.earlier.Load(text); ok {
			paths, unsearched = slices.Clone(answer.([]string)), c.changed
		}
	}
	for _, file := range unsearched {
		mentions := file.Mentions(word)
		switch at, listed := slices.BinarySearch(paths, file.Path); {
		case mentions && !listed:
			paths = slices.Insert(paths, at, file.Path)
		case listed && !mentions:
			paths = slices.Delete(paths, at, at+1)
		}
	}
	paths = slices.Clip(paths)
	c.answers.Store(text, paths)
	return paths
}
