// What the app reads of the server's answers, and what its parts pass to each other.

export type Failure = { cause: string; hint: string };
export type Choice = { label: string; description: string };
export type Question = { title: string; detail: string; options: Choice[]; multiple: boolean };
export type Dialog = { id: string; kind: "permission" | "plan" | "question"; questions: Question[] };
export type Answer = { picked: number[] } | { text: string };
export type Ask = { id: string; question: string; options: string[]; agent: string };

export type Agent = {
  name: string;
  state: string;
  pane: string | null;
  last_line: string | null;
  reason: string | null;
  dialog: Dialog | null;
};

export type Scope = {
  name: string;
  status: string;
  attention: string | null;
  attention_agent: string | null;
  waiting_since: string;
  reason: string | null;
  question: string | null;
  base: string | null;
  added: number;
  removed: number;
  checks: string | null;
  queued: number | null;
  conflicts: { with: string }[];
  agents: Agent[];
  asks: Ask[];
};

export type Project = { name: string; scopes: Scope[]; stale_since: string | null };
export type Snapshot = { projects: Project[]; problems: Failure[] };
export type Device = { name: string; has_push: boolean; push_key: string; home: string | null; version: string };
export type Entry = { kind: string; text: string };
export type Passage = { position: number; entries: Entry[] };
export type Address = { project: string; scope: string; agent: string };
export type Notice = Address & { title: string; body: string; permission: string | null };

/** What a link names. Each screen takes the parts that it needs. */
export type Place = Address & { id: string };

export type Child = string | Node | null | undefined | false;

export type Screen = {
  title: string;
  subtitle?: string;
  body: HTMLElement;
  /** Where its back button leads. A screen without one has the tabs. */
  up?: string;
  /** What stands beside that button, under the thumb. */
  tools?: HTMLElement[];
  /** What stands above them. */
  dock?: HTMLElement;
  /** The agent whose conversation it shows. */
  follows?: Address;
  /** Told "all" at first and after a gap, and else what has changed. */
  update?: (change: string) => void;
  leave?: () => void;
};
