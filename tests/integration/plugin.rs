//! The tmux plugin, on each tmux that is installed, and notifications.

use crate::support::{Sandbox, Terminal, until};

/// Would be a style, a variable, a command and a date to tmux.
const QUESTION: &str = "#[bg=red]#{pane_id} #(touch owned) %d ##?";

fn start(sandbox: &Sandbox, tmux_conf: &str) {
    sandbox.write(".tmux.conf", &format!("set -g status-left-length 30\n{tmux_conf}\nrun-shell 'pm tmux init'\n"));
    sandbox.script_agents("echo \"pane of $PM_AGENT_NAME\"; exec cat");
    sandbox.sh("app", "pm register --no-main && pm feat new login --workflow implement-and-review --context go").ok();
}

fn attach<'a>(sandbox: &'a Sandbox, target: &str) -> Terminal<'a> {
    let terminal = Terminal::run(sandbox, "", &format!("tmux -L pm attach -t {target}"));
    // tmux may size a window only once its client is resized.
    terminal.await_text("[app/").resize(141, 40);
    terminal
}

fn block(sandbox: &Sandbox, agent: &str, question: &str) {
    sandbox.pm_as(agent, &format!("feat status blocked '{question}'")).ok();
}

#[test]
fn the_status_line_the_badges_and_the_tree_follow_what_happens() {
    Sandbox::on_each_tmux(|sandbox| {
        start(sandbox, "");
        let terminal = attach(sandbox, "app/main");
        block(sandbox, "reviewer@login", QUESTION);
        terminal.await_text(&format!("app/login · blocked: {QUESTION}")).press("C-b s").await_text("! 1 blocked");
        terminal.await_line(&["app/login:", "! blocked", QUESTION, "reviewer ○ idle"]).press("Down Enter");
        terminal.await_text("pane of reviewer").await_line(&["[app/login]", "implementer ○ ✉", "reviewer*○"]);
        sandbox.pm_as("implementer@login", "msg read").ok();
        sandbox.pm_as("implementer@login", "agent report working Building.").ok();
        terminal.await_text("implementer ● 2:").press("C-b w").await_line(&["implementer", "● busy", "Building."]);
        terminal.press("Up Enter").await_text("implementer*●");
        sandbox.pm("feat status login wip").ok();
        terminal.await_gone("blocked");
        assert_eq!(sandbox.sh("", "find . -name owned").ok(), "");
    });
}

#[test]
fn one_key_opens_a_popup_on_what_needs_you_and_another_jumps_there() {
    Sandbox::on_each_tmux(|sandbox| {
        start(sandbox, "");
        sandbox.pm("feat new cart --context go").ok();
        let terminal = attach(sandbox, "app/main");
        terminal.press("C-b A").await_text("nothing needs you");
        block(sandbox, "reviewer@login", "First?");
        block(sandbox, "plain@cart", "Second?");
        terminal.press("C-b a").await_line(&["▸ ! blocked", "login"]).press("Enter").await_gone("Needs you");
        terminal.await_text("pane of reviewer").press("C-b A").await_text("pane of plain");
        terminal.press("C-b A").await_text("pane of reviewer");
    });
}

#[test]
fn init_can_be_run_again_and_leaves_what_is_the_users() {
    Sandbox::on_each_tmux(|sandbox| {
        start(
            sandbox,
            "set -g status-right 'mine'\nset -g window-status-format '<#W>'\nbind s last-window\nbind A clock-mode",
        );
        let all = || sandbox.sh("", "tmux -L pm show -g | grep -v ^@; tmux -L pm show -gw; tmux -L pm list-keys").ok();
        let before = all();
        assert_eq!(sandbox.pm("tmux init").ok(), "");
        assert_eq!(sandbox.pm("tmux init --json").json()["left_alone"].as_array().unwrap().len(), 2);
        assert_eq!(all(), before);
        let own = "tmux -L pm show -gv status-right \\; show -gv window-status-format \\; list-keys -T prefix s \\; list-keys -T prefix A";
        assert_eq!(
            sandbox.sh("", own).ok(),
            "mine\n<#W>\nbind-key -T prefix s last-window\nbind-key -T prefix A clock-mode"
        );
        block(sandbox, "reviewer@login", "Why?");
        attach(sandbox, "app/login").await_line(&["<implementer>○ ✉", "! 1 blocked", "mine"]);

        ["tmux.summary", "tmux.badges", "tmux.tree"].iter().for_each(|part| sandbox.configure(part, "false"));
        sandbox.pm("tmux init").ok();
        assert!(!all().contains("@pm_"), "{}", all());
    });
}

#[test]
fn each_new_need_is_told_once_unless_its_pane_is_being_looked_at() {
    let sandbox = Sandbox::project();
    sandbox.script_agents("exec cat");
    sandbox.configure(
        "notify.command",
        r#"sh -c 'echo "$PM_NEED $PM_NEED_AGENT@$PM_NEED_SCOPE $PM_NEED_REASON" >>~/told'"#,
    );
    sandbox.sh("app", "for name in login cart; do pm feat new $name --context go; done").ok();
    let await_told = |lines: &[&str]| {
        until(&lines.join(", "), || sandbox.sh("", "cat told").stdout.lines().eq(lines.iter().copied()))
    };
    let (attached, dashboard) = (attach(&sandbox, "app/main"), Terminal::run(&sandbox, "app", "pm"));
    dashboard.await_text("Needs you");

    block(&sandbox, "plain@login", "<b>$(x)</b>");
    let first = "blocked plain@login <b>$(x)</b>";
    await_told(&[first]);
    until("both bells", || [&attached, &dashboard].iter().all(|terminal| terminal.show("#{window_bell_flag}") == "1"));
    until("the desktop", || {
        sandbox.sh("", "cat desktop").stdout == "--app-name=pm|--|app/login: blocked|&lt;b&gt;$(x)&lt;/b&gt;|\n"
    });

    // Neither a new driver nor a change beside the need tells it again, and one that is looked at is not told.
    sandbox.sh("", "kill -9 $(pgrep -f \"^[^ ]*pm driver $TMPDIR\")").ok();
    sandbox.pm_as("plain@login", "agent report working Waiting.").ok();
    sandbox.pm_as("plain@login", "agent report done Waiting.").ok();
    sandbox.tmux(&["switch-client", "-t", &sandbox.pane("plain@cart")]).ok();
    block(&sandbox, "plain@cart", "Seen?");
    until("its turn", || sandbox.read(".local/state/pm/told/pm").contains("app/cart"));
    block(&sandbox, "plain@login", "Another?");
    await_told(&[first, "blocked plain@login Another?"]);
}

#[test]
fn a_key_that_cannot_be_bound_leaves_the_one_before() {
    Sandbox::on_each_tmux(|sandbox| {
        start(sandbox, "");
        sandbox.pm("tmux init").ok();
        for (key, warning) in [("ctrl+g", "name a key as tmux does"), ("c", "that key is taken")] {
            assert!(sandbox.pm(&format!("config set --global tmux.next_key {key}")).stderr.contains(warning), "{key}");
            assert!(sandbox.tmux(&["list-keys", "-T", "prefix", "A"]).ok().contains("jump"), "{key}");
        }
    });
}
