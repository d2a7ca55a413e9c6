//! The dashboard in real tmux, by keys.

use crate::support::{Sandbox, Terminal};

fn with_team() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.script_agents("echo \"pane of $PM_AGENT_NAME\"; exec cat");
    sandbox.pm("feat new login --workflow implement-and-review --context go").ok();
    sandbox
}

#[test]
fn saying_no_on_the_first_screen_creates_nothing() {
    let sandbox = Sandbox::new();
    Terminal::run(&sandbox, "app", "pm; echo left $?")
        .await_text("Make app a pm project?")
        .press("n")
        .await_text("left 0");
    assert!(!sandbox.path("app-pm").exists() && sandbox.sessions().is_empty());
}

#[test]
fn changes_show_as_they_happen() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::run(&sandbox, "", "pm");
    terminal.await_text("No projects");
    sandbox.sh("app", "pm register --no-main && pm feat new login --workflow solo").ok();
    terminal.await_line(&["… stalled", "app/login"]);
    sandbox.pm("msg send plain@login hi").ok();
    terminal.await_line(&["plain", "✉ 1"]).await_text("nothing needs you").press("G");
    sandbox.pm_as("plain@login", "agent report working '\x1b]0;owned\x07\x1b[2Jsafe 日本語'").ok();
    terminal.await_line(&["plain", "● busy", "safe 日本語"]).await_text("│ safe 日本語");
    assert_ne!(terminal.show("#{pane_title}"), "owned");

    let runner = sandbox.tmux(&["display-message", "-p", "-t", &sandbox.pane("plain@login"), "#{pane_pid}"]).ok();
    sandbox.sh("", &format!("kill -9 {runner}")).ok();
    terminal.await_line(&["✗ dead", "app/login"]).press("s").await_text("plain is not running");
    terminal.press("r").await_text("Restart plain in app/login?").press("y").await_line(&["plain", "○ idle"]);
}

#[test]
fn the_form_says_what_is_wrong_and_keeps_what_was_typed() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "git branch taken").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("n")
        .type_text("taken")
        .press("Enter Enter Enter")
        .await_text("The team needs a brief.");
    terminal.type_text("line one").press("C-j").type_text("line two").press("Escape").await_gone("New feature");
    terminal
        .press("n Enter Enter Enter")
        .await_text("the branch `taken` already exists")
        .press("Enter")
        .await_gone("did not work");
    terminal
        .press("n")
        .await_text("line two")
        .type_text("2")
        .press("Enter Enter j Enter")
        .await_text("Started taken2 with 3 agents.");
    assert_eq!(sandbox.pm_as("implementer@taken2", "msg read --json").json()["message"]["body"], "line one\nline two");
}

#[test]
fn delete_asks_again_before_discarding_work() {
    let sandbox = with_team();
    sandbox.write("app-pm/login/draft.txt", "unsaved");
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("m")
        .await_text("Select a feature")
        .press("j d")
        .await_text("Delete app/login?");
    terminal
        .press("y")
        .await_text("Discard the work in app/login?")
        .await_text("draft.txt")
        .press("Enter n")
        .await_gone("Discard");
    assert!(sandbox.path("app-pm/login/draft.txt").exists());
    terminal.press("d y").await_text("Discard").press("y").await_text("Deleted app/login.").await_gone("reviewer");
}

#[test]
fn inside_tmux_attach_switches_the_client_and_the_key_comes_back() {
    let sandbox = with_team();
    let terminal = Terminal::run(&sandbox, "", "tmux -L pm attach -t app/main");
    terminal.await_text("[app/main").type_text("pm; echo left $?").press("Enter").await_text("Needs you");
    terminal.press("G Enter").await_text("[app/login").await_text("pane of reviewer");
    assert_eq!(sandbox.tmux(&["list-clients", "-F", "#{session_name}"]).ok(), "app/login");
    terminal.press("C-b a").await_text("Needs you").press("q").await_text("left 0");

    terminal
        .press("C-b a")
        .await_text("Needs you")
        .press("G k Enter")
        .await_text("pane of implementer")
        .await_gone("Needs you");
}

#[test]
fn a_key_that_the_user_has_bound_stays_theirs() {
    let sandbox = with_team();
    sandbox.tmux(&["bind-key", "a", "last-window"]).ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("G Enter")
        .await_text("C-b d returns to pm")
        .press("C-b d")
        .await_text("Needs you");
    assert!(sandbox.tmux(&["list-keys", "-T", "prefix", "a"]).ok().ends_with("last-window"));
}

#[test]
fn a_long_conversation_scrolls_from_end_to_start_and_follows_again() {
    let sandbox = with_team();
    let transcript = sandbox.agent("reviewer@login")["conversation"]["transcript"].take();
    let entries = (1..=2000).map(|n| format!("{{\"kind\":\"tool\",\"text\":\"entry {n}.\"}}\n"));
    sandbox.write(transcript.as_str().unwrap(), &entries.collect::<String>());
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("G").await_text("entry 2000.").press("Tab");
    for page in 1..=12 {
        terminal.press("C-u").await_text(&format!("entry {}.", 1965 - 18 * page));
    }
    terminal.press("g").await_text("entry 1.");
    for page in 1..=12 {
        terminal.press("C-d").await_text(&format!("entry {}.", 36 + 18 * page));
    }
    terminal.press("G").await_text("entry 2000.");
    sandbox.pm_as("reviewer@login", "agent report working 'the newest'").ok();
    terminal.await_text("│ the newest");
}

#[test]
fn no_size_breaks_it_and_a_signal_restores_the_terminal() {
    let sandbox = with_team();
    sandbox.pm("feat status login blocked '日本語の質問です 👩‍👩‍👧 and a very long question besides'").ok();
    let terminal = Terminal::run(&sandbox, "app", "sh -c 'echo $$ > ~/pid; exec pm'; echo left $?; stty");
    for (open, title) in
        [("Tab", "Needs you"), ("s", "Reply"), ("n", "New feature"), ("?", "Keys"), ("m", "Merge app/login")]
    {
        terminal.await_text("Needs you").press(open).await_text(title);
        for (columns, lines) in [(1, 1), (3, 2), (12, 5), (41, 9), (250, 70), (140, 40)] {
            terminal.resize(columns, lines);
            if columns > 40 {
                terminal.await_screen("a frame of that size", |screen| {
                    screen.lines().nth(usize::from(lines) - 1).is_some_and(|last| !last.is_empty())
                });
            }
        }
        terminal.press("Escape").await_screen("no overlay", |screen| open == "Tab" || !screen.contains(title));
    }
    sandbox.sh("", "kill $(cat pid)").ok();
    terminal.await_text("left 0").await_text("speed");
    assert!(terminal.show("#{alternate_on}") == "0" && !terminal.screen().contains("-icanon"));
}

#[test]
fn keys_and_theme_come_from_the_config() {
    let sandbox = Sandbox::project();
    sandbox.write(".config/pm/config.toml", "dashboard.theme = 'mine'\nkeys.quit = ['x']");
    sandbox.write(".config/pm/themes/mine.toml", "\naccent = 'bold chartreuse'");
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("mine.toml:2: `chartreuse` is not a colour");
    sandbox.write(".config/pm/themes/mine.toml", "accent = '#123456'");
    terminal.type_text("pm; echo left $?").press("Enter").await_text("x quit");
    assert!(sandbox.tmux_on("outer", &["capture-pane", "-e", "-p"]).ok().contains("38;2;18;52;86"));
    terminal.press("x").await_text("left 0");
}
