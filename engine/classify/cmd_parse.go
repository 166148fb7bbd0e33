package classify

import "strings"

// A cmdCommand is a simple command of cmd, or a group, an if or a for.
type cmdCommand struct {
	joint joint
	// source is a simple command as written, and text is what cmd makes of it:
	// the same without carets and redirections.
	source, text string
	start        int // of source
	// body is what a group, if or for runs, and input the command of a for /f.
	body  []cmdCommand
	input string
	loop  bool
}

type cmdParser struct {
	cursor
	// groups counts the open parentheses, and depth every kind of nesting.
	groups, depth int
	tooDeep       bool
}

// cmdEnd finds the end of the first command.
func cmdEnd(text string) (end int, complete bool) {
	p := cmdParser{cursor: cursor{text: text}}
	p.commands()
	return p.at + 1, !p.done()
}

// commands reads up to a line end, or to the parenthesis that closes a group.
func (p *cmdParser) commands() []cmdCommand {
	if p.depth >= maxDepth {
		p.tooDeep = true
		p.until("\n")
		return nil
	}
	p.depth++
	defer func() { p.depth-- }()

	var list []cmdCommand
	for next := always; ; {
		switch p.skip(" \t\r@,;"); {
		case p.done(), p.has("\n"), p.closes():
			return list
		case p.take("&&"):
			next = onSuccess
		case p.take("||"):
			next = onFailure
		case p.take("|"):
			next = piped
		case p.take("&"):
			next = always
		case p.has(":"), p.has(")"), p.keyword("rem"): // a label or a remark
			p.until("\n")
		default:
			c := p.command()
			c.joint, next = next, always
			list = append(list, c)
		}
	}
}

func (p *cmdParser) command() cmdCommand {
	switch {
	case p.take("("):
		return cmdCommand{body: p.group()}
	case p.keyword("if"):
		p.condition()
		return cmdCommand{body: p.commands()}
	case p.keyword("else"):
		return cmdCommand{body: p.commands()}
	case p.keyword("for"):
		return p.forLoop()
	}
	return p.simple()
}

func (p *cmdParser) group() []cmdCommand {
	p.groups++
	body := p.commands()
	for !p.tooDeep && p.take("\n") {
		body = append(body, p.commands()...)
	}
	p.take(")")
	p.groups--
	return body
}

// condition passes what an if tests.
func (p *cmdParser) condition() {
	p.keyword("/i")
	p.keyword("not")
	left := strings.ToLower(p.word())
	switch {
	case oneOf(left, "exist defined errorlevel cmdextversion"), strings.HasSuffix(left, "=="):
		p.word()
	case strings.Contains(left, "=="):
	default:
		if operator := p.word(); operator == "==" || !strings.HasPrefix(operator, "==") {
			p.word()
		}
	}
}

func (p *cmdParser) forLoop() cmdCommand {
	c := cmdCommand{loop: true}
	for !p.keyword("in") {
		if p.word() == "" {
			return c
		}
	}
	if p.skip(" \t"); !p.take("(") {
		return c
	}
	var set strings.Builder
	for !p.done() && !p.take(")") {
		set.WriteString(p.piece())
	}
	// for /f runs a command in '...', or with usebackq in `...`.
	if text := strings.TrimSpace(set.String()); len(text) > 1 && oneOf(text[:1], "' `") {
		c.input = text[1 : len(text)-1]
	}
	if p.keyword("do") {
		c.body = p.commands()
	}
	return c
}

func (p *cmdParser) simple() cmdCommand {
	start := p.at
	var text strings.Builder
	for blank := true; !p.ends(); {
		if p.redirection(blank) {
			continue
		}
		piece := p.piece()
		text.WriteString(piece)
		blank = piece == " "
	}
	return cmdCommand{start: start, source: strings.TrimSpace(p.text[start:p.at]), text: strings.TrimSpace(text.String())}
}

// redirection passes one if it comes next. After a blank it may start with a handle.
func (p *cmdParser) redirection(blank bool) bool {
	start := p.at
	if blank && '0' <= p.peek() && p.peek() <= '9' {
		p.at++
	}
	if !p.take(">>") && !p.take(">") && !p.take("<") {
		p.at = start
		return false
	}
	p.take("&")
	p.word()
	return true
}

// piece reads a quoted run, which a line end also closes, an escape or a byte.
func (p *cmdParser) piece() string {
	start := p.at
	switch {
	case p.take(`"`):
		for !p.done() && !p.has("\n") && !p.has("\r\n") && !p.take(`"`) {
			p.at++
		}
		return p.text[start:p.at]
	case p.take("^\n"), p.take("^\r\n"), p.take("^"): // after a line end, the next character is escaped
		if p.take("\r\n") {
			return "\n"
		}
	}
	return p.takeByte()
}

func (p *cmdParser) word() string {
	var word strings.Builder
	for p.skip(" \t"); !p.ends() && strings.IndexByte(" \t\r<>", p.peek()) < 0; {
		word.WriteString(p.piece())
	}
	return word.String()
}

// keyword passes word, in any letter case, if it comes next.
func (p *cmdParser) keyword(word string) bool {
	p.skip(" \t")
	end := p.at + len(word)
	if end > len(p.text) || !strings.EqualFold(p.text[p.at:end], word) ||
		end < len(p.text) && strings.IndexByte(" \t\r\n(", p.text[end]) < 0 {
		return false
	}
	p.at = end
	return true
}

func (p *cmdParser) skip(set string) {
	for !p.done() && strings.IndexByte(set, p.peek()) >= 0 {
		p.at++
	}
}

func (p *cmdParser) closes() bool { return p.groups > 0 && p.has(")") }

func (p *cmdParser) ends() bool {
	return p.done() || strings.IndexByte("\n&|", p.peek()) >= 0 || p.closes()
}
