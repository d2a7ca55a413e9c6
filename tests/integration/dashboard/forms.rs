//! The forms, and the actions that hand over the terminal.

use super::with_team;
use crate::support::{Sandbox, Terminal};

#[test]
fn the_dispatch_form_says_what_is_wrong_and_keeps_what_was_typed() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "git branch taken").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm; pm");
    terminal.await_text("Needs you").press("n C-s").await_text("The team needs a brief.");
    terminal.type_text("line one").press("C-j").paste("line two\r\nline \x1bthree").press("Enter").type_text("taken");
    terminal.escape_from("New feature").press("q").press("n").await_text("line two").press("C-s");
    terminal.await_text("the branch `taken` already exists").press("Enter").await_gone("did not work");
    terminal.press("n").await_text("line two").press("Tab").type_text("2").press("Enter j Enter Enter Enter");
    terminal.await_text("Started taken2 with 3 agents.").press("n").await_text("What should the team do");
    let brief = sandbox.pm_as("implementer@taken2", "msg read --json").json()["message"]["body"].take();
    assert!(brief.as_str().unwrap().starts_with("line one\nline two\nline "), "{brief}");
}

#[test]
fn a_feature_is_named_from_its_brief_and_gets_its_base_and_its_files() {
    let mut sandbox = with_team();
    sandbox.write("shots/the cart.png", "pixels");
    sandbox.write(
        "edit",
        "#!/bin/sh\nprintf 'Add gift cards to checkout.\\r\\nWas: %s\\r\\n' \"$(cat \"$1\")\" >\"$1\"\n",
    );
    sandbox.env.insert("VISUAL".into(), sandbox.path("edit").display().to_string());
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("n").type_text("rough").press("C-g").await_text("gift-cards-checkout");
    terminal.press("Tab Tab Tab Down Tab").type_text("~/nothing").press("Enter").await_text("nothing is not a file.");
    terminal.press("C-u").type_text("~/sho").press("Tab Tab").await_text("'~/shots/the cart.png'").press("Enter");
    terminal.await_text("Started gift-cards-checkout with 2 agents.");

    assert_eq!(sandbox.scope("gift-cards-checkout")["base"], "login");
    let brief = sandbox.mail("implementer@gift-cards-checkout");
    let copy = brief.split_once("checkout.\nWas: rough\n\nAttached: ").expect(&brief).1.trim_end();
    assert_eq!(sandbox.read(copy), "pixels");
    sandbox.sh("app", "pm feat delete gift-cards-checkout && pm gc --empty-trash --yes").ok();
    assert!(!sandbox.path(copy).exists());
    sandbox.pm("feat new big --context go --attach ../shots").refused("is not a file of at most 50");
}

#[test]
fn a_project_is_added_from_a_repository_a_plain_directory_or_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("plain stuff/secret.env", "x");
    let terminal = Terminal::run(&sandbox, "", "pm");
    terminal.await_text("No projects. Press N").press("N").await_text("~/plain stuff/").press("Down Enter");
    terminal.await_line(&["Directory", "~/app/"]).press("Enter").await_text("Make app a pm project?").press("y");
    terminal.await_text("to dispatch a feature, or tell main").press("N").type_text("pl").press("Tab Enter");
    terminal.await_text("Run git init in ~/plain stuff").press("y").await_text("plain stuff/main");
    assert_eq!(
        sandbox.sh("plain stuff", "git status --porcelain; git log --format=%s").ok(),
        "?? secret.env\nStart the project"
    );

    terminal.press("N").type_text("copy").press("BTab").type_text(sandbox.path("app").to_str().unwrap()).press("C-s");
    terminal.await_text("Start a project in ~/copy?").press("y").await_text("copy/main");
    assert_eq!(sandbox.read("copy/main/README.md"), "hello\n");
}

#[test]
fn branches_are_adopted_agents_added_and_projects_closed_and_opened() {
    let sandbox = with_team();
    sandbox.sh("app", "git branch fix/old").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").command("adopt").await_line(&["▸ fix/old", "start"]).press("C-s");
    terminal.await_text("Started fix-old with 0 agents.").await_text("No agent works here. Press a").press("a");
    terminal.await_text("New agent in app/fix-old").press("G Enter Enter").await_text("Started reviewer on stand-in.");
    terminal.press("f").await_text("A custom harness has no conversation to copy.");
    terminal.command("close").await_text("Close app?").press("y").await_text("Closed app.");
    assert!(sandbox.sessions().is_empty());
    terminal.press("o").await_text("Brought back 3 agents.");
}

#[test]
fn the_editor_the_shell_the_notes_and_the_app_are_a_key_away() {
    let mut sandbox = with_team();
    sandbox
        .env
        .insert("EDITOR".into(), "sh -c 'echo \"$PWD $0\" >>~/edited; [ -d \"$0\" ] || echo Noted. >\"$0\"'".into());
    sandbox.pm("config set run.command 'echo $PM_PORT >~/port'").ok();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("G t").await_gone("Needs you").type_text("pwd").press("Enter");
    terminal.await_text("app-pm/login").press("C-c").type_text("exit").press("Enter").await_text("Needs you");
    terminal.press("e");
    let worktree = sandbox.path("app-pm/login").display().to_string();
    crate::support::until("the editor", || sandbox.sh("", "cat edited").stdout == format!("{worktree} {worktree}\n"));
    terminal.await_text("Needs you").press("w");
    crate::support::until("the notes", || sandbox.pm("notes").ok() == "Noted.");
    terminal.await_text("Needs you").press("R").await_text("It runs in the run window of login");
    crate::support::until("the app", || sandbox.path("port").exists());

    Terminal::run(&sandbox, "", "rm app-pm/.pm/notes.md; pm notes app; echo left $?").await_text("left 0");
    assert_eq!(sandbox.read("app-pm/.pm/notes.md"), "Noted.\n");
}

#[test]
fn a_key_that_is_typed_as_the_editor_ends_is_not_held_back() {
    let mut sandbox = with_team();
    sandbox.sh("", "mkfifo done").ok();
    sandbox.env.insert("EDITOR".into(), "echo Editing; read -r _ <~/done; true".into());
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("G e").await_text("Editing").press("0").await_line(&["0"]);
    sandbox.sh("", "echo >done").ok();
    terminal.await_text("notify.bell");
}
