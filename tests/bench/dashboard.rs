use std::io::Write;
use std::time::Duration;

use crate::measure::{TRUE, median, percentile, private_memory, processor_time, run, run_true, timed};
use crate::pty::Dashboard;
use crate::support::{PM, Sandbox};
use crate::table::{Table, Target};

const IDLE_FOR: Duration = Duration::from_secs(10);

/// A hundred features, each with a running agent that has had mail, and the tmux plugin.
pub fn fleet(table: &mut Table) {
    let sandbox = Sandbox::project();
    sandbox.pm("tmux init").ok();
    for n in 0..100 {
        sandbox.pm(&format!("feat new f{n:02} --context 'The brief.'")).ok();
        sandbox.pm_as(&format!("plain@f{n:02}"), "msg read").ok();
        sandbox.pm_as(&format!("plain@f{n:02}"), "agent report working 'Running the tests.'").ok();
    }
    let status = |_| run(sandbox.command("app", PM).arg("status"));
    table.time("`pm status`, 100 features", median(100, status, run_true), TRUE, Target::Times(12.0));

    let first_frame = |_| {
        let mut dashboard = None;
        timed(|| dashboard.insert(Dashboard::open(&sandbox)).until_text("f10"))
    };
    table.time("First frame with rows, 100 features", median(30, first_frame, run_true), TRUE, Target::Times(30.0));

    let mut dashboard = Dashboard::open(&sandbox);
    dashboard.until_text("f10");
    dashboard.press("jj").until_text("app/f00 · plain");
    let key = |round: usize| {
        std::thread::sleep(Duration::from_millis(5));
        let (keys, row) = [("j", "▸ f01"), ("k", "▸   plain")][round % 2];
        timed(|| dashboard.press(keys).until_text(row))
    };
    table.time("Key to frame, p99", percentile(99, 400, key, run_true), TRUE, Target::Millis(8.0));

    let change = |round| {
        std::thread::sleep(Duration::from_millis(20));
        let mut report = sandbox.command_as("plain@f03", &format!("agent report working 'Step {round}.'"));
        timed(|| {
            run(&mut report);
            dashboard.until_text(&format!("Step {round}."));
        })
    };
    table.time("State change to frame, p99", percentile(99, 200, change, run_true), TRUE, Target::Millis(50.0));

    let label = |round: usize| {
        std::thread::sleep(Duration::from_millis(100));
        let (status, needs) = [("blocked Why?", "1"), ("wip", "0")][round % 2];
        let mut set = sandbox.command_as("plain@f03", &format!("feat status {status}"));
        timed(|| {
            run(&mut set);
            while sandbox.tmux(&["show-options", "-gv", "@pm_needs"]).ok() != needs {}
        })
    };
    table.time("State change to tmux's status line", median(30, label, run_true), TRUE, Target::Millis(50.0));

    let tour = [
        ("2", "Working 100"),
        ("j", "▸ app/f01"),
        ("k", "▸ app/f00"),
        ("5", "set it wip"),
        ("0", "notify.bell"),
        ("1", "Conversation"),
    ];
    let view = |round: usize| {
        std::thread::sleep(Duration::from_millis(20));
        let (key, text) = tour[round % tour.len()];
        timed(|| dashboard.press(key).until_text(text))
    };
    table.time("Key to frame through every view, p99", percentile(99, 300, view, run_true), TRUE, Target::Millis(8.0));
    let palette = |_| {
        let opening = timed(|| dashboard.press(":f42").until_text("▸ app/f42"));
        dashboard.press("\x03").until(|screen| !screen.contains("▸ app/f42"));
        opening
    };
    table.time("Open the palette and narrow it", median(30, palette, run_true), TRUE, Target::Millis(8.0));

    dashboard.press("p").until_text("Your keys go to");
    let echo = |round| {
        std::thread::sleep(Duration::from_millis(60));
        timed(|| dashboard.press(&format!("<{round}>")).until_text(&format!("<{round}>")))
    };
    table.time("Key through the Pane tab to its echo", median(12, echo, run_true), TRUE, Target::Millis(50.0));

    let runners = sandbox.tmux(&["list-panes", "-a", "-f", "#{@pm_agent}", "-F", "#{pane_pid}"]).ok();
    let helpers = sandbox.sh("", "pgrep -f \"^[^ ]*pm (driver|tap) $TMPDIR\"").ok();
    let others: Vec<_> = helpers
        .lines()
        .map(Into::into)
        .chain([dashboard.pid(), sandbox.tmux(&["display-message", "-p", "#{pid}"]).ok()])
        .collect();
    let used = || runners.lines().chain(others.iter().map(String::as_str)).map(processor_time).sum::<Duration>();
    std::thread::sleep(Duration::from_secs(1));
    let before = used();
    std::thread::sleep(IDLE_FOR);
    let share = 100.0 * (used() - before).div_duration_f64(IDLE_FOR);
    table.amount("Idle: 100 runners, the driver, a dashboard on a live pane, and tmux", share, 0.5, "% of a core");
    table.amount("Dashboard's private memory", private_memory(&dashboard.pid()), 16.0, "MiB");
    table.amount(
        "Largest runner's private memory",
        runners.lines().map(private_memory).fold(0.0, f64::max),
        2.0,
        "MiB",
    );
}

/// A Claude Code transcript of 100 MB: the captured one, over and over.
pub fn transcript(table: &mut Table) {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm feat new login --workflow solo && pm agent stop plain@login").ok();
    let path = sandbox.agent("plain@login")["conversation"]["transcript"].take();
    let mut file = std::io::BufWriter::new(std::fs::File::create(path.as_str().unwrap()).unwrap());
    let captured = include_str!("../fixtures/claude-code-transcript.jsonl");
    let turns = 100_000_000 / captured.len();
    (1..=turns).for_each(|n| file.write_all(captured.replace("do-ls", &format!("prompt {n}.")).as_bytes()).unwrap());
    file.flush().unwrap();
    let scope = "app-pm/.pm/scopes/login.toml";
    sandbox.write(scope, &sandbox.read(scope).replace("stand-in", "claude-code"));

    let (mut dashboard, last) = (Dashboard::open(&sandbox), format!("prompt {turns}."));
    dashboard.until_text("login");
    let open = |_| {
        dashboard.press("g").until(|screen| !screen.contains(&last));
        std::thread::sleep(Duration::from_millis(20));
        timed(|| dashboard.press("j").until_text(&last))
    };
    table.time("Open a 100 MB transcript", median(30, open, run_true), TRUE, Target::Millis(30.0));

    dashboard.press("\t");
    let jump = |round: usize| {
        std::thread::sleep(Duration::from_millis(20));
        let (key, text) = [("g", "prompt 1."), ("G", &last)][round % 2];
        timed(|| dashboard.press(key).until_text(text))
    };
    table.time("Scroll it from end to end", median(30, jump, run_true), TRUE, Target::Millis(30.0));
    table.amount("Dashboard's private memory with it", private_memory(&dashboard.pid()), 16.0, "MiB");
    let search = |_| run(sandbox.command("app", PM).args(["search", "Prompt 1."]));
    // With its output thrown away, grep would stop at the first match.
    let grep =
        |_| timed(|| drop(sandbox.command("app", "grep").args(["-ciF", "Prompt 1.", path.as_str().unwrap()]).output()));
    table.time("`pm search` through all of it", median(5, search, grep), "`grep -i`", Target::Times(2.0));
}

/// A conversation in which every reply has a block of code, in five languages by turns.
pub fn code(table: &mut Table) {
    let sandbox = Sandbox::project();
    sandbox.pm("feat new login --workflow solo").ok();
    let sources = [
        ("rust", include_str!("measure.rs")),
        ("sh", include_str!("../../install.sh")),
        ("ts", include_str!("../../assets/opencode/plugin.js")),
        ("toml", include_str!("../../Cargo.toml")),
        ("python", "def total(items):\n    # Prices are in cents.\n    return sum(item.price for item in items)\n"),
    ];
    let reply = |n: usize| {
        let (language, source) = sources[n % sources.len()];
        let code: String = source.split_inclusive('\n').cycle().skip(n).take(20).collect();
        format!(
            "{}\n",
            serde_json::json!({ "kind": "agent", "text": format!("```{language}\n{code}```\nReply **{n}**.") })
        )
    };
    let path = sandbox.agent("plain@login")["conversation"]["transcript"].take();
    sandbox.write(path.as_str().unwrap(), &(1..=1000).map(reply).collect::<String>());
    let mut dashboard = Dashboard::open(&sandbox);
    dashboard.until_text("Reply 1000.");
    std::thread::sleep(Duration::from_secs(2));
    let grow = |round| {
        std::thread::sleep(Duration::from_millis(50));
        let mut report = sandbox.command_as("plain@login", &format!("agent report working '*Step* {round}.'"));
        timed(|| {
            run(&mut report);
            dashboard.until_text(&format!("Step {round}."));
        })
    };
    table.time(
        "A new reply after 1,000 with code, p99",
        percentile(99, 100, grow, run_true),
        TRUE,
        Target::Millis(50.0),
    );
    table.amount("Dashboard's private memory with five languages", private_memory(&dashboard.pid()), 16.0, "MiB");
    std::thread::sleep(Duration::from_secs(40));
    table.amount("The same after 40 s with no new code", private_memory(&dashboard.pid()), 16.0, "MiB");
}
