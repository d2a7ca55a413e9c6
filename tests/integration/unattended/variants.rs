use crate::support::{Sandbox, Terminal};

#[test]
fn variants_are_compared_and_a_pick_deletes_the_rest_undoably() {
    let sandbox = Sandbox::project();
    sandbox.configure("harness.custom.other.command", "cat");
    let id = sandbox.make("task add Greet");
    sandbox.pm(&format!("feat new --task {id} --variants 9")).refused("2 to 8");
    sandbox.pm(&format!("feat new --task {id} --variants claude,codex")).refused("write claude-code");
    sandbox.pm(&format!("feat new --task {id} --variants stand-in,other:big,small")).ok();
    assert_eq!(sandbox.agent("plain@greet-2")["harness"], "other");
    assert!(sandbox.mail("plain@greet-3").contains("# Greet"));
    sandbox.commit("app-pm/greet-1", "hello.txt", "One");
    sandbox.commit("app-pm/greet-2", "hello.txt", "One\nTwo");
    sandbox.write("app-pm/greet-3/draft.txt", "Unsaved");

    let compared = sandbox.pm("feat compare greet-1 --json").json();
    assert_eq!([&compared[0]["added"], &compared[1]["added"]], [1, 2]);
    assert_eq!([&compared[1]["model"], &compared[2]["model"]], ["big", "small"]);
    assert_eq!(sandbox.scope("greet-1")["conflicts"], serde_json::json!([]), "only one of them will land");

    let terminal = Terminal::run(&sandbox, "app-pm/greet-1", "pm");
    terminal.await_text("greet-3").press("=").await_line(&["greet-2", "other big", "+2"]).press("Down Enter");
    terminal.await_text("Keep greet-2").press("y").await_text("Kept greet-2");
    assert_eq!(sandbox.each("name", "feat list"), ["greet-2"]);
    assert_eq!(sandbox.status_of(&id), "doing");
    sandbox.pm("undo").ok();
    assert_eq!(sandbox.read("app-pm/greet-3/draft.txt"), "Unsaved");
}
