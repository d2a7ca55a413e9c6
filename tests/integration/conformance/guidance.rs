//! Context, guardrails, asks, tools and commands, for agents that pm starts and for the person's own sessions.

use serde_json::json;

use super::{AGENT, Case};
use crate::support::Step::{Mcp, Say, Write};
use crate::support::{Harness, Step, Terminal, eventually};

conformance![
    is_told_what_bears_on_its_work_once_and_anew_after_a_compaction,
    has_an_edit_refused_until_it_runs_the_stated_command,
    asks_with_a_tool_and_is_answered_from_the_dashboard,
    guides_the_persons_own_session_once_connected,
    a_global_connection_brings_tools_and_commands_and_comes_out_again,
];

const LIFT: &str = "pm task add 'Change notes.txt' --kind change --start";

impl Case {
    fn script_an_edit_in_main(&self, commands: &[&str]) {
        let path = self.sandbox.path("app/notes.txt").display().to_string();
        let write = Write { path, content: "Noted\n" };
        let obeying = commands.iter().copied().map(Step::shell).collect();
        self.model.on("take a note", [vec![write.clone()], obeying, vec![write, Say("Written.")]].concat());
    }

    fn await_the_edit(&self, commands: &[&str]) {
        let refusal = self.model.await_news("pm has refused this edit");
        assert_eq!(refusal.news.lines().filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>(), commands);
        eventually(|| std::fs::read(self.sandbox.path("app/notes.txt")).map_err(|_| self.model.last_news()));
    }
}

fn is_told_what_bears_on_its_work_once_and_anew_after_a_compaction(case: Case) {
    let Case { sandbox, model, .. } = &case;
    sandbox.decide_long_ago();
    let times = |text: &str, after: &str| model.await_news(after).body.matches(text).count();
    case.spawn().reply("How long do session tokens last? say hello");
    case.await_said("Hello there.");
    for (text, expected) in [("EdDSA", 1), ("half to even", 0), ("Recent choice 5", 1), ("- sizing: before", 1)] {
        assert_eq!(times(text, "How long do"), expected, "{text}");
    }

    model.on("say goodbye", [Say("Goodbye then.")]);
    case.send("Put the session tokens on the rounded invoices, and say goodbye");
    case.await_said("Goodbye then.");
    assert_eq!(["EdDSA", "half to even", "WebP"].map(|text| times(text, "end of the message")), [1, 1, 0]);

    sandbox.make("decide 'Made meanwhile' --reasoning Because");
    // Only opencode gives a prompt to pm's hook while it is still compacting.
    let compacting = (case.harness == Harness::Opencode).then(|| model.pause());
    case.enter("/compact");
    sandbox.await_screen(AGENT, ["Compacted", "compacted", "Compaction"][case.harness as usize]);
    sandbox.await_state(AGENT, if compacting.is_some() { "busy" } else { "idle" });
    case.reply("Rotate the session tokens, and say hello");
    sandbox.await_screen(AGENT, "Rotate the session");
    drop(compacting);
    case.await_said("Hello there.");
    assert_eq!(times("Made meanwhile", "Rotate the"), 1);
    assert!(model.await_news("Rotate the").news.contains("EdDSA"));

    model.on("Up to three tasks to start next", [Say("All is well.")]);
    assert!(
        model.asked().iter().all(|asked| !asked.body.contains("Report progress, blockers")),
        "commands cost no tokens"
    );
    case.enter(["/pm:status now", "$pm-status now", "/pm-status now"][case.harness as usize]);
    sandbox.await_screen(AGENT, "All is well.");
}

fn has_an_edit_refused_until_it_runs_the_stated_command(case: Case) {
    let Case { sandbox, model, .. } = &case;
    case.script_an_edit_in_main(&[LIFT]);
    sandbox.pm("agent spawn plain@main").ok();
    sandbox.await_state("plain@main", "idle");
    sandbox.pm("msg send plain@main 'take a note'").ok();
    case.await_the_edit(&[LIFT]);
    assert_eq!(sandbox.pm("task list --json").json()[0]["claim"]["by"], "plain@main");

    let read = || Step::shell("cat README.md");
    model.on("look around", [read(), read(), read(), Say("Seen.")]);
    sandbox.pm("msg send plain@main 'look around'").ok();
    model.await_news("hand that to a subagent");
}

fn asks_with_a_tool_and_is_answered_from_the_dashboard(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let ask = Mcp("ask", json!({ "question": "Which signature?", "options": ["RS256", "Ed25519"] }));
    model.on("pick one", [ask, Say("I have asked.")]);
    case.spawn().send("pick one");
    case.await_said("I have asked.");
    assert_eq!(sandbox.scope("login")["attention"], "blocked", "{}", model.last_news());

    let id = sandbox.each("id", "asks").remove(0);
    let terminal = Terminal::run(sandbox, "app", "pm");
    terminal.await_line(&["blocked", "Which signature?"]).press("s").await_line(&["2", "Ed25519"]).press("2");
    model.await_news(&format!("The answer to your ask {id}: Ed25519\n\nYou had asked"));
    assert_ne!(sandbox.scope("login")["attention"], "blocked");
}

fn guides_the_persons_own_session_once_connected(case: Case) {
    let Case { sandbox, model, harness } = &case;
    sandbox.decide_long_ago();
    let commands = ["pm doctrine decisions", LIFT];
    case.script_an_edit_in_main(&commands);
    let terminal = case.connected_session("");
    let enter = |line: &str| terminal.type_text(line).await_text(line).press("End Enter");
    enter("Session tokens: take a note");
    let first = model.await_news("take a note").body;
    assert!(first.contains("EdDSA") && first.contains("Recent choice 5") && !first.contains("half to even"));
    case.await_the_edit(&commands);
    terminal.await_text("Written.");

    model.on(
        "write it down",
        [Mcp("decide", json!({ "what": "Notes are plain", "reasoning": "Simple" })), Say("Kept.")],
    );
    enter("write it down").await_text("Kept.");
    let claimant = sandbox.pm("task list --json").json()[0]["claim"]["by"].take();
    assert!(claimant.as_str().unwrap().starts_with(harness.name()), "{claimant}");
    let decision = sandbox.pm("why 'Notes are plain' --json").json()[0].take();
    assert_eq!(decision["created"]["by"], claimant, "its shell and its tools are one agent: {}", model.last_news());

    enter(if *harness == Harness::Codex { "$pm-status now" } else { "/pm-status now" });
    model.await_news("Up to three tasks to start next");
    sandbox.sh("app", "rm notes.txt").ok();
    sandbox.pm(&format!("harness disconnect {}", harness.name())).ok();
    assert_eq!(sandbox.sh("app", "git status --porcelain --ignored").ok(), "");
    assert!(!sandbox.read(harness.config_file()).contains("hooks"));
}

fn a_global_connection_brings_tools_and_commands_and_comes_out_again(case: Case) {
    let Case { sandbox, model, harness } = &case;
    model.on("write it down", [Mcp("decide", json!({ "what": "Notes are plain" })), Say("Kept.")]);
    let terminal = case.connected_session("--global");
    let enter = |line: &str| terminal.type_text(line).await_text(line).press("End Enter");
    enter("write it down").await_text("Kept.");
    assert_eq!(sandbox.titles("why plain"), ["Notes are plain"], "{}", model.last_news());
    enter(if *harness == Harness::Codex { "$pm-status now" } else { "/pm-status now" });
    model.await_news("Up to three tasks to start next");
    assert_eq!(sandbox.sh("app", "git status --porcelain --ignored").ok(), "");
    assert!(sandbox.pm("doctor").stdout.contains(&format!("{} is connected", harness.name())));

    model.on("note that too", [Mcp("decide", json!({ "what": "Forms are short" })), Say("Noted.")]);
    case.spawn().send("note that too");
    case.await_said("Noted.");
    let decision = sandbox.pm("why forms --json").json()[0].take();
    assert_eq!(decision["created"]["by"], super::AGENT, "an agent of pm's stays itself: {}", model.last_news());

    let undone = sandbox.pm_in("", &format!("harness disconnect {} --global --json", harness.name())).json();
    for file in undone["files"].as_array().unwrap() {
        let now = std::fs::read_to_string(file["path"].as_str().unwrap()).unwrap_or_default();
        assert!(["--harness", "mcp__pm__", "guide.js"].iter().all(|trace| !now.contains(trace)), "{now}");
    }
    assert_ne!(undone["files"], json!([]));
}

impl Case {
    /// The person's own session in the main checkout, after `pm harness connect` with `flags`.
    fn connected_session(&self, flags: &str) -> Terminal<'_> {
        let Self { sandbox, harness, .. } = self;
        let own = sandbox.read(harness.config_file());
        let own = match harness {
            Harness::Claude => own,
            Harness::Codex => format!("{own}\n[projects.{:?}]\ntrust_level = 'trusted'\n", sandbox.path("app")),
            // As opencode has it unless the person says otherwise.
            Harness::Opencode => own.replace(r#""*":"ask""#, r#""*":"allow""#),
        };
        sandbox.write(harness.config_file(), &own);
        sandbox.pm(&format!("harness connect {} {flags}", harness.name())).ok();
        let start = ["claude --permission-mode manual", "codex", "opencode"][*harness as usize];
        let terminal = Terminal::run(sandbox, "app", start);
        terminal.await_text(self.ready_sign());
        terminal
    }
}
