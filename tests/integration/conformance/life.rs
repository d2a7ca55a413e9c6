//! Starting, waking, restarting and parking.

use serde_json::json;

use super::{AGENT, Case};
use crate::support::Step::{Background, Fail, Say, Write};
use crate::support::{Harness, Step, Terminal, eventually, until};

conformance![
    comes_up_with_its_role_and_changes_no_config,
    is_woken_with_the_draft_kept_also_after_an_interrupt,
    is_woken_after_an_api_error_and_shows_a_rate_limit,
    shows_background_work_and_ends_it_on_stop,
    resumes_its_conversation_with_a_changed_definition,
    takes_a_reply_as_the_persons_prompt,
    keeps_a_reply_through_an_interrupt_and_a_restart,
    follows_a_new_conversation_and_forks_it,
    runs_one_prompt_headlessly,
    groups_findings_for_a_consolidation,
    signs_its_changes_with_its_model,
    is_parked_and_comes_back,
    keeps_its_conversation_through_undo_close_and_rename,
];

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

    // A harness may write its transcript a moment after its turn ends.
    until("the reply in the log", || sandbox.pm(&format!("agent log {AGENT}")).ok().contains("Hello there."));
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
    sandbox.await_scope("login", "attention", "paused");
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
    // A harness may write its transcript a moment after its turn ends.
    let log = || sandbox.pm(&format!("agent log {AGENT} -n 2 --json")).json();
    until("the reply in the log", || log()["entries"][0]["kind"] == "person");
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
    let log = || sandbox.pm("agent log twin@login").ok();
    case.send("say hello");
    case.await_said("Hello there.");
    assert!(log().contains("A clean slate.") && !log().contains("Hello there."), "{}", log());
    sandbox.pm("msg send twin@login 'think for ever, twin'").ok();
    let request = model.await_news("think for ever, twin").body;
    assert!(request.contains("A clean slate.") && request.contains("Your name is `twin`"));
    let twin = sandbox.await_agent("twin@login", |twin| twin["state"] == "busy" && twin["unread"] == 0);
    until("the fork's own turn in its log", || log().contains("think for ever, twin"));
    assert!(log().matches("A clean slate.").count() == 1 && !log().contains("Hello there."), "{}", log());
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

fn runs_one_prompt_headlessly(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let scribble = Write { path: sandbox.path("app/scribble.txt").display().to_string(), content: "x" };
    model.on("pick well", [scribble, case.result(r#"{"pick":2}"#)]);
    model.on("pick badly", [case.result(r#"{"pick":"two"}"#)]);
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

fn groups_findings_for_a_consolidation(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on("Keep logins in Redis", [case.result(r#"{"groups":[{"members":[1,9],"kind":"decision","title":"x"}]}"#)]);
    let id = sandbox.make("task add Sessions");
    sandbox.make(&format!("report create {id} --decision 'Keep logins in Redis'"));
    let before = sandbox.records();
    sandbox.pm("consolidate run").refused("there is no finding 9");
    assert_eq!(sandbox.records(), before);

    model.on(
        "Redis holds the sessions",
        [case.result(r#"{"groups":[{"members":[1,2],"kind":"decision","title":"Sessions live in Redis"}]}"#)],
    );
    sandbox.make(&format!("comment add {id} 'Redis holds the sessions'"));
    sandbox.pm("consolidate run").ok();
    assert_eq!(sandbox.titles("why logins --status accepted"), ["Sessions live in Redis"]);
}

fn signs_its_changes_with_its_model(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on("file it", [Step::shell("pm task add Found --start"), Say("Filed.")]);
    case.spawn().send("file it");
    case.await_said("Filed.");
    let stamp = sandbox.task(&sandbox.each("id", "task list")[0])["created"].take();
    assert_eq!([&stamp["by"], &stamp["harness"]], [AGENT, case.harness.name()]);
    assert!(model.await_news("file it").body.contains(&format!("\"model\":{}", stamp["model"])), "{stamp}");
}

fn is_parked_and_comes_back(case: Case) {
    let Case { sandbox, model, .. } = &case;
    sandbox.pm("config set agents.park_after 3s").ok();
    case.spawn().send("say hello");
    sandbox.await_agent(AGENT, |agent| agent["last_line"] == "Hello there.");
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
    assert!(sandbox.pm("agent restart --all --scope login").ok().contains("something is typed in its pane"));
    sandbox.await_screen(AGENT, "half a thought");
}

fn keeps_its_conversation_through_undo_close_and_rename(case: Case) {
    let Case { sandbox, model, .. } = &case;
    case.spawn().send("say hello");
    case.await_said("Hello there.");
    for (upheaval, agent, mail) in [
        ("pm feat delete login --force; pm undo", AGENT, "after the undo"),
        ("pm close; pm open", AGENT, "after the opening"),
        ("pm feat rename login auth; pm close; pm open", "reviewer@auth", "after the renaming"),
    ] {
        model.on(mail, [Step::shell("echo turn >> here"), Say(mail)]);
        sandbox.sh("app", &format!("{upheaval}; pm msg send {agent} '{mail}'")).ok();
        assert!(model.await_news(mail).body.contains("Hello there."), "{mail}");
        eventually(|| match sandbox.agent(agent) {
            now if now["state"] == "idle" && now["last_line"] == mail => Ok(()),
            now if now["dialog"].is_null() => Err(format!("{now:#}")),
            _ => Err(sandbox.pm(&format!("agent answer {agent} yes")).stderr),
        });
    }
    assert_eq!(sandbox.read("app-pm/auth/here").lines().count(), 3);
    until("a checkpoint", || sandbox.pm("feat checkpoints auth").ok().contains("after the renaming"));
}

fn keeps_a_reply_through_an_interrupt_and_a_restart(case: Case) {
    let Case { sandbox, model, .. } = &case;
    case.spawn();
    for cut in ["interrupt", "restart"] {
        let paused = model.pause();
        case.reply("begin");
        sandbox.await_state(AGENT, "busy");
        case.reply(&format!("a word before the {cut}"));
        sandbox.pm(&format!("agent {cut} {AGENT}")).ok();
        drop(paused);
        // opencode has it in its conversation, where its next turn finds it.
        case.send("say hello");
        until("the words to reach the model", || {
            model.asked().iter().any(|asked| asked.body.contains(&format!("before the {cut}")))
        });
        sandbox.await_agent(AGENT, |agent| agent["state"] == "idle" && agent["unread"] == 0);
    }
}
