use serde_json::json;

use crate::support::Sandbox;

#[test]
fn register_leaves_the_repository_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("app/deep/untracked.txt", "mine");
    let listing = || sandbox.sh("app", "find . -type f | sort | xargs cksum").ok();
    let before = listing();
    sandbox.pm_in("app/deep", "register").ok();

    assert_eq!(listing(), before);
    assert_eq!(sandbox.path("app-pm/main").read_link().unwrap(), sandbox.path("app"));
    assert_eq!(
        sandbox.pm_in("", "list --json").json(),
        json!([{ "name": "app", "root": sandbox.path("app-pm"), "code": null, "description": null }])
    );
    assert_eq!(sandbox.agent("main@main")["state"], "idle");
    assert_eq!(sandbox.sessions(), ["app/main"]);
    sandbox.pm("register").refused("already the project `app`");
}

#[test]
fn register_can_move_the_repository_and_keeps_its_worktrees() {
    let sandbox = Sandbox::new();
    sandbox.sh("app", "git worktree add -q ../beside && git worktree add -q inside").ok();
    sandbox.pm("register --move --name shop --no-main").ok();
    assert_eq!(sandbox.read("app/main/README.md"), "hello\n");
    for worktree in ["beside", "app/main/inside"] {
        sandbox.sh(worktree, "git status").ok();
    }
    sandbox.pm_in("beside", "feat new login").ok();
    assert_eq!(sandbox.sessions(), ["shop/login", "shop/main"]);
    assert!(sandbox.path("app/login/README.md").exists());
}

#[test]
fn init_makes_a_repository_that_features_can_start_from() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "rm .gitconfig && pm init new/shop --no-main && pm feat new login --project shop").ok();
    assert!(sandbox.path("new/shop/login/.git").is_file());
    sandbox.pm_in("", "init app").refused("is not empty");
    sandbox.pm_in("", "init other/shop").refused("named `shop` is already at");
    assert!(!sandbox.path("other").exists());
}

#[test]
fn a_clone_takes_its_main_branch_from_the_remote() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "git -C app branch -m trunk && git clone -q --bare app remotes/shop.git").ok();
    assert_eq!(sandbox.pm_in("", "init --git remotes/shop.git --no-main --json").json()["main_branch"], "trunk");
    assert!(sandbox.path("shop/main/README.md").exists());

    sandbox.sh("", "git clone -q remotes/shop.git copy && git -C copy switch -qc side").ok();
    assert_eq!(sandbox.pm_in("copy", "register --no-main --json").json()["main_branch"], "trunk");
}

#[test]
fn what_cannot_be_a_project_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "mkdir plain && git clone -q --bare app bare.git && git -C app checkout -q --detach").ok();
    let before = sandbox.sh("", "ls").ok();
    sandbox.pm_in("", "init a/b --git nowhere.git").refused("nowhere.git");
    sandbox.pm_in("plain", "register").refused("git init");
    sandbox.pm_in("bare.git", "register").refused("bare repository");
    sandbox.pm("register").refused("not on a branch");
    assert_eq!(sandbox.sh("", "ls").ok(), before);
    assert_eq!(sandbox.pm("list --json").json(), json!([]));
}

#[test]
fn a_project_stands_even_if_its_orchestrator_cannot_start() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".config/pm/config.toml",
        "harness.custom.gone.command = ['no-such-harness']\nagents.harness.main = 'gone'",
    );
    let registered = sandbox.pm("register");
    assert!(registered.succeeded && registered.stderr.contains("cannot find `no-such-harness`"), "{registered:?}");
    sandbox.pm("feat new login").ok();
}

#[test]
fn pm_home_moves_every_directory_and_xdg_each_one() {
    let mut sandbox = Sandbox::new();
    sandbox.env.extend([
        ("XDG_CONFIG_HOME".into(), sandbox.path("xdg").display().to_string()),
        ("XDG_STATE_HOME".into(), "relative".into()),
    ]);
    sandbox.pm("register --no-main").ok();
    assert!(sandbox.path("xdg/pm/projects/app.toml").exists() && sandbox.path(".local/state/pm").exists());

    let deep = format!("own/{}", "deep/".repeat(30));
    sandbox.env.insert("PM_HOME".into(), sandbox.path(&deep).display().to_string());
    sandbox.sh("", &format!("mkdir -p {deep}config && cp .config/pm/config.toml {deep}config/")).ok();
    assert_eq!(sandbox.pm("list --json").json(), json!([]));
    sandbox.pm("register").ok();
    assert_eq!(sandbox.agent("main@main")["state"], "idle", "a socket works at any depth");
}

#[test]
fn another_tools_state_and_a_newer_format_are_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("app/.pm/data.json", "{}");
    sandbox.pm("feat list").refused("not in a pm project");
    sandbox.pm("register --no-main").ok();
    assert_eq!(sandbox.sh("app", "ls -A .pm").ok(), "data.json");

    sandbox.write("app-pm/.pm/pm.toml", "format = 2");
    sandbox.pm("feat new login").refused("format 2");
}

#[test]
fn a_project_that_moved_is_registered_again_with_its_features() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "pm init shop --no-main && pm feat new login --project shop && mkdir far && mv shop far").ok();
    sandbox.pm_in("", "open --project shop").refused("`shop` is not on this machine");
    sandbox.pm_in("far/shop", "register --no-main").ok();
    sandbox.pm_in("far/shop/login", "feat merge").ok();
}

#[test]
fn a_moved_root_keeps_its_name_and_stops_the_agents_that_it_left() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("app", "pm register --no-main --name shop; pm feat new login --workflow solo; mv ../shop-pm ../roots")
        .ok();
    sandbox.pm("register --no-main").refused("`shop`, whose root is no longer at");
    let registered = sandbox.pm_in("roots", "register --no-main");
    assert!(registered.succeeded && registered.stderr.contains("old place: shop/main, shop/login"), "{registered:?}");
    assert_eq!(sandbox.each("name", "list"), ["shop"]);
    assert_eq!(sandbox.agent("plain@login")["state"], "dead");
}

#[test]
fn a_repository_and_its_root_can_move_together() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("", "mkdir old; mv app old; cd old/app; pm register --no-main --name shop; pm feat new login; pm close")
        .ok();
    sandbox.sh("", "mv old new").ok();
    sandbox.pm_in("new/shop-pm", "register").refused("no longer at");
    sandbox.sh("new/app", "pm register --no-main; cd ../shop-pm/login; pm feat merge").ok();
}

#[test]
fn a_moved_repository_does_not_take_a_name_that_another_has_by_now() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("", "mkdir old; git clone -q app old/app; pm register old/app --no-main; mv old archive; pm delete app")
        .ok();
    sandbox.pm("register --no-main").ok();
    sandbox.pm_in("archive/app", "register --no-main").refused("named `app` is already at");
}

#[test]
fn a_copy_never_takes_the_originals_worktrees() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("", "pm init shop --no-main; pm feat new cart --project shop; cp -a shop shop2; cp -a app app2").ok();
    let links = || sandbox.sh("", "cat shop/cart/.git app-pm/login/.git").ok();
    let before = links();
    ["shop2", "app2"].iter().for_each(|copy| sandbox.pm_in(copy, "register --name copy").refused("is a copy"));
    assert_eq!(links(), before);
}

#[test]
fn one_damaged_file_is_named_and_the_rest_works() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm feat new good && pm feat new bad").ok();
    sandbox.write("app-pm/.pm/scopes/bad.toml", "branch = 'bad'\nstatus = maybe\n");
    let status = sandbox.pm("");
    assert!(status.stdout.contains("app/good") && status.stderr.contains("bad.toml:2:"), "{status:?}");
    sandbox.pm("feat status bad blocked why").refused("bad.toml:2:");
    sandbox.pm("feat new bad").refused("already exists");
    assert_eq!(sandbox.read("app-pm/.pm/scopes/bad.toml"), "branch = 'bad'\nstatus = maybe\n");
}
