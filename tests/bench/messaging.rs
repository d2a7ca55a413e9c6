use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::measure::{TRUE, median, run, run_true, timed};
use crate::support::{Harness, PM, Sandbox};
use crate::table::{Table, Target};

const READER: &str = "reviewer@login";
const WRITER: &str = "implementer@login";

pub fn commands(table: &mut Table) {
    let sandbox = Sandbox::project();
    sandbox.pm("feat new login --workflow implement-and-review").ok();
    let send = |_| run(&mut sandbox.command_as(WRITER, "msg send reviewer 'Please look at the last commit.'"));
    let read = |_| run(&mut sandbox.command_as(READER, "msg read"));

    let waited = |round| {
        let mut waiter = sandbox.command_as(READER, "msg wait").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(20));
        let time = timed(|| drop((send(round), waiter.wait())));
        read(round);
        time
    };
    for (history, label) in [(10, "10"), (10_000, "10,000")] {
        (0..history).for_each(|round| _ = send(round));
        table.time(
            &format!("`pm msg send`, {label} messages of history"),
            median(100, send, run_true),
            TRUE,
            Target::Times(5.0),
        );
        table.time(
            &format!("`pm msg read`, {label} messages of history"),
            median(100, read, run_true),
            TRUE,
            Target::Times(5.0),
        );
        (0..history).for_each(|round| _ = read(round));
    }
    table.time("Send until `pm msg wait` returns", median(100, waited, run_true), TRUE, Target::Millis(10.0));
}

pub fn wake(table: &mut Table) {
    for harness in [Harness::Claude, Harness::Codex, Harness::Opencode] {
        let work = format!("Send until {} calls its model", harness.name());
        if harness.program().exists() {
            wake_on(table, harness, &work);
        } else {
            table.missing(&work, "tests/run installs the harness");
        }
    }
}

fn wake_on(table: &mut Table, harness: Harness, work: &str) {
    let (sandbox, model) = harness.sandbox();
    sandbox.sh("app", "pm register --no-main && pm feat new login && pm agent spawn reviewer@login").ok();
    let record: serde_json::Value =
        serde_json::from_str(&sandbox.read("app-pm/.pm/local/agents/reviewer@login.json")).unwrap();
    let runner = record["socket"].as_str().unwrap();
    let until_asked = |text: String, start: &dyn Fn(&str)| {
        std::thread::sleep(Duration::from_millis(1200));
        sandbox.await_agent(READER, |agent| agent["state"] == "idle" && agent["unread"] == 0);
        let began = Instant::now();
        start(&text);
        model.await_news(&text).at - began
    };
    // Only Claude Code's channel is open to others, so for the rest the runner makes the bare call.
    let directly = |text: &str| {
        let (socket, line) = if harness == Harness::Claude {
            let content =
                format!("<cross-session-message from=\"b\" from-name=\"b\">\n{text}\n</cross-session-message>");
            let socket = sandbox.path("../tmp/cc-socks").read_dir().unwrap().next().unwrap().unwrap().path();
            (socket, json!({ "type": "user", "priority": "later", "message": { "role": "user", "content": content } }))
        } else {
            (runner.into(), json!({ "Prompt": text }))
        };
        UnixStream::connect(socket).unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    };
    let by_pm = |text: &str| _ = run(sandbox.command("app", PM).args(["msg", "send", READER, text]));
    let times =
        median(21, |n| until_asked(format!("mail {n}."), &by_pm), |n| until_asked(format!("frame {n}."), &directly));
    table.time(work, times, "its own channel", Target::Above(20.0));
}
