//! Tasks and decisions, made and read as a script would.

use serde_json::Value;

use super::Sandbox;

impl Sandbox {
    /// Runs a command that makes one record, and returns its id.
    #[track_caller]
    pub fn make(&self, line: &str) -> String {
        self.pm(&format!("{line} --json")).json()["id"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn task(&self, id: &str) -> Value {
        self.pm(&format!("task show {id} --json")).json()
    }

    #[track_caller]
    pub fn status_of(&self, id: &str) -> String {
        self.task(id)["status"].as_str().unwrap().into()
    }

    /// One field of each thing that a command lists.
    #[track_caller]
    pub fn each(&self, field: &str, line: &str) -> Vec<String> {
        let listed = self.pm(&format!("{line} --json")).json();
        listed.as_array().unwrap().iter().map(|one| one[field].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    pub fn titles(&self, line: &str) -> Vec<String> {
        self.each("title", line)
    }

    /// Three decisions, and enough later ones that a recap shows none of the three.
    pub fn decide_long_ago(&self) {
        let old = ["Session tokens are signed with EdDSA", "Invoices are rounded half to even", "Thumbnails are WebP"];
        for title in old.map(String::from).into_iter().chain((1..=5).map(|n| format!("Recent choice {n}"))) {
            self.make(&format!("decide '{title}' --reasoning 'It was measured'"));
        }
    }

    /// Every record's file, with its content.
    pub fn records(&self) -> String {
        self.sh("app-pm/.pm", "find . -name '*.toml' -not -path './local/*' -exec cksum {} + | sort").ok()
    }
}
