//! What pm writes into files that are the person's.

use crate::support::Sandbox;

const OWN: [(&str, &str); 5] = [
    ("dotfiles/claude.json", "{\n\t\"hooks\": { \"PreToolUse\": [{ \"hooks\": [] }] },\n\t\"model\": \"mine\"\n}\n"),
    ("app/.mcp.json", "\u{feff}{\r\n  \"mcpServers\": { \"own\": { \"command\": \"own\" } }\r\n}\r\n"),
    ("app/.codex/config.toml", "# Mine\n[mcp_servers.own]\ncommand = 'own' # stays\n"),
    (".codex/config.toml", "model = 'mine'\n"),
    ("app/opencode.jsonc", "{\n  // Mine\n  \"plugin\": [\"own\"],\n}\n"),
];

fn with_own_config() -> Sandbox {
    let sandbox = Sandbox::project();
    OWN.iter().for_each(|(file, text)| sandbox.write(file, text));
    sandbox.sh("app", "mkdir .claude; ln -s ../../dotfiles/claude.json .claude/settings.local.json").ok();
    sandbox
}

fn everything(sandbox: &Sandbox) -> String {
    let places = "app dotfiles .codex -not -name index";
    sandbox.sh("", &format!("find {places} | sort; find {places} -type f -exec cksum {{}} + | sort")).ok()
}

#[test]
fn a_connection_merges_with_a_backup_and_comes_out_exactly() {
    let sandbox = with_own_config();
    let before = everything(&sandbox);
    let each = |verb: &str| {
        ["claude-code", "codex", "opencode"].map(|name| sandbox.pm(&format!("harness {verb} {name} --json")).json())
    };
    let backups: Vec<_> = each("connect")
        .iter()
        .flat_map(|connected| connected["files"].as_array().unwrap())
        .filter_map(|file| Some(sandbox.read(file["backup"].as_str()?)))
        .collect();
    for (file, text) in OWN {
        let now = sandbox.read(file);
        assert!(now != text && (now.contains("own") || now.contains("mine")), "{now}");
        assert!(backups.iter().any(|backup| backup == text), "{file}");
    }
    assert!(sandbox.path("app/.claude/settings.local.json").is_symlink());
    let connected = everything(&sandbox);
    each("connect");
    assert_eq!(everything(&sandbox), connected);
    each("disconnect");
    assert_eq!(everything(&sandbox), before);
}

#[test]
fn later_edits_outlast_a_repair_and_a_disconnection() {
    let sandbox = with_own_config();
    sandbox.pm("harness connect claude-code").ok();
    sandbox.write("dotfiles/claude.json", "{ \"model\": \"new\" }");
    sandbox.sh("app", "rm .claude/commands/pm-help.md; sed -i s/own/later/ .mcp.json").ok();
    assert!(sandbox.pm("doctor").stdout.contains("connection of claude-code is incomplete"));
    sandbox.pm("doctor --fix");
    assert!(sandbox.pm("doctor").stdout.contains("claude-code is connected"));
    let settings = sandbox.read("dotfiles/claude.json");
    assert!(settings.contains("guide claude-code") && !settings.contains("permissions"), "{settings}");
    sandbox.write("app/.mcp.json", &sandbox.read("app/.mcp.json").replacen(r#""args""#, r#""env": {}, "args""#, 1));
    assert!(sandbox.pm("doctor").stdout.contains("claude-code is connected"));

    sandbox.write("app/.claude/commands/pm-help.md", "Mine now");
    assert!(sandbox.pm("harness disconnect claude-code").stderr.contains("pm-help.md was edited, so it stays"));
    assert_eq!(sandbox.sh("app", "ls .claude/commands").ok(), "pm-help.md");
    assert_eq!(sandbox.read("dotfiles/claude.json"), "{ \"model\": \"new\" }");
    let words = |text: String| text.split_whitespace().collect::<String>();
    assert_eq!(words(sandbox.read("app/.mcp.json")), words(OWN[1].1.replacen("own", "later", 1)));
}

#[test]
fn a_file_that_cannot_be_read_stops_a_connection_before_any_change() {
    let sandbox = with_own_config();
    sandbox.write("app/.mcp.json", "{ \"mcpServers\": ");
    let before = everything(&sandbox);
    sandbox.pm("harness connect claude-code").refused(".mcp.json");
    sandbox.pm("harness connect emacs").refused("cannot be connected");
    assert_eq!(everything(&sandbox), before);
}

#[test]
fn the_rules_are_one_block_that_leaves_the_rest_alone() {
    let sandbox = Sandbox::project();
    let quoted = "Keep `<!-- pm:rules:end -->`.\n\n```\n<!-- pm:rules:begin -->\nMine\n<!-- pm:rules:end -->\n```\n";
    for own in [quoted, "# Mine\n", "\u{feff}# Mine\r\n\r\nMore\r\n"] {
        sandbox.write("app/AGENTS.md", own);
        sandbox.pm("rules init").ok();
        let with_rules = sandbox.read("app/AGENTS.md");
        assert!(with_rules.starts_with(own) && with_rules.contains("pm task add"), "{with_rules:?}");
        sandbox.write("app/AGENTS.md", &with_rules.replace("pm task add", "outdated"));
        sandbox.pm("rules init").ok();
        assert_eq!(sandbox.read("app/AGENTS.md"), with_rules);
        sandbox.pm("rules remove").ok();
        assert_eq!(sandbox.read("app/AGENTS.md"), own);
    }
    sandbox.write("app/AGENTS.md", "<!-- pm:rules:begin -->\nMine\n");
    sandbox.pm("rules init").refused("do not pair up");
}

#[test]
fn a_connection_follows_a_move_and_goes_with_its_project() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "pm init p --no-main; cd p/main; pm harness connect claude-code; pm close").ok();
    sandbox.sh("", "mv p q; cd q/main; pm register --no-main; pm doctor --fix || true").ok();
    let settings = sandbox.read("q/main/.claude/settings.local.json");
    assert!(settings.contains("/q/main") && !settings.contains("/p/main"), "{settings}");
    sandbox.pm_in("q/main", "delete --yes").ok();
    assert_eq!(sandbox.sh("q/main", "ls -A").ok(), ".git");
}
