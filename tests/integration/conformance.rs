//! What every harness must do, written once and run against each real one.

use serde_json::{Value, json};

use crate::support::Step::{Ask, Background, Fail, Hang, Risky, Say, Tool, Write};
use crate::support::{Harness, Model, Sandbox, Step, Terminal, until};

pub const AGENT: &str = "reviewer@login";

macro_rules! conformance {
    ($($check:ident,)*) => {
        conformance!(claude_code: Claude: $($check)*);
        conformance!(codex: Codex: $($check)*);
        conformance!(opencode: Opencode: $($check)*);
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
    follows_a_new_conversation_and_forks_it,
    shares_always_here_and_one_answer_with_others_that_ask_alike,
    has_its_plan_answered,
    is_interrupted_from_pm_also_in_a_dialog,
    shows_a_refused_call_as_denied,
    is_refused_edits_in_main,
    runs_one_prompt_headlessly,
    commits_messages_and_dispatches_within_its_own_limits,
    is_parked_and_comes_back,
];

pub struct Case {
    pub harness: Harness,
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
        Self { harness, sandbox, model }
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
        // pm can reach codex and opencode before their screens are up.
        let ready = ["for agents", "for agents", "ctrl+p"][self.harness as usize];
        self.sandbox.await_screen(AGENT, ready);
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

    /// The TCP ports that the agent's processes listen on.
    pub fn listening_ports(&self) -> String {
        let runner = self.sandbox.tmux(&["display-message", "-p", "-t", &self.sandbox.pane(AGENT), "#{pane_pid}"]).ok();
        let script =
            format!("for pid in $(pgrep -s {runner}); do ss -Hltnp | grep \"pid=$pid,\" || true; done; ss -V >&2");
        self.sandbox.sh("", &script).ok()
    }

    /// Puts it in its planning mode, as the person would.
    pub fn plan_if(&self, wanted: bool) -> &Self {
        match self.harness {
            _ if !wanted => {}
            Harness::Claude => assert_eq!(self.sandbox.pm(&format!("agent mode {AGENT} plan")).ok(), "plan"),
            Harness::Codex => {
                self.enter("/plan");
                self.sandbox.await_screen(AGENT, "Plan mode");
            }
            Harness::Opencode => {
                self.sandbox.await_screen(AGENT, "Build");
                self.press(&["Tab"]);
                self.sandbox.await_screen(AGENT, "Plan");
            }
        }
        self
    }

    pub fn interrupt_in_pane(&self) {
        self.press(&["Escape"]);
        if self.harness == Harness::Opencode {
            self.sandbox.await_screen(AGENT, "esc again");
            self.press(&["Escape"]);
        }
    }

    /// Types a line and sends it, as the person would.
    pub fn enter(&self, line: &str) {
        self.type_text(line);
        // codex takes an Enter that follows other keys at once for part of a paste; any other key ends that.
        self.press(&["End", "Enter"]);
    }

    #[track_caller]
    pub fn await_asking_for(&self, agent: &str, text: &str) -> Value {
        let asks = |now: &Value| now["dialog"]["questions"][0].to_string().contains(text);
        self.sandbox.await_agent(agent, asks)["dialog"].take()
    }
}

fn comes_up_with_its_role_and_changes_no_config(case: Case) {
    let Case { sandbox, model, .. } = &case;
    sandbox.write(".config/pm/notices.md", "Global notice.");
    sandbox.write("app-pm/.pm/notices.md", "Project notice.");
    sandbox.write(
        "app/.agents/skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: How this shop is deployed.\n---\nCarefully.\n",
    );
    let config = || sandbox.read(case.harness.config_file());
    let before = config();

    case.spawn().send("say hello");
    case.await_said("Hello there.");
    let request = model.asked().pop().unwrap().body;
    for part in [
        "Your role: reviewer",
        "Working in pm",
        "Global notice.",
        "Project notice.",
        "Your name is `reviewer`",
        "How this shop is deployed.",
        "more of pm's mail",
    ] {
        assert!(request.contains(part), "{part}");
    }
    assert_eq!(config(), before);
    assert_eq!(sandbox.sh("app-pm/login", "git status --porcelain --ignored; ls -A").ok(), ".git\nREADME.md");
    assert_eq!(sandbox.sh("app", "git status --porcelain --ignored").ok(), "?? .agents/");
    let doctor = sandbox.pm("doctor").ok();
    assert!(doctor.contains("mail reaches it by") && !doctor.contains("fallback"), "{doctor}");
    assert_eq!(case.listening_ports(), "", "no port is opened for an agent");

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
    model.on("Keep the server up", [Step::shell(&command)]);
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
    let touch = |name: &str| Risky(format!("touch {name}"));
    let exists = |name: &str| sandbox.path("app-pm/login").join(name).exists();
    model.on("touch three files", [touch("first"), touch("second"), touch("third"), Say("All tried.")]);
    let await_asking_for = |file| case.await_asking_for(AGENT, file);
    case.spawn().send("touch three files");

    let first = await_asking_for("first")["id"].take();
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
        exists("third")
    });
    case.await_said("All tried.");
    assert!(exists("first") && !exists("second"));
}

fn has_questions_answered(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let ask = |question| Ask { question, options: ["SQLite", "Postgres"] };
    model.on("ask me twice", [ask("Which database?"), ask("And for the tests?"), Say("Noted.")]);
    case.spawn().plan_if(case.harness == Harness::Codex).enter("ask me twice");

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

    case.enter("the second one");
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

fn follows_a_new_conversation_and_forks_it(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on("begin afresh", [Say("A clean slate.")]);
    case.spawn().send("say hello");
    let first = case.await_said("Hello there.")["conversation"].take();
    sandbox.await_screen(AGENT, "Hello there.");
    case.enter(if case.harness == Harness::Claude { "/clear" } else { "/new" });
    until("the screen to clear", || !sandbox.screen_of(AGENT).contains("Hello there."));
    sandbox.await_agent(AGENT, |agent| agent["conversation"] != first || case.harness == Harness::Opencode);
    case.enter("begin afresh");
    let second = case.await_said("A clean slate.")["conversation"].take();
    assert_ne!(first, second);

    sandbox.pm(&format!("agent restart {AGENT}")).ok();
    case.send("after the restart");
    let request = model.await_news("after the restart").body;
    assert!(request.contains("A clean slate.") && !request.contains("Hello there."));
    case.await_said("ok");

    sandbox.pm(&format!("agent fork {AGENT} twin")).ok();
    sandbox.pm("msg send twin@login 'think for ever, twin'").ok();
    let request = model.await_news("think for ever, twin").body;
    assert!(request.contains("A clean slate.") && request.contains("Your name is `twin`"));
    let twin = sandbox.await_agent("twin@login", |twin| twin["state"] == "busy" && twin["unread"] == 0);
    let original = sandbox.agent(AGENT);
    assert!(
        original["state"] == "idle" && original["conversation"] == second && twin["conversation"] != second,
        "one worktree, two states"
    );

    let harness = sandbox.tmux(&["display-message", "-p", "-t", &sandbox.pane("twin@login"), "#{pane_pid}"]).ok();
    sandbox.sh("", &format!("kill -9 $(pgrep -P {harness})")).ok();
    sandbox.await_state("twin@login", "dead");
    assert_eq!(sandbox.agent(AGENT)["state"], "idle");
}

fn shares_always_here_and_one_answer_with_others_that_ask_alike(case: Case) {
    let Case { sandbox, model, .. } = &case;
    const OTHER: &str = "plain@cart";
    let touch = |name: &str| Risky(format!("touch {name}"));
    model.on("touch and retouch", [touch("once"), touch("often"), touch("often"), touch("other"), Say("All touched.")]);
    sandbox.pm("feat new cart --context 'touch and retouch'").ok();
    case.spawn().send("touch and retouch");
    let both_ask_for = |command| [AGENT, OTHER].map(|agent| case.await_asking_for(agent, command));

    both_ask_for("touch once");
    let terminal = Terminal::run(sandbox, "app", "pm");
    terminal
        .await_text("2 need you")
        .press("s")
        .await_text("[ ] Also for the 1 other agent")
        .press("a")
        .await_text("[x]")
        .press("1");
    both_ask_for("touch often");
    assert!(sandbox.pm(&format!("agent answer {AGENT} always")).ok().contains(OTHER));
    both_ask_for("touch other");
    sandbox.pm(&format!("agent answer {OTHER} no --alike")).ok();
    case.await_said("All touched.");
    assert_eq!(sandbox.sh("app-pm", "ls cart/o* login/o*").ok(), "cart/often\ncart/once\nlogin/often\nlogin/once");
}

fn has_its_plan_answered(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let (propose, approved) = match case.harness {
        Harness::Claude => (Tool("ExitPlanMode", json!({})), "has approved"),
        Harness::Codex => (Say("<proposed_plan>\n1. Add the login\n</proposed_plan>"), "Implement the plan"),
        Harness::Opencode => (Tool("plan_exit", json!({})), "has been approved"),
    };
    case.spawn().plan_if(true).enter("say hello");
    case.await_said("Hello there.");
    if case.harness == Harness::Claude {
        // It takes the plan from a file that it names in its prompt.
        let request = model.await_news("say hello").body;
        let start = request.find(sandbox.path(".claude/plans/").to_str().unwrap()).unwrap();
        sandbox.write(&request[start..start + request[start..].find(".md").unwrap() + 3], "1. Add the login\n");
    }
    model.on("make a plan", [propose]);
    case.reply("make a plan");
    let dialog = case.await_dialog();
    assert!(
        case.harness == Harness::Opencode
            || dialog["questions"][0]["detail"].as_str().unwrap().contains("Add the login"),
        "{dialog:#}"
    );
    sandbox.pm(&format!("agent answer {AGENT} yes")).ok();
    model.await_news(approved);
    case.await_said("ok");
    until("the pane's own question to close", || !sandbox.screen_of(AGENT).contains("Yes"));
}

fn is_interrupted_from_pm_also_in_a_dialog(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on("touch a file", [Risky("touch unwanted".into())]);
    case.spawn().send("think for ever");
    model.await_news("message 1");
    sandbox.pm(&format!("agent interrupt {AGENT}")).ok();
    sandbox.await_state(AGENT, "idle");

    case.send("touch a file");
    case.await_dialog();
    sandbox.await_screen(AGENT, ["1. Yes", "1. Yes", "Allow once"][case.harness as usize]);
    sandbox.pm(&format!("agent interrupt {AGENT}")).ok();
    sandbox.await_state(AGENT, "idle");
    assert!(sandbox.pm(&format!("agent interrupt {AGENT}")).ok().contains("was not in a turn"));
    case.send("say hello");
    case.await_said("Hello there.");
    assert!(!sandbox.path("app-pm/login/unwanted").exists());
}

fn shows_a_refused_call_as_denied(mut case: Case) {
    // Each harness's automatic check asks the model, whose answer here is no verdict.
    match case.harness {
        Harness::Claude => {
            case.sandbox.env.insert("CLAUDE_CODE_AUTO_MODE_SERVER".into(), "0".into());
            case.sandbox.pm("config set agents.permissions.reviewer auto").ok();
        }
        Harness::Codex => {
            let file = case.harness.config_file();
            case.sandbox.write(file, &format!("approvals_reviewer = 'auto_review'\n{}", case.sandbox.read(file)));
            case.model.on("APPROVAL REQUEST", [Say(r#"{"outcome":"deny","risk_level":"high","rationale":"no"}"#)]);
        }
        Harness::Opencode => {}
    }
    let Case { sandbox, model, .. } = &case;
    model.on("clear it out", [Risky("rm -r stuff && python3 -c 'print(2)' > out.txt".into()), Say("I could not.")]);
    case.spawn().reply("clear it out");
    let scope = sandbox.await_scope("login", "attention", "denied");
    assert!(scope["reason"].as_str().unwrap().contains("rm -r"), "{scope:#}");
    case.await_said("I could not.");
    case.reply("say hello");
    assert!(case.await_said("Hello there.")["denied"].is_null());
}

fn is_refused_edits_in_main(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let widest = ["acceptEdits", "danger-full-access", "allow"][case.harness as usize];
    sandbox.pm(&format!("config set agents.permissions.reviewer {widest}")).ok();
    sandbox.sh("app-pm/login", "ln -s ../../app door").ok();
    let write = |path: &str| Write { path: sandbox.path(path).display().to_string(), content: "edited\n" };
    let paths = ["app/a.txt", "app-pm/login/../main/b.txt", "app-pm/login/door/c.txt", "app-pm/login/own.txt"];
    model.on("edit everywhere", paths.map(write).into_iter().chain([Say("Edited what I could.")]).collect::<Vec<_>>());
    case.spawn().send("edit everywhere");
    case.await_said("Edited what I could.");
    assert_eq!(model.asked().iter().filter(|asked| asked.news.contains("is in the main checkout")).count(), 3);
    assert_eq!(sandbox.sh("app", "git status --porcelain").ok(), "");
    assert_eq!(sandbox.read("app-pm/login/own.txt"), "edited\n");
}

fn runs_one_prompt_headlessly(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let answer = |json: &'static str| match case.harness {
        Harness::Claude => Tool("StructuredOutput", serde_json::from_str(json).unwrap()),
        _ => Say(json),
    };
    let scribble = Write { path: sandbox.path("app/scribble.txt").display().to_string(), content: "x" };
    model.on("pick well", [scribble, answer(r#"{"pick":2}"#)]);
    model.on("pick badly", [answer(r#"{"pick":"two"}"#)]);
    model.on("break down", [Fail(400)]);
    let schema = json!({ "type": "object", "properties": { "pick": { "type": "integer" } }, "required": ["pick"], "additionalProperties": false });
    sandbox.write("schema.json", &schema.to_string());
    let config = sandbox.read(case.harness.config_file());

    assert_eq!(
        sandbox.pm("harness run 'pick well' --schema ../schema.json --json").json(),
        json!({ "result": { "pick": 2 } })
    );
    sandbox.pm("harness run 'pick badly' --schema ../schema.json").refused("the headless run failed");
    sandbox.pm("harness run 'break down'").refused("scripted failure");
    sandbox.pm("harness run 'think for ever' --timeout 1s").refused("timed out");
    assert!(!sandbox.path("app/scribble.txt").exists());
    assert_eq!(sandbox.read(case.harness.config_file()), config);
}

fn commits_messages_and_dispatches_within_its_own_limits(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on(
        "dispatch the cart",
        [Step::shell("pm feat new cart --context - <<'EOF'\nBuild the \"cart\" > now.\nEOF"), Say("Dispatched.")],
    );
    model.on(
        "Build the ",
        [
            Step::shell("git commit --allow-empty -qm 'Add the cart'"),
            Step::shell("pm msg send main@main 'The cart is in.'"),
            Step::shell("pm feat summary write 'A cart.'"),
            Step::shell("pm feat status ready"),
            Step::shell("pm feat delete --force"),
            Say("That is all."),
        ],
    );
    sandbox.sh("app", "pm agent spawn main && pm msg send main 'dispatch the cart'").ok();
    model.await_news("from plain@cart, message 1");
    sandbox.await_scope("cart", "status", "ready");
    assert_eq!(sandbox.sh("app", "git log -1 --format=%s cart").ok(), "Add the cart");

    // Deleting is not on the list: the harness asks, or its sandbox refuses.
    if case.harness == Harness::Codex {
        sandbox.await_agent("plain@cart", |agent| agent["last_line"] == "That is all.");
        model.await_news("Read-only file system");
    } else {
        case.await_asking_for("plain@cart", "pm feat delete");
    }
    assert!(sandbox.path("app-pm/cart").is_dir());
}

fn is_parked_and_comes_back(case: Case) {
    let Case { sandbox, model, .. } = &case;
    sandbox.pm("config set agents.park_after 3s").ok();
    case.spawn().send("say hello");
    let conversation = sandbox.await_state(AGENT, "parked")["conversation"].take();
    let runner = sandbox.tmux(&["display-message", "-p", "-t", &sandbox.pane(AGENT), "#{pane_pid}"]).ok();
    assert_eq!(sandbox.sh("", &format!("pgrep -P {runner} || true")).ok(), "");

    case.send("are you still there");
    assert!(model.await_news("are you still there").body.contains("Hello there."));
    sandbox.await_state(AGENT, "parked");

    let terminal = Terminal::run(sandbox, "", &format!("tmux -L pm attach -t {}", sandbox.pane(AGENT)));
    assert_eq!(sandbox.await_state(AGENT, "idle")["conversation"], conversation);
    case.type_text("half a thought");
    terminal.press("C-b d").await_text("detached");

    // By the time that an agent started later is parked, this one would have been, but for its draft.
    sandbox.pm("agent spawn qa@login").ok();
    sandbox.await_state("qa@login", "parked");
    assert_eq!(sandbox.agent(AGENT)["state"], "idle");
    sandbox.await_screen(AGENT, "half a thought");
}
