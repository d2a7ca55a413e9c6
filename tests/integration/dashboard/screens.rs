//! Each view at three sizes, against the text in `tests/screens`. `UPDATE_SCREENS=1` rewrites that.

use regex::Regex;

use crate::support::{Sandbox, Terminal, eventually};

const SIZES: [(u16, u16); 3] = [(80, 24), (120, 36), (250, 60)];

const RECORDS: [(&str, &str); 7] = [
    (
        "tasks/accounts",
        "title = 'Accounts'; kind = 'epic'; priority = 'high'; description = 'Customers can **log in**.'",
    ),
    ("tasks/users", "title = 'Store the users'; parent = 'accounts'; status = 'done'"),
    ("tasks/login", "title = 'Log in'; parent = 'accounts'; status = 'review'"),
    ("tasks/reset", "title = 'Reset a password'; parent = 'accounts'; depends_on = ['login']"),
    ("tasks/crash", "title = '日本語 breaks the cart'; kind = 'bug'; priority = 'urgent'; status = 'triage'"),
    ("decisions/memory", "title = 'Keep sessions in memory'"),
    ("decisions/cookie", "title = 'Sign a cookie'; reasoning = 'It needs no table.'; supersedes = ['memory']"),
];

fn two_projects() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script_agents("echo \"pane of $PM_AGENT_NAME\"; exec cat");
    sandbox.repository("api");
    sandbox.sh("api", "pm register --no-main && pm feat new tokens --workflow solo && pm agent stop plain@tokens").ok();
    sandbox
        .sh(
            "app",
            "pm register && pm feat new login --workflow implement-and-review && pm feat new search --workflow solo",
        )
        .ok();
    sandbox.pm("feat new cart --context 'Keep the cart between visits.'").ok();
    sandbox.write("app-pm/login/auth.js", "export const lifetime = MONTH;\n");
    sandbox.sh("app-pm/login", "git add .; git commit -qm auth; echo 'hello again' > README.md").ok();
    sandbox.pm("feat comment add auth.js:1 'Make this a setting.' --scope login").ok();
    sandbox.await_scope("login", "added", 1);
    for (day, (place, fields)) in RECORDS.iter().enumerate() {
        let created = format!("created = {{ at = '2027-01-0{}T12:00:00Z', by = 'person' }}", day + 1);
        sandbox.write(&format!("app-pm/.pm/{place}.toml"), &format!("{}\n{created}\n", fields.replace("; ", "\n")));
    }
    let finding =
        "A **signed cookie** needs no table:\n```sh\nexport SHOP_SECRET=x # for `sign`\n```\n- 日本語 is fine too";
    for (agent, command) in [
        ("plain@cart", "agent report working 'Running the tests.'".to_owned()),
        ("plain@search", "feat summary write 'Search works.'".into()),
        ("plain@search", "feat status ready".into()),
        ("implementer@login", format!("agent report done '{finding}'")),
        ("implementer@login", "msg send reviewer 'Please look at the cookie.'".into()),
        ("implementer@login", "feat summary write '# Login\n| File | Change |\n|-|-|\n| auth.js | new |'".into()),
        ("implementer@login", "feat status blocked 'Should a login last for the session, or for 30 days?'".into()),
    ] {
        sandbox.pm_as(agent, &command).ok();
    }
    sandbox.await_agent("main@main", |main| main["unread"] == 1);
    sandbox.sh("app", "pm feat new spike && pm feat delete spike").ok();
    sandbox
}

/// Clocks, ages and the scratch path are made the same at any time.
fn timeless(screen: &str) -> String {
    let rules = [
        (r"[A-Z][a-z]{2} \d\d \d\d:\d\d", "Jan 01 12:00"),
        (r"[A-Z][a-z]{2} \d\d:\d\d", "Mon 12:00"),
        (r" [1-4]m\b", "now"),
        (r"sh /.{19}…", "sh ~/agent.sh           "),
    ];
    rules.iter().fold(screen.into(), |screen: String, (pattern, fixed)| {
        Regex::new(pattern).unwrap().replace_all(&screen, *fixed).into()
    })
}

#[test]
fn each_view_looks_as_it_should() {
    let sandbox = two_projects();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    for (name, keys, sign) in [
        ("agents", "1", "is fine too"),
        ("pane", "]", "type here"),
        ("diff", "]", "hello again"),
        ("summary", "]", "auth.js"),
        ("mail", "]", "→ reviewer"),
        ("board", "2", "Paused"),
        ("backlog", "3", "Customers can log in"),
        ("decisions", "4", "It needs no table"),
        ("activity", "5", "removed the feature"),
        ("settings", "0", "notify.bell"),
        ("dispatch", "1 n", "Workflow"),
    ] {
        terminal.await_text("2 need you").press(keys);
        for (columns, lines) in SIZES {
            let path = format!("{}/tests/screens/{name}-{columns}x{lines}.txt", env!("CARGO_MANIFEST_DIR"));
            terminal.resize(columns, lines).await_screen("a whole frame", |screen| {
                let last = screen.lines().nth(usize::from(lines) - 2).unwrap_or_default();
                screen.contains(sign) && (usize::from(columns) - 1..=columns.into()).contains(&last.chars().count())
            });
            let mut alike = 0;
            eventually(|| {
                let (shown, kept) =
                    (timeless(&terminal.screen()) + "\n", std::fs::read_to_string(&path).unwrap_or_default());
                let is_updating = std::env::var_os("UPDATE_SCREENS").is_some();
                alike = if shown == kept { alike + 1 } else { 0 };
                if is_updating {
                    std::fs::write(&path, &shown).unwrap();
                }
                // A new snapshot is taken only from a screen that has stopped changing.
                (alike > if is_updating { 8 } else { 0 }).ok_or(format!("{path} has\n{kept}but the screen is\n{shown}"))
            });
        }
    }
}
