package llm

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"multichat/engine/fault"
	"multichat/engine/room"
)

// Some servers drop what does not fit in the context, and say nothing. We have no
// tokenizer, so a request is judged by the fewest tokens that any would make of it.

// A requestSize leaves out echoes, which a template may drop.
type requestSize struct {
	bytes, images int
	tokens, last  int // at least; last is of the last message alone
}

func measure(request room.Request) (size requestSize) {
	add := func(text string) int {
		tokens := leastTokens(text)
		size.bytes, size.tokens = size.bytes+len(text), size.tokens+tokens
		return tokens
	}
	add(request.System)
	add(request.Developer)
	for _, message := range request.Messages {
		for _, call := range message.ToolCalls {
			add(call.Arguments)
		}
		size.last, size.images = add(message.Content), size.images+len(message.Images)
	}
	return size
}

// leastTokens counts what tokenizers part a text into before they look anything up: words, and
// the marks that no word follows. Blanks count for nothing, and a tenth is taken off to be safe.
func leastTokens(text string) (tokens int) {
	const longestToken = 16 // in bytes, and more than the mean of any language
	word, marks := 0, false
	for _, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || word > 0 && (r == '\'' || r == '’'):
			if word == 0 || word > longestToken {
				tokens, word = tokens+1, 0
			}
			word, marks = word+utf8.RuneLen(r), false
		case unicode.IsSpace(r):
			if marks {
				tokens++
			}
			word, marks = 0, false
		default:
			word, marks = 0, true
		}
	}
	return tokens - tokens/10
}

// admit refuses a request that the server is known to cut, or whose images it would pass over.
func (m *chatModel) admit(ctx context.Context, size requestSize) error {
	const fitsAnywhere = 4096 // bytes
	if m.facts == nil && (size.images > 0 || m.ContextTokens == 0 && size.bytes > fitsAnywhere) {
		m.facts = new(m.askOllama(ctx, m.model))
	}
	if size.images > 0 && m.facts.blind {
		return m.blind("the server says that it reads only text")
	}
	if limit := m.contextTokens(); limit > 0 && size.tokens > limit {
		return fault.Failed(room.CodeContextFull, "the conversation has at least %d tokens, and %s/%s reads only %d", size.tokens, m.Name, m.model, limit).
			Next("%s Then retry.", m.contextMend())
	}
	return nil
}

// contextTokens is 0 if it is not known.
func (m *chatModel) contextTokens() int {
	return cmp.Or(m.ContextTokens, cmp.Or(m.facts, &facts{}).contextTokens)
}

func (m *chatModel) contextMend() string {
	how := "(Ollama: OLLAMA_CONTEXT_LENGTH, or the model's num_ctx)"
	if m.ContextTokens > 0 {
		how = "and raise the backend's contextTokens"
	}
	return "Send less, lower the chat's history limit, or give the server a larger context " + how + "."
}

// cut is empty unless the count of tokens that were read shows that some were dropped.
// A count may be made up, or leave out what was cached, so a small one alone shows nothing.
func (m *chatModel) cut(size requestSize, read, cached int) string {
	const smallestContext = 1000
	limit, short := m.contextTokens(), read > 0 && read+cached < size.tokens
	switch {
	case m.ContextTokens > 0 && read > limit: // so the setting is too low
		return ""
	case limit > 0 && read == limit:
	case short && limit > 0 && m.ContextTokens == 0: // Ollama's counts are true
	case short && read >= smallestContext && (isContextSize(read) || read+cached < size.last/2):
	default:
		return ""
	}
	return fmt.Sprintf("The server read only %d tokens, and dropped the rest of the conversation. %s", read, m.contextMend())
}

// isContextSize is true of a power of two, or of a few tokens less.
func isContextSize(tokens int) bool {
	const few = 4
	return bits.Len(uint(tokens-1)) < bits.Len(uint(tokens+few))
}
