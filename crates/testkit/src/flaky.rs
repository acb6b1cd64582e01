//! Stands in front of any HTTP server on loopback, and makes it seem to fail.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;

use crate::server;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Open connections are cut wherever they are, and new ones are closed unanswered.
    Down,
    /// No byte passes either way. They go on when it ends.
    Stall,
    /// Open connections are cut, and each request gets this status.
    Status(u16),
}

pub struct Flaky {
    address: SocketAddr,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    has_changed: Condvar,
}

#[derive(Default)]
struct State {
    fault: Option<Fault>,
    /// By number, the clients' ends.
    open: HashMap<usize, TcpStream>,
    is_stopped: bool,
}

impl Flaky {
    /// `host` is the real server's, as `127.0.0.1:PORT`.
    pub fn before(host: &str) -> Self {
        let (listener, address) = server::listen();
        let (shared, real) = (Arc::<Shared>::default(), host.parse().unwrap());
        let accepting = Arc::clone(&shared);
        thread::spawn(move || {
            for (number, client) in listener.incoming().flatten().enumerate() {
                if accepting.state().is_stopped {
                    return;
                }
                let shared = Arc::clone(&accepting);
                thread::spawn(move || {
                    shared.serve(number, &client, real).ok();
                    shared.state().open.remove(&number);
                });
            }
        });
        Self { address, shared }
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    /// Lasts until the next is set.
    pub fn set(&self, fault: Option<Fault>) {
        self.shared.state().fault = fault;
        if fault.is_some_and(|it| it != Fault::Stall) {
            self.cut();
        }
        self.shared.has_changed.notify_all();
    }

    /// Ends the connections that are open.
    pub fn cut(&self) {
        (self.shared.state().open.values()).for_each(|it| _ = it.shutdown(Shutdown::Both));
    }
}

impl Drop for Flaky {
    fn drop(&mut self) {
        self.set(Some(Fault::Down));
        self.shared.state().is_stopped = true;
        // Wakes the accepting thread.
        TcpStream::connect(self.address).ok();
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn serve(&self, number: usize, client: &TcpStream, real: SocketAddr) -> io::Result<()> {
        let mut state = self.state();
        let fault = state.fault;
        state.open.insert(number, client.try_clone()?);
        drop(state);
        match fault {
            Some(Fault::Down) => Ok(()),
            Some(Fault::Status(status)) => refuse(client, status),
            Some(Fault::Stall) | None => {
                let server = &TcpStream::connect(real)?;
                thread::scope(|scope| {
                    scope.spawn(|| self.pass_on(client, server));
                    self.pass_on(server, client);
                });
                Ok(())
            }
        }
    }

    fn pass_on(&self, mut from: &TcpStream, mut to: &TcpStream) {
        let mut chunk = [0; 16 << 10];
        to.set_nodelay(true).ok();
        while let Ok(length @ 1..) = from.read(&mut chunk) {
            let is_stalled = |it: &mut State| it.fault == Some(Fault::Stall);
            drop(self.has_changed.wait_while(self.state(), is_stalled));
            if to.write_all(&chunk[..length]).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Both).ok();
    }
}

fn refuse(mut client: &TcpStream, status: u16) -> io::Result<()> {
    let mut head = BufReader::new(client).lines();
    while !head.next().transpose()?.unwrap_or_default().is_empty() {}
    let rest = "retry-after: 1\r\ncontent-length: 0\r\nconnection: close";
    write!(client, "HTTP/1.1 {status} Failing\r\n{rest}\r\n\r\n")
}
