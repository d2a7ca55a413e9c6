use crate::support::{Sandbox, Terminal, until};

#[track_caller]
fn assert_nothing_is_left(sandbox: &Sandbox) {
    until("the demo to clean up", || sandbox.sh("../tmp", "ls -d pm-demo-* 2>/dev/null || true").ok().is_empty());
    assert_eq!(sandbox.sh("", "pgrep -f \"$TMPDIR/pm-demo-\" || true").ok(), "");
    assert_eq!(sandbox.pm("list --json").ok(), "[]");
}

#[test]
fn the_demo_plays_the_story_and_cleans_up() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::run(&sandbox, "", "pm demo; echo left $?");
    terminal
        .await_text("DEMO: scripted agents")
        .await_line(&["✓ ready", "shop/search"])
        .await_line(&["✓ ready", "shop/cart"]);
    terminal.press("g").await_line(&["▸ ! blocked", "shop/login"]).press("s").type_text("30 days").press("Enter");
    terminal.await_line(&["▸ ✓ ready", "shop/search"]).await_text("Conflicts with cart in routes.js.");
    terminal.press("D").await_text("3 files").press("}").await_text("✎ 3: This should ignore letter case.");
    terminal.press("C").await_text("Sent 1 comment").await_text("toLowerCase").await_line(&["✓ ready", "shop/search"]);
    terminal.press("Q").await_text("Queue shop/search for merging?").press("y").await_text("⇣ landing");
    until("search to land", || {
        sandbox.sh("../tmp", "git -C pm-demo-*/shop log --format=%s").ok().contains("See to the review")
    });
    until("cart to catch up", || {
        sandbox.sh("../tmp", "git -C pm-demo-*/shop grep -q /search cart routes.js").succeeded
    });
    terminal.await_line(&["✓ ready", "shop/login"]).press("q").await_text("left 0");
    assert_nothing_is_left(&sandbox);
}

#[test]
fn closing_the_terminal_cleans_up_too() {
    let sandbox = Sandbox::new();
    Terminal::run(&sandbox, "", "pm demo").await_text("DEMO: scripted agents");
    sandbox.tmux_on("outer", &["kill-server"]).ok();
    assert_nothing_is_left(&sandbox);
}

#[test]
fn with_no_terminal_it_prints_where_the_story_stops() {
    let sandbox = Sandbox::new();
    let status = sandbox.pm_in("", "demo --json").json();
    let attention: Vec<_> =
        status["projects"][0]["scopes"].as_array().unwrap().iter().map(|scope| scope["attention"].as_str()).collect();
    assert_eq!(attention, [None, Some("ready"), Some("blocked"), Some("ready")]);
    assert_nothing_is_left(&sandbox);
}
