//! The restarts of `pm update --local`, and what `pm doctor` says of the installation.

use super::runner;
use crate::support::{Sandbox, until};

const QUICK_KEYCHAIN: &str = "PM_TEST_KEYCHAIN_MS=100";

fn stale_team() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.pm("feat new login --workflow implement-qa-review").ok();
    sandbox.pm_as("implementer@login", "agent report working hard").ok();
    sandbox.write(".config/pm/notices.md", "Do it differently.");
    sandbox
}

#[test]
fn the_setting_stops_restarts_also_those_that_were_waiting() {
    let sandbox = stale_team();
    let [busy, idle] = ["implementer", "qa"].map(|agent| runner(&sandbox, agent));
    let waiting = || sandbox.sh("", "ls app-pm/.pm/local/chores | grep -c agent@").stdout.trim().to_owned();
    assert!(sandbox.pm("update --local --dry-run").ok().contains("Would restart implementer@login@app once"));
    sandbox.configure("upgrade.restart_agents", "false");
    assert!(sandbox.pm("update --local").ok().ends_with("upgrade.restart_agents is off."));
    assert_eq!((runner(&sandbox, "qa"), waiting()), (idle, "0".into()));

    sandbox.configure("upgrade.restart_agents", "true");
    assert!(sandbox.pm_as("qa@login", "update --local").ok().contains("qa@login@app restarts once it is idle"));
    sandbox.configure("upgrade.restart_agents", "false");
    sandbox.pm_as("implementer@login", "agent report done finished").ok();
    until("the restarts to be given up", || waiting() == "0");
    assert_eq!(runner(&sandbox, "implementer"), busy);

    // The setting is not about a sweep by hand.
    sandbox.pm_as("implementer@login", "agent restart --all --stale").ok();
    until("the restart", || runner(&sandbox, "implementer") != busy);
}

#[test]
fn a_keychain_that_hangs_keeps_the_agents_that_read_it_running() {
    let sandbox = Sandbox::project();
    let comes_up = r#"printf '───\n❯\n───\n'; echo '{"hook_event_name":"SessionStart","session_id":"1","transcript_path":"none"}' | pm hook; exec cat"#;
    sandbox.write("../bin/claude", &format!("#!/bin/sh\n{comes_up}"));
    sandbox
        .sh("app", "pm config set agents.harness.qa claude-code; pm feat new login --workflow implement-qa-review")
        .ok();
    sandbox.write(".config/pm/notices.md", "Do it differently.");
    sandbox.write("../bin/security", "#!/bin/sh\nexec tail -f /dev/null");

    let said = sandbox.sh("", &format!("{QUICK_KEYCHAIN} pm update --local")).ok();
    assert!(
        said.contains("once it does, run `pm agent restart qa@login@app`") && said.contains("2 restarted"),
        "{said}"
    );
    assert!(sandbox.sh("", &format!("{QUICK_KEYCHAIN} pm doctor")).stdout.contains("keychain does not answer"));
    sandbox.write("../bin/security", "#!/bin/sh\nexit 44");
    assert!(
        sandbox.sh("", "PM_TEST_KEYCHAIN_MS=60000 pm update --local --json").ok().contains(r#""result":"restarted""#)
    );
}

#[test]
fn doctor_warns_of_a_second_pm_but_not_of_a_link_to_the_first() {
    let sandbox = Sandbox::new();
    let doctor = || sandbox.sh("", "PATH=$PATH:~/other pm doctor").ok();
    sandbox.sh("", "mkdir other; ln -s ../../bin/pm other/pm").ok();
    assert!(doctor().contains("no release location is set") && !doctor().contains("more than one"));
    sandbox.sh("", "rm other/pm").ok();
    sandbox.write("other/pm", "#!/bin/sh");
    assert!(doctor().lines().any(|line| line.contains("more than one") && line.ends_with("/other/pm")));
}
