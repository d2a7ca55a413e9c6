//! The lines of large files, visited from any point in either direction without reading the rest.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use super::file;
use crate::model::{IoContext, Result};

const CHUNK_BYTES: usize = 64 << 10;

/// A file, and how many of its bytes count if not all do.
pub type Part = (PathBuf, Option<u64>);

/// Several files, read as one. A missing one is empty.
pub struct Lines(Vec<(File, u64)>);

impl Lines {
    pub fn open(parts: &[Part]) -> Result<Self> {
        parts
            .iter()
            .filter_map(|part| open(part).cannot_at("read", &part.0).transpose())
            .collect::<Result<_>>()
            .map(Self)
    }

    /// Visits the lines before `end`, last first, while `visit` wants more. True if some remain.
    pub fn backward(&self, end: u64, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<bool> {
        let (mut start, mut buffer) = (end.min(self.0.iter().map(|(_, length)| length).sum()), Vec::new());
        loop {
            while let Some(newline) = memchr::memrchr(b'\n', &buffer) {
                if !visit(start + newline as u64 + 1, &buffer[newline + 1..]) {
                    return Ok(true);
                }
                buffer.truncate(newline);
            }
            if start == 0 {
                visit(0, &buffer);
                return Ok(false);
            }
            // Doubling keeps one very long line from being copied over and over.
            let size = start.min(CHUNK_BYTES.max(buffer.len()) as u64);
            start -= size;
            let mut earlier = vec![0; size as usize];
            Joined { files: &self.0, position: start }.read_exact(&mut earlier)?;
            earlier.append(&mut buffer);
            buffer = earlier;
        }
    }

    /// Visits the lines from `position` on while `visit` wants more. True if some remain.
    pub fn forward(&self, mut position: u64, mut visit: impl FnMut(u64, &[u8]) -> bool) -> io::Result<bool> {
        let mut reader = BufReader::with_capacity(CHUNK_BYTES, Joined { files: &self.0, position });
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line)? > 0 {
            if !visit(position, &line) {
                return Ok(!reader.fill_buf()?.is_empty());
            }
            position += line.len() as u64;
            line.clear();
        }
        Ok(false)
    }
}

fn open((path, limit): &Part) -> io::Result<Option<(File, u64)>> {
    let Some(file) = file::unless_missing(File::open(path))? else { return Ok(None) };
    let length = file.metadata()?.len().min(limit.unwrap_or(u64::MAX));
    Ok(Some((file, length)))
}

/// A place in several files that are read as one.
struct Joined<'a> {
    files: &'a [(File, u64)],
    position: u64,
}

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut offset = self.position;
        for (file, length) in self.files {
            if offset < *length {
                let room = buffer.len().min((length - offset).try_into().unwrap_or(usize::MAX));
                return file.read_at(&mut buffer[..room], offset).inspect(|&read| self.position += read as u64);
            }
            offset -= length;
        }
        Ok(0)
    }
}
