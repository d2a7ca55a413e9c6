//! The repository through which state syncs. git never touches the files themselves: it is given
//! texts and asked for texts, so no hook, filter, signature or conflict marker comes into it.

use std::io::{BufRead, Read};
use std::path::PathBuf;
use std::process::Stdio;

use super::quiet::{FETCH, NO_HOOKS, PUSH};
use super::{Git, fields, head_ref};
use crate::model::sync::{Files, changed_paths};
use crate::model::{IoContext, Result};
use crate::sys::process;

const REMOTE: &str = "origin";
/// Named outright, so that git never goes up to a repository around it.
const HERE: &str = "--git-dir=.";
const MAX_FILE_BYTES: usize = 64 << 20;

pub struct StateRepository {
    git: Git,
    /// A name of pm's own, so that a remote which holds something else as well comes to no harm.
    branch: &'static str,
}

impl StateRepository {
    pub fn at(git_dir: PathBuf, branch: &'static str) -> Self {
        Self { git: Git::at(git_dir), branch }
    }

    pub fn exists(&self) -> bool {
        self.git.dir.join("HEAD").is_file()
    }

    pub fn create(&self) -> Result<()> {
        let dir = &self.git.dir;
        std::fs::create_dir_all(dir).cannot_at("create", dir)?;
        match dir.parent().filter(|_| dir.ends_with(".git")) {
            _ if self.exists() => Ok(()),
            Some(files) => Git::at(files).init(),
            None => self.git.run([&NO_HOOKS[..], &["init", "--quiet", "--bare"]].concat()).map(drop),
        }
    }

    pub fn url(&self) -> Result<Option<String>> {
        if self.exists() { self.ask(&["config", "--local", &format!("remote.{REMOTE}.url")]) } else { Ok(None) }
    }

    pub fn set_url(&self, url: Option<&str>) -> Result<()> {
        self.run(&["update-ref", "-d", &self.fetched_ref()])?;
        let key = format!("remote.{REMOTE}.url");
        match url {
            Some(url) => self.run(&["config", "--local", "--", &key, url]).map(drop),
            None if self.url()?.is_some() => self.run(&["config", "--local", "--unset-all", &key]).map(drop),
            None => Ok(()),
        }
    }

    /// The remote's latest commit, or none if it has no state.
    pub fn fetch(&self) -> Result<Option<String>> {
        // A pattern is no error when nothing matches it.
        self.reach(&FETCH, &format!("+{}*:{}*", head_ref(self.branch), self.fetched_ref()))?;
        self.fetched()
    }

    pub fn fetched(&self) -> Result<Option<String>> {
        self.ask(&["rev-parse", "--quiet", "--verify", &self.fetched_ref()])
    }

    /// The commit that the files were last merged with or saved as.
    pub fn own(&self) -> Result<Option<String>> {
        self.ask(&["rev-parse", "--quiet", "--verify", &head_ref(self.branch)])
    }

    pub fn set_own(&self, commit: &str) -> Result<()> {
        self.run(&["update-ref", &head_ref(self.branch), commit]).map(drop)
    }

    pub fn forget_own(&self) -> Result<()> {
        self.run(&["update-ref", "-d", &head_ref(self.branch)]).map(drop)
    }

    /// The last commit that both this machine and `commit` have.
    pub fn shared_with(&self, commit: &str) -> Result<Option<String>> {
        self.own()?.map_or(Ok(None), |own| self.ask(&["merge-base", &own, commit]))
    }

    /// The ordinary text files of a commit that are `wanted`, and the paths of all else in it.
    ///
    /// Hashing a text that is `at_hand` is quicker than having git unpack it.
    pub fn read(&self, commit: &str, wanted: impl Fn(&str) -> bool, at_hand: &Files) -> Result<(Files, Vec<String>)> {
        let listing = self.run(&["ls-tree", "-r", "-z", "--long", "--full-tree", commit])?;
        let (mut blobs, mut others, mut request) = (Vec::new(), Vec::new(), String::new());
        let mut files = Files::new();
        for (facts, path) in fields(&listing).filter_map(|entry| entry.split_once('\t')) {
            let facts: Vec<_> = facts.split_whitespace().collect();
            let size = facts.last().and_then(|size| size.parse().ok()).filter(|size| *size <= MAX_FILE_BYTES);
            match (&facts[..], size) {
                (["100644" | "100755", _, id, _], Some(size)) if wanted(path) => {
                    if let Some(text) = at_hand.get(path).filter(|text| text.len() == size && has_id(text, id)) {
                        files.insert(path.into(), text.clone());
                    } else {
                        request += &format!("{id}\n");
                        blobs.push((path.to_owned(), size));
                    }
                }
                _ => others.push(path.to_owned()),
            }
        }
        let printed = self.feed(&["cat-file", "--batch"], &request)?;
        let mut rest = &printed[..];
        for (path, size) in blobs {
            let mut bytes = vec![0; size];
            let mut next = || rest.skip_until(b'\n').and(rest.read_exact(&mut bytes)).and(rest.skip_until(b'\n'));
            next().cannot("read the state's history")?;
            match String::from_utf8(bytes) {
                Ok(text) => drop(files.insert(path, text)),
                Err(_) => others.push(path),
            }
        }
        Ok((files, others))
    }

    /// Makes this machine's next commit. What `parent` has besides `before` stays, as a newer pm may need it.
    pub fn commit(&self, parent: Option<&str>, before: &Files, after: &Files, message: &str) -> Result<()> {
        let nobody = |_| format!("pm <pm@localhost> {} +0000", jiff::Timestamp::now().as_second());
        let committer = self.run(&["var", "GIT_COMMITTER_IDENT"]).unwrap_or_else(nobody);
        let data = |text: &str| format!("data {}\n{text}\n", text.len());
        let mut stream = format!("commit {}\ncommitter {committer}\n{}", head_ref(self.branch), data(message));
        stream.extend(parent.map(|parent| format!("from {parent}\n")));
        stream.extend(changed_paths(before, after).into_iter().map(|path| match after.get(path) {
            Some(text) => format!("M 100644 inline {path}\n{}", data(text)),
            None => format!("D {path}\n"),
        }));
        self.feed(&["fast-import", "--quiet", "--force", "--done"], &(stream + "done\n")).map(drop)
    }

    /// Never with force: it fails if another machine has pushed meanwhile.
    pub fn push(&self) -> Result<()> {
        let own = head_ref(self.branch);
        self.reach(&PUSH, &format!("{own}:{own}"))?;
        self.run(&["update-ref", &self.fetched_ref(), &own]).map(drop)
    }

    fn fetched_ref(&self) -> String {
        format!("refs/remotes/{REMOTE}/{}", self.branch)
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        self.git.run(aimed(args))
    }

    fn ask(&self, args: &[&str]) -> Result<Option<String>> {
        self.git.ask(aimed(args))
    }

    fn reach(&self, verb: &[&str], refspec: &str) -> Result<()> {
        self.git.reach(aimed(&[verb, &[REMOTE, refspec]].concat())).map(drop)
    }

    fn feed(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let output = process::output_given(self.git.command(aimed(args)).stdout(Stdio::piped()), input);
        Ok(self.git.checked(output)?.stdout)
    }
}

fn has_id(text: &str, id: &str) -> bool {
    git2::Oid::hash_object(git2::ObjectType::Blob, text.as_bytes()).is_ok_and(|own| own.to_string() == id)
}

fn aimed<'a>(args: &[&'a str]) -> Vec<&'a str> {
    [&[HERE], &NO_HOOKS[..], args].concat()
}
