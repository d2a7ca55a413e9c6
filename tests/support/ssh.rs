//! A real sshd on loopback that leads into a sandbox, with throwaway keys and a connection that can be cut.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use super::Sandbox;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Line {
    #[default]
    Up,
    Cut,
    /// Connections are taken and never answered.
    Silent,
    Closed,
}

#[derive(Default)]
struct State {
    line: Line,
    connections: Vec<(TcpStream, Option<Child>)>,
}

pub struct Sshd {
    state: Arc<Mutex<State>>,
    port: u16,
    thread: Option<JoinHandle<()>>,
}

impl Sshd {
    /// Makes `ssh HOST` in `near` a login to `far`. If `far` has a program `~/door`, the session's command is given to that.
    pub fn between(near: &Sandbox, host: &str, far: &Sandbox) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, [here, there]) =
            (listener.local_addr().unwrap().port(), [near, far].map(|side| side.home.display()));
        near.sh("", "ssh-keygen -qt ed25519 -N '' -f key").ok();
        far.sh("", "ssh-keygen -qt ed25519 -N '' -f host-key").ok();
        near.write("known-hosts", &format!("[127.0.0.1]:{port} {}", far.read("host-key.pub")));
        near.write(
            "ssh-config",
            &format!(
                "Host {host}\nHostName 127.0.0.1\nPort {port}\nHost *\nIdentityFile {here}/key\nIdentitiesOnly yes\n\
                 IdentityAgent none\nUserKnownHostsFile {here}/known-hosts\nGlobalKnownHostsFile /dev/null\nKexAlgorithms curve25519-sha256\n"
            ),
        );
        // ssh and sshd take the home directory from the system's list of users, not from the environment.
        let ssh = which::which("ssh").unwrap();
        near.write("../bin/ssh", &format!("#!/bin/sh\nexec {} -F {here}/ssh-config \"$@\"\n", ssh.display()));
        let variables: Vec<_> = far.env.iter().map(|(name, value)| format!("{name}={value}")).collect();
        far.write(
            "login",
            &format!(
                "#!/bin/sh\ncd {there}; [ ! -x door ] || set -- ./door\nexec env -i {} \"$@\" sh -c \"$SSH_ORIGINAL_COMMAND\"\n",
                shell_words::join(variables)
            ),
        );
        far.write(
            "sshd-config",
            &format!(
                "HostKey {there}/host-key\nAuthorizedKeysFile {here}/key.pub\nAuthenticationMethods publickey\nStrictModes no\n\
                 PermitUserRC no\nDisableForwarding yes\nSetEnv HOME={there} ZDOTDIR={there}\nForceCommand {there}/login\n"
            ),
        );
        let (state, config) = (Arc::<Mutex<State>>::default(), far.path("sshd-config"));
        let (shared, log) = (state.clone(), far.path("sshd-log"));
        let thread = std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (mut state, end) =
                    (shared.lock().unwrap(), || Stdio::from(OwnedFd::from(stream.try_clone().unwrap())));
                let mut sshd = Command::new("/usr/sbin/sshd");
                sshd.env_clear().arg("-i").arg("-f").arg(&config).arg("-E").arg(&log).stdin(end()).stdout(end());
                match state.line {
                    Line::Up => state.connections.push((stream, Some(sshd.spawn().unwrap()))),
                    Line::Silent => state.connections.push((stream, None)),
                    Line::Cut => {}
                    Line::Closed => return,
                }
            }
        });
        Self { state, port, thread: Some(thread) }
    }

    /// Also ends the connections that there are.
    pub fn set(&self, line: Line) {
        let mut state = self.state.lock().unwrap();
        state.line = line;
        for (stream, sshd) in state.connections.drain(..) {
            let _ = (stream.shutdown(Shutdown::Both), sshd.map(|mut sshd| sshd.wait()));
        }
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.set(Line::Closed);
        let _ = (TcpStream::connect(("127.0.0.1", self.port)), self.thread.take().map(JoinHandle::join));
    }
}
