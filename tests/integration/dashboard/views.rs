//! The Board, Activity and Settings, and the mouse.

use super::with_team;
use crate::support::{Sandbox, Terminal, until};

#[test]
fn cards_move_between_columns_and_take_the_same_keys_as_rows() {
    let sandbox = with_team();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("2").await_line(&["Needs you 0", "Working 1", "Ready 0", "Paused 1"]);
    sandbox.pm("auto on reviewer@login --goal Ship").ok();
    terminal.await_line(&["Working 0", "Autopilot 1", "Ready 0"]);
    sandbox.pm("auto off reviewer@login").ok();
    terminal.await_gone("Autopilot");
    sandbox.pm("feat status login blocked Why?").ok();
    terminal.await_line(&["Needs you 1", "Working 0"]);
    sandbox.sh("app-pm/login", "pm feat summary write Done. && pm feat status ready").ok();
    terminal.await_line(&["Needs you 0", "Ready 1"]).await_text("▸ app/main").press("h").await_text("▸ app/login");
    sandbox.write("app-pm/login/draft.txt", "Not committed");
    terminal.press("m").await_text("This would be refused").press("n").await_gone("This would be refused");
    sandbox.sh("app-pm/login", "rm draft.txt").ok();
    terminal.press("m").await_text("Merge app/login into main?").press("y").await_text("Ready 0");
}

#[test]
fn activity_takes_back_an_older_delete() {
    let sandbox = with_team();
    sandbox.sh("app", "pm feat new cart && pm feat delete cart && pm agent delete reviewer@login").ok();
    assert!(sandbox.pm("activity removed").ok().contains("app/cart  person removed the feature  (pm undo "));
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("5").await_line(&["▸", "deleted reviewer", "↶ undo"]);
    terminal
        .press("m")
        .await_text("Select something in the Agents view")
        .press("G u")
        .await_text("That cannot be undone.");
    terminal.press("g j").await_line(&["▸", "removed the feature"]);
    sandbox.pm("feat status login blocked Newer?").ok();
    terminal.await_text("set it blocked: Newer?").press("u").await_text("Undo the delete of app/cart?").press("y");
    terminal.await_text("undid the delete of app/cart").press("/").type_text("blocked").await_gone("deleted reviewer");
    assert!(sandbox.scope("cart").is_object() && sandbox.agent("reviewer@login").is_null());
}

#[test]
fn settings_edit_the_real_files_through_a_link_and_keep_their_comments() {
    let sandbox = Sandbox::project();
    sandbox.sh("", "mkdir dots; (echo '# Mine.'; cat .config/pm/config.toml) >dots/pm.toml; ln -sf ~/dots/pm.toml .config/pm/config.toml").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm; echo left $?");
    let find = |words: &str| terminal.press("/ C-u").type_text(words).press("Enter").await_line(&["▸", words]);
    terminal.await_text("Needs you").press("0");
    find("notify.bell").press("Enter").await_line(&["notify.bell", "false", "global"]);
    find("trash.keep")
        .press("Enter C-u")
        .type_text("soon")
        .press("Enter")
        .await_text("trash.keep: `soon` is not a length of time");
    terminal.escape_from("did not work");
    find("keys.quit").press("Enter C-u").type_text("ctlr-x").press("Enter").await_text("`ctlr-x` is not a key");
    terminal.press("C-u").type_text("f10").press("Enter").await_text("f10 quit");
    assert!(sandbox.path(".config/pm/config.toml").is_symlink());
    let written = sandbox.read("dots/pm.toml");
    assert!(
        written.starts_with("# Mine.\n") && written.contains("bell = false") && !written.contains("soon"),
        "{written}"
    );

    terminal.press("Tab").await_text("Settings of app alone");
    find("merge.style").press("Enter Down Enter").await_line(&["merge.style", "squash", "project"]);
    assert_eq!(sandbox.read("app-pm/.pm/config.toml"), "[merge]\nstyle = \"squash\"\n");
    terminal.press("x").await_line(&["merge.style", "commit"]).press("F10").await_text("left 0");
}

#[test]
fn a_theme_shows_before_it_is_chosen() {
    let sandbox = Sandbox::project();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    let is_dracula = || terminal.styled_screen().contains("48;2;40;42;54");
    terminal.await_text("Needs you").press("0").await_text("dashboard.theme").press("j Enter").type_text("drac");
    until("the preview", is_dracula);
    terminal.escape_from("╭ Theme");
    assert!(!is_dracula() && !sandbox.read(".config/pm/config.toml").contains("dracula"));
    terminal.press("Enter").type_text("drac").press("Enter").await_line(&["dashboard.theme", "dracula", "global"]);
    assert!(is_dracula());
    sandbox.pm("config set --global dashboard.theme drakula").refused("there is no theme `drakula`");
}

#[test]
fn the_mouse_does_what_the_keys_do() {
    let sandbox = with_team();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .click("reviewer")
        .await_text("app/login · reviewer")
        .mouse("▸   reviewer", 64, 1)
        .await_text("app/login · implementer");
    terminal.click("Mail").await_text("pm → implementer").click("d delete").await_text("Delete app/login?");
    terminal.click("n no").await_gone("Delete app/login?").click("2 Board").await_text("Working 1");
    terminal
        .click("app/main")
        .await_text("▸ app/main")
        .click(": commands")
        .mouse("▸ attach", 65, 30)
        .click("new-project")
        .await_text("New project");
    terminal.click("~/app/").await_line(&["Directory", "~/app/"]).click("esc later").await_gone("New project");
    terminal.click("0 Settings").mouse("dashboard.glyphs", 0, 2).click("nerd  ").await_text("Set dashboard.glyphs");
    terminal.click("1 Agents").await_text("\u{f10c} idle").mouse("reviewer  ", 0, 2).await_text("pane of reviewer");
    terminal.press("C-b a").await_text("Needs you");
    sandbox.configure("dashboard.mouse", "false");
    until("the mouse to be let go", || terminal.show("#{mouse_any_flag}") == "0");
}
