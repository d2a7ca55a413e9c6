// Has pm guide opencode's conversations. It decides nothing: it gives `pm guide` the events that the
// other harnesses' hooks do, and does as that replies.
import { execFile } from "node:child_process"
import { readFileSync } from "node:fs"

/**
 * @typedef {{ additionalContext?: string, permissionDecisionReason?: string }} Advice
 * @typedef {{ type: string, text?: string, synthetic?: boolean, id?: string, sessionID?: string, messageID?: string }} Part
 * @typedef {{ tool: string, sessionID: string }} Call
 * @typedef {{ session: { get(call: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> } }} Client
 * @typedef {{ mcp?: object, command?: object, permission?: string | Record<string, unknown> }} Config
 * @typedef {{ pm: string, args: string[] | null, isConnection?: boolean, config: Config, asked: string[] }} Settings
 */

const TIMEOUT_MS = 10_000
const EDITS = /^(edit|multiedit|write|apply_patch)$/
const EXPLORES = /^(read|grep|bash)$/

/**
 * @param {{ client: Client, directory: string }} context
 * @param {{ settings: string }} options
 */
export const PmGuide = async ({ client, directory }, options) => {
  /** @type {Settings} */
  const { pm, args, isConnection, config, asked } = JSON.parse(readFileSync(options.settings, "utf8"))
  // An agent that pm started has a copy of this plugin of its own.
  if (isConnection && process.env.PM_AGENT_NAME) return {}

  /** @type {Map<string, Promise<string>>} */
  const roots = new Map()
  /** @type {Map<string, Promise<Advice>>} */
  const openings = new Map()
  /** @type {Set<string | undefined>} */
  const compactions = new Set()

  /**
   * The session that a subagent's belongs to.
   * @param {string} id
   * @returns {Promise<string>}
   */
  const rootOf = (id) => {
    const lookUp = () => client.session.get({ path: { id } }).then(({ data }) => (data?.parentID ? rootOf(data.parentID) : id), () => id)
    const root = roots.get(id) ?? lookUp()
    roots.set(id, root)
    return root
  }

  /**
   * Any fault gives no advice: pm must never be what holds an agent up.
   * @param {string} event
   * @param {string} session
   * @param {object} fields
   * @returns {Promise<Advice>}
   */
  const tell = async (event, session, fields) => {
    // A global connection has no hooks.
    if (!args) return {}
    const root = await rootOf(session)
    const payload = { hook_event_name: event, session_id: root, agent_id: root === session ? undefined : session, cwd: directory, ...fields }
    const reply = new Promise((settle) => {
      const child = execFile(pm, args, { timeout: TIMEOUT_MS }, (_, stdout) => settle(stdout))
      child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
    })
    return reply.then((stdout) => JSON.parse(stdout).hookSpecificOutput).catch(() => ({}))
  }

  /** @param {string} session */
  const openingOf = (session) => {
    const opening = openings.get(session) ?? tell("SessionStart", session, { source: "startup" })
    openings.set(session, opening)
    return opening
  }

  return {
    /** @param {Config} own */
    config: async (own) => {
      own.mcp = { ...config.mcp, ...own.mcp }
      own.command = { ...config.command, ...own.command }
      // opencode runs an MCP tool unasked unless a rule says otherwise. No rule of the person's is eased.
      /** @type {Record<string, unknown>} */
      const rules = typeof own.permission === "string" ? { "*": own.permission } : { ...own.permission }
      const unruled = asked.filter((tool) => [tool, "pm_*", "*"].every((key) => (rules[key] ?? "allow") === "allow") && !(tool in rules))
      if (unruled.length > 0) own.permission = { ...rules, ...Object.fromEntries(unruled.map((tool) => [tool, "ask"])) }
    },

    /**
     * A compaction counts from its start, because a prompt that is sent during it is read after it.
     * @param {{ event: { type: string, properties: { part: Part } } }} input
     */
    event: async ({ event }) => {
      const part = event.type === "message.part.updated" ? event.properties.part : undefined
      if (part?.type !== "compaction" || !part.sessionID || compactions.has(part.id)) return
      compactions.add(part.id)
      openings.set(part.sessionID, tell("SessionStart", part.sessionID, { source: "compact" }))
    },

    /**
     * @param {{ sessionID?: string }} input
     * @param {{ system: string[] }} output
     */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const { additionalContext } = sessionID ? await openingOf(sessionID) : {}
      if (additionalContext) system.push(additionalContext)
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {{ message: { id: string, model?: { modelID: string } }, parts: Part[] }} output
     */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await openingOf(sessionID)
      const prompt = parts.find((part) => part.type === "text" && !part.synthetic)?.text
      if (prompt === undefined) return
      const { additionalContext: text } = await tell("UserPromptSubmit", sessionID, { prompt, model: message.model?.modelID })
      const id = `prt_${message.id.slice("msg_".length)}`.replace(/.{6}$/, "zzzzpm")
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    /**
     * @param {Call} input
     * @param {{ args: Record<string, unknown> }} output
     */
    "tool.execute.before": async ({ tool, sessionID }, output) => {
      // One MCP server serves all sessions, and is told nothing else of whose call it is.
      if (isConnection && tool.startsWith("pm_")) output.args.pm_session = await rootOf(sessionID)
      if (!EDITS.test(tool)) return
      const { permissionDecisionReason } = await tell("PreToolUse", sessionID, { tool_name: tool, tool_input: output.args })
      if (permissionDecisionReason) throw new Error(permissionDecisionReason)
    },

    /**
     * @param {Call & { args: unknown }} input
     * @param {{ output: string }} result
     */
    "tool.execute.after": async ({ tool, sessionID, args: input }, result) => {
      if (!EDITS.test(tool) && !EXPLORES.test(tool)) return
      const { additionalContext } = await tell("PostToolUse", sessionID, { tool_name: tool, tool_input: input })
      if (additionalContext) result.output += `\n\n${additionalContext}`
    },

    /**
     * @param {{ sessionID?: string }} input
     * @param {{ env: Record<string, string> }} output
     */
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.PM_OPENCODE_SESSION = await rootOf(sessionID)
    },
  }
}
