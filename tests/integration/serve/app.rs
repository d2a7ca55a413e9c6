//! The web app in Chromium, as a person uses it.

use serde_json::json;

use crate::conformance::{AGENT, Case};
use crate::support::Step::{Risky, Say, Tool};
use crate::support::{Harness, LOGIN, Phone, Sandbox, Server, eventually, until};

const HOSTILE: &str = "Read **this**: <script>alert(1)</script> <img src=x onerror=alert(2)> \
    [one](javascript:alert(3)) <javascript:alert(4)> ![two](http://127.0.0.1:1/x.png)";
const KEPT: &str = "import('/vault.js').then(({ recall }) => recall('token')).then(Boolean)";

#[test]
#[ignore = "needs Chromium and the harness; run tests/run"]
fn a_phone_follows_answers_and_steers_claude_code() {
    let case = Case::new(Harness::Claude);
    let (sandbox, model) = (&case.spawn().sandbox, &case.model);
    model.on(
        "migrate the data",
        [Risky("touch migrated".into()), Say("Migrated:\n\n- `users`, 120 rows\n- `sessions`")],
    );
    let question = |question: &str, labels: [&str; 2], multiple: bool| {
        let options = labels.map(|label| json!({ "label": label, "description": "A usual choice" }));
        json!({ "question": question, "header": "Pick", "options": options, "multiSelect": multiple })
    };
    let questions =
        [question("Which store?", ["Redis", "Postgres"], false), question("Which extras?", ["Cache", "Queue"], true)];
    model.on("pick a store", [Tool("AskUserQuestion", json!({ "questions": questions })), Say("Picked.")]);
    model.on("quote the page", [Say(HOSTILE)]);
    let server = Server::start(sandbox);
    let mut phone = Phone::paired(sandbox, &server);
    phone.tap("Projects").tap("app").tap("login").tap("reviewer").see("idle");

    case.reply("say hello");
    phone
        .see("Hello there.")
        .type_in("Reply to", "Please migrate the data")
        .tap("Send reply")
        .see("Allow this command?");
    phone.tap("Needs you").see("touch migrated").look("needs-asking").tap("app/login").see("Hello there.");
    assert!(!sandbox.path(&format!("{LOGIN}/migrated")).exists());
    phone
        .await_value("document.querySelector('fieldset').disabled", false)
        .look("permission")
        .tap("Yes")
        .see("120 rows");
    assert!(sandbox.path(&format!("{LOGIN}/migrated")).exists());

    phone
        .type_in("Reply to", "Now pick a store")
        .tap("Send reply")
        .see("Which store?")
        .tap("Redis")
        .tap("Back to the question")
        .tap("Postgres")
        .see("2 of 2");
    phone
        .tick("Queue")
        .type_in("Your own words", "and search")
        .look("question")
        .tap("Answer with these")
        .see("Picked.");
    assert!(model.await_news("Queue, and search").news.contains("Postgres"));

    phone
        .type_in("Reply to", "<b>quote the page</b>")
        .tap("Send reply")
        .see("<script>alert(1)</script>")
        .see("<b>quote the page</b>");
    let made = "[...document.querySelectorAll('main :is(script, img, b, a)')].map((made) => made.href).join()";
    phone.await_value(made, "http://127.0.0.1:1/x.png").look("conversation");

    phone.type_in("Reply to", "think for ever").tap("Send reply").see("busy").tap("Interrupt").see("idle");
    model.on("say goodbye", [Say("Goodbye.")]);
    phone.type_in("Reply to", "say goodbye").tap("Send reply").see("Goodbye.");
    phone.tap("Mode").see("It is in the mode").look("mode").confirm("plan").see("is in the mode plan");
    phone
        .tap("Pane")
        .see("plan mode on")
        .type_in("Text to type", "half a thought")
        .tap("Type")
        .see("half a thought")
        .look("pane");
    sandbox.await_screen(AGENT, "half a thought");
    phone.tap("Back").tap("Restart").confirm("Restart").see("Restarted reviewer.");

    for address in phone.step(json!(["addresses"])).as_array().unwrap().iter().map(|address| address.as_str().unwrap())
    {
        assert!(
            address.starts_with(&server.url) && !address.contains(&server.token) && !address.contains("migrate"),
            "{address}"
        );
    }
    sandbox.pm("serve revoke phone").ok();
    phone.see("access was revoked").await_value(KEPT, false).look("revoked");
    assert!(!phone.step(json!(["run", "document.body.innerText"])).to_string().contains("Hello"));
}

#[test]
#[ignore = "needs Chromium and the harness; run tests/run"]
fn a_permission_is_answered_from_its_notification_once_it_has_been_shown() {
    let case = Case::new(Harness::Claude);
    case.model.on("migrate the data", [Risky("touch migrated".into()), Say("Migrated.")]);
    let server = Server::start(&case.sandbox);
    let mut phone = Phone::paired(&case.sandbox, &server);
    case.spawn().reply("migrate the data");
    case.await_dialog();
    let now: pm::model::snapshot::Snapshot = serde_json::from_value(case.sandbox.pm("status --json").json()).unwrap();
    let (project, scope) = now.needs()[0];
    // Listing notifications while one is on its way to the screen can lose it, so each is taken once it is there.
    let note_shown = "const show = registration.showNotification.bind(registration); self.shown = [];
        registration.showNotification = (...all) => show(...all).then(() => self.shown.push(all[1])); null";
    phone.step(json!(["runInWorker", note_shown]));
    phone.step(json!(["push", pm::model::push::Notice::of(project, scope)]));

    let mut press = |action: &str, shown: &str| {
        let all = "self.registration.getNotifications()";
        let read = "shown.slice(-1).map((one) => `${one.body} ${one.actions?.map((it) => it.title)}`).join()";
        eventually(|| {
            Some(phone.step(json!(["runInWorker", read])))
                .filter(|now| now != shown)
                .map_or(Ok(()), |now| Err(now.to_string()))
        });
        let event = format!(
            "Object.assign(new NotificationEvent('notificationclick', {{ notification, action: '{action}' }}), {{ waitUntil() {{}} }})"
        );
        phone.step(json!(["runInWorker", format!("{all}.then(([notification]) => self.dispatchEvent({event}))")]));
    };
    press("show", "reviewer asks for permission Show,Deny");
    press("allow", "Allow this command?\ntouch migrated Allow,Deny");
    case.await_said("Migrated.");
    assert!(case.sandbox.path(&format!("{LOGIN}/migrated")).exists());
}

#[test]
#[ignore = "needs Chromium; run tests/run"]
fn a_feature_goes_from_the_backlog_to_a_merge_and_back() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm config set checks.command 'echo 12 tests passed'").ok();
    let epic = sandbox.make("task add Accounts --kind epic");
    sandbox.make(&format!(
        "task add 'Log in with a password' --parent {epic} --description 'Keep the session in a **cookie**.'"
    ));
    sandbox.write(
        "app-pm/.pm/docs/findings.md",
        "# Tests\n\nThe suite needs `TZ=UTC`.\n\n| Suite | Time |\n|:-|-:|\n| unit | 2 s |\n",
    );
    let server = Server::start(&sandbox);
    let mut phone = Phone::paired(&sandbox, &server);
    phone
        .look("needs-none")
        .tap("Projects")
        .see("0 features")
        .look("projects")
        .tap("app")
        .tap("Docs")
        .see("TZ=UTC")
        .look("docs")
        .tap("Back");
    phone.tap("Backlog").see("Accounts").look("backlog").tap("Log in with").see("cookie").look("task").tap("Dispatch");
    phone.type_in("Name", "login").choose("Workflow", "solo").look("dispatch").tap("Dispatch").see("Started login.");
    assert!(sandbox.mail("plain@login").contains("cookie"));

    sandbox.pm_as("plain@login", "ask 'How long does a session last?' --option 'A day' --option 'A month'").ok();
    phone.see("How long does").type_in("Your own words", "A week").look("ask").tap("Send");
    until("the answer", || sandbox.mail("plain@login").contains("A week"));

    sandbox.write(&format!("{LOGIN}/README.md"), "hello, and log in\n<script>alert(1)</script>\n");
    sandbox.commit(LOGIN, "login.txt", "Log in");
    phone.see("No merge yet").see("uncommitted changes: README.md");
    sandbox.sh(LOGIN, "git commit -qam 'Say so'").ok();
    sandbox.pm_as("plain@login", "feat summary write 'Adds a **login** page. Sessions last a week.'").ok();
    sandbox.pm_as("plain@login", "feat status ready").ok();
    phone
        .see("Sessions last a week.")
        .see("checks passed")
        .look("feature")
        .tap("Checks")
        .see("12 tests passed")
        .look("checks")
        .tap("Back");
    phone
        .tap("Changes")
        .see("<script>alert(1)</script>")
        .see("Log in")
        .look("diff")
        .tap("Needs you")
        .see("ready")
        .look("needs-ready");
    phone.tap("app/login").tap("Delete").confirm("Delete").see("commits that are not in").look("refusal").confirm("OK");
    phone
        .tap("Merge")
        .see("Merge app/login into main?")
        .look("merge")
        .confirm("Merge")
        .see("Merged login.")
        .look("merged");
    assert_eq!(sandbox.read("app/login.txt"), "Log in\n");

    phone.tap("Undo").see("just now").look("trash").tap("merge of").confirm("Undo").see("Undid");
    assert!(!sandbox.path("app/login.txt").exists());
    phone.tap("Back").tap("Close").confirm("Close").see("Closed app.");
    assert!(sandbox.sessions().is_empty());
    phone.tap("Open").see("app is open.").look("project").tap("Delete").confirm("Delete").see("No projects.");
}

#[test]
#[ignore = "needs Chromium; run tests/run"]
fn notes_that_changed_on_both_sides_show_both_texts_and_lose_neither() {
    let (sandbox, path) = (Sandbox::project(), "app-pm/.pm/notes.md");
    sandbox.write(path, "# Plans\n- ship\n");
    let server = Server::start(&sandbox);
    let (mut phone, typed) = (Phone::paired(&sandbox, &server), "document.querySelector('textarea')?.value");
    phone.tap("Projects").tap("app").tap("Notes").await_value(typed, "# Plans\n- ship\n").look("notes");
    phone.type_in("Your text", "# Plans\n- ship\n- from the phone\n");
    sandbox.write(path, "# Plans\n- ship\n- from the desk\n");
    phone.await_value("import('/vault.js').then(({ recall }) => recall('notes app')).then(Boolean)", true);
    phone.reload().await_value(typed, "# Plans\n- ship\n- from the phone\n");

    phone
        .tap("Save")
        .see("Not saved")
        .see("from the desk")
        .await_value(typed, "# Plans\n- ship\n- from the phone\n")
        .look("notes-conflict");
    assert_eq!(sandbox.read(path), "# Plans\n- ship\n- from the desk\n");
    phone.tap("Merge").see("Look it over").tap("Save").see("Saved.");
    assert_eq!(sandbox.read(path), "# Plans\n- ship\n- from the desk\n- from the phone\n");

    sandbox.write(path, "# Aims\n- ship\n- from the desk\n- from the phone\n");
    phone
        .type_in("Your text", "# Goals\n- ship\n- from the desk\n- from the phone\n")
        .tap("Save")
        .see("Not saved")
        .tap("Merge");
    phone.await_value(
        &format!("{typed}.split('- ship')[0]"),
        "<<<<<<< on the server\n# Aims\n=======\n# Goals\n>>>>>>> yours\n",
    );
}

#[test]
#[ignore = "needs Chromium; run tests/run"]
fn the_app_is_paired_by_hand_opens_offline_and_forgets_its_server() {
    let sandbox = Sandbox::with_commit();
    sandbox.pm_as("plain@login", "feat status blocked 'RS256 or EdDSA?'").ok();
    let (mut server, mut phone) = (Server::start(&sandbox), Phone::new(&sandbox));
    phone.open(&server.url).see("Pair this device").look("pair").type_in("Token", &"0".repeat(64)).tap("Pair");
    phone
        .see("does not know that token")
        .confirm("OK")
        .type_in("Token", &format!("token  {} ", server.token))
        .tap("Pair")
        .see("RS256");
    phone
        .tap("Settings")
        .see("paired as phone")
        .look("settings")
        .tap("Forget this server")
        .confirm("Forget")
        .see("has forgotten");
    phone.await_value(KEPT, false);
    assert!(sandbox.each("name", "serve devices").is_empty());

    phone.open(sandbox.pm("serve pair --name again --json").json()["link"].as_str().unwrap()).see("RS256");
    phone
        .await_value("location.hash", "")
        .await_value("navigator.serviceWorker.ready.then(({ active }) => active.state)", "activated");
    server.stop();
    phone.see("Offline").reload().see("Offline. This is from just now.").see("RS256").look("offline");
    phone.tap("Settings").tap("Forget this server").confirm("Forget").see("could not be told");
    assert_eq!(sandbox.each("name", "serve devices"), ["again"]);
}
