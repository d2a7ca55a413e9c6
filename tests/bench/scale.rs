//! Whatever a person or an agent waits for, on a machine with much of everything. Only the slowest get a row.
#![expect(clippy::print_stderr)]

use std::time::Duration;

use serde_json::{Value, json};

use crate::afar::get;
use crate::mcp::converse;
use crate::measure::{Paired, TRUE, median, private_memory, run, run_true, timed};
use crate::pty::Dashboard;
use crate::support::{PM, Sandbox, Server};
use crate::table::{Table, Target};

/// What a person takes for at once.
const INSTANT: Target = Target::Millis(100.0);
const SHOWN: usize = 3;

const COMMANDS: &str = "list; status; status --all; search zebra; activity; activity --all; undo --list; gc --dry-run; \
    feat list --all; feat info f01; feat status f01; feat diff f01; feat conflicts f01; feat checkpoints f01; queue list; \
    agent list --scope f01; agent why plain@f01; agent log plain@f01; auto log; job list; cost; digest; msg scheduled; \
    task list; task next; task show t0000042; task log; task sweep --dry-run; comment list; report view; why storage; \
    decision show d0000042; recap; docs; asks; doctrine; workflow list; config list; serve devices; machine list; \
    task update t0000042 --points 3; comment add t0000042 Noted; feat snooze f01 --off; open; doctor";
const AGENTS_COMMANDS: &str = "msg send plain@f02 Hello; msg read; msg reply Thanks; msg list; agent report working Busy; workflow show; \
    feat status wip; feat summary write Done; ask Which?; task add Checkpoint";
const ROUTES: &str = "snapshot; trash; device; transcript?scope=f01&agent=plain; pane?scope=f01&agent=plain; feature?scope=f01; \
    summary?scope=f01; diff?scope=f01; patch?scope=f01&file=work.txt; workflows; tasks; tasks?search=storage; task?id=t0000042; docs; notes";
const TOOLS: &str = "recap; task_add title=New; task_list; task_list search=storage; task_show id=t0000042; \
    task_update id=t0000042 note=Seen; comment_add id=t0000042 text=Noted; comment_list; report_create id=t0000042 text=Done; \
    report_view task=t0000042; decide what=Plain; why text=storage; agent_report progress=working text=Busy; \
    ask question=Which?; msg_send to=plain@f02 body=Hello; msg_read; feat_status";
/// With `#` for the round, so that each has a feature of its own.
const ACTIONS: &str = "reply scope=f03 agent=plain text=Hello; keys scope=f03 agent=plain key=Enter; \
    restart scope=f03 agent=plain; dispatch name=new# brief=Work; delete scope=new#; merge scope=f2#";
const VIEWS: [(&str, &str); 7] = [
    ("2", "Working"),
    ("3", "Task 1 "),
    ("4", "ord "),
    ("5", "removed the feature"),
    ("6", "Runs and jobs"),
    ("7", "Tokens by day"),
    ("0", "notify.bell"),
];

/// Ten projects of thirty features with an agent each. `app` has 10,000 tasks and decisions, and 100,000 messages.
fn large() -> Sandbox {
    let sandbox = crate::memory::filled(10_000, 10_000);
    for project in ["app".into()].into_iter().chain((1..10).map(|n| format!("p{n}"))) {
        if project != "app" {
            sandbox.repository(&project);
            sandbox.pm_in(&project, "register --no-main").ok();
        }
        for n in 0..30 {
            sandbox.pm_in(&project, &format!("feat new f{n:02} --context 'The brief.'")).ok();
            sandbox.commit(
                &format!("{project}-pm/f{n:02}"),
                &["work.txt".into(), format!("{n}.txt")][usize::from(n > 1)],
                &format!("Work {n}"),
            );
        }
    }
    for n in 0..100_000 {
        let (to, from, index) = (n % 20, n / 20 % 5, n / 100 + 1);
        let text = format!(
            "+++\nfrom = 'peer{from}@main'\nreply_to = {{ name = 'plain', scope = 'f02', project = 'app' }}\nsent = '2026-01-01T00:00:00Z'\n+++\nMessage {n} is about the work at hand."
        );
        sandbox.write(&format!("app-pm/.pm/local/mail/plain@f{to:02}/peer{from}@main/{index:06}.md"), &text);
    }
    sandbox.sh("", "sync").ok();
    sandbox
}

pub fn everything(table: &mut Table) {
    let sandbox = large();
    assert_eq!(sandbox.agent("plain@f19")["unread"], 5001);
    let by_person = |line: &str, _| run(sandbox.command("app", PM).args(line.split(' ')));
    slowest(table, "commands", COMMANDS, by_person);
    slowest(table, "commands of an agent", AGENTS_COMMANDS, |line, _| run(&mut sandbox.command_as("plain@f01", line)));
    slowest(table, "MCP tools", TOOLS, |line, _| {
        let (name, arguments) = call(line);
        converse(&sandbox, "plain@f01", Some(("tools/call", &json!({ "name": name, "arguments": arguments }))))
    });

    let server = Server::start(&sandbox);
    let is_general = |path: &str| ["snapshot", "trash", "device"].contains(&path);
    slowest(table, "readings by HTTP", ROUTES, |path, _| {
        get(&server, &format!("{}{path}", if is_general(path) { "" } else { "projects/app/" }))
    });
    slowest(table, "actions by HTTP", ACTIONS, |line, round| {
        let line = line.replace('#', &round.to_string());
        let (name, fields) = call(&line);
        timed(|| drop(server.act(name, fields).ok()))
    });
    drop(server);

    let first_frame = |_| {
        let mut dashboard = None;
        timed(|| dashboard.insert(Dashboard::open(&sandbox)).until_text("f05"))
    };
    table.time("At scale: first frame with rows", median(9, first_frame, run_true), TRUE, INSTANT);
    let dashboard = std::cell::RefCell::new(Dashboard::open(&sandbox));
    dashboard.borrow_mut().until_text("f05");
    table.amount("At scale: dashboard's private memory", private_memory(&dashboard.borrow().pid()), 16.0, "MiB");
    slowest(table, "views", &VIEWS.map(|(key, _)| key).join("; "), |key, _| {
        let (mut dashboard, (_, text)) = (dashboard.borrow_mut(), VIEWS.iter().find(|(own, _)| *own == key).unwrap());
        let time = timed(|| dashboard.press(key).until_text(text));
        dashboard.press("1").until_text("Conversation");
        std::thread::sleep(Duration::from_millis(150));
        time
    });
}

/// The name and the arguments of `name key=value …`.
fn call(line: &str) -> (&str, Value) {
    let mut words = line.split(' ');
    (words.next().unwrap(), words.map(|word| word.split_once('=').unwrap()).collect())
}

/// Each time goes to standard error.
fn slowest(table: &mut Table, kind: &str, all: &str, work: impl Fn(&str, usize) -> Duration) {
    let measure = |one| (one, median(5, |round| work(one, round), run_true));
    let mut times: Vec<(&str, Paired)> = all.split("; ").map(measure).collect();
    times.sort_by(|(_, a), (_, b)| b.figure.total_cmp(&a.figure));
    times.iter().for_each(|(one, time)| eprintln!("{:8.1} ms  {one}", time.figure));
    let count = times.len();
    for (place, (one, time)) in (1..).zip(times).take(if count > 20 { SHOWN } else { 1 }) {
        table.time(
            &format!("At scale, the slowest of {count} {kind}, no. {place}: `{one}`").replace(", no. 1", ""),
            time,
            TRUE,
            INSTANT,
        );
    }
}
