//! Requests to one API server.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request};
use kube::client::Body;
use kube::{Client, Config};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use towpath_net::{Guard, Privilege, mask_url_passwords, one_line};

use crate::discovery::Served;
use crate::error::root_cause;
use crate::shallow::Shallow;
use crate::{Error, Login, kubeconfig, pin};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// For a request and its reply, with the retries that a busy server asks for.
const TIMEOUT: Duration = Duration::from_secs(60);

/// The clusters that have been connected to. Clones share them.
#[derive(Clone, Default)]
pub struct Clusters {
    known: Arc<Mutex<HashMap<Login, Cluster>>>,
    guard: Guard,
    /// A login of the operator's, and the user that it impersonates.
    stand_in: Option<(Login, String)>,
}

impl Clusters {
    pub fn guarded(guard: Guard) -> Self {
        Self {
            guard,
            ..Self::default()
        }
    }

    /// Where the guard refuses the operator's own login, the default cluster is `home`, with only
    /// the rights of this service account.
    pub fn or_as_account(self, home: Login, namespace: &str, account: &str) -> Self {
        let user = format!("system:serviceaccount:{namespace}:{account}");
        let stand_in = Some((home, user)).filter(|_| !self.guard.allows(Privilege::OwnCredentials));
        Self { stand_in, ..self }
    }

    fn config(&self, login: &Login) -> Result<Config, Error> {
        let Some((home, user)) = (self.stand_in.as_ref()).filter(|_| *login == Login::default())
        else {
            return login.config(&self.guard);
        };
        let mut config = home.config(&Guard::default())?;
        config.auth_info.impersonate = Some(user.clone());
        config.auth_info.impersonate_groups = None;
        if let Some(namespace) = user.split(':').nth(2) {
            namespace.clone_into(&mut config.default_namespace);
        }
        Ok(config)
    }

    /// The first time, this checks that the server answers and accepts the credentials.
    pub fn connect(&self, login: &Login) -> Result<Cluster, Error> {
        let known = || self.known.lock();
        // Looked up each time, since a server may move.
        let ways = self.ways_to(login)?;
        if let Some(cluster) = known().get(login).filter(|it| ways.contains(&it.0.way)) {
            return Ok(cluster.clone());
        }
        let mut failure = Error::Kubeconfig("its `server` has no address".to_owned());
        for way in ways {
            let cluster = Cluster::new(self.config(login)?, way)?;
            match cluster.kind("v1", "Namespace") {
                Ok(_) => {
                    known().insert(login.clone(), cluster.clone());
                    return Ok(cluster);
                }
                Err(error @ Error::Unreachable { .. }) => failure = error,
                Err(error) => return Err(error),
            }
        }
        Err(failure)
    }

    /// The user's own kubeconfig may lead anywhere.
    fn ways_to(&self, login: &Login) -> Result<Vec<Way>, Error> {
        let checked = match login.kubeconfig.is_some() && !self.guard.allows_any_address() {
            true => pin::locate(&self.guard, &login.config(&self.guard)?)?,
            false => None,
        };
        Ok(checked.map_or(vec![Way::ByName], |it| {
            it.into_iter().map(Way::Pinned).collect()
        }))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    ByName,
    Pinned(SocketAddr),
}

/// Clones share their connections.
#[derive(Clone)]
pub struct Cluster(Arc<Connection>);

struct Connection {
    client: Client,
    runtime: Runtime,
    server: String,
    way: Way,
    served: Served,
}

pub(crate) struct Call<'a> {
    /// What it does, to follow "cannot".
    pub(crate) action: String,
    pub(crate) method: Method,
    pub(crate) path: String,
    /// With its content type.
    pub(crate) body: Option<(&'static str, &'a Value)>,
}

impl Call<'_> {
    pub(crate) fn get(action: String, path: String) -> Self {
        Self {
            action,
            method: Method::GET,
            path,
            body: None,
        }
    }
}

impl Cluster {
    fn new(mut config: Config, way: Way) -> Result<Self, Error> {
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        let server = mask_url_passwords(config.cluster_url.to_string().trim_end_matches('/'));
        if let Way::Pinned(address) = way {
            pin::pin(&mut config, address)?;
        }
        // A thread of its own notices when the server closes an idle connection.
        let mut builder = Builder::new_multi_thread();
        let runtime = (builder.worker_threads(1).enable_all().build())
            .map_err(|error| unreachable(&server, error.to_string()))?;
        towpath_net::choose_tls_provider();
        let client = runtime.block_on(async { Client::try_from(config) });
        let client = client.map_err(|error| match error {
            kube::Error::Auth(error) => kubeconfig::no_credentials(error),
            error => Error::Kubeconfig(root_cause(&error)),
        })?;
        Ok(Self(Arc::new(Connection {
            client,
            runtime,
            server,
            way,
            served: Served::default(),
        })))
    }

    /// Its address.
    pub fn server(&self) -> &str {
        &self.0.server
    }

    /// That of the kubeconfig's context, or of the pod.
    pub fn default_namespace(&self) -> &str {
        self.0.client.default_namespace()
    }

    pub(crate) fn served(&self) -> &Served {
        &self.0.served
    }

    pub(crate) fn client(&self) -> &Client {
        &self.0.client
    }

    pub(crate) fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.0.runtime.block_on(future)
    }

    pub(crate) fn json(&self, call: Call<'_>) -> Result<Value, Error> {
        self.parse(&self.send(call)?)
    }

    pub(crate) fn parse(&self, reply: &[u8]) -> Result<Value, Error> {
        Shallow::parse(reply).map_err(|_| self.not_json())
    }

    pub(crate) fn not_json(&self) -> Error {
        unreachable(self.server(), "its reply is not JSON".to_owned())
    }

    /// None if the server has no such thing.
    pub(crate) fn json_if_found(&self, call: Call<'_>) -> Result<Option<Value>, Error> {
        match self.json(call) {
            Err(error) if error.status() == Some(404) => Ok(None),
            reply => reply.map(Some),
        }
    }

    pub(crate) fn send(&self, call: Call<'_>) -> Result<Vec<u8>, Error> {
        self.send_accepting(call, None)
    }

    pub(crate) fn send_accepting(
        &self,
        call: Call<'_>,
        accept: Option<&str>,
    ) -> Result<Vec<u8>, Error> {
        let (server, action) = (self.server(), call.action);
        let mut request = (Request::builder().method(call.method).uri(call.path))
            .header("user-agent", concat!("towpath/", env!("CARGO_PKG_VERSION")));
        if let Some(accept) = accept {
            request = request.header("accept", accept);
        }
        let request = match call.body {
            Some((content_type, body)) => (request.header("content-type", content_type))
                .body(Body::from(yaml_safe_json(body).into_bytes())),
            None => request.body(Body::empty()),
        };
        let request = request.map_err(|it| Error::Invalid(format!("cannot {action}: {it}")))?;
        let exchange = async {
            let (head, body) = self.0.client.send(request).await?.into_parts();
            Ok((head.status, body.collect_bytes().await?))
        };
        let reply = self.block_on(async { tokio::time::timeout(TIMEOUT, exchange).await });
        let (status, body) = match reply {
            Ok(reply) => reply.map_err(|error| self.failure(error))?,
            Err(_) => return Err(unreachable(server, "it did not answer in time".to_owned())),
        };
        if status.is_success() {
            return Ok(body.into());
        }
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        let message = (reply["message"].as_str()).map_or_else(|| status.to_string(), str::to_owned);
        Err(self.refusal(action, status.as_u16(), &message))
    }

    /// Where there was no answer.
    pub(crate) fn failure(&self, error: kube::Error) -> Error {
        match error {
            kube::Error::Auth(error) => kubeconfig::no_credentials(error),
            error => unreachable(self.server(), root_cause(&error)),
        }
    }

    pub(crate) fn refusal(&self, action: String, status: u16, message: &str) -> Error {
        match status {
            401 => Error::Unauthorized {
                server: self.server().to_owned(),
            },
            _ => Error::Refused {
                action,
                status,
                message: one_line(message),
            },
        }
    }
}

fn unreachable(server: &str, cause: String) -> Error {
    let server = server.to_owned();
    Error::Unreachable { server, cause }
}

/// The server reads what is applied as YAML, which forbids or folds some characters that JSON allows.
fn yaml_safe_json(value: &Value) -> String {
    let mut text = String::new();
    for character in value.to_string().chars() {
        match character {
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                text += &format!("\\u{:04x}", u32::from(character));
            }
            _ => text.push(character),
        }
    }
    text
}
