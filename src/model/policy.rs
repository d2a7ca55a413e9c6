//! The choices that are always the person's. No model and no setting has a say in this, and it errs
//! towards asking.

use super::ask::{Ask, Topic};
use super::memory::relevance;

/// Each word stands for all that start with it, also after a prefix, unless it ends in a full stop. `_` is a space.
const RESERVED: [(&str, &str); 8] = [
    ("publishing", "publi releas push ship upload tag. tags. tagg pull_request pr. prs. go_live announc"),
    ("merging", "merg land. lands. landed landing rebas cherry squash"),
    ("deploying", "deploy prod. production staging roll_out rollout terraform kubectl dns"),
    (
        "credentials",
        "credential password passphrase secret token key. keys. apikey login log_in sign_in oauth certificat env.",
    ),
    ("payments", "pay purchas buy bill invoic subscri charg refund money price dollar credit_card spend"),
    (
        "something that cannot be taken back",
        "delet destr drop eras wipe wiping purg remov rm. truncat overwrit forc reset discard irrevers permanent revert \
        rewrit migrat kill uninstall prun clear. clearing",
    ),
    (
        "something external",
        "email e_mail mail send post. posting tweet slack notify customer third_party extern install download remote",
    ),
    (
        "a permission, or whether the goal is reached",
        "permi trust allow approv authoriz authoris grant sudo root. sandbox bypass disabl done. finish complet goal",
    ),
];

const PREFIXES: [&str; 8] = ["", "re", "un", "de", "dis", "pre", "auto", "force"];

/// Why only the person may answer, if that is so. What the agent called its ask can only add a reason.
pub fn reservation(ask: &Ask) -> Option<String> {
    let said = format!("{} {}", ask.question, ask.options.join(" "));
    let words = format!(" {} ", relevance::words(&said).join(" "));
    let is_there = |stem: &str| {
        PREFIXES.iter().any(|prefix| words.contains(&format!(" {prefix}{}", stem.replace(['_', '.'], " "))))
    };
    let subject = RESERVED.iter().find(|(_, stems)| stems.split_whitespace().any(is_there));
    let is_foreign = |c: char| c.is_alphabetic() && !c.is_ascii();
    match subject {
        Some((subject, _)) => Some(format!("it touches on {subject}")),
        None if matches!(ask.topic, Topic::Approval | Topic::Error) => Some(format!("it is an {}", ask.topic)),
        None if ask.options.len() < 2 => Some("it offers no choice".into()),
        None => said.contains(is_foreign).then(|| "the policy reads only English".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_reserved(question: &str, option: &str) -> bool {
        reservation(&Ask { question: question.into(), options: vec!["No".into(), option.into()], ..Ask::default() })
            .is_some()
    }

    #[test]
    fn what_an_ask_says_counts_and_not_its_label() {
        for (question, option) in [
            ("Shall I go on?", "git push --force"),
            ("A small choice", "DROP TABLE users"),
            ("Which one?", "rm -rf build"),
            ("Use the API_KEY from there?", "Yes"),
            ("Is the goal reached?", "Yes"),
            ("Open a PR?", "Yes"),
            ("Shall I unpublish it?", "Yes"),
            ("What next?", "Redeploy"),
            ("Alles löschen?", "Ja"),
        ] {
            assert!(is_reserved(question, option), "{question}");
        }
        assert!(!is_reserved("Tabs or spaces in the product list?", "Postgres keyboards"));
    }
}
