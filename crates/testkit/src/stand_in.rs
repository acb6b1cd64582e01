//! A scripted HTTP server that records what it is asked.
//!
//! A request is recorded before it is answered, and each connection carries one request.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::{fs, mem, thread};

use serde_json::Value;

use crate::server;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As sent: the path and query, or what a proxy is asked for.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter();
        let (_, value) = headers.find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value)
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    tunnel: Option<String>,
}

impl Response {
    pub fn new(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Vec::new(),
            tunnel: None,
        }
    }

    /// Answers a `CONNECT` as a proxy does, whatever it named, by joining the client to `host`.
    pub fn tunnel(host: &str) -> Self {
        Self {
            tunnel: Some(host.to_owned()),
            ..Self::new(200)
        }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    pub fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json")
            .body(body.to_string())
    }
}

struct State {
    script: Box<dyn Fn(&Request) -> Response + Send + Sync>,
    requests: Mutex<Vec<Request>>,
    stopped: AtomicBool,
}

pub struct StandIn {
    address: SocketAddr,
    state: Arc<State>,
}

impl StandIn {
    pub fn start(script: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let (listener, address) = server::listen();
        let state = Arc::new(State {
            script: Box::new(script),
            requests: Mutex::default(),
            stopped: AtomicBool::new(false),
        });
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if shared.stopped.load(Ordering::SeqCst) {
                    break;
                }
                let state = Arc::clone(&shared);
                // A client may hang up early.
                thread::spawn(move || serve(&stream, &state).ok());
            }
        });
        Self { address, state }
    }

    /// Gives `responses` in order, and then repeats the last.
    pub fn sequence(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses = Mutex::new(Vec::from_iter(responses));
        Self::start(move |_| match &mut *responses.lock().unwrap() {
            last if last.len() == 1 => last[0].clone(),
            responses => responses.remove(0),
        })
    }

    /// Serves the files under `directory`.
    pub fn files(directory: &Path) -> Self {
        let directory = directory.to_owned();
        Self::start(move |request| {
            let path = request.path().trim_start_matches('/');
            match fs::read(directory.join(path)) {
                Ok(file) if !path.contains("..") => Response::new(200).body(file),
                _ => Response::new(404),
            }
        })
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    /// `http://127.0.0.1:PORT`
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        mem::take(&mut self.state.requests.lock().unwrap())
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.state.stopped.store(true, Ordering::SeqCst);
        // Wakes the accepting thread.
        TcpStream::connect(self.address).ok();
    }
}

fn serve(mut stream: &TcpStream, state: &State) -> io::Result<()> {
    let Some(request) = read_request(stream)? else {
        return stream.write_all(b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\n");
    };
    state.requests.lock().unwrap().push(request.clone());
    let response = (state.script)(&request);
    if let Some(host) = &response.tunnel {
        return tunnel(stream, &TcpStream::connect(host)?);
    }

    let mut head = format!("HTTP/1.1 {} Scripted\r\n", response.status);
    for (name, value) in &response.headers {
        head += &format!("{name}: {value}\r\n");
    }
    let length = response.body.len();
    head += &format!("content-length: {length}\r\nconnection: close\r\n\r\n");
    stream.write_all(head.as_bytes())?;
    if request.method != "HEAD" {
        stream.write_all(&response.body)?;
    }
    Ok(())
}

/// `None` for bytes that are not HTTP, such as a TLS handshake.
fn read_request(mut stream: &TcpStream) -> io::Result<Option<Request>> {
    let mut received = Vec::new();
    loop {
        let mut chunk = [0; 16 * 1024];
        let count = stream.read(&mut chunk)?;
        received.extend(&chunk[..count]);
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut head = httparse::Request::new(&mut headers);
        let body_start = match head.parse(&received) {
            Ok(httparse::Status::Complete(length)) => length,
            Ok(httparse::Status::Partial) if count > 0 => continue,
            _ => return Ok(None),
        };
        let headers = head.headers.iter().map(|header| {
            let value = String::from_utf8_lossy(header.value);
            (header.name.to_owned(), value.into_owned())
        });
        let mut request = Request {
            method: head.method.unwrap().to_owned(),
            target: head.path.unwrap().to_owned(),
            headers: headers.collect(),
            body: received[body_start..].to_vec(),
        };
        let length = request.header("content-length").unwrap_or("0");
        let missing = length.parse::<u64>().unwrap() - request.body.len() as u64;
        stream.take(missing).read_to_end(&mut request.body)?;
        return Ok(Some(request));
    }
}

fn tunnel(mut client: &TcpStream, server: &TcpStream) -> io::Result<()> {
    client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n")?;
    thread::scope(|scope| {
        for (mut from, mut to) in [(client, server), (server, client)] {
            scope.spawn(move || {
                io::copy(&mut from, &mut to).ok();
                to.shutdown(Shutdown::Write).ok();
            });
        }
    });
    Ok(())
}
