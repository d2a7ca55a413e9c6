//! Autopilot, the decider, jobs, rate limits and cost.

use serde_json::json;

use super::{AGENT, Case};
use crate::support::Step::{Fail, Hang, Say, Write};
use crate::support::{Step, Terminal, eventually, until};

conformance![
    is_nudged_and_has_one_choice_decided_and_others_escalated,
    spawns_a_job_whose_work_waits_for_apply,
    resumes_after_a_429_and_each_token_is_counted_once,
];

fn is_nudged_and_has_one_choice_decided_and_others_escalated(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let ask = |question: &str| Step::shell(format!("pm ask '{question}' --option Tabs --option Spaces"));
    model.on(
        "Tidy the form",
        [Step::shell("pm agent report working Begun --next Indent"), ask("How to indent?"), Say("Asked.")],
    );
    model.on(
        r#""question":"How to indent?""#,
        [case.result(r#"{"option":2,"is_ordinary":true,"is_sure":true,"reason":"Usual here"}"#)],
    );
    model.on(
        "You had asked: How to",
        [ask("And in the docs?"), ask("Publish it with which?"), ask("And in tests?"), Say("Asked more.")],
    );
    model.on(
        r#""question":"And in the docs?""#,
        [case.result(r#"{"option":1,"is_ordinary":true,"is_sure":false,"reason":"A matter of taste"}"#)],
    );
    model.on(r#""question":"And in tests?""#, [Say("Whichever.")]);
    let pane = case.spawn().sandbox.pane(AGENT);
    sandbox.pm(&format!("auto on {AGENT} --goal 'Tidy the form' --directive 'Never touch CI'")).ok();
    assert!(model.await_news("You had asked: How to").news.contains(": Spaces\n"));
    assert!(model.await_news(r#""question":"How to indent?""#).news.contains("Never touch CI"));

    let log = eventually(|| {
        Some(sandbox.pm("auto log").ok())
            .filter(|log| log.matches("left to you").count() == 3)
            .ok_or_else(|| sandbox.pm("auto log").ok())
    });
    for part in ["→ Spaces (Usual here)", "declined: A matter of taste", "touches on publishing", "headless run failed"]
    {
        assert!(log.contains(part), "no {part} in {log}");
    }
    assert!(model.asked().iter().all(|asked| !asked.news.contains(r#""question":"Publish"#)));
    assert!(sandbox.pm("cost --by agent").ok().contains("decider@login"));
    assert_eq!([&sandbox.scope("login")["attention"], &sandbox.agent(AGENT)["pane"]], ["blocked", &pane]);
}

fn spawns_a_job_whose_work_waits_for_apply(case: Case) {
    let Case { sandbox, model, .. } = &case;
    let spawn = |id: &str, message: &str| format!("job spawn --request-id {id} --title {id} --message '{message}'");
    let call = Step::shell(format!("pm {}", spawn("notes", "Take notes")));
    model.on("hand it over", [call.clone(), call, Say("Spawned.")]);
    let write = Write { path: "notes.txt".into(), content: "Noted\n" };
    model.on("# notes\n", [write, case.result(r#"{"outcome":"done","summary":"Wrote them"}"#)]);
    model.on("# vague\n", [Say("All done, trust me.")]);
    model.on("# slow\n", [Hang]);
    case.spawn().send("hand it over");
    assert!(model.await_news("Wrote them\n\nIts work").news.contains("notes: done"));
    let [id] = &sandbox.each("id", "job list")[..] else { panic!("{}", sandbox.pm("job list").ok()) };
    assert!(!sandbox.path("app-pm/login/notes.txt").exists());
    sandbox.pm_in(&format!("app-pm/.pm/local/jobs/{id}/work"), &spawn("nested", "More")).refused("cannot spawn");

    sandbox.commit("app-pm/login", "notes.txt", "Mine");
    sandbox.pm(&format!("job apply {id}")).refused("conflicts in notes.txt");
    assert_eq!(sandbox.sh("app-pm/login", "git status --porcelain; git reset -q --hard HEAD~").ok(), "");
    let terminal = Terminal::run(sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("6")
        .await_text("Wrote them")
        .press("a")
        .await_text("Merge the work")
        .press("y");
    terminal.await_text("applied");
    assert_eq!(sandbox.read("app-pm/login/notes.txt"), "Noted\n");
    assert_eq!(sandbox.sh("app", "git branch --list 'pm-job-*'").ok(), "");

    let [_, slow] =
        ["vague", "slow"].map(|id| sandbox.pm_as(AGENT, &format!("{} --json", spawn(id, "Work"))).json()["id"].take());
    model.await_news("vague: failed");
    model.await_news("# slow\n");
    sandbox.pm(&format!("job cancel {}", slow.as_str().unwrap())).ok();
    assert_eq!(sandbox.each("state", "job list"), ["applied", "failed", "cancelled"]);
    assert!(!sandbox.read(case.harness.config_file()).contains("jobs"));
}

fn resumes_after_a_429_and_each_token_is_counted_once(case: Case) {
    let Case { sandbox, model, .. } = &case;
    sandbox.configure("agents.retry_after", "3s");
    model.on("use it all up", [Fail(429)]);
    model.on("Go on where you stopped", [Say("Going on.")]);
    case.spawn().reply("use it all up");
    sandbox.await_agent(AGENT, |agent| agent["state"] == "limited" && agent["resumption"]["at"].is_string());
    case.await_said("Going on.");
    let refused = model.asked().len() - 1;

    case.send("say hello");
    case.await_said("Hello there.");
    sandbox.pm(&format!("agent fork {AGENT} twin")).ok();
    sandbox.await_state("twin@login", "idle");
    model.on("say goodbye", [Say("Goodbye then.")]);
    sandbox.pm("agent reply twin@login 'say goodbye'").ok();
    sandbox.await_agent("twin@login", |twin| twin["state"] == "idle" && twin["last_line"] == "Goodbye then.");
    sandbox.pm(&format!("agent restart {AGENT}")).ok();
    case.reply("say goodbye");
    case.await_said("Goodbye then.");

    let expected = 110 * (model.asked().len() - refused);
    eventually(|| {
        Some(sandbox.pm("cost --by agent --json").json())
            .filter(|bill| bill["total"]["tokens"] != expected)
            .map_or(Ok(()), |bill| Err(format!("{expected} in {bill:#}")))
    });
    let bill = sandbox.pm("cost --by agent --json").json();
    assert_eq!(
        [&bill["rows"][1]["name"], &bill["rows"][1]["tokens"], &bill["total"]["money"]],
        [&json!("twin@login"), &json!(110), &json!(null)]
    );

    let model_name = sandbox.pm("cost --by model --json").json()["rows"][0]["name"].take();
    sandbox.configure(&format!("cost.prices.{}.output", model_name.as_str().unwrap()), "1e5");
    until("the price in the snapshot", || sandbox.agent("twin@login")["cost"]["money"] == 1.0);
    sandbox.pm("feat delete login").ok();
    assert_eq!(sandbox.pm("cost --json").json()["rows"][0]["tokens"], expected, "it outlasts its feature");
}

#[test]
#[ignore = "needs the harness; run tests/run"]
fn five_jobs_run_at_once_and_one_that_is_killed_keeps_its_work() {
    let Case { sandbox, model, .. } = &Case::new(crate::support::Harness::Claude);
    model.on("Begin it", [Write { path: "half.txt".into(), content: "Half\n" }, Hang]);
    let spawn = |n: usize| sandbox.make(&format!("job spawn --request-id {n} --title Part --message 'Begin it'"));
    let ids: Vec<_> = (0..6).map(spawn).collect();
    until("five to have written", || model.asked().len() == 10);
    assert_eq!(sandbox.each("state", "job list"), ["running", "running", "running", "running", "running", "waiting"]);

    let worker = format!("pgrep -f '^[^ ]*pm worker {} '", ids[0]);
    sandbox.sh("", &format!("kill -9 {} $({worker})", sandbox.driver())).ok();
    until("the sixth, with no command run", || model.asked().len() == 12);
    assert_eq!(sandbox.each("state", "job list")[..2], ["failed", "running"]);
    sandbox.pm("close").ok();
    assert_eq!(sandbox.each("state", "job list")[1..], ["cancelled"; 5]);
    assert!(ids.iter().all(|id| sandbox.sh("app", &format!("git show pm-job-{id}:half.txt")).ok() == "Half"));
}
