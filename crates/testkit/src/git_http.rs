//! `git http-backend` on loopback, with switches for the faults that real servers have.
//!
//! It also answers requests in the form that a client sends to a proxy.

#![allow(clippy::unwrap_used)]

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::repo::hermetic_git;

pub struct GitHttp {
    address: SocketAddr,
    server: Arc<Server>,
}

struct Server {
    root: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    requests: usize,
    authorization: Option<String>,
    drop_after_push: bool,
    refuse_after_push: bool,
    refuse: bool,
    protocol_v0: bool,
    stopped: bool,
}

impl GitHttp {
    /// Serves every repository under `root`, to fetch and to push, until dropped.
    pub fn serve(root: impl AsRef<Path>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let server = Arc::new(Server {
            root: root.as_ref().to_owned(),
            state: Mutex::default(),
        });
        let accepting = Arc::clone(&server);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if accepting.state().stopped {
                    return;
                }
                let server = Arc::clone(&accepting);
                thread::spawn(move || server.converse(&stream));
            }
        });
        Self { address, server }
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    /// The URL of the repository in the folder `name`.
    pub fn url(&self, name: &str) -> String {
        format!("http://{}/{name}", self.address)
    }

    /// How many requests have arrived, refused ones included.
    pub fn requests(&self) -> usize {
        self.server.state().requests
    }

    pub fn require_basic_auth(&self, username: &str, password: &str) {
        let token = BASE64_STANDARD.encode(format!("{username}:{password}"));
        self.server.state().authorization = Some(format!("Basic {token}"));
    }

    /// While on, a push is carried out and its connection then closed without an answer.
    pub fn drop_after_push(&self, on: bool) {
        self.server.state().drop_after_push = on;
    }

    /// While on, every request gets a 503.
    pub fn refuse(&self, on: bool) {
        self.server.state().refuse = on;
    }

    /// The next push is carried out without an answer, and turns [`Self::refuse`] on.
    pub fn go_down_after_push(&self) {
        self.server.state().refuse_after_push = true;
    }

    /// While on, the server speaks only the old protocol, which refuses fetches by commit id.
    pub fn protocol_v0(&self, on: bool) {
        self.server.state().protocol_v0 = on;
    }
}

impl Drop for GitHttp {
    fn drop(&mut self) {
        self.server.state().stopped = true;
        // Wakes the accepting thread.
        TcpStream::connect(self.address).ok();
    }
}

impl Server {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn converse(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        loop {
            let request = Request::read(&mut reader)?;
            let mut state = self.state();
            state.requests += 1;
            let expected = state.authorization.as_deref();
            if state.refuse || state.stopped {
                stream.write_all(b"HTTP/1.1 503 Unavailable\r\nContent-Length: 0\r\n\r\n")?;
            } else if expected.is_some_and(|value| value != request.header("authorization")) {
                stream.write_all(
                    b"HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\
                      Content-Length: 0\r\n\r\n",
                )?;
            } else if request.is_push() && (state.drop_after_push || state.refuse_after_push) {
                state.refuse = std::mem::take(&mut state.refuse_after_push);
                drop(state);
                return self.backend(&request, &mut io::sink());
            } else {
                drop(state);
                self.backend(&request, &mut stream)?;
            }
        }
    }

    fn backend(&self, request: &Request, client: &mut impl Write) -> io::Result<()> {
        let (path, query) = request.path_and_query();
        let protocol = match self.state().protocol_v0 {
            true => "",
            false => request.header("git-protocol"),
        };
        let mut child = hermetic_git()
            .arg("http-backend")
            .env("GIT_PROJECT_ROOT", &self.root)
            .env("CONTENT_LENGTH", request.body.len().to_string())
            .envs([
                ("GIT_HTTP_EXPORT_ALL", "1"),
                // The backend takes pushes only from a named user.
                ("REMOTE_USER", "test"),
                ("REQUEST_METHOD", &request.method),
                ("PATH_INFO", path),
                ("QUERY_STRING", query),
                ("CONTENT_TYPE", request.header("content-type")),
                ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
                ("GIT_PROTOCOL", protocol),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let relayed = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(&request.body));
            relay(stdout, client)
        });
        child.wait()?;
        relayed
    }
}

/// Turns a CGI answer into a chunked HTTP one as it arrives.
fn relay(answer: ChildStdout, client: &mut impl Write) -> io::Result<()> {
    let mut answer = BufReader::with_capacity(1 << 16, answer);
    let mut headers = read_headers(&mut answer)?;
    headers.remove("content-length");
    let status = headers.remove("status").unwrap_or("200 OK".to_owned());
    let mut head = format!("HTTP/1.1 {status}\r\ntransfer-encoding: chunked\r\n");
    head.extend(
        headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n")),
    );
    client.write_all((head + "\r\n").as_bytes())?;
    loop {
        let chunk = answer.fill_buf()?;
        let length = chunk.len();
        client.write_all(&[format!("{length:x}\r\n").as_bytes(), chunk, b"\r\n"].concat())?;
        if length == 0 {
            return Ok(());
        }
        answer.consume(length);
    }
}

struct Request {
    method: String,
    target: String,
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

impl Request {
    fn read(reader: &mut impl BufRead) -> io::Result<Self> {
        let line = read_line(reader)?;
        let mut words = line.split(' ').map(str::to_owned);
        let mut request = Self {
            method: words.next().unwrap_or_default(),
            target: words.next().unwrap_or_default(),
            headers: read_headers(reader)?,
            body: Vec::new(),
        };
        if request.header("transfer-encoding") == "chunked" {
            loop {
                let length =
                    u64::from_str_radix(&read_line(reader)?, 16).map_err(io::Error::other)?;
                reader.take(length).read_to_end(&mut request.body)?;
                read_line(reader)?;
                if length == 0 {
                    break;
                }
            }
        } else if let Ok(length) = request.header("content-length").parse() {
            reader.take(length).read_to_end(&mut request.body)?;
        }
        Ok(request)
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    fn path_and_query(&self) -> (&str, &str) {
        let target = match self.target.strip_prefix("http://") {
            Some(rest) => rest.trim_start_matches(|letter| letter != '/'),
            None => &self.target,
        };
        target.split_once('?').unwrap_or((target, ""))
    }

    /// Before a large push, git sends an empty one to find out whether it needs credentials.
    fn is_push(&self) -> bool {
        self.target.ends_with("/git-receive-pack") && self.body != b"0000"
    }
}

fn read_headers(reader: &mut impl BufRead) -> io::Result<HashMap<String, String>> {
    let mut headers = HashMap::new();
    while let Some((name, value)) = read_line(reader)?.split_once(':') {
        headers.insert(name.to_ascii_lowercase(), value.trim().to_owned());
    }
    Ok(headers)
}

fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    match reader.read_line(&mut line)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(line.trim_end().to_owned()),
    }
}
