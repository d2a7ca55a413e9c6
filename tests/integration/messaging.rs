use std::collections::BTreeMap;
use std::process::Stdio;

use crate::support::{Ran, Sandbox, until};

const REVIEWER: &str = "reviewer@login";
const IMPLEMENTER: &str = "implementer@login";

fn team() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.pm("feat new login --workflow implement-and-review").ok();
    sandbox
}

fn read_body(sandbox: &Sandbox, agent: &str, flags: &str) -> Option<String> {
    sandbox.pm_as(agent, &format!("msg read --json {flags}")).json()["message"]["body"].as_str().map(Into::into)
}

/// Thirty processes send ten messages each under `names` names while two more read.
fn flood(names: usize) {
    let sandbox = &team();
    let read: Vec<Vec<String>> = std::thread::scope(|threads| {
        let senders: Vec<_> = (0..30)
            .map(|process| {
                let script = format!(
                    "for n in 0 1 2 3 4 5 6 7 8 9; do PM_AGENT_NAME=s{} pm msg send reviewer \"{process} $n\"; done",
                    process % names
                );
                threads.spawn(move || sandbox.sh("app-pm/login", &script).ok())
            })
            .collect();
        let mut during = Vec::new();
        while !senders.iter().all(|sender| sender.is_finished()) {
            during.extend(read_body(sandbox, REVIEWER, ""));
        }
        let drain = || std::iter::from_fn(|| read_body(sandbox, REVIEWER, "")).collect::<Vec<_>>();
        let rivals = [threads.spawn(drain), threads.spawn(drain)];
        rivals.map(|rival| [during.clone(), rival.join().unwrap()].concat()).into_iter().chain([during]).collect()
    });

    let [first, second, during] = &read[..] else { unreachable!() };
    let mut all: Vec<_> = first.iter().chain(&second[during.len()..]).cloned().collect();
    all.sort();
    let mut expected: Vec<_> = (0..300).map(|n| format!("{} {}", n / 10, n % 10)).collect();
    expected.sort();
    assert_eq!(all, expected);
    for reader in [first, second] {
        let mut latest = BTreeMap::new();
        for (process, n) in reader.iter().map(|body| body.split_once(' ').unwrap()) {
            assert!(latest.insert(process, n) < Some(n), "{process} {n} came out of order");
        }
    }
}

#[test]
fn thirty_senders_lose_and_duplicate_nothing_and_keep_their_order() {
    flood(30);
}

#[test]
fn so_do_thirty_processes_that_share_one_address() {
    flood(1);
}

#[test]
fn each_sender_has_a_queue_and_a_cursor() {
    let sandbox = team();
    for (from, body) in [("qa@login", "one"), ("qa@main", "two"), ("qa@login", "three"), (IMPLEMENTER, "four")] {
        sandbox.pm_as(from, &format!("msg send {REVIEWER} {body}")).ok();
    }
    let first = sandbox.pm_as(REVIEWER, "msg read").ok();
    assert!(first.starts_with("--- from qa@login, message 1 ---\none\n--- end of the message ---\n[pm] "), "{first}");
    assert!(
        first
            .ends_with("--- Unread: 1 from qa@main, 1 from qa@login, 1 from implementer@login. Run `pm msg read`, with --from SENDER to choose. ---")
    );
    sandbox.pm_as(REVIEWER, "msg read --from qa").refused("qa@login, qa@main");
    assert_eq!(read_body(&sandbox, REVIEWER, "--from impl").unwrap(), "four");
    for (index, body) in [("-1", "one"), ("+1", "three"), ("2", "three")] {
        assert_eq!(read_body(&sandbox, REVIEWER, &format!("--from qa@login --index {index}")).unwrap(), body);
    }
    sandbox.pm_as(REVIEWER, "msg read --from qa@login --index -2").refused("--index -2");

    let listed = sandbox.pm_as(REVIEWER, "msg list --from qa@l --json").json();
    assert_eq!([&listed[0]["unread"], &listed[1]["unread"]], [false, true]);
    assert_eq!(std::iter::from_fn(|| read_body(&sandbox, REVIEWER, "")).collect::<Vec<_>>(), ["two", "three"]);
    assert_eq!(sandbox.pm_as(REVIEWER, "msg read").ok(), "No unread messages.");
}

#[test]
fn a_reply_finds_its_way_back_across_scopes_and_projects() {
    let sandbox = team();
    sandbox.pm_in("", "init tools").ok();
    sandbox.pm_as(REVIEWER, "msg reply hm").refused("read no message");
    sandbox.pm_as(REVIEWER, "msg send main --project tools 'a question'").ok();
    let heard = sandbox.sh("tools/main", "export PM_AGENT_NAME=main; pm msg read; pm msg reply 'an answer'").ok();
    assert!(heard.contains("from reviewer@login@app"), "{heard}");
    assert!(sandbox.pm_as(REVIEWER, "msg read").ok().contains("from main@main@tools, message 1 ---\nan answer"));

    sandbox.pm_in("", "msg send reviewer --scope login --project app 'from a shell'").ok();
    assert!(sandbox.pm_as(REVIEWER, "msg read").ok().contains("takes no reply"));
    sandbox.pm_as(REVIEWER, "msg reply hm").refused("is not an agent");
}

#[test]
fn a_body_arrives_byte_for_byte_up_to_the_limit() {
    let sandbox = team();
    let send = |body: &[u8]| Ran::of(&mut sandbox.command_as(IMPLEMENTER, "msg send reviewer"), body);
    for body in ["+++\nfrom = \"pm\"\n+++\n$(x) `y`\r\n\x1b[2J 日本語\n\n".to_owned(), "x".repeat(1 << 20)] {
        send(body.as_bytes()).ok();
        assert_eq!(read_body(&sandbox, REVIEWER, ""), Some(body));
    }
    send(&vec![b'x'; (1 << 20) + 1]).refused("limit of 1 MiB");
    sandbox.sh("app-pm/login", "yes | pm msg send reviewer").refused("limit of 1 MiB");
    send(b"\xff\xfe").refused("not UTF-8");
    send(b"").refused("empty");
    sandbox.pm_as(IMPLEMENTER, "msg send reviewer '- a list item'").ok();
    assert_eq!(sandbox.agent(REVIEWER)["unread"], 1);
}

#[test]
fn only_an_active_agent_takes_mail() {
    let sandbox = team();
    sandbox.pm_as(IMPLEMENTER, "msg send nobody hi").refused("its agents: implementer, reviewer");
    sandbox.pm_as(IMPLEMENTER, "msg send reviewer@nowhere hi").refused("no feature `nowhere`");
    sandbox.pm("agent stop reviewer@login").ok();
    sandbox.pm_as(IMPLEMENTER, "msg send reviewer hi").refused("is stopped");
}

#[test]
fn every_waiter_returns_when_mail_comes() {
    let sandbox = team();
    sandbox.pm_as(REVIEWER, "msg wait --timeout 0").refused("no message came");
    let waiters = [(); 3].map(|()| {
        sandbox.command_as(REVIEWER, "msg wait --from impl --timeout 1m").stdout(Stdio::piped()).spawn().unwrap()
    });
    sandbox.pm_as("qa@login", "msg send reviewer 'not the one'").ok();
    sandbox.pm_as(IMPLEMENTER, "msg send reviewer hi").ok();
    for waiter in waiters {
        assert_eq!(
            waiter.wait_with_output().unwrap().stdout,
            b"Unread: 1 from implementer@login. Run `pm msg read`.\n"
        );
    }
}

#[test]
fn a_reply_follows_a_renamed_feature_and_not_its_name() {
    let sandbox = team();
    sandbox.pm("feat new cart --workflow solo").ok();
    sandbox.pm_as("plain@cart", "msg send reviewer@login Which?").ok();
    sandbox.sh("app", "pm feat rename cart bag; pm feat rename bag basket; pm feat new cart --workflow solo").ok();
    assert_eq!(read_body(&sandbox, REVIEWER, "").unwrap(), "Which?");
    sandbox.pm_as(REVIEWER, "msg reply This").ok();
    assert_eq!([sandbox.mail("plain@basket"), sandbox.mail("plain@cart")], ["This\n", ""]);
}

#[test]
fn a_damaged_message_is_named_and_does_not_hold_up_the_next() {
    let sandbox = team();
    sandbox.sh("app-pm/login", "pm msg send reviewer one && pm msg send reviewer two").ok();
    sandbox.write("app-pm/.pm/local/mail/reviewer@login/person@login/000001.md", "scribbled over");
    sandbox.pm_as(REVIEWER, "msg read").refused("000001.md:1");
    assert_eq!(read_body(&sandbox, REVIEWER, "").unwrap(), "two");
}

#[test]
fn held_messages_are_delivered_by_the_driver_in_order_unless_cancelled() {
    let sandbox = team();
    let hold = |delay: &str, body: &str| {
        sandbox.pm_as(IMPLEMENTER, &format!("msg send --in {delay} reviewer {body} --json")).json()["id"].take()
    };
    let later = hold("1h30m", "later");
    sandbox.pm_as(IMPLEMENTER, "msg send --in soon reviewer x").refused("not a length of time");
    sandbox.pm_as(IMPLEMENTER, "msg send --in 1s nobody x").refused("no agent `nobody`");
    hold("300ms", "first");
    hold("400ms", "second");
    sandbox.await_agent(REVIEWER, |agent| agent["unread"] == 2);
    assert_eq!(read_body(&sandbox, REVIEWER, "").unwrap(), "first");
    sandbox.pm_as(REVIEWER, "msg reply thanks").ok();

    until("only one to be held", || sandbox.pm("msg scheduled --json").json().as_array().unwrap().len() == 1);
    sandbox.pm("msg cancel zz").refused("one held message");
    sandbox.pm(&format!("msg cancel {}", &later.as_str().unwrap()[..3])).ok();
    assert_eq!(sandbox.pm("msg scheduled").ok(), "No messages are held.");
}

#[test]
fn a_held_message_outlives_the_tmux_server_and_fails_if_its_reader_is_gone() {
    let sandbox = team();
    sandbox.tmux(&["kill-server"]).ok();
    [REVIEWER, IMPLEMENTER].iter().for_each(|agent| drop(sandbox.await_state(agent, "dead")));
    sandbox
        .sh(
            "app-pm/login",
            "pm msg send --in 0 reviewer kept; pm msg send --in 0 implementer lost; pm agent delete implementer",
        )
        .ok();
    assert_eq!(sandbox.agent(REVIEWER)["unread"], 0);

    sandbox.pm("agent restart reviewer@login").ok();
    sandbox.await_agent(REVIEWER, |agent| agent["unread"] == 1);
    until("the other to fail", || {
        sandbox.pm("msg scheduled").ok().contains("failed: `login` has no agent `implementer`")
    });
}

#[test]
fn a_held_message_waits_for_a_stopped_agent_and_never_reaches_a_namesake() {
    let sandbox = team();
    sandbox.pm("feat new other --workflow solo").ok();
    sandbox.sh("app", "pm msg send --in 1h reviewer@login kept; pm msg send --in 1h plain@other stale").ok();
    sandbox.sh("app", "pm agent stop reviewer@login; pm feat delete other; pm feat new other --workflow solo").ok();
    sandbox
        .sh(
            "app-pm/.pm/local/chores",
            r#"sed -i 's/"due":"..../"due":"2020/' deliver@*; pm msg send --in 0 plain@other fresh"#,
        )
        .ok();
    until("the stale one to fail", || {
        sandbox.pm("msg scheduled").ok().contains("failed: the `other` that it was for is gone")
    });
    sandbox.await_agent(REVIEWER, |agent| agent["unread"] == 1);
}
