//! `pm config`, and customising what agents are given.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::Sandbox;

const OWN: &str = "app-pm/.pm/config.toml";

#[test]
fn get_follows_precedence_masking_and_the_harness_that_a_row_is_bound_to() {
    let sandbox = Sandbox::project();
    let get = |key: &str| sandbox.pm(&format!("config get {key}")).ok();
    assert_eq!(get("agents.park_after"), "1h  (default)");
    sandbox
        .sh("app", "pm config set --global agents.models.qa small; pm config set --global 'agents.models.*' large")
        .ok();
    assert_eq!(get("agents.models.qa"), "small  (global config)");
    assert_eq!(get("agents.models.reviewer"), "large  (global config, row agents.models.*)");

    let moved = sandbox.pm("config set agents.harness.qa codex").ok();
    assert!(
        moved.contains("row \"qa\" is for stand-in, so codex does not get it")
            && moved.contains("no model row applies"),
        "{moved}"
    );
    assert!(get("agents.models.qa").starts_with("not set"));
    sandbox.pm("config set 'agents.models.*' ''").ok();
    assert_eq!(get("agents.models.reviewer"), "not set  (masked in the project config, row agents.models.*)");
    sandbox.pm("config unset 'agents.models.*'").ok();
    assert_eq!(sandbox.pm_in("", "config get agents.models.reviewer --project app --json").json()["value"], "large");

    let listed = sandbox.pm("config list agents.harness --json").json();
    let listed: Vec<_> =
        listed.as_array().unwrap().iter().map(|held| json!([held["key"], held["value"], held["tier"]])).collect();
    assert_eq!(
        listed,
        [json!(["agents.harness.qa", "codex", "project"]), json!(["agents.harness.*", "stand-in", "global"])]
    );
}

#[test]
fn a_write_keeps_comments_line_ends_the_link_and_the_mode() {
    let sandbox = Sandbox::project();
    sandbox.write(
        "dotfiles/pm.toml",
        "\u{feff}# Mine.\r\n[agents.models]\r\n# Cheap is fine.\r\nqa = 'a'\r\nreviewer = 'b' # the best\r\n",
    );
    sandbox.sh("", &format!("chmod 600 dotfiles/pm.toml; ln -s ~/dotfiles/pm.toml {OWN}")).ok();
    sandbox.sh("app", "pm config set agents.models.reviewer c; pm config unset agents.models.qa; pm config set project.max_features 2").ok();
    let expected = "# Mine.\r\n[agents.models]\r\n# Cheap is fine.\r\nreviewer = \"c\" # the best\r\n\r\n[project]\r\nmax_features = 2\r\n";
    assert_eq!(sandbox.read("dotfiles/pm.toml"), expected);
    assert!(sandbox.path(OWN).is_symlink());
    assert_eq!(sandbox.path(OWN).metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn what_is_wrong_is_refused_and_named() {
    let sandbox = Sandbox::project();
    for (line, cause) in [
        ("agents.model.qa x", "agents.models.NAME"),
        ("project.max_features many", "a whole number"),
        ("agents.harness.qa emacs", "unknown harness `emacs`"),
        ("agents.park_after soon", "not a length of time"),
        ("serve.port 7800", "add --global"),
        ("--global serve.port 99999", "expected u16"),
    ] {
        sandbox.pm(&format!("config set {line}")).refused(cause);
    }
    assert!(!sandbox.path(OWN).exists());

    for (content, cause) in [
        ("\n[agents.harness]\nplain = 'emacs'\n", "config.toml:3: agents.harness.plain: unknown harness"),
        ("[project]\nmax_feature = 3\n", "config.toml:2: unknown field `max_feature`"),
        ("\n\n[bundled.disable]\nbaseline = true\n", "config.toml:3: `bundled` belongs in the global config"),
        ("[project\n", "config.toml:1:"),
    ] {
        sandbox.write(OWN, content);
        sandbox.pm("feat new login --context go").refused(cause);
    }
    sandbox.pm("config set project.max_features 1").refused("config.toml:1:");
    assert!(!sandbox.pm("doctor").succeeded);
    assert_eq!(sandbox.read(OWN), "[project\n");
}

#[test]
fn max_features_counts_the_live_ones() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm config set --global project.max_features 1; pm config set project.max_features 2; pm feat new a; pm feat new b").ok();
    sandbox.pm("feat new c").refused("project.max_features is 2, and these are open: a, b");
    sandbox.sh("app", "rm -r ../app-pm/a; pm feat new c").ok();
}

fn instructions_of(sandbox: &Sandbox, agent: &str) -> String {
    sandbox.pm(&format!("agent restart {agent}@login")).ok();
    sandbox.read(&format!("app-pm/.pm/local/agents/{agent}@login/instructions.md"))
}

#[test]
fn a_definition_comes_from_the_project_then_the_home_then_the_binary() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm feat new login --workflow pr-review; pm harness agents install").ok();
    let installed = sandbox.read(".agents/agents/reviewer.md");
    sandbox
        .write(".agents/agents/reviewer.md", &format!("\u{feff}{installed}Mind the commas.\n").replace('\n', "\r\n"));
    let instructions = instructions_of(&sandbox, "reviewer");
    assert!(
        instructions.contains("Mind the commas.")
            && !instructions.contains(['\r', '\u{feff}'])
            && !instructions.contains("description:")
    );

    sandbox.pm("harness agents install reviewer --here").ok();
    assert!(!instructions_of(&sandbox, "reviewer").contains("Mind the commas."));
    assert!(sandbox.pm("harness agents list").ok().contains("bundled, global, project  uses the project one"));

    assert!(sandbox.pm("harness agents uninstall").ok().contains("reviewer.md: kept"));
    assert_eq!(sandbox.sh("", "ls .agents/agents").ok(), "reviewer.md");
    sandbox.pm("harness skills install nope").refused("messaging");
    sandbox.sh("", "pm harness skills install messaging; test -f .agents/skills/messaging/SKILL.md; pm harness skills uninstall; rmdir .agents/skills").ok();
}

#[test]
fn a_workflow_and_the_baseline_can_be_made_ones_own() {
    let sandbox = Sandbox::project();
    sandbox.pm("workflow install solo --here").ok();
    sandbox.write("app-pm/.pm/workflows/solo/workflow.md", "Work alone, and sing.");
    assert!(sandbox.pm("workflow uninstall solo --here").ok().contains("kept"));
    assert!(sandbox.pm("workflow show solo").ok().contains("and sing"));
    sandbox.sh("", "pm workflow install pr-review; pm workflow uninstall; rmdir .config/pm/workflows").ok();

    sandbox.write(".agents/pm-baseline.md", "Only my rules.");
    sandbox.pm("feat new login --workflow pr-review").ok();
    assert!(instructions_of(&sandbox, "reviewer").contains("Only my rules."));
}

#[test]
fn disabled_bundled_items_are_gone_unless_replaced() {
    let sandbox = Sandbox::project();
    for setting in ["agents qa", "workflows solo", "skills messaging", "baseline true"] {
        sandbox.pm(&format!("config set --global bundled.disable.{setting}")).ok();
    }
    sandbox.pm("feat new login --context go").refused("bundled.disable.workflows");
    sandbox.pm("feat new login --workflow implement-qa-review").refused("bundled.disable.agents");
    assert!(sandbox.pm("workflow list").ok().contains("unavailable: the agent `qa`"));
    assert!(sandbox.pm("harness skills list").ok().contains("disabled"));
    let doctor = sandbox.pm("doctor").ok();
    assert!(
        doctor.contains("`implement-qa-review` is unavailable") && doctor.contains("pm uses it by default"),
        "{doctor}"
    );

    sandbox.write("app/.agents/agents/qa.md", "Our own qa.");
    sandbox.pm("feat new login --workflow implement-qa-review").ok();
    let instructions = instructions_of(&sandbox, "qa");
    assert!(instructions.contains("Our own qa.") && !instructions.contains("Working in pm"));
}

#[test]
fn customs_follow_a_feature_without_becoming_its_work() {
    let sandbox = Sandbox::project();
    ["tracked", "deleted"].iter().for_each(|name| sandbox.write(&format!("app/.agents/agents/{name}.md"), "old"));
    sandbox.sh("app", "git add . && git commit -qm customs").ok();
    sandbox.write("app/.claude/settings.json", "{}");
    sandbox.pm("feat new login").ok();
    assert_eq!(sandbox.sh("app-pm/login", "cat .claude/settings.json; git status --porcelain").ok(), "{}");

    sandbox
        .sh(
            "app-pm/login",
            "git rm -q .agents/agents/deleted.md && git commit -qm drop && echo mine > .agents/agents/own.md",
        )
        .ok();
    for file in
        [".claude/settings.json", ".agents/agents/tracked.md", ".agents/agents/own.md", ".agents/skills/a b/SKILL.md"]
    {
        sandbox.write(&format!("app/{file}"), "new");
    }
    assert_eq!(
        sandbox.pm("harness pull login --json").json()["copied"],
        json!([".claude/settings.json", ".agents/skills/a b/SKILL.md"])
    );
    assert_eq!(
        sandbox.sh("app-pm/login", "git status --porcelain; cat .agents/agents/*").ok(),
        "?? .agents/agents/own.md\nmine\nold"
    );
}

#[test]
fn a_copy_gives_way_to_mains_file_only_if_it_was_not_edited() {
    let sandbox = Sandbox::project();
    ["kept", "plain"].iter().for_each(|name| sandbox.write(&format!("app/.agents/skills/{name}.md"), "old\n"));
    sandbox.sh("app", "pm feat new login; echo mine > ../app-pm/login/.agents/skills/kept.md").ok();
    sandbox.sh("app/.agents/skills", "echo new | tee kept.md > plain.md").ok();
    assert!(sandbox.pm("harness pull login").stderr.contains("so they stay: .agents/skills/kept.md"));
    assert_eq!(sandbox.sh("app-pm/login", "cat .agents/skills/*").ok(), "mine\nnew");

    sandbox.sh("app", "git add .agents/skills/plain.md; git commit -qm Plain; pm feat update login").ok();
    sandbox.sh("app", "git add .; git commit -qm Kept; pm feat update login").refused("would overwrite");
    assert_eq!(sandbox.sh("app-pm/login", "cat .agents/skills/*").ok(), "mine\nnew");
}

#[test]
fn a_misspelt_key_can_be_unset_and_a_new_one_goes_below_lone_comments() {
    let sandbox = Sandbox::project();
    sandbox.write("app-pm/.pm/config.toml", "# About this file.\n");
    assert!(sandbox.pm("config set agents.models.reveiwer opus").ok().contains("no agent definition `reveiwer`"));
    assert!(sandbox.read("app-pm/.pm/config.toml").starts_with("# About this file.\n[agents.models]"));

    sandbox.write("app-pm/.pm/config.toml", "[merge]\nstile = 'squash'\n");
    sandbox.pm("config unset merge.stlie").refused("is not a setting");
    sandbox.pm("config unset merge.stile").ok();
    assert!(sandbox.pm("config get merge.style").ok().starts_with("commit"));
}

#[test]
fn the_doctor_names_files_that_are_of_no_use() {
    let sandbox = Sandbox::project();
    sandbox.write("app/.agents/skills/deploy/SKILL.md", "Just prose.\n");
    sandbox.write("app/.agents/agents/mute.md", "---\nname: mute\n---\n");
    sandbox.write("app-pm/.pm/config.toml", "agents.harness.qa = 'opencode'");
    std::fs::write(sandbox.path("app/.agents/agents/latin.md"), b"Fine.\nCaf\xe9.\n").unwrap();
    let said = sandbox.pm("doctor").stdout;
    for fault in [
        "SKILL.md:1: the front matter has no `name`",
        "mute.md:1: it says nothing",
        "latin.md:2: this is not UTF-8",
        "names opencode, which is not installed",
    ] {
        assert!(said.contains(fault), "{fault}: {said}");
    }
}

#[test]
fn a_misnamed_file_is_named_by_the_doctor_and_holds_nothing_up() {
    let sandbox = Sandbox::project();
    sandbox.write("app-pm/.pm/doctrines/My Rule.md", "Be kind.");
    assert!(sandbox.pm("doctrine").ok().contains("planning"));
    assert!(sandbox.pm("doctor").stdout.contains("doctrines/My Rule.md is not used"));
}

#[test]
fn a_missing_default_harness_and_a_broken_global_config_are_named() {
    let mut sandbox = Sandbox::project();
    sandbox.write(".config/pm/config.toml", "");
    sandbox.env.insert("PATH".into(), sandbox.path("../bin").display().to_string());
    assert!(sandbox.pm("doctor").stdout.contains("agents run on claude-code by default, which is not installed"));
    sandbox.write(".config/pm/config.toml", "name = [");
    assert!(sandbox.pm("status").stderr.contains("config.toml:1"));
    sandbox.env.insert("PATH".into(), format!("{}:/usr/bin:/bin", sandbox.env["PATH"]));
}
