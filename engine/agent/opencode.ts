// An OpenCode plugin that tells MultiChat of each turn. It changes nothing that OpenCode does.
import { appendFileSync } from "node:fs"

type Report = { kind?: "holds" | "ended" | "stopped"; conversation?: string; reply?: string }
type Properties = {
  sessionID?: string
  info?: { id: string; parentID?: string; role?: string }
  status?: { type: string }
  error?: { name: string; data?: { message?: string } }
  part?: { type: string; text?: string; sessionID: string; messageID: string }
}
type Event = { type: string; properties: Properties }

// Taken out, so that neither its commands nor another OpenCode inherit them.
const file: string | undefined = process.env.MULTICHAT_AGENT_REPORTS
for (const name of ["MULTICHAT_AGENT_REPORTS", "MULTICHAT_AGENT_ADDED", ...(process.env.MULTICHAT_AGENT_ADDED ?? "").split(" ")]) {
  delete process.env[name]
}

const busy = new Set<string>()
const subagents = new Set<string>()
let answer: string | undefined // the ID of the message that is being written
let end: Report = {}

function report(line: Report): void {
  try {
    if (file) appendFileSync(file, JSON.stringify(line) + "\n")
  } catch {} // the session is ending
}

function follow({ type, properties: { sessionID = "", info, status, error, part } }: Event): void {
  const own = !subagents.has(part?.sessionID ?? sessionID)
  if ((type === "session.created" || type === "session.updated") && info?.parentID) {
    subagents.add(info.id)
  } else if (type === "message.updated" && own && info?.role === "assistant") {
    answer = info.id
  } else if (type === "message.part.updated" && part?.type === "text" && part.messageID === answer) {
    end.reply = part.text
  } else if (type === "session.error" && own && error?.name === "MessageAbortedError") {
    end.kind = "stopped"
  } else if (type === "session.error" && own) {
    end.reply = error?.data?.message
  } else if (type === "session.status" && status?.type === "idle") {
    if (busy.delete(sessionID) && busy.size === 0) report(end)
  } else if (type === "session.status" && !busy.has(sessionID)) {
    if (busy.size === 0) end = { kind: "ended" }
    busy.add(sessionID)
    report({ kind: "holds", conversation: own ? sessionID : undefined })
  }
}

export const MultiChat = async (): Promise<{ event: (input: { event: Event }) => Promise<void> }> => ({
  event: async ({ event }) => follow(event),
})
