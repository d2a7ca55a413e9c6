//! The tabs beside the list, and searching.

use serde_json::json;

use super::with_team;
use crate::support::{Sandbox, Terminal, until};

fn write_conversation(sandbox: &Sandbox, entries: impl IntoIterator<Item = (&'static str, String)>) {
    let transcript = sandbox.agent("reviewer@login")["conversation"]["transcript"].take();
    let lines = entries.into_iter().map(|(kind, text)| format!("{}\n", json!({ "kind": kind, "text": text })));
    sandbox.write(transcript.as_str().unwrap(), &lines.collect::<String>());
}

#[test]
fn a_long_conversation_scrolls_from_end_to_start_and_follows_again() {
    let sandbox = with_team();
    write_conversation(&sandbox, (1..=2000).map(|n| ("tool", format!("entry {n}."))));
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("G").await_text("entry 2000.").press("Tab");
    for page in 1..=14 {
        terminal.press("C-u").await_text(&format!("entry {}.", 1967 - 17 * page));
    }
    terminal.press("g").await_text("entry 1.");
    for page in 1..=14 {
        terminal.press("C-d").await_text(&format!("entry {}.", 34 + 17 * page));
    }
    terminal.press("G").await_text("entry 2000.").mouse("entry 1990.", 64, 2).await_text("entry 1961.");
    terminal.click("G follow").await_text("entry 2000.");
    sandbox.pm_as("reviewer@login", "agent report working 'the newest'").ok();
    terminal.await_text("│ the newest");
}

#[test]
fn markdown_is_laid_out_code_is_coloured_and_calls_fold() {
    let sandbox = with_team();
    let calls = ["first", "second"]
        .into_iter()
        .flat_map(|name| [("tool", format!("Bash {name}")), ("output", format!("{name} output"))]);
    write_conversation(
        &sandbox,
        [("agent", "- **bold** `code`\n```python\nreturn 1\n```".into())].into_iter().chain(calls),
    );
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("G")
        .await_text("• bold code")
        .await_text("▸ Bash second")
        .await_gone("output");
    until("the keyword's colour", || terminal.styled_screen().replace("\x1b[49m", "").contains("38;5;5mreturn"));
    terminal.press("z").await_text("second output").await_gone("first output");
    terminal.click("Bash first").await_text("first output").press("z").await_gone("second output");
    terminal.press("Z").await_text("second output").press("Z").await_gone("output");
}

#[test]
fn text_is_found_far_back_in_a_conversation_and_in_any_agents_mail() {
    let sandbox = with_team();
    let said = |n| if n % 700 == 0 { format!("entry {n} has a \"Größe\".") } else { format!("entry {n}.") };
    write_conversation(&sandbox, (1..=2000).map(|n| ("agent", said(n))));
    sandbox.pm_as("reviewer@login", "msg send implementer 'Mind the \"größe\".'").ok();
    let found = sandbox.pm("search '\"GRÖßE\"' --json").json()["hits"].take();
    let hits = found
        .as_array()
        .unwrap()
        .iter()
        .map(|hit| format!("{} {} {}", hit["agent"]["name"], hit["mail_from"], hit["excerpt"]));
    assert_eq!(
        hits.map(|hit| hit.replace(['"', '\\'], "")).collect::<Vec<_>>(),
        [
            "implementer reviewer@login Mind the größe.",
            "reviewer null entry 1400 has a Größe.",
            "reviewer null entry 700 has a Größe.",
        ]
    );
    assert!(sandbox.pm("search entry -n 1").ok().contains("raise --limit"));
    sandbox.pm("search ' '").refused("cannot be searched for");

    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("G Tab /").type_text("größe").await_text("entry 1400 has");
    terminal.press("Up").await_text("entry 700 has").press("Up").await_text("no further match").press("Down");
    terminal.await_text("entry 1400 has").press("Enter C-f").type_text("größe").await_text("Search: 3 found");
    terminal.press("Down Down Enter").await_text("entry 701.").press("C-f").type_text("mind").await_text("1 found");
    terminal.press("Enter").await_text("app/login · implementer").await_text("reviewer → implementer");
}

#[test]
fn the_summary_and_the_mail_follow_their_files() {
    let sandbox = with_team();
    sandbox.pm("agent spawn main").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("G ] ] ]").await_text("No summary yet.");
    sandbox.pm_as("reviewer@login", "feat summary write '# Logins work'").ok();
    terminal.await_text("│ Logins work").press("]").await_line(&["pm → implementer", "unread"]);
    sandbox.pm_as("implementer@login", "msg read").ok();
    terminal.await_gone("unread");
    sandbox.sh("app", "for n in $(seq 250); do pm msg send reviewer@login \"note $n.\"; done").ok();
    sandbox.pm_as("reviewer@login", "msg send main@main 'It is done.'").ok();
    terminal.await_text("reviewer → main@main").await_text("note 250.").press("Tab g").await_text("note 1.");
}

#[test]
fn the_pane_is_live_and_in_colour_and_takes_keys() {
    Sandbox::on_each_tmux(|sandbox| {
        sandbox.script_agents(
            r"printf '\033[31mred \033]8;;http://localhost\033\\link\033]8;;\033\\ end\033[0m\n'; exec cat -v",
        );
        sandbox.sh("app", "pm register --no-main && pm feat new login --workflow solo").ok();
        let pane = sandbox.pane("plain@login");
        let is_piped = || sandbox.tmux(&["display-message", "-p", "-t", &pane, "#{pane_pipe}"]).ok() == "1";
        let terminal = Terminal::run(sandbox, "app", "pm");
        terminal.await_text("Needs you").press("G ]").await_text("p type here").await_text("red link end");
        assert!(terminal.styled_screen().contains("1mred"));
        sandbox.tmux(&["send-keys", "-t", &pane, "from outside", "Enter"]).ok();
        terminal.await_text("│ from outside");

        terminal.press("p").await_text("Your keys go to plain.").type_text("q -n; #{x} é").press("Up C-a Enter");
        terminal.await_text("│ q -n; #{x} M-CM-)^[[A^A").press("C-q").await_text("Needs you").press("[");
        until("the pipe to close", || !is_piped());

        sandbox.tmux(&["pipe-pane", "-t", &pane, "cat >~/own.log"]).ok();
        terminal.press("]").await_text("p type here");
        sandbox.tmux(&["send-keys", "-t", &pane, "still logged", "Enter"]).ok();
        terminal.await_text("│ still logged").press("[").await_gone("p type here");
        assert!(is_piped() && sandbox.read("own.log").contains("still logged"));
    });
}
