//! The hook's rules, which are the same on every harness. The conformance suite shows that each obeys them.

use serde_json::{Value, json};

use crate::support::{PM, Ran, Sandbox};

/// One conversation of Claude Code.
struct Session<'a> {
    sandbox: &'a Sandbox,
    /// `name@scope` for an agent that pm started, else the id of a session of the person's own.
    who: &'a str,
}

impl Session<'_> {
    fn run(&self, line: &str, input: &str) -> Ran {
        if self.who.contains('@') {
            return Ran::of(&mut self.sandbox.command_as(self.who, line), input.as_bytes());
        }
        let mut command = self.sandbox.command("app", PM);
        command.args(shell_words::split(line).unwrap()).env("CLAUDE_CODE_SESSION_ID", self.who);
        let connection = ["--checkout".into(), self.sandbox.path("app")];
        Ran::of(command.args(connection.iter().filter(|_| line.starts_with("guide"))), input.as_bytes())
    }

    /// What pm says to it.
    fn event(&self, name: &str, mut fields: Value) -> String {
        let scope = self.who.split_once('@').map_or("main", |(_, scope)| scope);
        (fields["hook_event_name"], fields["session_id"]) = (name.into(), self.who.into());
        fields["cwd"] = json!(self.sandbox.path("app-pm").join(scope));
        let reply: Value = self.run("guide claude-code", &fields.to_string()).ok().parse().unwrap_or_default();
        let said = ["additionalContext", "permissionDecisionReason"].map(|field| &reply["hookSpecificOutput"][field]);
        said.into_iter().filter_map(Value::as_str).collect()
    }

    fn prompt(&self, text: &str) -> String {
        self.event("UserPromptSubmit", json!({ "prompt": text }))
    }

    /// What pm says after it, or its refusal.
    fn edit(&self, file: &str) -> Result<String, String> {
        let call = json!({ "tool_name": "Edit", "tool_input": { "file_path": file } });
        let refusal = self.event("PreToolUse", call.clone());
        if refusal.is_empty() { Ok(self.event("PostToolUse", call)) } else { Err(refusal) }
    }

    /// Runs each command that a refusal gives.
    fn obey(&self, refusal: &str) {
        let commands: Vec<_> = refusal.lines().filter_map(|line| line.strip_prefix("  pm ")).collect();
        assert!(!commands.is_empty(), "{refusal}");
        commands.into_iter().for_each(|line| _ = self.run(line, "").ok());
    }
}

#[test]
fn a_quick_task_that_grows_must_be_promoted_and_counters_are_per_agent() {
    let sandbox = &Sandbox::project();
    let [one, other] = ["one", "other"].map(|who| Session { sandbox, who });
    assert_eq!(one.edit("../.pm/docs/notes.md"), Ok(String::new()));
    assert_eq!(one.edit("/elsewhere/a"), Ok(String::new()));
    one.obey(&one.edit("it's $(a).rs").unwrap_err());
    other.obey(&other.edit("a").unwrap_err());

    (1..=4).for_each(|file| assert_eq!(one.edit(&format!("{file}.rs")), Ok(String::new())));
    (1..=10).for_each(|_| assert_eq!(other.edit("a"), Ok(String::new())));
    let pages = sandbox.each("id", "task list").into_iter().map(|id| sandbox.pm(&format!("task show {id}")).ok());
    let pages: String = pages.collect();
    assert!(pages.contains("· 4 edits in 4 files ·") && pages.contains("· 10 edits in 1 file ·"), "{pages}");
    for (session, file) in [(&one, "5.rs"), (&other, "a")] {
        let refusal = session.edit(file).unwrap_err();
        assert!(refusal.contains("past 4 files or 10 edits"), "{refusal}");
        session.obey(&refusal);
        assert!(session.edit(file).is_ok());
    }
    assert_eq!(sandbox.each("kind", "task list"), ["epic", "story", "epic", "story"]);
}

#[test]
fn an_agent_of_a_feature_needs_no_task_and_hears_once_that_its_story_spreads() {
    let sandbox = &Sandbox::with_commit();
    assert_eq!(Session { sandbox, who: "plain@login" }.edit("a"), Ok(String::new()));
    let id = sandbox.make("task add Cart");
    sandbox.pm(&format!("feat new cart --task {id} --workflow solo")).ok();
    let agent = Session { sandbox, who: "plain@cart" };
    assert!(agent.prompt("Go on").contains(&format!("Your task: story {id}, Cart.")));
    let warned = ["a", "b", "c", "c", "d", "e"].map(|file| agent.edit(file).unwrap().contains("spread past 3 files"));
    assert_eq!(warned, [false, false, false, false, true, false]);
}

#[test]
fn the_guard_can_advise_or_be_off() {
    let sandbox = &Sandbox::project();
    let session = Session { sandbox, who: "one" };
    sandbox.configure("guard.level", "guide");
    assert!(session.edit("a").unwrap().contains("pm task add"));
    assert_eq!(session.edit("b"), Ok(String::new()));
    sandbox.configure("guard.level", "off");
    assert_eq!(Session { sandbox, who: "other" }.edit("a"), Ok(String::new()));
}

#[test]
fn a_level_advises_or_blocks_and_a_prompt_can_skip_it() {
    let sandbox = &Sandbox::with_commit();
    let agent = Session { sandbox, who: "plain@login" };
    let advice = agent.prompt("Go on");
    assert!(advice.contains("planning=medium") && advice.contains("read: pm doctrine planning"), "{advice}");
    assert!(!agent.prompt("Go on").contains("pm doctrine"));

    sandbox.configure("workflow.planning", "all");
    assert!(agent.prompt("A quick fix").contains("planning=skipped"));
    assert!(agent.edit("a").is_ok());
    assert!(agent.prompt("Now the rest").contains("refused until you have run: pm doctrine planning"));
    agent.obey(&agent.edit("a").unwrap_err());
    assert!(agent.edit("a").is_ok());
    agent.event("SessionStart", json!({ "source": "clear" }));
    assert!(agent.edit("a").is_err(), "a pull counts for one conversation");

    sandbox.write("app-pm/.pm/doctrines/planning.md", "\u{feff}Plan on paper.\r\n");
    assert_eq!(sandbox.pm("doctrine planning").ok().trim(), "Plan on paper.");
    assert_eq!(sandbox.each("name", "doctrine").len(), 10);
    sandbox.pm("doctrine plan").refused("plan");
}

#[test]
fn a_decision_that_arrives_between_two_prompts_is_found() {
    let sandbox = &Sandbox::project();
    sandbox.decide_long_ago();
    let session = Session { sandbox, who: "one" };
    (0..5).for_each(|_| assert!(!session.prompt("Resize the avatars").contains("square")));
    sandbox.write("app-pm/.pm/decisions/pulled00.toml", "title = 'Avatars are square'");
    assert!(session.prompt("Resize the avatars").contains("Avatars are square"));
}

#[test]
fn context_keeps_its_size() {
    let sandbox = &Sandbox::project();
    let session = Session { sandbox, who: "one" };
    let long = "Caching of sessions. ".repeat(9);
    for n in 0..20 {
        sandbox.make(&format!("decide '{long} {n}' --reasoning '{}'", long.repeat(40)));
    }
    session.run(&format!("task add '{long}' --start"), "").ok();
    let (opening, context) = (session.event("SessionStart", json!({})), session.prompt(&long.repeat(500)));
    assert!(opening.len() < 6500 && context.len() < 2500, "{} {}", opening.len(), context.len());
    assert_eq!(context.matches("\n- ").count(), 3);
}

#[test]
fn a_fault_blocks_nothing_and_the_doctor_tells_of_it() {
    let sandbox = &Sandbox::project();
    let session = Session { sandbox, who: "one" };
    assert_eq!(session.run("guide claude-code", "{ not JSON").ok(), "");
    assert!(sandbox.pm("doctor").stdout.contains("understand what claude-code sent"));

    sandbox.write("app-pm/.pm/config.toml", "guard.level = ");
    assert_eq!(session.edit("a"), Ok(String::new()));
    sandbox.write("app-pm/.pm/config.toml", "");
    assert!(sandbox.pm("doctor").stdout.contains("config.toml"));
    sandbox.pm("doctor --fix");
    assert!(!sandbox.pm("doctor").stdout.contains("hook failed"));
}

#[test]
fn a_session_that_pm_did_not_start_gets_its_answer_with_its_next_prompt() {
    let sandbox = &Sandbox::project();
    let [one, other] = ["one", "other"].map(|who| Session { sandbox, who });
    let id = one.run("ask 'Ship it?' --type approval --json", "").json()["id"].as_str().unwrap().to_owned();
    other.run(&format!("ask --withdraw {id}"), "").refused("only it or the person");
    sandbox.pm(&format!("answer {id} 1")).ok();
    assert!(!other.prompt("Go on").contains("Approve"));
    assert!(one.prompt("Go on").contains(&format!("The answer to your ask {id}: Approve")));
}

#[test]
fn a_session_takes_its_task_over_after_a_clear_and_no_agent_excuses_itself() {
    let sandbox = &Sandbox::with_commit();
    let [before, after, agent] = ["before", "after", "plain@login"].map(|who| Session { sandbox, who });
    let id = sandbox.make("task add Fix");
    before.run(&format!("task start {id}"), "").ok();
    after.run(&format!("task start {id}"), "").refused("take it over with --force");
    after.run(&format!("task start {id} --force"), "").ok();
    assert!(after.prompt("Go on").contains(&format!("Your task: story {id}")));

    let ask = agent.run("ask 'Is it a quick fix?' --option 4 --option 8 --json", "").json()["id"].take();
    sandbox.pm(&format!("answer {} 2", ask.as_str().unwrap())).ok();
    let mail = agent.run("msg read", "").ok();
    assert!(mail.contains(": 2\n") && mail.contains("planning=medium"), "{mail}");
}
