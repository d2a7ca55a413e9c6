use crate::support::{LOGIN, Sandbox};

#[test]
fn a_loop_keeps_its_best_version_and_ends_by_its_rules() {
    let sandbox = Sandbox::with_commit();
    let record = |file: &str, text: &str, flags: &str| {
        sandbox.write(&format!("{LOGIN}/{file}"), text);
        sandbox.pm_in(LOGIN, &format!("round record {file} {flags}"))
    };
    let round = |text, flags| record("design.md", text, flags);
    assert!(round("the\r\nfirst", "--scores 9,9").ok().contains("continue: a review has at least 3 rounds"));
    round("second", "--scores 7").refused("its first round had 2 scores");
    round("second", "--scores 7,11").refused("11 is not a score");
    round("second", "--scores 7,8").ok();
    let last = round("third", "--scores 6,7").ok();
    assert!(last.contains("stop: regression") && last.contains("Round 1 was the best"), "{last}");
    assert_eq!(sandbox.pm_in(LOGIN, "round best --json").json()["text"], "the\r\nfirst");

    for flags in ["--scores 9 --target 9.9", "--scores 9", "--scores 9"] {
        assert!(!record("strict.md", "same", flags).ok().contains("passed"));
    }

    let round = |text, flags| record("plan.yaml", text, flags);
    assert!(round("anew", "--scores 5 --votes approve,revise").ok().contains("not all approve"));
    assert!(round("agreed", "--scores 4 --votes approve,approve").ok().contains("stop: approved"));
    assert_eq!(sandbox.pm_in(LOGIN, "round best").ok(), "agreed");
    sandbox.pm_in(LOGIN, "round record ../../.gitconfig --scores 5").refused("not in the worktree");
}
