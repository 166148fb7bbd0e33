package environ

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"multichat/engine/state"
)

// A Move leads the paths in one folder into another. One that leads a folder to itself spares it.
type Move struct{ From, To string }

// spellings is the move as paths, as addresses and as a shell's words have it.
func (move Move) spellings() []Move {
	inAddress := func(path string) string {
		return filepath.FromSlash((&url.URL{Path: filepath.ToSlash(path)}).EscapedPath())
	}
	inWord := func(path string) string { return strings.ReplaceAll(path, " ", `\ `) }
	all := []Move{move}
	for _, spell := range []func(string) string{inAddress, inWord} {
		if from := spell(move.From); from != move.From {
			all = append(all, Move{from, spell(move.To)})
		}
	}
	return all
}

// A Mover applies moves. Where folders nest, the innermost decides.
type Mover struct {
	moves   []Move
	folders []fs.FileInfo          // of each From; nil if it is gone
	seen    map[string]fs.FileInfo // an environment's paths share most of their folders
}

// NewMover leaves out a move from nowhere.
func NewMover(moves ...Move) *Mover {
	m := &Mover{seen: map[string]fs.FileInfo{}}
	m.add(moves...)
	return m
}

func (m *Mover) add(moves ...Move) {
	for _, move := range moves {
		if move.From != "" {
			m.moves = append(m.moves, move.spellings()...)
		}
	}
	m.folders = nil
	slices.SortStableFunc(m.moves, func(a, b Move) int { return cmp.Compare(len(b.From), len(a.From)) })
	for _, move := range m.moves {
		m.folders = append(m.folders, m.stat(move.From))
	}
}

func (m *Mover) stat(path string) fs.FileInfo {
	info, known := m.seen[path]
	if !known {
		info, _ = os.Stat(path)
		m.seen[path] = info
	}
	return info
}

const listSeparator = string(os.PathListSeparator)

// Value moves the paths in a variable's value: a path, a list of them, or text such as -I/src/shop/include.
func (m *Mover) Value(value string) string {
	parts := strings.Split(value, listSeparator)
	for i, part := range parts {
		parts[i] = m.Path(part)
	}
	return m.inText(strings.Join(parts, listSeparator))
}

// Path moves one path, by whatever name it reaches a folder: through a link, or in another letter case.
func (m *Mover) Path(path string) string {
	if !isNear(path) {
		return path
	}
	if moved, decided := m.byFolders(path); decided {
		return moved
	}
	if m.stat(path) != nil { // it may lead to the middle of one
		if target := state.Resolved(path); target != path {
			if moved, _ := m.byFolders(target); moved != target {
				return moved
			}
		}
	}
	return path
}

// isNear is true of a full path that is neither on a server, which may take minutes to answer, nor the rest of an address.
func isNear(path string) bool {
	return filepath.IsAbs(path) && len(filepath.VolumeName(path)) <= len("C:") && !strings.HasPrefix(path, "//")
}

func (m *Mover) byFolders(path string) (moved string, decided bool) {
	for end := len(path); end > len(filepath.VolumeName(path))+1; end-- {
		if end < len(path) && !os.IsPathSeparator(path[end]) || os.IsPathSeparator(path[end-1]) {
			continue
		}
		here := m.stat(path[:end])
		i := slices.IndexFunc(m.folders, func(folder fs.FileInfo) bool { return os.SameFile(here, folder) })
		switch {
		case i < 0:
		case leaves(path[end:]) || m.moves[i].To == m.moves[i].From:
			return path, !leaves(path[end:])
		default:
			return m.moves[i].To + path[end:], true
		}
	}
	return path, false
}

// leaves reports whether the rest of a path climbs out of its folder, as /../lib does.
func leaves(rest string) bool {
	rest = filepath.Clean("." + rest)
	return rest == ".." || strings.HasPrefix(rest, ".."+string(filepath.Separator))
}

// delimiters stand around a path in a text.
const delimiters = " \t\r\n:;,=\"'?()[]{}|"

// inText moves the paths that a text spells as the moves do.
func (m *Mover) inText(text string) string {
	var moved strings.Builder
	for at := 0; at < len(text); {
		i := -1
		if os.IsPathSeparator(text[at]) || runtime.GOOS == "windows" && strings.HasPrefix(text[at+1:], ":") {
			i = slices.IndexFunc(m.moves, func(move Move) bool { return m.namesAt(text, at, move.From) })
		}
		if i < 0 {
			moved.WriteByte(text[at])
			at++
			continue
		}
		move := m.moves[i]
		switch spelled := text[at : at+len(move.From)]; {
		case move.To == move.From:
			moved.WriteString(spelled)
		case strings.Contains(spelled, "/"): // as in an address
			moved.WriteString(filepath.ToSlash(move.To))
		default:
			moved.WriteString(move.To)
		}
		at += len(move.From)
	}
	return moved.String()
}

// namesAt reports whether a path in folder begins at that place in the text.
func (m *Mover) namesAt(text string, at int, folder string) bool {
	end := at + len(folder)
	if end > len(text) || !sameSpelling(text[at:end], folder) {
		return false
	}
	if runtime.GOOS != "windows" { // where a drive's letter tells a path's start
		before := strings.TrimRight(text[strings.LastIndexAny(text[:at], delimiters)+1:at], "/")
		if before != "" && (!strings.ContainsAny(before[:1], "-@") || strings.Contains(before, "/")) {
			return false
		}
	}
	rest := text[end:]
	if rest == "" || os.IsPathSeparator(rest[0]) {
		return !leaves(rest[:strings.IndexAny(rest+" ", delimiters)])
	}
	// "/src/shop 2" and "/src/shop - Copy" are neighbours, unless an option stands before them, or after the space.
	longer := rest[:strings.IndexAny(rest+"/", `/\`+listSeparator)]
	if next := strings.TrimLeft(longer, " "); rest[0] == ' ' && (at == 0 || text[at-1] == os.PathListSeparator) && len(next) > 1 && filepath.VolumeName(next) == "" && (next[0] != '-' || next[1] == ' ') {
		return false
	}
	return strings.Contains(delimiters, rest[:1]) && (longer == "" || m.stat(folder+longer) == nil)
}

func sameSpelling(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && a[0]|0x20 == b[0]|0x20 && strings.EqualFold(filepath.FromSlash(a), b)
}
