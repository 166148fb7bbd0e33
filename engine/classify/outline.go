package classify

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	sh "mvdan.cc/sh/v3/syntax"
)

// A Span is a stretch of a command's text.
type Span struct{ Start, End int }

// In is that stretch.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// An Outline is what a command does in its shell itself: not in a function, a
// pipeline or a subshell.
type Outline struct {
	// Calls has the words of each simple command. For cmd it has one span, the whole command.
	Calls     [][]Span
	Functions []Function
	// Returns are the words "return" that lie in no function, be it in a subshell.
	Returns []Span
	// Unreadable is set for a syntax error, or for syntax that the parser lacks.
	Unreadable bool
}

// A Function is a definition in a POSIX shell.
type Function struct {
	Name, Source string
	// Conditional is set if it may be skipped, or be one of several for the name.
	Conditional bool
}

// OutlineOf outlines a command of bash, sh, zsh or cmd.
func OutlineOf(syntax Syntax, text string) (o Outline) {
	if syntax == Cmd {
		for p := (cmdParser{cursor: cursor{text: text}}); !p.done(); p.take("\n") {
			o.addCmd(p.commands())
		}
		return o
	}
	file, err := newFeeder(syntax, text+"\n").parse()
	if o.Unreadable = err != nil || !utf8.ValidString(text); o.Unreadable {
		return o
	}
	span := func(node sh.Node) Span {
		end := min(int(node.End().Offset()), len(text))
		return Span{min(int(node.Pos().Offset()), end), end}
	}
	sh.Walk(file, func(node sh.Node) bool {
		if call, ok := node.(*sh.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "return" {
			o.Returns = append(o.Returns, span(call.Args[0]))
		}
		_, isFunction := node.(*sh.FuncDecl)
		return !isFunction
	})
	for _, top := range file.Stmts {
		sh.Walk(top, func(node sh.Node) bool {
			switch n := node.(type) {
			case *sh.Stmt:
				return !n.Background && !n.Disown
			case *sh.BinaryCmd:
				return n.Op == sh.AndStmt || n.Op == sh.OrStmt
			case *sh.FuncDecl:
				// The parser takes "f() { … } && x" for one definition.
				if _, runsOn := n.Body.Cmd.(*sh.BinaryCmd); n.Name != nil {
					o.Functions = append(o.Functions, Function{n.Name.Value, span(n).In(text), top.Cmd != n || runsOn})
				}
			case *sh.CallExpr:
				var words []Span
				for _, word := range n.Args {
					words = append(words, span(word))
				}
				if words != nil {
					o.Calls = append(o.Calls, words)
				}
			case *sh.Block, *sh.IfClause, *sh.WhileClause, *sh.ForClause, *sh.CaseClause, *sh.CaseItem:
				return true
			}
			return false
		})
	}
	return o
}

func (o *Outline) addCmd(list []cmdCommand) {
	for _, c := range list {
		if o.addCmd(c.body); c.source != "" {
			o.Calls = append(o.Calls, []Span{{c.start, c.start + len(c.source)}})
		}
	}
}

// Assigned names the variables that a command can be seen to set.
func Assigned(syntax Syntax, command string) []string {
	w := newWalker(Context{}, len(command))
	w.vars.assigned = map[string]bool{}
	w.script(syntax, strings.TrimPrefix(command, bom))
	return slices.Sorted(maps.Keys(w.vars.assigned))
}
