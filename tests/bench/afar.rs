use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::json;

use crate::measure::{TRUE, median, percentile, private_memory, processor_time, run, run_true, timed};
use crate::pty::Dashboard;
use crate::support::{PM, Sandbox, Server, Sshd};
use crate::table::{Table, Target};

const IDLE_FOR: Duration = Duration::from_secs(20);

pub fn get(server: &Server, path: &str) -> Duration {
    timed(|| {
        let mut response = server.send(&format!("GET /v1/{path}"), Some(&server.token), "");
        assert_eq!(response.status(), 200, "{path}");
        std::io::copy(&mut response.body_mut().as_reader(), &mut std::io::sink()).unwrap();
    })
}

/// A new connection on loopback, and a byte each way.
fn round_trip(_: usize) -> Duration {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    timed(|| {
        let (mut near, (mut far, _)) =
            (TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap());
        near.write_all(b"?").and_then(|()| far.read_exact(&mut [0])).unwrap();
        far.write_all(b"!").and_then(|()| near.read_exact(&mut [0])).unwrap();
    })
}

fn with_features(count: usize) -> Sandbox {
    let sandbox = Sandbox::project();
    (0..count).for_each(|n| drop(sandbox.pm(&format!("feat new f{n:02} --context 'The brief.'")).ok()));
    sandbox
}

fn report(sandbox: &Sandbox, round: usize) -> String {
    run(&mut sandbox.command_as("plain@f00", &format!("agent report working 'Step {round}.'")));
    format!("Step {round}.")
}

pub fn serve(table: &mut Table) {
    let (sandbox, floor) = (with_features(10), "a TCP round trip");
    let server = Server::start(&sandbox);
    let mut events = server.events("");
    let change = |round| {
        std::thread::sleep(Duration::from_millis(70));
        timed(|| {
            let step = report(&sandbox, round);
            assert!(events.any(|(_, data)| data.to_string().contains(&step)));
        })
    };
    table.time(
        "State change to a phone's stream, p99",
        percentile(99, 100, change, run_true),
        TRUE,
        Target::Millis(50.0),
    );
    for (work, path) in [
        ("`GET /v1/snapshot`, 10 features", "snapshot"),
        ("A page of a transcript", "projects/app/transcript?scope=f00&agent=plain"),
    ] {
        table.time(work, median(100, |_| get(&server, path), round_trip), floor, Target::Millis(5.0));
    }
    let reply =
        |_| timed(|| drop(server.act("reply", json!({ "scope": "f01", "agent": "plain", "text": "Go on." })).ok()));
    table.time("A reply by HTTP", median(100, reply, round_trip), floor, Target::Millis(10.0));

    let pid = server.process.id().to_string();
    // The threads that ran operations end first, and take their times with them.
    std::thread::sleep(Duration::from_secs(11));
    let before = processor_time(&pid);
    std::thread::sleep(IDLE_FOR);
    let share = 100.0 * (processor_time(&pid) - before).div_duration_f64(IDLE_FOR);
    table.amount("Idle: `pm serve` with a phone's stream open", share, 0.5, "% of a core");
    table.amount("Its private memory", private_memory(&pid), 16.0, "MiB");
}

pub fn machines(table: &mut Table) {
    let (near, far) = (Sandbox::project(), with_features(10));
    let _sshd = Sshd::between(&near, "there", &far);
    near.pm("machine add box there").ok();
    let ssh = |_| run(near.command("", "ssh").args(["there", "true"]));
    for line in ["status --all", "msg send plain@f01@box:app Hello"] {
        let pm = |_| run(near.command("app", PM).args(line.split(' ')));
        let work = format!("`pm {}` with another machine", line.split(" plain").next().unwrap());
        table.time(&work, median(15, pm, ssh), "`ssh true`", Target::Above(20.0));
    }
    let mut dashboard = Dashboard::open(&near);
    dashboard.until(|screen| screen.contains("f09") && !screen.contains("stale"));
    let change = |round| {
        std::thread::sleep(Duration::from_millis(50));
        timed(|| dashboard.until_text(&report(&far, round)))
    };
    table.time(
        "State change there to frame here, p99",
        percentile(99, 100, change, run_true),
        TRUE,
        Target::Millis(50.0),
    );
}

pub fn sync(table: &mut Table) {
    for (records, label, limit) in [(200, "400", 200.0), (10_000, "20,000", 2000.0)] {
        let sandbox = crate::memory::filled(records, records);
        sandbox.sh("app", "git init -q --bare ~/state.git; pm state init --remote ~/state.git; pm state push").ok();
        let push = |_| {
            sandbox.pm("task add 'One more'").ok();
            run(sandbox.command("app", PM).args(["state", "push"]))
        };
        let fetch = |_| run(sandbox.command("app", "git").args(["ls-remote", "../state.git"]));
        let work = format!("`pm state push` of one task, among {label} records");
        table.time(&work, median(5, push, fetch), "`git ls-remote`", Target::Millis(limit));
    }
}
