use serde_json::json;

use crate::measure::{TRUE, median, run, run_true};
use crate::support::{PM, Sandbox};
use crate::table::{Table, Target};

/// 100 conversations of 1,000 replies each, one a minute.
pub fn commands(table: &mut Table) {
    let (sandbox, start) = (Sandbox::project(), jiff::Timestamp::now().as_second() - 100_000 * 60);
    let reply = |n: i64| {
        let message = json!({ "id": n.to_string(), "model": "m", "content": "x".repeat(900), "usage": { "input_tokens": 9, "output_tokens": 1 } });
        format!(
            "{}\n",
            json!({ "timestamp": jiff::Timestamp::from_second(start + n * 60).unwrap(), "message": message })
        )
    };
    let source = |n: i64| {
        sandbox.write(&format!("{n}.jsonl"), &(n * 1000..(n + 1) * 1000).map(reply).collect::<String>());
        let conversation = json!({ "id": n.to_string(), "transcript": sandbox.path(&format!("{n}.jsonl")) });
        let payer = json!({ "agent": "plain", "scope": { "id": n.to_string(), "name": format!("f{n}") } });
        format!("{}\n", json!({ "harness": "claude-code", "conversation": conversation, "payer": payer }))
    };
    sandbox.write("app-pm/.pm/local/cost/sources.jsonl", &(0..100).map(source).collect::<String>());
    let pm = |word: &str| run(sandbox.command("app", PM).arg(word));
    table.time(
        "The first `pm cost`, 100,000 replies in 100 MB",
        median(1, |_| pm("cost"), run_true),
        TRUE,
        Target::Millis(2000.0),
    );
    assert_eq!(sandbox.pm("cost --json").json()["total"]["tokens"], 1_000_000);
    for word in ["cost", "digest"] {
        table.time(&format!("`pm {word}` after that"), median(20, |_| pm(word), run_true), TRUE, Target::Millis(50.0));
    }
}
