//! Sizes, colours, faults in the config, and giving the terminal back.

use super::with_team;
use crate::support::{Sandbox, Terminal, until};

const IS_TAKEN: &str = "#{alternate_on}#{mouse_any_flag}#{mouse_sgr_flag}#{?cursor_flag,0,1}";

#[test]
fn no_size_breaks_any_view_or_overlay() {
    let sandbox = with_team();
    sandbox.pm("feat status login blocked '日本語の質問です 👩‍👩‍👧 and a very long question besides'").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm; echo left $?");
    let views = [
        ("1", "╭ Blocked"),
        ("]", "type here"),
        ("] ] ]", "pm → "),
        ("2", "Working 0"),
        ("5", "added the project"),
        ("0", "dashboard.theme"),
    ];
    let overlays = [
        ("1 s", "┃"),
        ("n", "New feature"),
        ("N", "New project"),
        ("?", "╭ Keys"),
        ("m", "Merge app"),
        (":", "╭ Commands"),
        ("C-f", "╭ Search"),
        ("/", " Filter"),
    ];
    for (step, (keys, sign)) in views.into_iter().chain(overlays).enumerate() {
        terminal.await_text("1 needs you").press(keys).await_text(sign);
        for (columns, lines) in [(1, 1), (2, 30), (3, 2), (12, 5), (200, 3), (41, 9), (250, 70), (140, 40)] {
            terminal.resize(columns, lines);
            if columns > 40 {
                let is_redrawn =
                    |screen: &str| screen.lines().nth(usize::from(lines) - 2).is_some_and(|last| !last.is_empty());
                terminal.await_screen("a frame of that size", is_redrawn);
            }
        }
        if step >= views.len() {
            terminal.escape_from(sign);
        }
    }
    terminal.press("q").await_text("left 0");
}

#[test]
fn the_terminal_is_given_back_after_a_quit_a_signal_and_a_panic() {
    let sandbox = with_team();
    for (ending, code) in [("q", 0), ("TERM", 0), ("INT", 0), ("HUP", 0), ("QUIT", 0), ("panic", 101)] {
        let fault = if ending == "panic" { "PM_TEST_PANIC_ON_KEY=1" } else { "" };
        let terminal =
            Terminal::run(&sandbox, "app", &format!("{fault} sh -c 'echo $$ > ~/pid; exec pm'; echo left $?; stty"));
        terminal.await_text("Needs you");
        assert_eq!(terminal.show(IS_TAKEN), "1111");
        if ending.starts_with(char::is_lowercase) {
            terminal.press("q");
        } else {
            terminal.press("n").type_text(ending).await_text(ending);
            sandbox.sh("", &format!("kill -{ending} $(cat pid)")).ok();
        }
        terminal.await_text(&format!("left {code}")).await_text("speed");
        assert!(terminal.show(IS_TAKEN) == "0000" && !terminal.screen().contains("-icanon"), "{ending}");
    }
    Terminal::run(&sandbox, "app", "pm").await_text("Needs you").press("n").await_text("TERMINTHUPQUIT");
}

#[test]
fn wide_text_is_cut_by_its_width() {
    let sandbox = with_team();
    sandbox.pm(&format!("feat status login blocked '{}'", "日本語の質問".repeat(30))).ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    for (keys, columns) in [("1", 80), ("1", 81), ("2", 83), ("5", 84), ("1 m", 103)] {
        terminal.await_text("日本語").press(keys).resize(columns, 24).await_screen("straight borders", |screen| {
            let widths = screen.lines().filter(|line| line.ends_with('│')).map(unicode_width::UnicodeWidthStr::width);
            screen.contains('…') && widths.filter(|&width| width == usize::from(columns)).count() >= 15
        });
    }
}

#[test]
fn a_bad_value_is_named_by_file_line_and_key_and_mending_it_shows_at_once() {
    let sandbox = Sandbox::project();
    let terminal = Terminal::run(&sandbox, "app", "pm; echo left $?");
    sandbox.write(".config/pm/themes/mine.toml", "\naccent = 'bold chartreuse'");
    for (config, fault) in [
        (
            "[dashboard]\nmouse = 'yes'",
            "config.toml:2: invalid type: string \"yes\", expected a boolean (in `mouse = 'yes'`)",
        ),
        ("\n\n[keys]\nquit = ['ctlr-x']", "config.toml:4: keys.quit: `ctlr-x` is not a key"),
        ("dashboard.theme = 'gone'", "config.toml:1: dashboard.theme: there is no theme `gone`"),
        ("\u{feff}dashboard.theme = 'mine'\r\nkeys.quit = ['x']\r\n", "mine.toml:2: `chartreuse` is not a colour"),
    ] {
        sandbox.write(".config/pm/config.toml", config);
        terminal.await_text(fault).await_text("Needs you");
        assert_eq!(sandbox.read(".config/pm/config.toml"), config);
    }
    sandbox.write(".config/pm/themes/mine.toml", "accent = '#123456'");
    until("the mended theme", || terminal.styled_screen().contains("38;2;18;52;86"));
    terminal.await_gone("✗").await_text("x quit").press("x").await_text("left 0");
}

#[test]
fn colours_fit_the_terminal() {
    let sandbox = with_team();
    sandbox.configure("dashboard.theme", "dark");
    let styles_with = |variables: &str| {
        let terminal = Terminal::run(&sandbox, "app", &format!("{variables} pm"));
        terminal.await_text("q quit").styled_screen()
    };
    let (indexed, plain) = (styles_with("COLORTERM="), styles_with("NO_COLOR=1"));
    assert!(indexed.contains("38;5;") && !indexed.contains("8;2;"));
    let colour = regex::Regex::new("\x1b\\[([0-9]*;)*[349][0-8][;m]").unwrap();
    assert!(!colour.is_match(&plain) && plain.contains("7m"), "{plain:?}");
}

#[test]
fn the_key_that_comes_back_can_be_another() {
    let sandbox = with_team();
    sandbox.configure("dashboard.tmux_key", "F2");
    sandbox.configure("keys.attach", "ctrl-o");
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("ctrl-o attach")
        .press("G C-o")
        .await_text("[app/login")
        .press("C-b F2")
        .await_text("Needs you");
    assert!(!sandbox.tmux(&["list-keys", "-T", "prefix", "a"]).succeeded);
}

#[test]
fn a_small_screen_shows_the_list_or_the_detail() {
    let sandbox = Sandbox::with_commit();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Conversation").resize(70, 12).await_gone("Conversation").await_text("login");
    terminal.press("Tab").await_text("Conversation").await_gone("Projects");
}
