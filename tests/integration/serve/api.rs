//! What a paired device can read and do, and what it cannot.

use serde_json::{Value, json};

use crate::support::{LOGIN, Sandbox, Server};

#[test]
fn the_snapshot_is_the_status_and_the_stream_tells_what_changes() {
    let sandbox = Sandbox::with_commit();
    sandbox.await_scope("login", "added", 1);
    sandbox.await_state("plain@login", "idle");
    let server = Server::start(&sandbox);
    assert_eq!(server.ask("GET /v1/snapshot", Value::Null).body, sandbox.pm("status --all --json").json());

    let mut events = server.events("?project=app&scope=login&agent=plain");
    assert_eq!(events.next().unwrap().1["projects"][0]["name"], "app");
    sandbox.pm_as("plain@login", "feat status blocked Which?").ok();
    assert!(events.any(|(name, data)| name == "scope" && data["scope"]["question"] == "Which?"));
    sandbox.pm("task add Later").ok();
    assert!(events.any(|event| event == ("changed".into(), json!("tasks"))));
    sandbox.pm("feat new cart").ok();
    assert!(events.any(|(name, data)| name == "snapshot" && data["projects"][0]["scopes"][1]["name"] == "cart"));
}

#[test]
fn a_transcript_comes_in_pages_that_join_up() {
    let sandbox = Sandbox::project();
    sandbox.script_agents("for n in $(seq 120); do pm agent report working \"step $n\"; done; exec cat");
    sandbox.pm("feat new login --workflow solo").ok();
    sandbox.await_agent("plain@login", |agent| agent["report"]["text"] == "step 120");
    let server = Server::start(&sandbox);
    let page = |query: &str| server.read(&format!("transcript?scope=login&agent=plain&{query}")).ok()["page"].take();

    let mut pages = vec![page("")];
    while pages[0]["more_before"] == true {
        pages.insert(0, page(&format!("before={}", pages[0]["passages"][0]["position"])));
    }
    let all: Vec<_> = pages.iter().flat_map(|page| page["passages"].as_array().unwrap().clone()).collect();
    let texts: Vec<_> = all.iter().map(|passage| passage["entries"][0]["text"].as_str().unwrap()).collect();
    assert_eq!(
        (pages.len(), texts),
        (3, (1..=120).map(|n| format!("step {n}")).collect::<Vec<_>>().iter().map(String::as_str).collect())
    );
    assert_eq!(page(&format!("from={}", all[118]["position"]))["passages"], json!(all[118..]));
    server.read("transcript?scope=login&agent=plain&from=x").refused(400, "not a position");
}

#[test]
fn nothing_is_forced_and_what_is_removed_comes_back() {
    let sandbox = Sandbox::with_commit();
    let (server, login) = (Server::start(&sandbox), json!({ "scope": "login" }));
    sandbox.write(&format!("{LOGIN}/draft.txt"), "unsaved");
    for action in ["merge", "delete", "restart", "delete-project"] {
        server.act(action, json!({ "force": true })).refused(400, "unknown field `force`");
    }
    server.act("dispatch", json!({ "brief": "x", "attach": ["/etc/hostname"] })).refused(400, "unknown field");
    server.act("merge", login.clone()).refused(409, "uncommitted changes: draft.txt");
    assert!(server.read("feature?scope=login").ok()["obstacle"]["cause"].as_str().unwrap().contains("draft.txt"));
    sandbox.sh(LOGIN, "rm draft.txt").ok();
    server.act("delete", login.clone()).refused(409, "commits that are not in");

    server.act("merge", login).ok();
    assert_eq!(sandbox.read("app/login.txt"), "Log in\n");
    server.act("undo", json!({ "id": server.read("trash").ok()[0]["id"] })).ok();
    assert!(!sandbox.path("app/login.txt").exists());

    server.act("close", json!({})).ok();
    assert!(sandbox.sessions().is_empty());
    server.act("open", json!({})).ok();
    sandbox.await_state("plain@login", "idle");
    server.act("delete-project", json!({})).ok();
    assert!(sandbox.each("name", "list").is_empty() && sandbox.path(LOGIN).exists());
    server.act("undo", json!({ "id": server.ask("GET /v1/trash", Value::Null).ok()[0]["id"] })).ok();
    assert_eq!(sandbox.each("name", "feat list"), ["login"]);
}

#[test]
fn no_name_or_link_leads_out_of_the_project() {
    let sandbox = Sandbox::with_commit();
    let server = Server::start(&sandbox);
    sandbox.write("secret.md", "SECRET");
    sandbox.write("secret.toml", "title = 'SECRET'");
    sandbox
        .sh(
            "app-pm/.pm",
            "mkdir -p summaries; for at in notes.md docs/ideas.md summaries/login.md; do ln -s ~/secret.md $at; done",
        )
        .ok();
    sandbox.sh(LOGIN, "ln -s ~/secret.md link").ok();

    server.read("notes").refused(409, "leads out of the project");
    server.act("notes", json!({ "text": "gone", "version": "" })).refused(409, "leads out of the project");
    let (out, home) = ("..%2F..%2F..%2Fsecret", sandbox.home.display());
    let readings = [
        ("docs".into(), 200),
        ("feature?scope=login".into(), 200),
        ("patch?scope=login&file=link".into(), 200),
        (format!("patch?scope=login&file={out}.md"), 404),
        (format!("patch?scope=login&file={home}/secret.md"), 404),
        (format!("feature?scope={out}"), 400),
        (format!("task?id={out}"), 404),
        (format!("transcript?scope=login&agent={out}"), 404),
    ];
    for (reading, status) in readings {
        let answer = server.read(&reading);
        assert!(answer.status == status && !answer.body.to_string().contains("SECRET"), "{reading}: {answer:?}");
    }
    server.ask("GET /v1/projects/..%2Fprojects%2Fapp/notes", Value::Null).refused(404, "no project");
    server.act("dispatch", json!({ "name": "../out" })).refused(400, "not a valid");
    server
        .act("dispatch", json!({ "name": "in", "workflow": "../../secret", "brief": "x" }))
        .refused(400, "not a valid");
    assert_eq!(sandbox.read("secret.md"), "SECRET");
}

#[test]
fn notes_are_saved_only_over_the_text_that_was_read() {
    let sandbox = Sandbox::project();
    let (server, path) = (Server::start(&sandbox), "app-pm/.pm/notes.md");
    let save = |text: &str, over: &Value| server.act("notes", json!({ "text": text, "version": over["version"] }));
    let empty = server.read("notes").ok();
    let first = save("one\n", &empty).ok();
    save("two\n", &empty).refused(409, "have changed");
    save(&"x".repeat((256 << 10) + 1), &first).refused(400, "over 256 KB");
    assert_eq!(sandbox.read(path), "one\n");
    sandbox.write(path, "\u{feff}one\r\n");
    save(&"é".repeat(128 << 10), &first).ok();
    sandbox.write(path, &"x".repeat(300 << 10));
    server.read("notes").refused(400, "over 256 KB");
}

#[test]
fn typed_text_stays_text_and_a_stopped_agent_is_started_for_a_reply() {
    let sandbox = Sandbox::with_commit();
    let server = Server::start(&sandbox);
    let keys = |text: &str, key: &str| {
        server.act("keys", json!({ "scope": "login", "agent": "plain", "text": text, "key": key }))
    };
    keys("-l #{pane_id} Enter ;", "Enter").ok();
    sandbox.await_screen("plain@login", "-l #{pane_id} Enter ;\n-l");
    assert!(server.read("pane?scope=login&agent=plain").ok()["screen"].as_str().unwrap().contains("#{pane_id}"));
    keys("", "-X").refused(400, "cannot be pressed");
    keys("a\x1b[A", "Enter").refused(400, "only one line");

    sandbox.pm("agent stop plain@login").ok();
    keys("a", "Enter").refused(409, "not running");
    server.act("reply", json!({ "scope": "login", "agent": "plain", "text": "Wake up" })).ok();
    assert!(sandbox.mail("plain@login").contains("Wake up"));
}
