//! The main job from end to end, by keys, with real Claude Code.

use crate::support::Step::{Say, Write};
use crate::support::{Harness, Step, Terminal};

#[test]
#[ignore = "needs Claude Code; run tests/run"]
fn a_feature_goes_from_the_dashboard_to_main() {
    let (sandbox, model) = Harness::Claude.sandbox();
    let file = sandbox.path("app-pm/login/login.txt").display().to_string();
    model.on(
        "Build the login page",
        [
            Step::shell("pm workflow show"),
            Step::shell("pm feat status blocked 'RS256 or EdDSA?'"),
            Say("I need a decision."),
        ],
    );
    model.on(
        "Use EdDSA",
        [
            Write { path: file, content: "EdDSA\n" },
            Step::shell("git add -A && git commit -qm 'Add the login page'"),
            Step::shell("pm msg send reviewer <<'EOF'\nPlease review the login page.\n\nIt signs with `EdDSA`.\nEOF"),
            Say("Sent for review."),
        ],
    );
    model.on(
        "Please review",
        [Step::shell("touch ../migrated"), Step::shell("pm msg reply 'APPROVED, well done'"), Say("Approved it.")],
    );
    model.on(
        "APPROVED, well done",
        [
            Step::shell("pm feat summary write <<'EOF'\nAdded the login page.\nEOF"),
            Step::shell("pm feat status ready"),
            Say("The login page is finished."),
        ],
    );
    model.on("was merged", [Step::shell("pm feat summary clear login"), Say("Triaged login.")]);
    model.on(
        "I want a logout button",
        [
            Step::shell("pm feat new logout --workflow solo --context - <<'EOF'\nAdd a way out.\nEOF"),
            Say("Dispatched logout."),
        ],
    );
    model.on("Add a way out", [Say("Starting on the way out.")]);
    sandbox.write("app/scratch.txt", "mine\n");
    let status_before = sandbox.sh("app", "git status --porcelain --ignored").ok();

    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Make app a pm project?").await_text("~/app-pm");
    assert!(!sandbox.path("app-pm").exists());
    terminal.press("y").await_line(&["main", "○ idle"]);
    assert_eq!(sandbox.sh("app", "git status --porcelain --ignored").ok(), status_before);

    terminal.press("n").await_text("New feature in app").type_text("Build the login page").press("Enter");
    terminal.type_text("login").press("Enter").await_text("▸ implement-and-review").press("C-s");
    terminal.await_line(&["! blocked", "app/login", "RS256 or EdDSA?"]).await_text("I need a decision.");
    assert!(sandbox.sessions().contains(&"app/login".into()));

    terminal.press("g").await_line(&["▸ ! blocked"]).press("s").await_text("To implementer in app/login");
    terminal
        .type_text("Use EdDSA")
        .press("Enter")
        .await_line(&["? asking", "app/login", "touch ../migrated"])
        .await_gone("! blocked");
    assert_eq!(sandbox.scope("login")["status"], "wip");
    terminal.press("s").await_text("reviewer in app/login asks").press("1");
    terminal.await_line(&["✓ ready", "app/login"]).await_text("The login page is finished.");
    assert!(sandbox.path("app-pm/migrated").exists());
    model.await_news("The feature `login` is ready");

    terminal.press("g Enter").await_text("manual mode on").await_text("pm bound C-b a");
    terminal.press("C-b a").await_text("Needs you");

    terminal.press("m").await_text("Merge app/login into main?").press("y").await_text("Merged app/login into main.");
    terminal.await_line(&["main", "idle", "Triaged login."]);
    assert!(sandbox.sh("app", "git log --format=%s main").ok().lines().any(|subject| subject == "Add the login page"));
    assert_eq!(sandbox.read("app/login.txt"), "EdDSA\n");
    assert_eq!(sandbox.sh("app", "git branch --format='%(refname:short)'").ok(), "main");
    assert!(!sandbox.path("app-pm/login").exists());
    assert_eq!(sandbox.sessions(), ["app/main"]);

    terminal.press("g s").await_text("To main in app/main").type_text("I want a logout button").press("Enter");
    terminal.await_text("Dispatched logout.");
    sandbox.await_agent("plain@logout", |agent| agent["last_line"] == "Starting on the way out.");
    terminal.press("q").await_gone("Needs you");
}
