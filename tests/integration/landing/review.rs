use crate::support::{LOGIN, Sandbox, Terminal};

const CODE: &str = "function total(items) {\n  return sum(items) * 2;\n}\n";

/// `login` edits, renames and adds files, and has not committed all of that.
fn under_review() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.write("app/cart.js", CODE);
    sandbox.sh("app", "seq 20 > old; git add .; git commit -qm files").ok();
    sandbox.feature(
        "login",
        "",
        "git mv old 'new ü'; printf '\\0\\1' > logo.png; sed 's/2/tax/' cart.js > x; mv x cart.js",
    );
    sandbox.write("app-pm/login/todo", "not \x1b[31mcommitted\n");
    sandbox.commit("app", "later", "Later");
    sandbox
}

#[test]
fn the_diff_is_against_the_merge_base_and_has_uncommitted_work() {
    let sandbox = under_review();
    sandbox.sh("app", "git config diff.noprefix true; git config diff.renames false; git config color.ui always").ok();
    let before = sandbox.checkout_state(LOGIN);
    let stat = "M  +1 −1   cart.js\nA  binary  logo.png\nR  +0 −0   old → new ü\nA  +1 −0   todo\n4 files, +2 −1";
    assert_eq!(sandbox.pm("feat diff login --stat").ok(), stat);
    assert!(sandbox.pm("feat diff login --file 'new ü'").ok().ends_with("rename from old\nrename to new ü"));
    sandbox
        .sh("app", "pm feat diff login --file cart.js --file todo | git apply; cmp cart.js ../app-pm/login/cart.js")
        .ok();
    assert_eq!(sandbox.checkout_state(LOGIN), before);
}

#[test]
fn comments_go_as_one_message_and_the_next_review_starts_there() {
    let sandbox = under_review();
    sandbox.set_ready("login");
    sandbox.pm_in(LOGIN, "feat comment add cart.js:9 Nothing").refused("no such lines");
    sandbox.pm_in(LOGIN, "feat comment add ../../app/later:1 Nothing").refused("has no file");
    sandbox
        .sh(
            LOGIN,
            "pm feat comment add cart.js:2-3 'Which tax?'; pm feat comment add logo.png Smaller; pm agent stop plain",
        )
        .ok();
    sandbox.pm("feat comment send login").refused("has no agent");
    sandbox.sh(LOGIN, "pm agent spawn plain; pm feat comment send").ok();
    assert_eq!(
        (sandbox.scope("login")["status"].as_str(), sandbox.agent("plain@login")["unread"].as_u64()),
        (Some("wip"), Some(1))
    );
    let told = sandbox.mail("plain@login");
    assert!(
        told.contains("cart.js:2-3\n\n```diff\n   return sum(items) * tax;\n }\n```\n\nWhich tax?")
            && told.contains("logo.png\n\nSmaller"),
        "{told}"
    );

    sandbox.sh(LOGIN, "git merge -q main; echo more >> cart.js").ok();
    sandbox.collect_git_garbage();
    assert_eq!(sandbox.pm("feat diff login --since-review --stat").ok(), "M  +1 −0  cart.js\n1 file, +1 −0");
    assert_eq!(sandbox.pm("feat comment list login").ok(), "No comments are waiting.");
}

#[test]
fn a_review_in_the_dashboard_goes_from_the_diff_to_the_queue() {
    let sandbox = under_review();
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal
        .await_text("Needs you")
        .press("G c")
        .await_text("That is for a diff")
        .press("D")
        .await_text("0 of 4 files seen");
    terminal.await_text("2 +   return sum(items) * tax;").press("|").await_line(&["* 2;", "* tax;"]);
    terminal
        .press("j j V j c")
        .await_text("On cart.js:2-3")
        .type_text("Which tax?")
        .press("Enter")
        .await_text("✎ 2-3: Which tax?");
    terminal.press("v").await_text("A binary file: nothing → 2 B.").await_text("1 of 4 files seen");
    terminal.press("}").await_text("Renamed from old.").click("todo").await_text("not \u{fffd}[31mcommitted");
    terminal.press("C").await_text("Sent 1 comment to plain");
    assert!(sandbox.mail("plain@login").contains("-  return sum(items) * 2;\n+  return sum(items) * tax;"));

    sandbox.sh(LOGIN, "echo '// In cents.' >> cart.js; git add .; git commit -qm fix").ok();
    terminal
        .await_text("0 of 4 files seen")
        .press("L")
        .await_text("since your last review · 0 of 1 file seen")
        .await_text("In cents");
    terminal
        .press("v")
        .await_text("You have seen all of login.")
        .press("T")
        .await_text("The checks of app")
        .type_text("true")
        .press("Enter");
    terminal
        .await_text("The checks of login passed.")
        .press("Q")
        .await_text("Queue app/login for merging?")
        .press("y")
        .await_text("Queued app/login.");
    sandbox.pm("queue wait").ok();
    assert!(sandbox.read("app/cart.js").contains("In cents"));
}

#[test]
fn a_very_long_diff_can_be_read_to_its_end_at_any_size() {
    let sandbox = Sandbox::project();
    sandbox.feature(
        "big",
        "",
        "seq -f 'let 日本語 = %g;' 50000 > big.rs; head -c 300000 /dev/zero | tr '\\0' x > wide.js",
    );
    let terminal = Terminal::run(&sandbox, "app", "pm; echo left $?");
    terminal
        .await_text("Needs you")
        .press("G D")
        .await_text("let 日本語 = 1;")
        .press("G")
        .await_text("50000 + let 日本語 = 50000;");
    terminal.press("j").await_text("xxx…").press("k").await_text("= 50000;").press("| l");
    for (columns, lines) in [(1, 1), (7, 30), (20, 8), (140, 40)] {
        terminal.resize(columns, lines).press("k");
    }
    terminal.press("h").await_text("let 日本語 = 49990;").press("q").await_text("left 0");
}

#[test]
fn a_comment_on_other_code_at_the_same_line_is_another_and_a_merge_tells_of_both() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh(LOGIN, "pm feat comment add login.txt:1 First; pm feat comment add login.txt:1 Second").ok();
    sandbox.commit(LOGIN, "login.txt", "Other");
    sandbox.sh(LOGIN, "pm feat comment add login.txt:1 Third").ok();
    assert_eq!(sandbox.each("text", "feat comment list login"), ["Second", "Third"]);
    assert!(sandbox.pm("feat merge login").stderr.contains("comments on `login` have not been sent"));
}
