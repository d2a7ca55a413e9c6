//! Code as runs of text, each with the role that colours it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::sys;
use crate::tui::theme::Role;

/// Minified code takes long to parse and is no easier to read for it.
pub const MAX_LINE_BYTES: usize = 500;
/// A conversation is laid out again whenever it grows, so its blocks are kept, up to this much code.
const REMEMBERED_BYTES: usize = 256 << 10;
/// A compiled grammar takes megabytes, so they are dropped once no code has been new for this long.
const GRAMMARS_KEPT: Duration = Duration::from_secs(30);

/// The first that fits a scope wins.
const ROLES: [(&str, Role); 10] = [
    ("comment", Role::Muted),
    ("string", Role::Literal),
    ("constant", Role::Literal),
    ("keyword.operator", Role::Base),
    ("keyword", Role::Keyword),
    ("storage", Role::Keyword),
    ("entity.name", Role::Tool),
    ("support", Role::Tool),
    ("markup.inserted", Role::Added),
    ("markup.deleted", Role::Removed),
];

pub type Runs = Vec<Vec<(Role, String)>>;

/// With the time of their last use.
static GRAMMARS: Mutex<Option<(Arc<SyntaxSet>, Instant)>> = Mutex::new(None);
static REMEMBERED: LazyLock<Mutex<HashMap<String, Arc<Runs>>>> = LazyLock::new(Mutex::default);

/// The runs of each line. `language` is a name or an extension, and an unknown one leaves the code plain.
pub fn highlight(code: &str, language: &str) -> Arc<Runs> {
    let remembered = || REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner);
    let key = format!("{language}\n{code}");
    if let Some(known) = remembered().get(&key) {
        return known.clone();
    }
    let runs = Arc::new(parse(code, language).unwrap_or_else(|| plain(code)));
    let mut remembered = remembered();
    if remembered.keys().map(String::len).sum::<usize>() > REMEMBERED_BYTES {
        remembered.clear();
    }
    remembered.insert(key, runs.clone());
    runs
}

pub fn plain(code: &str) -> Runs {
    code.lines().map(|line| vec![(Role::Base, line.into())]).collect()
}

fn grammars() -> Arc<SyntaxSet> {
    let kept = || GRAMMARS.lock().unwrap_or_else(PoisonError::into_inner);
    let drop_when_unused = move || {
        while kept().take_if(|(_, used)| used.elapsed() >= GRAMMARS_KEPT).is_none() {
            std::thread::sleep(GRAMMARS_KEPT / 4);
        }
        sys::heap::trim();
    };
    let mut kept = kept();
    let (grammars, used) = kept.get_or_insert_with(|| {
        sys::detach(drop_when_unused);
        (Arc::new(two_face::syntax::extra_newlines()), Instant::now())
    });
    *used = Instant::now();
    grammars.clone()
}

fn parse(code: &str, language: &str) -> Option<Runs> {
    let language = match language {
        "" => return None,
        "jsx" | "mjs" => "js",
        "shell" | "console" => "sh",
        other => other,
    };
    let roles = ROLES.map(|(name, role)| Scope::new(name).map(|scope| (scope, role)));
    let role_of =
        |scope: &Scope| roles.iter().flatten().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, role)| *role);
    let grammars = grammars();
    let (mut state, mut stack) = (ParseState::new(grammars.find_syntax_by_token(language)?), ScopeStack::new());
    let runs_of = |line: &str| {
        let line = &format!("{line}\n");
        let steps = if line.len() > MAX_LINE_BYTES { Vec::new() } else { state.parse_line(line, &grammars).ok()? };
        let mut runs: Vec<(Role, String)> = Vec::new();
        for (text, step) in ScopeRegionIterator::new(&steps, line) {
            stack.apply(step).ok()?;
            let text = text.trim_end_matches('\n');
            let role = stack.as_slice().iter().rev().find_map(role_of).unwrap_or(Role::Base);
            match runs.last_mut() {
                _ if text.is_empty() => {}
                Some((last, run)) if *last == role => run.push_str(text),
                _ => runs.push((role, text.into())),
            }
        }
        Some(runs)
    };
    code.lines().map(runs_of).collect()
}
