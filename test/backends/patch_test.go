package backends

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

const controller = "lc/api/server/controllers/agents/responses.js"

// skeleton is not LibreChat's source. It has the patch's anchors, and loads and
// stores messages as v0.8.7 does.
const skeleton = `let serial = 0;
const { uuidv4 } = { uuidv4: () => 'm' + ++serial }, EModelEndpoint = {}, stored = new Map();
const db = { getMessages: async () => [...stored.values()], saveMessage: async (_, m) => stored.set(m.messageId, { ...stored.get(m.messageId), ...m }) };
const createRun = async () => ({ processStream: async () => {}, getRunMessages() {} }), buildAggregatedResponse = () => ({ output: [] });
const createResponse = async (req, res) => {
  const request = req.body, inputMessages = (request.input ?? []).map(({ role, content }) => ({ role, content }));
  const conversationId = 'c1';
  const primaryConfig = {};
  const previousMessages = [...stored.values()].map((m) => ({ role: m.isCreatedByUser ? 'user' : 'assistant', content: m.text ?? m.content, messageId: m.messageId }));
  const allMessages = [...previousMessages, ...inputMessages];
  const run = request.stream ? await createRun({}) : await createRun({ runId: request.id, customHandlers: {} });
  await run.processStream({}, {});
  const response = buildAggregatedResponse();
  res.end(allMessages, primaryConfig);
  for (const { role, content } of inputMessages) {
    if (role === 'user') await db.saveMessage(req, { messageId: uuidv4(), isCreatedByUser: true, text: JSON.stringify(content) });
  }
  await db.saveMessage(req, { messageId: request.id, parentMessageId: null, text: request.id });
  res.log('stored');
};
module.exports = { createResponse };
`

// handsBack and continues stand for the two things that later releases do by themselves.
const (
	handsBack = "function createClientToolHandoff() {}\n"
	continues = "function resolveContinuation() {}\n"
)

func patch(w *rig.World, flags ...string) rig.Result {
	return w.Run(append([]string{"librechat", "patch", w.Path("lc")}, flags...)...)
}

func TestThePatchIsIdempotentAndUndoneExactly(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	var results []string
	for _, source := range []string{skeleton, strings.ReplaceAll(skeleton, "\n", "\r\n"), "\uFEFF" + skeleton, strings.TrimSpace(skeleton)} {
		w.Write(controller, source)
		rig.Contains(t, patch(w).OK().Stdout, "Patched")
		patched := w.Read(controller)
		results = append(results, patched)
		rig.Contains(t, patch(w).OK().Stdout, "already patched")
		rig.Equal(t, "after a second run", w.Read(controller), patched)
		patch(w, "--undo").OK()
		rig.Equal(t, "after undoing", w.Read(controller), source)
	}
	rig.Equal(t, "with CRLF", results[1], strings.ReplaceAll(results[0], "\n", "\r\n"))
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(w.Path(controller)), "*"))
	rig.Equal(t, "files", len(files), 1)

	w.Write(controller, strings.Replace(results[0], "let run;", "let older;", 1))
	patch(w).OK()
	rig.Equal(t, "an earlier patch, brought up to date", w.Read(controller), results[0])
}

func TestUnknownSourceIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	patch(w).Exits(2, "LIBRECHAT_NOT_FOUND")
	w.Write(controller, skeleton)
	patch(w).OK()
	for _, source := range []string{
		"",
		strings.Replace(skeleton, "await createRun({})", "null", 1),
		strings.Replace(skeleton, "= buildAggregatedResponse(", "= build(", 1),
		strings.Replace(skeleton, "primaryConfig", "config", 1),
		strings.Replace(w.Read(controller), "// multichat: end", "", 1),
	} {
		w.Write(controller, source)
		patch(w).Exits(2, "LIBRECHAT_UNRECOGNISED", "Nothing was changed")
		rig.Equal(t, "the file", w.Read(controller), source)
	}
}

func TestThePatchActsOnlyOnMultiChatsRequests(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	file := w.Write(controller, skeleton)
	patch(w).OK()
	const script = `const log = console.log, res = () => ({ log, setHeader: log, end: () => log('ended') });
		const { createResponse } = require(process.argv[1]), body = { store: true, id: 'a' };
		createResponse({ headers: {}, body }, res()).then(() => createResponse({ headers: { 'x-multichat-native': '1' }, body }, res()));`
	rig.Equal(t, "events", w.Exec(rig.Need(t, "node"), "-e", script, file).OK().Stdout, "ended\nstored\nX-LibreChat-Conversation-Id c1\nX-MultiChat-Keeps-Images 1\nstored\nended\n")
}

func TestAReleaseThatNeedsNoPatchIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write(controller, skeleton+handsBack+continues)
	rig.Contains(t, patch(w).OK().Stdout, "needs no patch")
	rig.Contains(t, strings.Join(strings.Fields(patch(w, "--json").OK().Stdout), ""), `"patched":false,"changed":false,"needed":false`)
	rig.Equal(t, "the file", w.Read(controller), skeleton+handsBack+continues)
}

// runPatched runs a script that can ask(id, after, input, tools) a patched source. Each request prints what the model is shown.
func runPatched(t *testing.T, source, script string) string {
	w := rig.New(t)
	file := w.Write(controller, source)
	patch(w).OK()
	const start = `const { createResponse } = require(process.argv[1]), user = (content) => ({ type: 'message', role: 'user', content });
		const words = ({ content }) => (Array.isArray(content) ? content.map((part) => part.tool_call?.output ?? part.image_url?.url ?? part.text).join('') : content);
		const ask = (id, after, input, tools) => createResponse(
			{ headers: { 'x-multichat-native': '1' }, user: { id: 'u' }, body: { store: true, id, input, tools, previous_response_id: 'c1', metadata: { after } } },
			{ log() {}, setHeader() {}, end: (shown, agent) => console.log(...shown.map(words), ...(agent.toolDefinitions ?? []).map(({ name }) => name)) });`
	return w.Exec(rig.Need(t, "node"), "-e", start+"(async () => {"+script+"})()", file).OK().Stdout
}

func TestThePatchStoresImagesAndResultsAndGoesOnFromTheNamedAnswer(t *testing.T) {
	t.Parallel()
	rig.Equal(t, "shown", runPatched(t, skeleton, `
		await ask('A', undefined, [user([{ type: 'input_text', text: 'see' }, { type: 'input_image', image_url: '<png>' }])]);
		await ask('B', 'A', [user('abandoned')]);
		await ask('C', 'A', [user('look'), { type: 'function_call', call_id: '1' }, { type: 'function_call_output', call_id: '1', output: 'result' }]);
		await ask('D', 'C', [user('next')]);
		await ask('E', 'deleted', [user('last')]);`),
		`see<png>
see<png> A abandoned
see<png> A look result
see<png> A look result C next
see<png> A look result C next D last
`)
}

func TestThePatchLeavesToolsToAReleaseThatHandsThemBack(t *testing.T) {
	t.Parallel()
	const script = `await ask('A', undefined, [user('look')], [{ name: 'lent', function: { name: 'lent' } }]);`
	rig.Equal(t, "an older release", runPatched(t, skeleton, script), "look lent\n")
	rig.Equal(t, "a newer one", runPatched(t, skeleton+handsBack, script), "look\n")
}
