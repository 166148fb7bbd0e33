package gitops

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
)

// A Print stands for the lines that a step adds and removes in one file, wherever
// they are. White space counts, which it does not in a patch ID. Prints add up:
// two steps give the print of both together, and an undo gives the negative.
type Print uint64

// Prints gives each step's print for each file. Files are keyed by Git's heading for them.
func (g Git) Prints(ctx context.Context, steps []Step) ([]map[string]Print, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	var prints []map[string]Print
	err := g.withInput(stepLines(steps)).read(ctx, func(patches *bufio.Reader) error {
		var file patchedFile
		for {
			line, err := patches.ReadBytes('\n')
			if err != nil {
				return ignoreEOF(err)
			}
			line = line[:len(line)-1]
			if _, starts := ParseSHA(string(line[:min(len(line), 65)])); starts || len(prints) == 0 {
				prints = append(prints, map[string]Print{})
			} else if bytes.HasPrefix(line, []byte("diff ")) {
				file = patchedFile{heading: string(line)}
			} else {
				prints[len(prints)-1][file.heading] += file.read(string(line))
			}
		}
	}, "diff-tree", "--stdin", "--always", "-r", "--patch", "--unified=0", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
	if err == nil && len(prints) != len(steps) {
		err = fmt.Errorf("git diff-tree printed %d patches for %d commits", len(prints), len(steps))
	}
	return prints, err
}

type patchedFile struct {
	heading string
	objects string // OLD..NEW
	inHunk  bool
	sign    Print // of the last line
}

func (f *patchedFile) of(text string) Print {
	sum := sha256.Sum256([]byte(f.heading + "\n" + text))
	return Print(binary.LittleEndian.Uint64(sum[:]))
}

func (f *patchedFile) read(line string) Print {
	words := strings.Fields(line[:min(len(line), 200)])
	switch {
	case len(words) == 0:
	case strings.HasPrefix(line, "@@"):
		f.inHunk = true
	case f.inHunk && line[0] == '\\':
		return f.sign * f.of("\nno end of line")
	case f.inHunk:
		if f.sign = 1; line[0] == '-' {
			f.sign = -f.sign
		}
		return f.sign * f.of(line[1:])
	case words[0] == "new":
		return f.of("\nmode " + words[len(words)-1])
	case words[0] == "old" || words[0] == "deleted":
		return -f.of("\nmode " + words[len(words)-1])
	case words[0] == "index" && len(words) > 1:
		f.objects = words[1]
	case words[0] == "Binary":
		before, after, _ := strings.Cut(f.objects, "..")
		return f.blob(after) - f.blob(before)
	}
	return 0
}

func (f *patchedFile) blob(name string) Print {
	if strings.Trim(name, "0") == "" {
		return 0
	}
	return f.of("\n" + name)
}
