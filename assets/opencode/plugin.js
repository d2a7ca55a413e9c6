// pm's plugin for opencode. It decides nothing: it passes events to the agent's runner and makes the
// API calls that the runner asks for, as lines of JSON through `pm bridge`.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"

/**
 * @typedef {{ method: string, url: string, body?: unknown, headers?: Record<string, string> }} ApiRequest
 * @typedef {{ data?: any, error?: unknown, response: { ok: boolean } }} ApiAnswer
 * @typedef {{ path: { id: string }, body?: unknown }} SessionCall
 * @typedef {{
 *   _client?: { request(request: ApiRequest): Promise<ApiAnswer> },
 *   session: Record<"get" | "promptAsync" | "abort", (call: SessionCall) => Promise<ApiAnswer>>,
 * }} Client
 * @typedef {{ id: number, route: string, body?: unknown }} FromRunner
 * @typedef {{ type: string, sessionID: string, text?: string, synthetic?: boolean, time?: { end?: number },
 *   tool?: string, state?: { error?: string, input?: unknown } }} Part
 */

const FORWARDED = /^(session\.(created|status|error)$|permission\.|question\.)/

/**
 * Only the private client reaches every route. Without it, prompts and aborts still work.
 * @param {Client} client
 * @param {string} route
 * @param {unknown} body
 */
function post(client, route, body) {
  if (client._client) {
    return client._client.request({ method: "POST", url: route, body, headers: { "Content-Type": "application/json" } })
  }
  const [, , id = "", verb] = route.split("/")
  if (verb === "prompt_async") return client.session.promptAsync({ path: { id }, body })
  if (verb === "abort") return client.session.abort({ path: { id } })
  throw new Error("this opencode gives plugins no way to do that; use its pane")
}

/**
 * @param {{ client: Client }} context
 * @param {{ pm: string, usersConfig: string }} options
 */
export const Pm = async ({ client }, { pm, usersConfig }) => {
  const bridge = spawn(pm, ["bridge"], { stdio: ["pipe", "pipe", "ignore"] })
  // A fault in pm must never hold up the agent.
  bridge.on("error", () => {}).stdin.on("error", () => {})

  /** @param {object} message */
  const send = (message) => void bridge.stdin.write(`${JSON.stringify(message)}\n`)

  createInterface({ input: bridge.stdout }).on("line", async (line) => {
    /** @type {FromRunner} */
    const { id, route, body } = JSON.parse(line)
    try {
      const { response, data, error } = await post(client, route, body)
      send(response.ok ? { id, result: data } : { id, error: error ?? "refused" })
    } catch (error) {
      send({ id, error: String(error) })
    }
  })

  /** @param {Part} part */
  const reportPart = ({ type, sessionID, text, time, tool, state }) => {
    if (type === "text" && time?.end) send({ method: "said", params: { sessionID, text } })
    if (state?.error?.includes("specified a rule")) send({ method: "denied", params: { sessionID, tool, input: state.input } })
  }

  return {
    /** @param {{ event: { type: string, properties: { part: Part } } }} input */
    event: async ({ event: { type, properties } }) => {
      if (FORWARDED.test(type)) send({ method: type, params: properties })
      if (type === "message.part.updated") reportPart(properties.part)
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {{ message: { agent: string, model: object }, parts: Part[] }} output
     */
    "chat.message": async ({ sessionID }, { message: { agent, model }, parts }) => {
      const text = parts.find((part) => part.type === "text" && !part.synthetic)?.text
      const isChild = Boolean((await client.session.get({ path: { id: sessionID } })).data?.parentID)
      send({ method: "prompt", params: { sessionID, isChild, text, manner: { agent, model } } })
    },

    /**
     * An opencode that the agent starts from its shell must not load this plugin too.
     * @param {unknown} _input
     * @param {{ env: Record<string, string> }} output
     */
    "shell.env": async (_input, { env }) => {
      env.OPENCODE_CONFIG_CONTENT = usersConfig
    },

    dispose: async () => void bridge.stdin.end(),
  }
}
