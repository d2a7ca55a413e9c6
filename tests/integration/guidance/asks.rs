use serde_json::json;

use crate::support::{Sandbox, Terminal};

const AGENT: &str = "plain@login";

#[test]
fn an_ask_blocks_its_scope_until_it_is_answered_and_both_are_kept() {
    let sandbox = Sandbox::with_commit();
    let ask =
        || sandbox.pm_as(AGENT, "ask 'Which store?' --option SQLite --option Postgres --json").json()["id"].take();
    let id = ask();
    assert_eq!(ask(), id, "asking again makes no second card");
    let (id, scope) = (id.as_str().unwrap(), sandbox.scope("login"));
    assert_eq!([&scope["attention"], &scope["reason"]], ["blocked", "Which store?"]);

    sandbox.pm(&format!("answer {id} 2")).ok();
    sandbox.pm(&format!("answer {id} 1")).refused("closed already");
    assert!(sandbox.mail(AGENT).contains(&format!("your ask {id}: Postgres")));
    assert_ne!(sandbox.scope("login")["attention"], "blocked");
    assert_eq!(sandbox.pm("asks --json").json(), json!([]));
    assert_eq!(sandbox.each("answer", "asks --all"), ["Postgres"]);
    sandbox.pm_as(AGENT, &format!("ask {}", "x".repeat(17 << 10))).refused("at most 16 KiB");
}

#[test]
fn the_person_types_an_answer_and_no_stray_digit_picks_one() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm_as(AGENT, "ask 'Drop the table?' --type approval").ok();
    sandbox.pm_as(AGENT, "ask 'What is it called?' --type clarification").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_line(&["blocked", "Drop the table?"]).press("2 1 s").await_text("(approval)").press("2");
    terminal.await_line(&["blocked", "What is it called?"]).press("s").await_text("(clarification)");
    terminal.type_text("2 carts").press("Enter").await_text("Answered");
    crate::support::until("both answers", || sandbox.each("id", "asks").is_empty());
    assert_eq!(sandbox.each("answer", "asks --all"), ["Refuse", "2 carts"]);
}
