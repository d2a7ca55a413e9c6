//! What every harness must do, written once and run against each real one.

use serde_json::Value;

use crate::support::Step::{Ask, Background, Fail, Hang, Say};
use crate::support::{Harness, Model, Sandbox, Step, until};

pub const AGENT: &str = "reviewer@login";

macro_rules! conformance {
    ($($check:ident,)*) => {
        conformance!(claude_code: Claude: $($check)*);
    };
    ($module:ident: $harness:ident: $($check:ident)*) => {
        mod $module {
            $(
                #[test]
                #[ignore = "needs the harness; run tests/run"]
                fn $check() {
                    super::$check(super::Case::new(super::Harness::$harness));
                }
            )*
        }
    };
}

conformance![
    comes_up_with_its_role_and_changes_no_config,
    is_woken_with_the_draft_kept_also_after_an_interrupt,
    is_woken_after_an_api_error_and_shows_a_rate_limit,
    shows_background_work_and_ends_it_on_stop,
    resumes_its_conversation_with_a_changed_definition,
    has_permissions_answered_from_pm_or_the_pane,
    has_questions_answered,
    takes_a_reply_as_the_persons_prompt,
];

pub struct Case {
    pub sandbox: Sandbox,
    pub model: Model,
}

impl Case {
    /// The feature `login`, with no agent yet.
    pub fn new(harness: Harness) -> Self {
        let (sandbox, model) = harness.sandbox();
        sandbox.sh("app", "pm register --no-main && pm feat new login").ok();
        model.on("say hello", [Say("Hello there.")]);
        model.on("think for ever", [Hang]);
        Self { sandbox, model }
    }

    pub fn spawn(&self) -> &Self {
        self.sandbox.pm(&format!("agent spawn {AGENT}")).ok();
        self.sandbox.await_state(AGENT, "idle");
        self
    }

    pub fn send(&self, text: &str) {
        self.sandbox.pm(&format!("msg send {AGENT} '{text}'")).ok();
    }

    pub fn reply(&self, text: &str) {
        self.sandbox.pm(&format!("agent reply {AGENT} '{text}'")).ok();
    }

    pub fn press(&self, keys: &[&str]) {
        self.sandbox.tmux(&[&["send-keys", "-t", &self.sandbox.pane(AGENT)], keys].concat()).ok();
    }

    pub fn type_text(&self, text: &str) {
        self.press(&["-l", text]);
        self.sandbox.await_screen(AGENT, text);
    }

    #[track_caller]
    pub fn await_said(&self, line: &str) -> Value {
        self.sandbox
            .await_agent(AGENT, |agent| agent["state"] == "idle" && agent["last_line"] == line && agent["unread"] == 0)
    }

    #[track_caller]
    pub fn await_dialog(&self) -> Value {
        self.sandbox.await_agent(AGENT, |agent| agent["state"] == "asking" && agent["dialog"].is_object())["dialog"]
            .take()
    }

    pub fn interrupt_in_pane(&self) {
        self.press(&["Escape"]);
    }
}

fn comes_up_with_its_role_and_changes_no_config(case: Case) {
    let Case { sandbox, model, .. } = &case;
    sandbox.write(".config/pm/notices.md", "Global notice.");
    sandbox.write("app-pm/.pm/notices.md", "Project notice.");
    let config = || sandbox.read(".claude/settings.json");
    let before = config();

    case.spawn().send("say hello");
    case.await_said("Hello there.");
    let request = model.await_news("say hello").body;
    for part in ["Your role: reviewer", "Working in pm", "Global notice.", "Project notice.", "Your name is `reviewer`"]
    {
        assert!(request.contains(part), "{part}");
    }
    assert_eq!(config(), before);
    assert_eq!(sandbox.sh("app-pm/login", "git status --porcelain --ignored; ls -A").ok(), ".git\nREADME.md");
    assert_eq!(sandbox.sh("app", "git status --porcelain --ignored").ok(), "");

    let log = sandbox.pm(&format!("agent log {AGENT} --json")).json();
    let entries = log["entries"].as_array().unwrap();
    let kinds: Vec<_> = entries.iter().map(|entry| entry["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["notice", "tool", "output", "agent"], "{log:#}");
    assert!(entries[1]["text"].as_str().unwrap().contains("pm msg read"));
}

fn is_woken_with_the_draft_kept_also_after_an_interrupt(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on("say goodbye", [Say("Goodbye then.")]);
    case.spawn().type_text("half a thought");
    case.send("say hello");
    case.await_said("Hello there.");
    sandbox.await_screen(AGENT, "half a thought");

    case.send("think for ever");
    until("the turn that hangs", || model.asked().last().is_some_and(|asked| asked.news.contains("message 2")));
    assert_eq!(sandbox.agent(AGENT)["state"], "busy");
    case.interrupt_in_pane();
    sandbox.await_state(AGENT, "idle");

    case.send("say goodbye");
    case.await_said("Goodbye then.");
    sandbox.await_screen(AGENT, "half a thought");
    assert!(model.asked().iter().all(|asked| !asked.body.contains("half a thought")));
}

fn is_woken_after_an_api_error_and_shows_a_rate_limit(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on("break down", [Fail(400)]);
    model.on("use it all up", [Fail(429)]);
    case.spawn().send("break down");
    sandbox.await_agent(AGENT, |agent| {
        agent["state"] == "idle" && agent["reason"].as_str().is_some_and(|why| why.contains("scripted failure"))
    });
    case.send("use it all up");
    sandbox.await_state(AGENT, "limited");
    assert_eq!(sandbox.scope("login")["attention"], "paused");
    case.send("say hello");
    case.await_said("Hello there.");
}

fn shows_background_work_and_ends_it_on_stop(case: Case) {
    let Case { sandbox, model, .. } = &case;
    sandbox.sh("app-pm/login", "mkfifo server.fifo").ok();
    let server = || {
        sandbox.sh("", &format!("pgrep -f '^cat {}' || true", sandbox.path("app-pm/login/server.fifo").display())).ok()
    };
    let command = format!("cat {}", sandbox.path("app-pm/login/server.fifo").display());
    model.on("start the server", [Background(command), Say("It is running.")]);
    case.spawn().send("start the server");
    sandbox.await_state(AGENT, "background");
    until("the server to run", || !server().is_empty());

    sandbox.pm(&format!("agent stop {AGENT}")).ok();
    assert_eq!(server(), "");
    assert_eq!(sandbox.agent(AGENT)["state"], "stopped");
}

fn resumes_its_conversation_with_a_changed_definition(case: Case) {
    let Case { sandbox, model, .. } = &case;
    case.spawn().send("say hello");
    let conversation = case.await_said("Hello there.")["conversation"].take();
    let pane = sandbox.pane(AGENT);
    sandbox.write("app/.agents/agents/reviewer.md", "Review only the commas.");

    assert!(sandbox.pm(&format!("agent restart {AGENT}")).ok().contains("on the same conversation"));
    case.send("after the restart");
    let request = model.await_news("after the restart").body;
    assert!(request.contains("Hello there.") && request.contains("Review only the commas."));
    assert_eq!((sandbox.agent(AGENT)["conversation"].take(), sandbox.pane(AGENT)), (conversation, pane));
}

fn has_permissions_answered_from_pm_or_the_pane(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let touch = |name: &str| Step::shell(format!("touch {}", sandbox.path(name).display()));
    model.on("touch three files", [touch("first"), touch("second"), touch("third"), Say("All tried.")]);
    let await_asking_for = |file: &str| {
        sandbox.await_agent(AGENT, |agent| {
            agent["dialog"]["questions"][0]["detail"].as_str().is_some_and(|text| text.contains(file))
        })
    };
    case.spawn().send("touch three files");

    let first = await_asking_for("first")["dialog"]["id"].take();
    assert_eq!(sandbox.scope("login")["attention"], "asking");
    sandbox.pm(&format!("agent reply {AGENT} 1")).refused("is asking something");
    sandbox.pm(&format!("agent answer {AGENT} yes")).ok();

    await_asking_for("second");
    sandbox.pm(&format!("agent answer {AGENT} yes --dialog {first}")).refused("no such dialog");
    sandbox.pm(&format!("agent answer {AGENT} 'not that one, please'")).ok();
    model.await_news("not that one, please");

    await_asking_for("third");
    sandbox.await_screen(AGENT, "third");
    until("the pane to take the answer", || {
        case.press(&["Enter"]);
        sandbox.path("third").exists()
    });
    case.await_said("All tried.");
    assert!(sandbox.path("first").exists() && !sandbox.path("second").exists());
}

fn has_questions_answered(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let ask = |question| Ask { question, options: ["SQLite", "Postgres"] };
    model.on("ask me twice", [ask("Which database?"), ask("And for the tests?"), Say("Noted.")]);
    case.spawn().send("ask me twice");

    assert_eq!(case.await_dialog()["questions"][0]["options"][1]["label"], "Postgres");
    sandbox.pm(&format!("agent answer {AGENT} 3")).refused("1 SQLite, 2 Postgres");
    sandbox.pm(&format!("agent answer {AGENT} 2")).ok();
    assert!(!model.await_news("Postgres").news.contains("SQLite"));

    sandbox.await_agent(AGENT, |agent| agent["reason"] == "And for the tests?");
    sandbox.pm(&format!("agent answer {AGENT} 'a flat file'")).ok();
    model.await_news("a flat file");
    case.await_said("Noted.");
}

fn takes_a_reply_as_the_persons_prompt(case: Case) {
    let Case { sandbox, model, .. } = &case;
    case.spawn();
    sandbox.pm("feat status login blocked 'Which one?'").ok();
    case.send("say hello");
    case.await_said("Hello there.");
    assert_eq!(sandbox.scope("login")["status"], "blocked", "mail is not the person");

    case.type_text("the second one");
    case.press(&["Enter"]);
    sandbox.await_scope("login", "status", "wip");
    case.await_said("ok");

    case.type_text("half a thought");
    for text in ["!touch ran-as-a-command", "/clear the air", "one\ntwo\nthree\nfour\nfive \\"] {
        case.reply(text);
        model.await_news(text);
        sandbox.await_state(AGENT, "idle");
        sandbox.await_screen(AGENT, "half a thought");
    }
    assert!(model.asked().last().unwrap().body.contains("Hello there."), "the conversation was cleared");
    assert!(!sandbox.path("app-pm/login/ran-as-a-command").exists());
    let log = sandbox.pm(&format!("agent log {AGENT} -n 2 --json")).json();
    assert_eq!(log["entries"][0]["kind"], "person", "{log:#}");
}
