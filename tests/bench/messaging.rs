use std::io::Write;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::measure::{TRUE, median, run, run_true, timed};
use crate::support::{Harness, Sandbox};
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
    const WORK: &str = "Send until Claude Code calls its model";
    if !Harness::Claude.program().exists() {
        return table.missing(WORK, "tests/run installs Claude Code");
    }
    let (sandbox, model) = Harness::Claude.sandbox();
    sandbox.sh("app", "pm register --no-main && pm feat new login && pm agent spawn reviewer@login").ok();
    let until_asked = |text: String, start: &dyn Fn(&str)| {
        std::thread::sleep(Duration::from_millis(500));
        sandbox.await_agent(READER, |agent| agent["state"] == "idle" && agent["unread"] == 0);
        let began = Instant::now();
        start(&text);
        model.await_news(&text).at - began
    };
    let socket = sandbox.sh("", "ls \"$XDG_RUNTIME_DIR\"/cc-socks/*.sock").ok();
    let directly = |text: &str| {
        let content = format!("<cross-session-message from=\"b\" from-name=\"b\">\n{text}\n</cross-session-message>");
        let frame = serde_json::json!({ "type": "user", "priority": "later", "message": { "role": "user", "content": content } });
        UnixStream::connect(&socket).unwrap().write_all(format!("{frame}\n").as_bytes()).unwrap();
    };
    let by_pm = |text: &str| _ = run(&mut sandbox.command_as(WRITER, &format!("msg send reviewer '{text}'")));
    let times =
        median(25, |n| until_asked(format!("mail {n}."), &by_pm), |n| until_asked(format!("frame {n}."), &directly));
    table.time(WORK, times, "its own socket", Target::Above(20.0));

    let record: serde_json::Value =
        serde_json::from_str(&sandbox.read("app-pm/.pm/local/agents/reviewer@login.json")).unwrap();
    let payload =
        r#"{"hook_event_name":"PostToolUse","tool_name":"Edit","tool_input":{"file_path":"a.rs"},"tool_response":{}}"#;
    sandbox.write("payload.json", payload);
    let hook = |_| {
        let mut hook = sandbox.command_as(READER, "hook --omit tool_response");
        run(hook
            .env("PM_RUNNER", record["socket"].as_str().unwrap())
            .stdin(std::fs::File::open(sandbox.path("payload.json")).unwrap()))
    };
    table.time("A hook, to the runner and back", median(200, hook, run_true), TRUE, Target::Times(4.0));
}
