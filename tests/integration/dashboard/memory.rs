//! The Backlog and Decisions views.

use crate::support::{Sandbox, Terminal};

#[test]
fn a_task_is_added_edited_linked_and_dispatched_from_the_backlog() {
    let sandbox = Sandbox::project();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("3").await_text("No tasks yet").press("n").await_text("New task in app");
    terminal.type_text("Accounts").press("Enter Up Up C-s").await_line(&["▸ ○ todo", "Accounts", "epic"]);
    for title in ["Store users", "Reset passwords"] {
        terminal.press("g a").await_text("New task").type_text(title).press("C-s").await_line(&["▸ ○ todo", title]);
    }
    terminal.press("e").await_text("Edit task");
    let reset = sandbox.each("id", "task list").remove(2);
    sandbox.pm(&format!("task update {reset} --priority urgent")).ok();
    terminal.press("Tab Tab Tab Tab").type_text("The link expires").press("C-s").await_text("• The link expires");
    assert_eq!(sandbox.task(&reset)["priority"], "urgent");
    terminal
        .press("b")
        .await_text("waits for")
        .type_text("store")
        .press("Enter")
        .await_line(&["▸ ◌ waits", "Reset passwords"]);

    terminal.press("k x").await_text("Dispatch").press("C-s").await_line(&["● doing", "Store users", "store-users"]);
    assert!(sandbox.mail("implementer@store-users").contains("# Store users"));
    sandbox.commit("app-pm/store-users", "users.txt", "Users");
    sandbox.pm_as("implementer@store-users", "decide 'Keep users in SQLite' --reasoning 'One file'").ok();
    terminal.await_line(&["Store users", "1 decision"]);
    terminal
        .press("o D")
        .await_line(&["Keep users in SQLite", "One file", "1 decision"])
        .press("W")
        .escape_from("Why: One file");
    sandbox.pm("feat merge store-users").ok();
    terminal.press("3").await_line(&["Accounts", "1/2 ━━━━────"]).await_line(&["○ todo", "Reset passwords"]);

    terminal.press("g Enter").await_line(&["+ Accounts"]).press("Enter f f f f").await_line(&["✓ done", "Store users"]);
    terminal
        .press("/")
        .type_text("expiring")
        .await_line(&["▸ ○ todo", "Reset passwords"])
        .await_gone("✓ done")
        .press("Enter");
    terminal
        .press("s")
        .await_text("It is finished")
        .type_text("done")
        .press("Enter")
        .await_line(&["✓ done", "Accounts", "2/2"]);
    terminal.press("d").await_text("Remove").press("y").await_text("No such tasks");
    terminal.press("u").await_text("Undo the removal").press("y").await_line(&["✓ done", "Reset passwords"]);
}

#[test]
fn decisions_are_found_superseded_and_follow_their_files() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm decide 'Cache pages' --reasoning 'Rendering is slow'; pm decide 'Draw charts as SVG'").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("4").await_line(&["▸ ◆ accepted", "Draw charts"]);
    terminal.press("/").type_text("rendered").await_text("Rendering is slow").await_gone("Draw charts").press("Enter");
    terminal.press("s").await_text("In place of").type_text("Render ahead").press("C-s");
    terminal.await_line(&["↷ superseded", "Cache pages"]).await_line(&["▸ ◆ accepted", "Render ahead"]);
    sandbox.write(
        "app-pm/.pm/decisions/hand.toml",
        "title = \"Render \\u001b]0;owned\\u0007twice\"\nstatus = 'proposed'\n",
    );
    terminal.await_line(&["? proposed", "Render twice"]).press("f").await_gone("Cache pages");
    assert_ne!(terminal.show("#{pane_title}"), "owned");
}

#[test]
fn an_agents_detail_names_the_task_that_it_is_working_on() {
    let sandbox = Sandbox::project();
    let [users, reset] = ["Store users", "Reset passwords"].map(|title| sandbox.make(&format!("task add '{title}'")));
    sandbox.pm(&format!("feat new login --workflow solo --task {users}")).ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("login").press("G").await_text(&format!("Task {users}  Store users"));
    sandbox.pm_as("plain@login", &format!("task start {reset}")).ok();
    terminal.await_text(&format!("Task {reset}  Reset passwords"));
    sandbox.pm_as("plain@login", &format!("task fail {reset} --note 'No mail server'")).ok();
    terminal.await_text(&format!("Task {users}  Store users")).press("g").await_gone("Store users");
}
