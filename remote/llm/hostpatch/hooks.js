// Only a request with the X-MultiChat-Native header is changed by any of this.
const multichatAsked = (req) => req.headers?.['x-multichat-native'] != null;

function multichatTurn(req, res, request, conversationId, agent) {
  if (!multichatAsked(req)) {
    return { messages: (all) => all, run: (create) => create, response: (build) => build };
  }
  if (request.store === true) {
    res.setHeader('X-LibreChat-Conversation-Id', conversationId);
  }
  res.setHeader('X-MultiChat-Keeps-Images', '1');
  const items = Array.isArray(request.input) ? request.input : [];
  const said = (role) =>
    items.filter((item) => item.type === 'message' && item.role === role).map((item) => item.content);

  // Many providers take one system message, at the start, so the prompts join the agent's own.
  const keepsRole =
    request.metadata?.developer_role === 'true' || ['openAI', 'azureOpenAI'].includes(agent.endpoint);
  const developer = keepsRole ? said('developer') : [];
  agent.additional_instructions = [agent.additional_instructions, ...said('system'), ...(keepsRole ? [] : said('developer'))]
    .filter(Boolean)
    .join('\n\n');

  const tools = multichatTools(request, agent);
  const fresh = multichatMessages(items);
  let given, parentMessageId;

  const store = async (responseId) => {
    const context = typeof getConversationWriteContext === 'function' ? getConversationWriteContext(req) : req;
    const save = async (fields) => {
      await db.saveMessage(context, { ...fields, conversationId, parentMessageId }, { context: 'MultiChat' });
      parentMessageId = fields.messageId;
    };
    for (const { role, content } of fresh) {
      const isCreatedByUser = role === 'user';
      await save({
        messageId: uuidv4(),
        isCreatedByUser,
        // Up to v0.8.7 a message with both is read back as its text alone.
        ...(Array.isArray(content) ? { content } : { text: content }),
        sender: isCreatedByUser ? 'User' : 'Agent',
        endpoint: EModelEndpoint.agents,
        model: request.model,
      });
    }
    // The controller would store the user's messages again, with their images as text.
    given.forEach((message) => (message.role = 'stored'));
    req.multichat.linkAnswer = () => save({ messageId: responseId });
  };

  return {
    messages: (all) => {
      given = all.filter((message) => !message.messageId);
      const history = multichatBranch(all.filter((message) => message.messageId), req.multichat.parents, request.metadata?.after);
      parentMessageId = history.at(-1)?.messageId ?? '00000000-0000-0000-0000-000000000000';
      return [
        ...developer.map((content) => ({ role: 'system', content })),
        ...history
          .filter(({ content }) => content?.length > 0)
          // A stored exchange becomes several messages, of which the graph would keep one for each ID.
          .map((message) => (Array.isArray(message.content) ? { ...message, messageId: undefined } : message)),
        ...fresh,
      ];
    },

    run: (create) => async (options) => {
      // The formatter has no developer role, so its system messages are swapped in place.
      developer.forEach((content, i) => {
        const { ChatMessage } = require('@langchain/core/messages');
        options.messages[i] = new ChatMessage({ role: 'developer', content });
      });
      const run = await tools.run(create)(options);
      const processStream = run.processStream.bind(run);
      run.processStream = async (...args) => {
        const outcome = await processStream(...args);
        if (request.store === true) {
          await store(options.runId);
        }
        return outcome;
      };
      return run;
    },

    response: tools.response,
  };
}

// The request's messages, in the form that LibreChat both stores and formats for a model.
function multichatMessages(items) {
  const messages = [];
  const part = ({ text, image_url: url }) => (url ? { type: 'image_url', image_url: { url } } : { type: 'text', text });
  items.forEach(({ type, role, content, call_id: id, name, arguments: args }, i) => {
    if (type === 'message' && (role === 'user' || role === 'assistant')) {
      messages.push({ role, content: Array.isArray(content) ? content.map(part) : content });
    } else if (type === 'function_call') {
      // The formatter knows a call and its result only as one part of an assistant's message.
      if (items[i - 1]?.type !== type) {
        messages.push({ role: 'assistant', content: [{ type: 'text', text: '', tool_call_ids: [] }] });
      }
      const output = items.find((item) => item.type === 'function_call_output' && item.call_id === id)?.output ?? '';
      messages.at(-1).content[0].tool_call_ids.push(id);
      messages.at(-1).content.push({ type: 'tool_call', tool_call: { type: 'tool_call', id, name, args, output, progress: 1 } });
    }
  });
  return messages;
}

// The messages that lead to the answer with the ID after. That leaves out a turn
// that MultiChat gave up or took back. A message with no parent follows all before it.
function multichatBranch(stored, parents, after) {
  const places = new Map(stored.map((message, i) => [message.messageId, i]));
  const branch = [];
  let place = stored.length;
  for (let id = places.has(after) ? after : stored.at(-1)?.messageId; places.has(id); id = parents.get(id)) {
    place = places.get(id);
    places.delete(id);
    branch.unshift(stored[place]);
  }
  return [...stored.slice(0, place), ...branch];
}

// Shows the request's tools to the model and hands their calls back, unless LibreChat does.
function multichatTools(request, agent) {
  const lent = (request.tools ?? []).map((tool) => tool.function).filter((tool) => tool?.name);
  if (lent.length === 0 || typeof createClientToolHandoff === 'function') {
    return { run: (create) => create, response: (build) => build };
  }
  const own = agent.toolDefinitions ?? [];
  const taken = lent.find((tool) => own.some(({ name }) => name === tool.name));
  if (taken) {
    throw Object.assign(new Error(`The agent has its own tool called ${taken.name}`), { status: 400 });
  }
  agent.toolDefinitions = [...own, ...lent];
  const isLent = (call) => lent.some(({ name }) => name === call.name);

  let run;
  return {
    run: (create) => async (options) => {
      const onExecute = options.customHandlers.on_tool_execute;
      run = await create({
        ...options,
        customHandlers: {
          ...options.customHandlers,
          // A lent tool gets here only in the company of one of the agent's.
          on_tool_execute: {
            handle: (event, batch, ...rest) => {
              const postponed = batch.toolCalls.filter(isLent).map(({ id }) => ({
                toolCallId: id,
                status: 'success',
                content: 'Not run yet. Repeat this call in a message that uses no other kind of tool.',
              }));
              const toolCalls = batch.toolCalls.filter((call) => !isLent(call));
              const resolve = (results) => batch.resolve([...results, ...postponed]);
              return toolCalls.length > 0 ? onExecute.handle(event, { ...batch, toolCalls, resolve }, ...rest) : resolve([]);
            },
          },
        },
      });
      // A run ends when all the calls of a message count as already made. They are marked from
      // an awaited callback, since the run's own events may arrive after it has gone on.
      const marked = new Set();
      // The graph repeats a message's text if the size of its set changes while the model answers.
      const invoked = new Set(['multichat']);
      invoked.has = (id) => marked.has(id) || Set.prototype.has.call(invoked, id);
      const marker = {
        awaitHandlers: true,
        handleChatModelStart: () => void (run.Graph.invokedToolIds = invoked),
        handleLLMEnd: ({ generations }) => generations[0]?.[0]?.message?.tool_calls?.filter(isLent).forEach(({ id }) => marked.add(id)),
      };
      const processStream = run.processStream.bind(run);
      run.processStream = (input, config, ...rest) =>
        processStream(input, { ...config, callbacks: [...(config.callbacks ?? []), marker] }, ...rest);
      return run;
    },

    response: (build) => (...args) => {
      const response = build(...args);
      response.output = response.output.filter((item) => item.type !== 'function_call' || !isLent(item));
      for (const { id, name, args: given } of run.getRunMessages()?.at(-1)?.tool_calls?.filter(isLent) ?? []) {
        response.output.push({ type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(given), status: 'completed' });
      }
      return response;
    },
  };
}

module.exports.createResponse = async (req, res) => {
  if (!multichatAsked(req)) {
    return createResponse(req, res);
  }
  // In v0.8.5 to v0.8.7 saveMessage reads these from the object that it is given, which is req.
  req.userId ??= req.user?.id;
  req.interfaceConfig ??= req.config?.interfaceConfig;
  const conversationId = req.body?.previous_response_id;
  const stored = typeof conversationId === 'string' ? await db.getMessages({ conversationId, user: req.user.id }, 'messageId parentMessageId') : [];
  req.multichat = { parents: new Map(stored.map((message) => [message.messageId, message.parentMessageId])) };
  // A streamed turn is stored after its end. Holding the end back keeps the next turn from overtaking that.
  const end = res.end;
  let ending;
  res.end = (...args) => {
    ending ??= args;
    return res;
  };
  try {
    await createResponse(req, res);
    await req.multichat.linkAnswer?.();
  } finally {
    res.end = end;
    if (ending) {
      res.end(...ending);
    }
  }
};
