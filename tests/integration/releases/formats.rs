//! State that a later pm wrote.

use crate::support::{Sandbox, until};

fn contents(sandbox: &Sandbox) -> String {
    sandbox.sh("", "find app-pm | sort; find app-pm/.pm -type f -exec cksum {} + | sort").ok()
}

#[test]
fn a_newer_format_is_refused_and_untouched_even_with_work_left_in_it() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm feat new login; pm task add one; pm init ../tools --no-main; pm close").ok();
    sandbox.tmux(&["kill-server"]);
    let driver = format!("pgrep -f '[p]m driver {}/'", sandbox.env["XDG_RUNTIME_DIR"]);
    until("the driver to leave", || !sandbox.sh("", &driver).succeeded);
    sandbox.write("app-pm/.pm/pm.toml", "format = 2\nlater = true");
    sandbox.write("app-pm/.pm/local/chores/agent@qa@login.json", r#"{"chore":"stop","scope":"login","agent":"qa"}"#);
    sandbox.write("app-pm/.pm/local/intent.json", r#"{"intent":"of_a_later_kind"}"#);
    let before = contents(&sandbox);

    for line in [
        "feat list",
        "open",
        "feat new cart",
        "feat merge login",
        "task add two",
        "msg send main hello",
        "config set agents.mcp false",
        "undo",
        "gc --project app",
        "delete app --force --yes",
    ] {
        let ran = sandbox.pm(line);
        assert!(!ran.stderr.contains("cut short") && !ran.stderr.contains("intent.json"), "{line}: {ran:?}");
        ran.refused("in format 2, and this pm reads up to 1");
    }
    for line in ["status --all", "gc", "doctor --fix", "update --local"] {
        let ran = sandbox.pm_in("", line);
        assert!((ran.stdout + &ran.stderr).contains("in format 2"), "{line}");
    }
    // Another project's chore gives the driver a round.
    sandbox.sh("tools/main", "pm agent spawn main; pm msg send main later --in 1s").ok();
    until("the delivery", || sandbox.sh("", "ls tools/.pm/local/chores | grep -c deliver").stdout.trim() == "0");

    sandbox.sh("", "rm .config/pm/projects/app.toml").ok();
    sandbox.pm("register --no-main").refused("in format 2");
    assert_eq!(contents(&sandbox), before);
}
