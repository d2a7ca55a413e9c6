//! Keys after the prefix. pm knows its own by their notes, and never takes one that the user has bound.

use tmux_interface::{BindKey, ListKeys, TmuxCommand, UnbindKey};

use super::{Tmux, literal};
use crate::model::Result;

const TABLE: &str = "prefix";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    New,
    Existing,
    /// The user has it bound to something else, which stays.
    Taken,
}

impl Tmux {
    /// Makes `key` run `argv`, with the client's name and process id added. Once it does, no other key keeps that note.
    pub fn bind_program(&self, key: &str, note: &str, argv: &[String]) -> Result<Binding> {
        let script =
            format!("{} #{{q:client_name}} #{{client_pid}} >/dev/null 2>&1 || true", literal(&shell_words::join(argv)));
        let before = self.keys_noted(note)?;
        let binding = self.bind_unless_taken(key, note, &["run-shell", "-b", &script], None)?;
        for old in before.iter().filter(|old| *old != key && binding != Binding::Taken) {
            self.run([UnbindKey::new().key_table(TABLE).key(old).build()])?;
        }
        Ok(binding)
    }

    /// A key counts as free while it still runs `stock`, as tmux itself binds it.
    pub(super) fn bind_unless_taken(
        &self,
        key: &str,
        note: &str,
        words: &[&str],
        stock: Option<&str>,
    ) -> Result<Binding> {
        let binding = match self.run([ListKeys::new().key_table(TABLE).key(key).build()]) {
            Err(_) => Binding::New,
            Ok(_) if self.keys_noted(note)?.iter().any(|own| own == key) => Binding::Existing,
            Ok(line) if stock.is_some_and(|stock| line.ends_with(&format!(" {key} {stock}"))) => Binding::New,
            Ok(_) => return Ok(Binding::Taken),
        };
        let hint = "name a key as tmux does, such as g, C-g or F5, in tmux.next_key and dashboard.tmux_key";
        self.run([bind(key, note, words)]).map(|_| binding).map_err(|failure| failure.hint(hint))
    }

    pub(super) fn keys_noted(&self, note: &str) -> Result<Vec<String>> {
        let noted = self.query(ListKeys::new().with_notes().key_table(TABLE).build())?;
        Ok(noted.lines().filter_map(|line| Some(line.strip_suffix(note)?.trim().into())).collect())
    }
}

pub(super) fn bind<'a>(key: &'a str, note: &'a str, words: &[&'a str]) -> TmuxCommand<'a> {
    let mut bind = BindKey::new().note(note).key_table(TABLE).key(key).build();
    for word in words {
        bind.push_param(*word);
    }
    bind
}
