//! The files are the API.

use crate::support::Sandbox;

#[test]
fn an_edit_by_hand_shows_at_once_and_survives_pms_own() {
    let sandbox = Sandbox::project();
    let file = "app-pm/.pm/tasks/By-Hand.toml";
    sandbox
        .write(file, "\u{feff}# Keep this\r\ntitle = 'Apples' # and this\r\nstatus = 'todo' # too\r\nowner = 'me'\r\n");
    sandbox.write("app-pm/.pm/tasks/next.toml", "title = 'Next'\ndepends_on = ['by-h']\n");
    assert_eq!(sandbox.titles("task next"), ["Apples"]);
    // In place, with the same size and the same time of modification.
    for fruit in ["Grapes", "Lemons", "Melons"] {
        let script = format!("cp -p {file} was; sed \"s/'[A-Z].....'/'{fruit}'/\" was > {file}; touch -r was {file}");
        sandbox.sh("", &script).ok();
        assert_eq!(sandbox.titles(&format!("task list --search {fruit}")), [fruit]);
    }
    sandbox.sh("app", "pm task start by-hand; pm task update by-hand --criteria Ripe; pm task done by-hand").ok();
    let text = sandbox.read(file);
    assert!(
        text.starts_with("# Keep this\ntitle = 'Melons' # and this\nstatus = \"done\" # too\nowner = 'me'\n"),
        "{text}"
    );
    assert_eq!(sandbox.each("action", "task log by-hand"), ["finished", "changed its criteria", "started", "added"]);
    assert_eq!(sandbox.titles("task next"), ["Next"]);
}

#[test]
fn what_a_pull_brings_or_takes_shows_in_search() {
    let sandbox = Sandbox::project();
    let gone = sandbox.make("decide 'Use cookies'");
    assert_eq!(sandbox.titles("why cookie"), ["Use cookies"]);
    let elsewhere = format!(
        "git rm -q decisions/{gone}.toml; mkdir -p decisions; echo \"title = 'Ban cookies'\" > decisions/new.toml"
    );
    sandbox.sh("app-pm/.pm", "git add .; git commit -qm one; git clone -q . ~/other").ok();
    sandbox.sh("other", &format!("{elsewhere}; git add .; git commit -qm two")).ok();
    sandbox.sh("app-pm/.pm", "git pull -q ~/other").ok();
    assert_eq!(sandbox.titles("why cookie"), ["Ban cookies"]);
}

#[test]
fn a_broken_file_is_named_and_left_alone_and_a_broken_index_is_made_anew() {
    let sandbox = Sandbox::project();
    let first = sandbox.make("task add First");
    sandbox.sh("app", &format!("pm task add Second --depends-on {first}; pm task add Third; pm task list")).ok();
    let (file, broken) = (format!("app-pm/.pm/tasks/{first}.toml"), "title = 'First'\n<<<<<<< HEAD\n");
    sandbox.write(&file, broken);
    sandbox.write("app-pm/.pm/local/cache/tasks.index", &"no database".repeat(999));
    assert_eq!(sandbox.titles("task next"), ["Third"]);
    assert!(sandbox.pm("task list").stderr.contains(&format!("{first}.toml:2")));
    sandbox.pm(&format!("task done {first}")).refused(&format!("{first}.toml:2"));
    assert!(sandbox.pm("doctor").stdout.contains(&format!("{first}.toml:2")));
    assert_eq!(sandbox.read(&file), broken);

    sandbox.write(&file, "title = 'First'\nparent = 'loop'\n");
    sandbox.write("app-pm/.pm/tasks/loop.toml", &format!("title = 'Loop'\nparent = '{first}'\n"));
    assert_eq!(sandbox.titles("task list").len(), 4);
    assert!(sandbox.pm("doctor").stdout.contains("cycle"));
}

#[test]
fn the_doctor_names_a_misspelt_key_or_task() {
    let sandbox = Sandbox::project();
    let first = sandbox.make("task add First --criteria Works");
    sandbox.feature("login", &format!("--task {first}"), "echo x > x.txt");
    sandbox.write("app-pm/.pm/tasks/second.toml", &format!("title = 'Second'\ndepends-on = ['{first}']\n"));
    let said = sandbox.pm("doctor").stdout;
    assert!(said.contains("second.toml has keys that pm passes over: depends-on") && !said.contains(&first), "{said}");

    let removed = sandbox.make("task add Removed");
    sandbox.write(
        "app-pm/.pm/tasks/third.toml",
        &format!("title = 'Third'\ndepends_on = ['second', 'secnod', '{removed}']\n"),
    );
    let said = sandbox.sh("app", &format!("pm task rm {removed}; pm doctor")).stdout;
    assert!(said.contains("third.toml names tasks that do not exist: secnod\n"), "{said}");
}
