//! Completions and the man page.

use crate::support::{Sandbox, Terminal};

fn team() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm feat new login --workflow implement-qa-review; pm feat new cart; pm init ../tools").ok();
    sandbox
}

#[test]
fn completions_offer_the_names_that_exist_now() {
    let sandbox = team();
    for (dir, line, expected) in [
        ("app", "pm fe", "feat"),
        ("app", "pm runn", ""),
        ("app", "pm update --d", "--dry-run"),
        ("app", "pm feat merge ", "cart login"),
        ("app", "pm feat rename 'l", "login"),
        ("app", "pm feat status ", "cart login wip blocked ready"),
        ("app", "pm queue add cart l", "login"),
        ("app", "pm feat new ", ""),
        ("app", "pm agent list --scope ", "main cart login"),
        ("app", "pm agent stop q", "qa@login"),
        ("app", "pm agent stop --scope login q", "qa"),
        ("app-pm/login", "pm msg send r", "reviewer"),
        ("app", "pm agent log --project=tools ", "main"),
        ("app", "pm config get upgrade.u", "upgrade.url"),
        ("", "pm agent log m", "main@main@tools"),
        ("", "pm open ", "app tools"),
        ("", "pm feat info --project app ", "cart login"),
        ("", "pm feat info ", ""),
    ] {
        let printed = sandbox.pm_in(dir, &format!("completions fish --line {}", shell_words::quote(line))).ok();
        let names: Vec<_> = printed.lines().flat_map(|line| line.split('\t').next()).collect();
        assert_eq!(names.join(" "), expected, "{line}");
    }
}

#[test]
fn bash_completes_across_an_at_sign_and_leaves_paths_to_itself() {
    let sandbox = team();
    sandbox.write("rc", "PS1='bash> '\neval \"$(pm completions bash)\"");
    let terminal = Terminal::run(&sandbox, "app", "bash --noprofile --rcfile ~/rc");
    terminal.await_text("bash>");
    for (typed, completed) in [
        ("pm feat me\tlo\t", "pm feat merge login"),
        ("pm agent stop qa@l\t", "pm agent stop qa@login"),
        ("pm msg send qa@login 'two words' --project=to\t", "--project=tools"),
        ("pm task plan READ\t", "pm task plan README.md"),
    ] {
        terminal.type_text(typed).await_text(completed).press("C-u");
    }
}

#[test]
fn the_man_page_has_every_visible_command_with_its_flags() {
    let page = Sandbox::new().pm("man").ok();
    let part = |name: &str| page.split("\n.SS ").find(|part| part.starts_with(&format!("\"pm {name}\"")));
    assert!(page.contains(".TH pm 1") && part("runner").is_none());
    assert!(part("update").unwrap().contains(r"\-\-dry\-run") && part("feat summary write").is_some());
}
