//! A release location on loopback, which can also answer as a broken server does.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use flate2::Compression;
use flate2::write::GzEncoder;
use pm::model::release;
use sha2::{Digest, Sha256};

pub struct Shelf {
    pub url: String,
    /// Each file's whole response, so that its header can lie.
    responses: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    requests: Arc<Mutex<Vec<String>>>,
    index: String,
}

impl Shelf {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (responses, requests, index) = Default::default();
        let shelf = Self { url: format!("http://{}/pm", listener.local_addr().unwrap()), responses, requests, index };
        let (responses, requests) = (shelf.responses.clone(), shelf.requests.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let Some(file) = head.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix("/pm/")) else {
                    continue;
                };
                requests.lock().unwrap().push(file.into());
                let missing = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".to_vec();
                let _ = stream.write_all(responses.lock().unwrap().get(file).unwrap_or(&missing));
            }
        });
        shelf
    }

    /// Adds a release for this machine, and returns its archive's name.
    pub fn publish(&mut self, version: &str, program: impl AsRef<[u8]>) -> String {
        let file = format!("pm-{version}-{}.tar.gz", release::platform());
        self.list(&file, &archive(&[("pm", program.as_ref())]));
        file
    }

    /// Serves a file, with its checksum in the index.
    pub fn list(&mut self, file: &str, content: &[u8]) {
        self.index += &format!("{}  {file}\n", hex::encode(Sha256::digest(content)));
        self.serve(release::INDEX, self.index.len(), self.index.as_bytes());
        self.serve(file, content.len(), content);
    }

    pub fn serve(&self, file: &str, claimed_length: usize, content: &[u8]) {
        self.respond(file, &format!("200 OK\r\nContent-Length: {claimed_length}"), content);
    }

    pub fn respond(&self, file: &str, head: &str, content: &[u8]) {
        let response = [format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").as_bytes(), content].concat();
        self.responses.lock().unwrap().insert(file.into(), response);
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

pub fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::none()));
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o755);
        tar.append_data(&mut header, name, *content).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}
