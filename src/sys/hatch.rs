//! Requests and answers through two FIFOs, for a caller in a sandbox that allows no socket and
//! perhaps no write to any file. A FIFO can be written even on a read-only mount.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use nix::libc;
use nix::sys::stat::Mode;
use serde::Serialize;
use serde::de::DeserializeOwned;

const REQUESTS: &str = "requests";
const ANSWERS: &str = "answers";
/// Room for the largest text that pm takes, with every byte escaped.
const MAX_LINE_BYTES: u64 = 8 << 20;

/// The way back to one caller.
pub struct Caller {
    id: String,
    answers: Arc<Mutex<File>>,
}

/// Gives each request that comes through `dir` to `serve`, on a thread of its own.
pub fn open<T: DeserializeOwned>(dir: &Path, serve: impl Fn(T, Caller) + Send + 'static) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    let fifo = |name| {
        let path = dir.join(name);
        let _ = fs::remove_file(&path);
        nix::unistd::mkfifo(&path, Mode::S_IRUSR | Mode::S_IWUSR)?;
        File::options().read(true).write(true).custom_flags(libc::O_NOFOLLOW).open(path)
    };
    let (mut requests, answers) = (BufReader::new(fifo(REQUESTS)?), Arc::new(Mutex::new(fifo(ANSWERS)?)));
    super::detach(move || {
        while let Ok((id, request)) = next(&mut requests) {
            serve(request, Caller { id, answers: answers.clone() });
        }
    });
    Ok(())
}

impl Caller {
    /// May block until a later caller drains what an earlier one left.
    pub fn answer(self, answer: &impl Serialize) -> io::Result<()> {
        put(&self.answers.lock().unwrap_or_else(PoisonError::into_inner), &self.id, answer)
    }
}

/// Fails at once if nobody serves `dir`, and as soon as whoever does is gone.
pub fn ask<T: DeserializeOwned>(dir: &Path, request: &impl Serialize) -> io::Result<T> {
    let turn = File::open(dir)?;
    turn.lock()?;
    let path = dir.join(REQUESTS);
    File::options().write(true).custom_flags(libc::O_NONBLOCK).open(&path)?;
    let (id, mut answers) = (super::unique_name(), BufReader::new(File::open(dir.join(ANSWERS))?));
    put(&File::options().write(true).open(path)?, &id, request)?;
    loop {
        // An answer for a caller that was killed is passed over.
        if let (answered, answer) = next(&mut answers)?
            && answered == id
        {
            return Ok(answer);
        }
    }
}

/// The newline in front ends whatever a killed writer left half written.
fn put(mut fifo: &File, id: &str, value: &impl Serialize) -> io::Result<()> {
    fifo.write_all(format!("\n{}\n", serde_json::to_string(&(id, value))?).as_bytes())
}

fn next<T: DeserializeOwned>(fifo: &mut BufReader<File>) -> io::Result<(String, T)> {
    loop {
        let mut line = Vec::new();
        if fifo.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if let Ok(parsed) = serde_json::from_slice(&line) {
            return Ok(parsed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn callers_at_once_each_get_their_own_answer_after_a_torn_request() {
        let dir = tempfile::tempdir().unwrap();
        assert!(ask::<String>(dir.path(), &"").is_err());
        open(dir.path(), |text: String, caller| crate::sys::detach(move || caller.answer(&text).unwrap())).unwrap();
        fs::write(dir.path().join(REQUESTS), "[\"torn\",\"hal").unwrap();
        let texts: Vec<_> = (0..8).map(|n| n.to_string().repeat(100_000)).collect();
        assert_eq!(crate::sys::in_parallel(&texts, |text| ask::<String>(dir.path(), text).unwrap()), texts);
    }
}
