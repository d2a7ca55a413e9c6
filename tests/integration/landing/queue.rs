use super::{await_run, gated_checks, runs};
use crate::support::{LOGIN, Ran, Sandbox, Terminal, until};

fn results(waited: &Ran) -> Vec<String> {
    let finished = serde_json::from_str::<serde_json::Value>(&waited.stdout).expect(&waited.stderr)["finished"].take();
    let line =
        |one: &serde_json::Value| format!("{} {}", one["name"].as_str().unwrap(), one["result"].as_str().unwrap());
    finished.as_array().unwrap().iter().map(line).collect()
}

fn wait(sandbox: &Sandbox) -> Ran {
    sandbox.pm("queue wait --timeout 3m --json")
}

#[test]
fn of_ten_features_eight_land_on_a_base_that_stays_green_and_two_are_told_why() {
    let sandbox = Sandbox::project();
    let check = "test ! -e caller -o ! -e remover || { echo the caller needs what was removed; exit 1; }";
    sandbox.pm(&format!("config set checks.command '{check}'")).ok();
    let names = ["red", "p1", "caller", "p2", "blue", "p3", "remover", "p4", "p5", "p6"];
    for name in names {
        let script =
            if ["red", "blue"].contains(&name) { format!("echo {name} > README.md") } else { format!("touch {name}") };
        sandbox.feature(name, "", &script);
        sandbox.set_ready(name);
    }
    names.iter().for_each(|name| drop(sandbox.await_scope(name, "checks", "passed")));
    sandbox.pm(&format!("queue add {}", names.join(" "))).ok();

    let waited = wait(&sandbox);
    let (landed, back): (Vec<_>, Vec<_>) = results(&waited).into_iter().partition(|line| line.ends_with("landed"));
    assert!(!waited.succeeded && landed.len() == 8, "{waited:?}");
    assert_eq!(back, ["remover sent_back", "blue sent_back"]);
    let each_landing = format!(
        "git clone -q app copy; cd copy; for c in $(git rev-list --merges HEAD); do git checkout -q $c; {check}; echo; done | wc -l"
    );
    assert_eq!(sandbox.sh("", &each_landing).ok().trim(), "8");
    assert_eq!(sandbox.sh("app", "git status --porcelain; cat README.md").ok(), "red");
    assert!(sandbox.mail("plain@blue").contains("sent this feature back: it conflicts with `main` in README.md"));
    assert!(sandbox.mail("plain@remover").contains("the caller needs what was removed"));
    sandbox.pm("feat merge remover").refused("failed once it was merged");
    assert!(wait(&sandbox).succeeded);
    let blue = sandbox.await_scope("blue", "attention", "failing");
    assert_eq!(blue["status"], "wip");

    assert_eq!(sandbox.undoable().len(), 8);
    sandbox.pm("undo --yes").ok();
    assert_eq!((sandbox.read("app/README.md"), sandbox.scope("red")["name"].as_str()), ("hello\n".into(), Some("red")));
    assert_eq!(sandbox.pm("queue list").ok().matches(" landed ").count(), 7);
}

#[test]
fn it_survives_a_killed_driver_and_checks_again_when_the_base_moves() {
    let sandbox = Sandbox::with_commit();
    gated_checks(&sandbox);
    sandbox.write("gate", "");
    sandbox.pm("queue add login").ok();
    await_run(&sandbox, 1);
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("⇣ landing");
    sandbox.sh("", &format!("kill -9 {}", sandbox.driver())).ok();
    await_run(&sandbox, 2);
    sandbox.pm("queue wait --timeout 1s").refused("not empty yet");
    sandbox.commit("app", "meanwhile", "Meanwhile");
    sandbox.sh("", "rm gate").ok();
    assert!(wait(&sandbox).succeeded);
    assert_eq!(
        (runs(&sandbox), sandbox.subjects("main")),
        (3, "Merge branch 'login', Log in, Meanwhile, start".into())
    );
}

#[test]
fn a_driver_killed_just_after_the_base_moved_lands_the_feature_once() {
    let sandbox = Sandbox::with_commit();
    sandbox.write("app/.git/hooks/post-merge", "#!/bin/sh\nrm \"$0\"; pkill -9 -f \"^[^ ]*pm driver $TMPDIR/\"\n");
    sandbox.pm("queue add login").ok();
    assert_eq!(results(&wait(&sandbox)), ["login landed"]);
    assert_eq!((sandbox.subjects("main"), sandbox.undoable().len()), ("Merge branch 'login', Log in, start".into(), 1));
}

#[test]
fn uncommitted_work_in_the_base_is_never_overwritten_and_no_team_is_blamed() {
    let sandbox = Sandbox::with_commit();
    sandbox.feature("edit", "", "echo theirs > README.md");
    sandbox.feature("apart", "", "touch apart");
    sandbox.sh("app", "echo mine > README.md; echo mine > login.txt").ok();
    sandbox.pm("queue add login edit apart").ok();
    assert_eq!(results(&wait(&sandbox)), ["login sent_back", "edit sent_back", "apart landed"]);
    assert_eq!(sandbox.sh("app", "cat README.md login.txt").ok(), "mine\nmine");
    assert_eq!((sandbox.scope("edit")["attention"].as_str(), &*sandbox.mail("plain@edit")), (Some("failing"), ""));

    sandbox.sh("app", "git checkout README.md; rm login.txt; pm queue add login edit").ok();
    assert!(wait(&sandbox).succeeded);
}

#[test]
fn a_stack_lands_from_the_bottom_and_stops_where_it_fails() {
    let sandbox = Sandbox::project();
    gated_checks(&sandbox);
    sandbox.pm("config set merge.style squash").ok();
    for (name, base) in [("one", "main"), ("two", "one"), ("bad", "two"), ("four", "bad")] {
        sandbox.feature(name, &format!("--base {base}"), &format!("echo {name} > README.md; touch {name}"));
    }
    sandbox.pm("queue add four bad two one").ok();
    assert_eq!(results(&wait(&sandbox)), ["one landed", "two landed", "four sent_back", "bad sent_back"]);
    assert_eq!((sandbox.subjects("main"), sandbox.mail("plain@four")), ("two, one, start".into(), String::new()));
}

#[test]
fn only_what_was_queued_lands() {
    let sandbox = Sandbox::with_commit();
    sandbox.feature("cart", "", "touch cart");
    gated_checks(&sandbox);
    sandbox.write("app-pm/cart/unsaved", "");
    sandbox.pm("queue add login cart").refused("uncommitted changes");
    sandbox.pm("queue add login nothing").refused("has no feature");
    assert_eq!(sandbox.pm("queue list").ok(), "The queue is empty.");

    sandbox.sh("app", "rm ../app-pm/cart/unsaved; touch ~/gate; pm queue add cart login").ok();
    await_run(&sandbox, 1);
    sandbox.commit(LOGIN, "late", "Unreviewed");
    sandbox.sh("app", "pm queue remove cart").ok();
    sandbox.pm("queue remove cart").refused("is not in the queue");
    assert_eq!(results(&wait(&sandbox)), ["login sent_back"]);
    assert_eq!(sandbox.subjects("main"), "start");
}

#[test]
fn a_closed_project_keeps_its_queue_for_later() {
    let sandbox = Sandbox::with_commit();
    gated_checks(&sandbox);
    sandbox.sh("app", "tmux -L pm new-session -d -s own; touch ~/gate; pm queue add login").ok();
    let run = await_run(&sandbox, 1);
    sandbox.pm("close").ok();
    until("the run to stop", || !sandbox.is_alive(&run));
    sandbox.pm("queue wait").refused("stands still while it is closed");
    sandbox.sh("app", "rm ~/gate; pm open").ok();
    assert_eq!(results(&wait(&sandbox)), ["login landed"]);
}
