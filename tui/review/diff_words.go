package review

import (
	"regexp"
	"slices"
	"strings"

	"multichat/engine/review"
)

// These bound the work for one change.
const (
	longestChange = 400 // lines on one side
	partnerReach  = 6   // added lines that are tried for a removed one
	largestTable  = 40000
)

// A span is some bytes of a line.
type span struct{ from, to int }

// In scripts that have no spaces, each sign is a word.
var word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\p{Hangul}\pM\pN_]+|\s+|.`)

// changedWords is what a line has and its other version lacks. It works out the line's whole change, once.
func (v *sheetView) changedWords(line int) []span {
	kind := v.Lines[line].Kind
	if spans, known := v.words[line]; known || kind != review.Added && kind != review.Removed {
		return spans
	}
	removed, added := v.changeAround(line)
	v.words[line] = nil
	if removed.to-removed.from >= longestChange || added.to-added.from >= longestChange {
		return nil
	}
	for i := removed.from; i < added.to; i++ {
		v.words[i] = nil
	}
	for old, next := removed.from, added.from; old < removed.to; old++ {
		best, partner := 0.0, -1
		for try := next; try < min(next+partnerReach, added.to) && best < 0.8; try++ {
			if gone, come, alike := compareWords(v.Lines[old].Text, v.Lines[try].Text); alike >= 0.4 && alike > best {
				if partner >= 0 {
					v.words[partner] = nil
				}
				best, partner, v.words[old], v.words[try] = alike, try, gone, come
			}
		}
		next = max(next, partner+1)
	}
	return v.words[line]
}

// changeAround is the removed lines, and the added ones after them, that a line is among.
func (v *sheetView) changeAround(line int) (removed, added span) {
	run := func(from, by int, kind review.LineKind) int {
		i := from
		for i >= 0 && i < len(v.Lines) && v.Lines[i].Kind == kind && (i-from)*by < longestChange {
			i += by
		}
		return i
	}
	if v.Lines[line].Kind == review.Removed {
		removed.to = run(line, 1, review.Removed)
		added.from = run(removed.to, 1, review.Header) // "No newline at end of file"
	} else {
		added.from = run(line, -1, review.Added) + 1
		removed.to = run(added.from-1, -1, review.Header) + 1
	}
	removed.from, added.to = run(removed.to-1, -1, review.Removed)+1, run(added.from, 1, review.Added)
	if removed.from == removed.to || added.from == added.to || v.Lines[removed.from].File != v.Lines[added.from].File {
		return span{}, span{}
	}
	return removed, added
}

// compareWords also says how much of the two lines' text is shared, from 0 to 1.
func compareWords(old, now string) (gone, come []span, alike float64) {
	a, b := word.FindAllString(old, -1), word.FindAllString(now, -1)
	keptA, keptB := shared(a, b)
	gone, sameA, allA := spansOf(a, keptA)
	come, sameB, allB := spansOf(b, keptB)
	if allA+allB == 0 {
		return gone, come, 1
	}
	return gone, come, float64(sameA+sameB) / float64(allA+allB)
}

// shared finds the longest common subsequence. In very long lines it finds only the common start and end.
func shared(a, b []string) (inA, inB []bool) {
	inA, inB = make([]bool, len(a)), make([]bool, len(b))
	start := 0
	for ; start < min(len(a), len(b)) && a[start] == b[start]; start++ {
		inA[start], inB[start] = true, true
	}
	for min(len(a), len(b)) > start && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
		inA[len(a)], inB[len(b)] = true, true
	}
	if a, b = a[start:], b[start:]; len(a)*len(b) > largestTable {
		return inA, inB
	}
	stride := len(b) + 1
	longest := make([]uint16, (len(a)+1)*stride) // from each pair of places on
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			if at := i*stride + j; a[i] == b[j] {
				longest[at] = longest[at+stride+1] + 1
			} else {
				longest[at] = max(longest[at+stride], longest[at+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*stride + j; {
		case a[i] == b[j]:
			inA[start+i], inB[start+j] = true, true
			i, j = i+1, j+1
		case longest[at+stride] >= longest[at+1]:
			i++
		default:
			j++
		}
	}
	return inA, inB
}

// spansOf joins the words that are not kept, across a space too. Its sizes leave white space out.
func spansOf(words []string, kept []bool) (spans []span, same, all int) {
	at, joins := 0, false
	for i, w := range words {
		size := len(strings.TrimSpace(w))
		switch all += size; {
		case kept[i]:
			same, joins = same+size, joins && size == 0
		case joins:
			spans[len(spans)-1].to = at + len(w)
		default:
			spans, joins = append(spans, span{at, at + len(w)}), true
		}
		at += len(w)
	}
	return spans, same, all
}
