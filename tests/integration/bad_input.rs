//! Every parser gets input that is cut short, too large or odd. None may panic, hang or lose what it was given.

use std::fs;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use pm::model::agent::Conversation;
use pm::model::transcript::Window;
use pm::model::{address, duration, name, push, release, setting, sync, text};
use serde_json::{Value, json};

use crate::support::{Mangler, Ran, Sandbox, Server};

/// `MANGLE_SEED=N` tries other cases.
fn mangler() -> Mangler {
    Mangler::with_seed(std::env::var("MANGLE_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures", name].iter().collect()
}

fn records(name: &str) -> Vec<Value> {
    fs::read_to_string(fixture(name)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn files_in(sandbox: &Sandbox, find: &str) -> Vec<PathBuf> {
    sandbox
        .sh("", &format!("find {find} -type f -size +0 -print | sort"))
        .ok()
        .lines()
        .map(|path| sandbox.path(path))
        .collect()
}

#[track_caller]
fn check_is_orderly(Ran { succeeded, stdout, stderr }: &Ran, what: &str) {
    let has_said_why = *succeeded || stderr.contains("hint: ") || !stdout.is_empty();
    assert!(has_said_why && !stderr.contains("panicked"), "{}: {}", text::head(what, 600), text::head(stderr, 600));
}

#[test]
fn what_people_type() {
    let (mut mangler, now, mut accepted) = (mangler(), jiff::Timestamp::now(), 0);
    let good = [
        "1h30m",
        "2027-01-31",
        "qa@login@shop",
        "fix/login",
        "agents.models.qa",
        "https://a.test/topic",
        "1,2",
        "[\"a\"]",
    ];
    for _ in 0..1500 {
        let good = *mangler.pick(&good);
        let typed = mangler.text(good);
        let _ = (duration::since(Some(&typed), now), release::Location::parse(&typed), push::Ntfy::parse(&typed, None));
        let _ = (address::split(&typed), address::pick_sender(&typed, &["qa@login", "qa@é"]), name::suggest(&typed));
        let _ = (setting::Key::parse(&typed), setting::Key::parse("notify.command").unwrap().value(&typed));
        assert!(!text::printable(&typed).contains('\x1b') && !text::summary(&typed).contains('\n'));
        accepted += usize::from(duration::parse(&typed).is_ok());
        if let Ok(name) = name::feature_of_branch(&typed) {
            assert!(!name.contains(['/', '@', '\0']) && !name.starts_with(['.', '-']) && name.len() <= 80, "{name}");
        }
    }
    assert!(accepted > 0);
}

#[test]
fn transcripts() {
    let (mut mangler, dir) = (mangler(), tempfile::tempdir().unwrap());
    let conversation = Conversation { id: "1".into(), transcript: dir.path().join("1.jsonl"), bytes: None };
    for harness in ["claude-code", "codex"] {
        let (good, adapter) = (records(&format!("{harness}-transcript.jsonl")), pm::harness::adapter(harness));
        let whole: String = good.iter().map(|record| format!("{record}\n")).collect();
        let read = |content: &[u8]| {
            fs::write(&conversation.transcript, content).unwrap();
            adapter.spends(&conversation, &mut Default::default()).unwrap();
            adapter.read(&conversation, Window::last(usize::MAX)).unwrap().passages
        };
        let intact = read(whole.as_bytes());
        assert!(intact.len() > 2);
        for _ in 0..150 {
            let record = mangler.pick(&good);
            let (odd, broken) = (mangler.json(record), mangler.bytes(record.to_string().as_bytes()));
            let passages = read(&[format!("{odd}\n").as_bytes(), &broken, b"\n", whole.as_bytes()].concat());
            assert!(passages.iter().rev().zip(intact.iter().rev()).all(|(is, was)| is.entries == was.entries));
            assert!(passages.len() >= intact.len(), "what follows a bad line is still read");
        }
    }
}

#[test]
fn hook_payloads() {
    let (mut mangler, sandbox) = (mangler(), Sandbox::project());
    let comes_up =
        r#"echo '{"hook_event_name":"SessionStart","session_id":"1","transcript_path":"none"}' | pm hook; exec cat"#;
    sandbox.write("../bin/claude", &format!("#!/bin/sh\n{comes_up}"));
    sandbox.sh("app", "pm config set 'agents.harness.*' claude-code; pm feat new login --workflow solo").ok();
    let record: Value = serde_json::from_str(&sandbox.read("app-pm/.pm/local/agents/plain@login.json")).unwrap();
    let (of_claude, of_codex) = (records("claude-code-hooks.jsonl"), records("codex-hooks.jsonl"));
    for _ in 0..400 {
        let good = mangler.pick(&of_claude);
        let call = json!({ "Hook": { "tag": null, "env": {}, "payload": mangler.json(good) } });
        writeln!(UnixStream::connect(record["socket"].as_str().unwrap()).unwrap(), "{call}").unwrap();
    }
    let all = [of_claude, of_codex].concat();
    for round in 0..100 {
        let good = mangler.pick(&all);
        let payload = if round % 4 == 0 {
            mangler.bytes(good.to_string().as_bytes())
        } else {
            mangler.json(good).to_string().into()
        };
        let ran = Ran::of(&mut sandbox.command_as("plain@login", "guide claude-code"), &payload);
        assert!(ran.succeeded && ran.stderr.is_empty(), "{ran:?}");
    }
    assert_eq!(sandbox.agent("plain@login")["pane"], record["pane"]["id"], "its runner lives");
    sandbox.pm("agent stop plain@login").ok();
}

#[test]
fn state_files() {
    let (mut mangler, sandbox) = (mangler(), Sandbox::with_commit());
    let task = sandbox.make("task add 'Log in' --points 3");
    for line in [
        &format!("task start {task}"),
        &format!("comment add {task} Noted"),
        &format!("report create {task} Done --gap Logout"),
        "decide Cookies --reasoning Simple",
        "ask Which? --option A",
        "msg send plain Hello",
        "msg send plain Again",
        "msg read",
        "msg send --in 1h plain Later",
    ] {
        sandbox.pm_as("plain@login", line).ok();
    }
    sandbox.sh("app", "pm config set trash.keep 3d; pm feat new gone; pm feat delete gone; pm close").ok();
    let skipped = "-name .git -prune -o -name worktree -prune -o -name cache -prune -o -name '*.db*' -o -name '*.sh' -o -name '*.md' ! -name '0*' -o";
    let files = files_in(&sandbox, &format!("app-pm/.pm .config/pm {skipped}"));
    let readers = [
        "status",
        "recap",
        "activity",
        "undo --list",
        "msg scheduled",
        "asks",
        "search again",
        "digest",
        &format!("task show {task}"),
    ];
    assert!(files.len() > 15);
    for round in 0..files.len() * 4 {
        let path = &files[round % files.len()];
        let good = fs::read(path).unwrap();
        let bad = mangler.bytes(&good);
        fs::write(path, &bad).unwrap();
        let what = format!("{}: {}", path.display(), String::from_utf8_lossy(&bad));
        [readers[0], *mangler.pick(&readers), *mangler.pick(&readers)]
            .iter()
            .for_each(|line| check_is_orderly(&sandbox.pm(line), &what));
        // pm may replace what it works out again, and update a record that still reads.
        let is_kept = fs::read(path).unwrap() == bad;
        let is_updated = || toml::from_slice::<pm::model::memory::task::Task>(&bad).is_ok();
        assert!(is_kept || path.starts_with(sandbox.path("app-pm/.pm/local")) || is_updated(), "{what}");
        fs::write(path, good).unwrap();
    }
}

#[test]
fn imports_and_plans() {
    let (mut mangler, sandbox) = (mangler(), Sandbox::project());
    for tool in ["agent-pm", "piotrjura"] {
        sandbox.sh("", &format!("mkdir {tool}; cp -R '{}' {tool}/.pm", fixture(tool).display())).ok();
    }
    sandbox.write(
        "plan/plan.yaml",
        "tasks:\n- title: Cart\n  kind: epic\n  tasks:\n    - title: \"Add\"\n      points: 3\n",
    );
    sandbox.pm("task plan ../plan/plan.yaml --dry-run").ok();
    for (dir, line, rounds) in [
        ("agent-pm", "import ../agent-pm", 60),
        ("piotrjura", "import ../piotrjura", 30),
        ("plan", "task plan ../plan/plan.yaml", 30),
    ] {
        let files = files_in(&sandbox, dir);
        for _ in 0..rounds {
            let path = mangler.pick(&files);
            let good = fs::read(path).unwrap();
            let bad = serde_json::from_slice(&good)
                .map(|json| mangler.json(&json).to_string().into())
                .unwrap_or_else(|_| mangler.bytes(&good));
            fs::write(path, &bad).unwrap();
            check_is_orderly(&sandbox.pm(&format!("{line} --dry-run")), &String::from_utf8_lossy(&bad));
            fs::write(path, good).unwrap();
        }
    }
}

#[test]
fn a_merge_of_texts_keeps_every_line_that_a_side_has_added() {
    let (mut mangler, base, mut merged) = (mangler(), "# Plans\n\n- ship\n- rest\n\nLater:\n- more\n", 0);
    for _ in 0..300 {
        let sides = [mangler.text(base), mangler.text(base)];
        let Some(both) = sync::lines::merge(base, text::head(&sides[0], 2000), text::head(&sides[1], 2000)) else {
            continue;
        };
        let mut added = sides
            .iter()
            .flat_map(|side| text::head(side, 2000).split_terminator('\n'))
            .filter(|line| !base.lines().any(|old| old == *line));
        assert!(added.all(|line| both.split('\n').any(|kept| kept == line)), "{sides:?}");
        merged += 1;
    }
    assert!(merged > 50);
}

#[test]
fn requests() {
    let (mut mangler, sandbox) = (mangler(), Sandbox::with_commit());
    let server = Server::start(&sandbox);
    let good = [
        ("projects/app/reply", json!({ "scope": "login", "agent": "plain", "text": "Hello" })),
        (
            "projects/app/answer",
            json!({ "scope": "login", "agent": "plain", "dialog": "1", "answers": [{ "picked": [0] }] }),
        ),
        ("projects/app/answer-ask", json!({ "ask": "abc", "answers": [{ "text": "Yes" }] })),
        ("projects/app/keys", json!({ "scope": "login", "agent": "plain", "text": "a", "key": "Enter" })),
        ("projects/app/undo", json!({ "id": "abc" })),
        ("projects/app/notes", json!({ "text": "a", "version": "b" })),
        ("markdown", json!(["# A\n> [b](https://c.test) *d*"])),
        ("combine", json!(["a\nb", "a\nc", "d\nb"])),
        ("device/push", json!({ "endpoint": "https://push.invalid/a", "keys": { "p256dh": "AA", "auth": "AA" } })),
    ];
    for _ in 0..250 {
        let (route, good) = mangler.pick(&good);
        let body = mangler.json(good);
        let answer = server.ask(&format!("POST /v1/{route}"), body.clone());
        assert!(answer.status < 500, "{route} {}: {answer:?}", text::head(&body.to_string(), 300));
    }
}
