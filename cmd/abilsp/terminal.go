package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }

// A meter shows the progress of a check that takes long: on one line of a terminal, and a line at a time in a log.
type meter struct {
	out      io.Writer
	terminal bool

	mutex sync.Mutex
	next  time.Time // nothing is shown before it
	shown bool
}

const (
	quietTime        = 2 * time.Second
	terminalInterval = 100 * time.Millisecond
	logInterval      = 5 * time.Second
	eraseLine        = "\r\x1b[K"
)

func newMeter(out io.Writer) *meter {
	return &meter{out: out, terminal: isTerminal(out), next: time.Now().Add(quietTime)}
}

func (m *meter) show(done, total int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if time.Now().Before(m.next) {
		return
	}
	line, interval := fmt.Sprintf("abilsp: read %d of %d sources", done, total), logInterval
	if m.terminal {
		line, interval = eraseLine+line, terminalInterval
	} else {
		line += "\n"
	}
	fmt.Fprint(m.out, line)
	m.next, m.shown = time.Now().Add(interval), true
}

func (m *meter) clear() {
	if m.shown && m.terminal {
		fmt.Fprint(m.out, eraseLine)
	}
}
