package mock

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Refusal is the message of an error that a prompt asked for. It is one word, so that no screen wraps it.
const Refusal = "REFUSED"

// SubagentTask begins the prompt that a subagent is given.
const SubagentTask = "subagent's task"

// Answer is the text that ends the turn of a prompt.
func Answer(prompt string) string {
	first, _, _ := strings.Cut(prompt, "\n")
	return "ANSWERED " + first
}

// Reply is what the script makes of a request: a text, a call of a tool, or an error.
type Reply struct {
	Aside  bool // the request is for a title or the like, and no part of a turn
	Delay  time.Duration
	Hold   string // the word that releases it
	Status int
	Text   string
	Call   *Call
}

// Call is a call of one of the agent's tools.
type Call struct {
	ID, Name  string
	Arguments object
}

// A conversation is what the script needs to know of a request, in any dialect.
type conversation struct {
	prompts []string
	results int // of tools, since the latest prompt
	tools   []string
	aside   bool
	lesson  lesson
}

var (
	// What agents add to the user's side of a conversation.
	addedElement = regexp.MustCompile(`(?s)<(system[-_]reminder|current_datetime|reminder)>.*?</(system[-_]reminder|current_datetime|reminder)>|</?pasted_content[^>]*>`)
	addedMessage = regexp.MustCompile(`^(<[a-z_ -]+>|# AGENTS\.md|\[Request interrupted)`)
	// Requests that carry the whole conversation and its tools, yet are no turn.
	asideMessage = regexp.MustCompile(`^(\[SUGGESTION MODE|Managed memory has)`)

	directive = regexp.MustCompile(`\b(slow|hold|run|twice|sub|fail):([\w.,$-]+)`)
)

// user takes in one text from the user's side.
func (c *conversation) user(text string) {
	text = strings.TrimSpace(addedElement.ReplaceAllString(text, ""))
	if text == "" || addedMessage.MatchString(text) {
		return
	}
	c.prompts, c.results, c.aside = append(c.prompts, text), 0, asideMessage.MatchString(text)
}

func (c *conversation) reply() Reply {
	if c.aside || len(c.prompts) == 0 || c.call(shellTools("")) == nil {
		return Reply{Aside: true, Text: "Mock"}
	}
	prompt := c.prompts[len(c.prompts)-1]
	var r Reply
	var calls []*Call
	if c.lesson.command != "" && strings.Contains(prompt, c.lesson.words) {
		calls = append(calls, c.call(shellTools(c.lesson.command)))
	}
	for _, match := range directive.FindAllStringSubmatch(prompt, -1) {
		switch word, value := match[1], match[2]; word {
		case "slow":
			r.Delay, _ = time.ParseDuration(value + "s")
		case "hold":
			r.Hold = value
		case "fail":
			r.Status, _ = strconv.Atoi(value)
		case "sub":
			calls = append(calls, c.call(subagentTools(SubagentTask+" slow:"+value)))
		default:
			for file := range strings.SplitSeq(value, ",") {
				calls = append(calls, c.call(shellTools("touch "+file)))
			}
		}
	}
	if c.results < len(calls) {
		r.Call = calls[c.results]
	}
	if r.Call == nil && strings.HasPrefix(prompt, SubagentTask) {
		// Gemini's subagents end with a call.
		r.Call = c.call(map[string]object{"complete_task": {"result": object{"response": Answer(prompt)}}})
	}
	if r.Call == nil {
		r.Text = Answer(prompt)
	}
	return r
}

// call picks the tool that this agent has.
func (c *conversation) call(known map[string]object) *Call {
	i := slices.IndexFunc(c.tools, func(name string) bool { return known[name] != nil })
	if i < 0 {
		return nil
	}
	return &Call{ID: "call_" + rand.Text(), Name: c.tools[i], Arguments: known[c.tools[i]]}
}

// shellTools has the arguments that make each agent ask before it runs the command.
func shellTools(command string) map[string]object {
	plain := object{"command": command, "description": "Make a file"}
	return map[string]object{
		"Bash":              plain,
		"bash":              plain,
		"run_shell_command": plain,
		"exec_command":      {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Make a file?"},
	}
}

func subagentTools(task string) map[string]object {
	return map[string]object{
		"Agent":        {"description": "Look around", "prompt": task, "subagent_type": "general-purpose", "run_in_background": true},
		"spawn_agent":  {"message": task},
		"invoke_agent": {"agent_name": "generalist", "prompt": task},
		"agent":        {"description": "Look around", "prompt": task, "run_in_background": true},
		// OpenCode and Copilot share the name, and each ignores the other's arguments.
		"task": {"description": "Look around", "prompt": task, "subagent_type": "general", "name": "look", "agent_type": "general-purpose", "mode": "background"},
	}
}
