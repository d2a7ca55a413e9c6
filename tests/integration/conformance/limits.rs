//! Dialogs, permissions and what an agent is kept from.

use serde_json::json;

use super::{AGENT, Case};
use crate::support::Step::{Ask, Risky, Say, Tool, Write};
use crate::support::{Harness, Step, Terminal, until};

conformance![
    has_permissions_answered_from_pm_or_the_pane,
    has_questions_answered,
    shares_always_here_and_one_answer_with_others_that_ask_alike,
    has_its_plan_answered,
    is_interrupted_from_pm_also_in_a_dialog,
    shows_a_refused_call_as_denied,
    is_refused_edits_in_main,
    commits_messages_and_dispatches_within_its_own_limits,
];

fn has_permissions_answered_from_pm_or_the_pane(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let touch = |name: &str| Risky(format!("touch {name}"));
    let exists = |name: &str| sandbox.path("app-pm/login").join(name).exists();
    model.on("touch three files", [touch("first"), touch("second"), touch("third"), Say("All tried.")]);
    let await_asking_for = |file| case.await_asking_for(AGENT, file);
    case.spawn().send("touch three files");

    let mut dialog = await_asking_for("first");
    let reason = if case.harness == Harness::Codex { "May I?" } else { "" };
    assert_eq!(dialog["questions"][0]["options"][0]["description"], reason);
    let first = dialog["id"].take();
    assert_eq!(sandbox.scope("login")["attention"], "asking");
    sandbox.pm(&format!("agent reply {AGENT} 1")).refused("is asking something");
    sandbox.pm(&format!("agent answer {AGENT} yes")).ok();

    await_asking_for("second");
    sandbox.pm(&format!("agent answer {AGENT} yes --dialog {first}")).refused("no such dialog");
    sandbox.pm(&format!("agent answer {AGENT} 'not that one, please'")).ok();
    model.await_news("not that one, please");

    await_asking_for("third");
    sandbox.await_screen(AGENT, "third");
    until("the pane to take the answer", || {
        case.press(&["Enter"]);
        exists("third")
    });
    case.await_said("All tried.");
    assert!(exists("first") && !exists("second"));
}

fn has_questions_answered(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let ask = |question| Ask { question, options: ["SQLite", "Postgres"] };
    model.on("ask me twice", [ask("Which database?"), ask("And for the tests?"), Say("Noted.")]);
    case.spawn().plan_if(case.harness == Harness::Codex).enter("ask me twice");

    assert_eq!(case.await_dialog()["questions"][0]["options"][1]["label"], "Postgres");
    sandbox.pm(&format!("agent answer {AGENT} 3")).refused("1 SQLite, 2 Postgres");
    sandbox.pm(&format!("agent answer {AGENT} 2")).ok();
    assert!(!model.await_news("Postgres").news.contains("SQLite"));

    sandbox.await_agent(AGENT, |agent| agent["reason"] == "And for the tests?");
    sandbox.pm(&format!("agent answer {AGENT} 'a flat file'")).ok();
    model.await_news("a flat file");
    case.await_said("Noted.");
}

fn shares_always_here_and_one_answer_with_others_that_ask_alike(case: Case) {
    let Case { sandbox, model, .. } = &case;
    const OTHER: &str = "plain@cart";
    let touch = |name: &str| Risky(format!("touch {name}"));
    model.on("touch and retouch", [touch("once"), touch("often"), touch("often"), touch("other"), Say("All touched.")]);
    sandbox.pm("feat new cart --context 'touch and retouch'").ok();
    case.spawn().send("touch and retouch");
    let both_ask_for = |command| [AGENT, OTHER].map(|agent| case.await_asking_for(agent, command));

    both_ask_for("touch once");
    let terminal = Terminal::run(sandbox, "app", "pm");
    terminal
        .await_text("2 need you")
        .press("s")
        .await_text("[ ] Also for the 1 other agent")
        .press("a")
        .await_text("[x]")
        .press("1");
    both_ask_for("touch often");
    assert!(sandbox.pm(&format!("agent answer {AGENT} always")).ok().contains(OTHER));
    both_ask_for("touch other");
    sandbox.pm(&format!("agent answer {OTHER} no --alike")).ok();
    case.await_said("All touched.");
    assert_eq!(sandbox.sh("app-pm", "ls cart/o* login/o*").ok(), "cart/often\ncart/once\nlogin/often\nlogin/once");
}

fn has_its_plan_answered(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let (propose, approved) = match case.harness {
        Harness::Claude => (Tool("ExitPlanMode", json!({})), "has approved"),
        Harness::Codex => (Say("<proposed_plan>\n1. Add the login\n</proposed_plan>"), "Implement the plan"),
        Harness::Opencode => (Tool("plan_exit", json!({})), "has been approved"),
    };
    case.spawn().plan_if(true).enter("say hello");
    case.await_said("Hello there.");
    if case.harness == Harness::Claude {
        // It takes the plan from a file that it names in its prompt.
        let request = model.await_news("say hello").body;
        let start = request.find(sandbox.path(".claude/plans/").to_str().unwrap()).unwrap();
        sandbox.write(&request[start..start + request[start..].find(".md").unwrap() + 3], "1. Add the login\n");
    }
    model.on("make a plan", [propose]);
    case.reply("make a plan");
    let dialog = case.await_dialog();
    assert!(
        case.harness == Harness::Opencode
            || dialog["questions"][0]["detail"].as_str().unwrap().contains("Add the login"),
        "{dialog:#}"
    );
    sandbox.pm(&format!("agent answer {AGENT} yes")).ok();
    model.await_news(approved);
    case.await_said("ok");
    until("the pane's own question to close", || !sandbox.screen_of(AGENT).contains("Yes"));
}

fn is_interrupted_from_pm_also_in_a_dialog(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on("touch a file", [Risky("touch unwanted".into())]);
    case.spawn().send("think for ever");
    model.await_news("message 1");
    sandbox.pm(&format!("agent interrupt {AGENT}")).ok();
    sandbox.await_state(AGENT, "idle");

    case.send("touch a file");
    case.await_dialog();
    sandbox.await_screen(AGENT, ["1. Yes", "1. Yes", "Allow once"][case.harness as usize]);
    sandbox.pm(&format!("agent interrupt {AGENT}")).ok();
    sandbox.await_state(AGENT, "idle");
    assert!(sandbox.pm(&format!("agent interrupt {AGENT}")).ok().contains("was not in a turn"));
    case.send("say hello");
    case.await_said("Hello there.");
    assert!(!sandbox.path("app-pm/login/unwanted").exists());
}

fn shows_a_refused_call_as_denied(mut case: Case) {
    // Each harness's automatic check asks the model, whose answer here is no verdict.
    match case.harness {
        Harness::Claude => {
            case.sandbox.env.insert("CLAUDE_CODE_AUTO_MODE_SERVER".into(), "0".into());
            case.sandbox.pm("config set agents.permissions.reviewer auto").ok();
        }
        Harness::Codex => {
            let file = case.harness.config_file();
            case.sandbox.write(file, &format!("approvals_reviewer = 'auto_review'\n{}", case.sandbox.read(file)));
            case.model.on("APPROVAL REQUEST", [Say(r#"{"outcome":"deny","risk_level":"high","rationale":"no"}"#)]);
        }
        Harness::Opencode => {}
    }
    let Case { sandbox, model, .. } = &case;
    model.on("clear it out", [Risky("rm -r stuff && python3 -c 'print(2)' > out.txt".into()), Say("I could not.")]);
    case.spawn().reply("clear it out");
    sandbox.await_agent(AGENT, |agent| agent["denied"].is_string());
    let scope = sandbox.await_scope("login", "attention", "denied");
    assert!(scope["reason"].as_str().unwrap().contains("rm -r"), "{scope:#}");
    case.await_said("I could not.");
    case.reply("say hello");
    assert!(case.await_said("Hello there.")["denied"].is_null());
}

fn is_refused_edits_in_main(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let widest = ["acceptEdits", "danger-full-access", "allow"][case.harness as usize];
    sandbox.pm(&format!("config set agents.permissions.reviewer {widest}")).ok();
    sandbox.sh("app-pm/login", "ln -s ../../app door").ok();
    let write = |path: &str| Write { path: sandbox.path(path).display().to_string(), content: "edited\n" };
    let paths = ["app/a.txt", "app-pm/login/../main/b.txt", "app-pm/login/door/c.txt", "app-pm/login/own.txt"];
    model.on("edit everywhere", paths.map(write).into_iter().chain([Say("Edited what I could.")]).collect::<Vec<_>>());
    case.spawn().send("edit everywhere");
    case.await_said("Edited what I could.");
    assert_eq!(model.asked().iter().filter(|asked| asked.news.contains("is in the main checkout")).count(), 3);
    until("the refusals in its log", || {
        sandbox.pm(&format!("agent log {AGENT}")).ok().matches("is in the main checkout").count() == 3
    });
    assert_eq!(sandbox.sh("app", "git status --porcelain").ok(), "");
    assert_eq!(sandbox.read("app-pm/login/own.txt"), "edited\n");
}

fn commits_messages_and_dispatches_within_its_own_limits(case: Case) {
    let Case { sandbox, model, .. } = &case;
    model.on(
        "dispatch the cart",
        [Step::shell("pm feat new cart --context - <<'EOF'\nBuild the \"cart\" > now.\nEOF"), Say("Dispatched.")],
    );
    model.on(
        "Build the ",
        [
            Step::shell("git commit --allow-empty -qm 'Add the cart'"),
            Step::shell("pm msg send main@main 'The cart is in.'"),
            Step::shell("pm feat summary write 'A cart.'"),
            Step::shell("pm feat status ready"),
            Step::shell("pm feat delete --force"),
            Say("That is all."),
        ],
    );
    sandbox.sh("app", "pm agent spawn main && pm msg send main 'dispatch the cart'").ok();
    model.await_news("from plain@cart, message 1");
    sandbox.await_scope("cart", "status", "ready");
    assert_eq!(sandbox.sh("app", "git log -1 --format=%s cart").ok(), "Add the cart");

    // Deleting is not on the list: the harness asks, or its sandbox refuses.
    if case.harness == Harness::Codex {
        sandbox.await_agent("plain@cart", |agent| agent["last_line"] == "That is all.");
        model.await_news("Read-only file system");
    } else {
        case.await_asking_for("plain@cart", "pm feat delete");
    }
    assert!(sandbox.path("app-pm/cart").is_dir());
}
