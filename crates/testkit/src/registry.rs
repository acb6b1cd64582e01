//! Real OCI registries, and the writes that fill them.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{chart, client, stand_in, tls, tools};

const USER: &str = "puller";
const PASSWORD: &str = "registry-pa55word";
const PASSWORD_BCRYPT: &str = "$2b$04$49fAYit24VDVkTAXGG92nek2/KzkWHOmPrcA125Hnu3m2gkeiRf5K";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    Plain,
    /// Signed by [`Registry::ca_file`] for `127.0.0.1`, `localhost` and `registry.test`.
    /// Needs the program `openssl`.
    Tls,
}

pub struct Registry {
    address: SocketAddr,
    transport: Transport,
    login: Option<(&'static str, &'static str)>,
    pub(crate) server: Option<Server>,
}

impl Registry {
    /// Open to all; pages tags without a `Link` header. Needs the program `crane`.
    pub fn crane() -> Self {
        let (_, address) = server::listen();
        let mut crane = tools::command("crane");
        crane.args(["registry", "serve", "--address", &address.to_string()]);
        let directory = TempDir::with_prefix("crane-").unwrap();
        let server = Server::start(&crane, directory, || server::is_answering(address));
        Self {
            address,
            transport: Transport::Plain,
            login: None,
            server: Some(server),
        }
    }

    /// Wants basic authentication; ignores paging. Needs the program `docker-registry`.
    pub fn distribution(transport: Transport) -> Self {
        let directory = TempDir::with_prefix("registry-").unwrap();
        let path = directory.path();
        let mut http = json!({});
        if transport == Transport::Tls {
            tls::issue(path);
            http["tls"] = json!({"certificate": "server.pem", "key": "server.key"});
        }
        let (_, address) = server::listen();
        http["addr"] = json!(address);
        let config = json!({
            "version": "0.1",
            "http": http,
            "auth": {"htpasswd": {"realm": "test", "path": "htpasswd"}},
            "storage": {
                "filesystem": {"rootdirectory": path.join("data")},
                "delete": {"enabled": true},
            },
        });
        fs::write(path.join("config.yml"), format!("{config:#}")).unwrap();
        fs::write(path.join("htpasswd"), format!("{USER}:{PASSWORD_BCRYPT}\n")).unwrap();

        let mut registry = tools::command("docker-registry");
        registry.args(["serve", "config.yml"]);
        let server = Server::start(&registry, directory, || server::is_answering(address));
        Self {
            address,
            transport,
            login: Some((USER, PASSWORD)),
            server: Some(server),
        }
    }

    /// A registry that is part of another server.
    pub(crate) fn hosted(address: SocketAddr, user: &'static str, password: &'static str) -> Self {
        Self {
            address,
            transport: Transport::Plain,
            login: Some((user, password)),
            server: None,
        }
    }

    /// `127.0.0.1:PORT`
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    pub fn user(&self) -> &'static str {
        self.login.expect("this registry has no users").0
    }

    pub fn password(&self) -> &'static str {
        self.login.expect("this registry has no users").1
    }

    pub fn ca_file(&self) -> PathBuf {
        assert!(self.transport == Transport::Tls);
        self.server.as_ref().unwrap().directory().join("ca.pem")
    }

    /// Pushes a new chart as `{path}/{name}`, and returns its archive. Needs the program `helm`.
    pub fn push_chart(&self, path: &str, name: &str, version: &str) -> Vec<u8> {
        let directory = TempDir::new().unwrap();
        let archive = chart::package(directory.path(), name, version);
        let mut helm = chart::helm(directory.path());
        helm.arg("push").arg(&archive);
        helm.arg(format!("oci://{}/{path}", self.address));
        match self.transport {
            Transport::Plain => helm.arg("--plain-http"),
            Transport::Tls => helm.arg("--ca-file").arg(self.ca_file()),
        };
        if let Some((user, password)) = self.login {
            helm.args(["--username", user, "--password", password]);
        }
        tools::run(&mut helm);
        fs::read(archive).unwrap()
    }

    /// Gives the manifest that `reference` names further tags.
    pub fn tag(&self, repository: &str, reference: &str, tags: &[impl AsRef<str>]) {
        let accept = crate::image::MANIFEST_TYPES.join(",");
        let get = self.request(Method::GET, &manifest_path(repository, reference));
        let manifest = client::succeed(get.header("accept", accept));
        let manifest = serde_json::from_str(&manifest.text().unwrap()).unwrap();
        for tag in tags {
            self.push_manifest(repository, Some(tag.as_ref()), &manifest);
        }
    }

    /// The digest and content of a manifest, if there is one.
    pub fn manifest_of(&self, repository: &str, reference: &str) -> Option<(String, Value)> {
        let get = self.request(Method::GET, &manifest_path(repository, reference));
        let accept = crate::image::MANIFEST_TYPES.join(",");
        let reply = get.header("accept", accept).send().unwrap();
        let bytes = reply.error_for_status().ok()?.bytes().unwrap();
        Some((digest(&bytes), serde_json::from_slice(&bytes).unwrap()))
    }

    /// Has `crane` read all of an image and check it against its digests.
    pub fn assert_whole(&self, repository: &str, tag: &str) {
        let (home, host) = (TempDir::new().unwrap(), self.host());
        let crane = |args: &[&str]| {
            tools::run(
                tools::command("crane")
                    .env("DOCKER_CONFIG", home.path())
                    .args(args),
            )
        };
        if let Some((user, password)) = self.login {
            crane(&["auth", "login", &host, "-u", user, "-p", password]);
        }
        let (image, to) = (
            format!("{host}/{repository}:{tag}"),
            home.path().join("copy"),
        );
        crane(&[
            "pull",
            "--insecure",
            "--format=oci",
            &image,
            to.to_str().unwrap(),
        ]);
    }

    /// Deletes a tag or a digest. `docker-registry` takes only digests.
    pub fn delete(&self, repository: &str, reference: &str) {
        client::succeed(self.request(Method::DELETE, &manifest_path(repository, reference)));
    }

    /// Answers as this registry does, for a [`StandIn`](crate::StandIn) in front of it.
    pub fn relay(&self, request: &stand_in::Request) -> stand_in::Response {
        // The stand-in leaves out the body of a HEAD, but takes its length from it.
        let method = request.method.replace("HEAD", "GET").parse().unwrap();
        let mut relayed = self
            .request(method, &request.target)
            .body(request.body.clone());
        for name in ["accept", "content-type"] {
            if let Some(value) = request.header(name) {
                relayed = relayed.header(name, value);
            }
        }
        let reply = relayed.send().unwrap();
        let mut response = stand_in::Response::new(reply.status().as_u16());
        for name in ["content-type", "docker-content-digest", "link", "location"] {
            if let Some(value) = reply.headers().get(name) {
                response = response.header(name, value.to_str().unwrap());
            }
        }
        response.body(reply.bytes().unwrap())
    }

    /// Returns the blob's descriptor.
    pub(crate) fn push_blob(&self, repository: &str, media_type: &str, blob: &[u8]) -> Value {
        let descriptor = describe(media_type, blob);
        let start = self.request(Method::POST, &format!("/v2/{repository}/blobs/uploads/"));
        let started = client::succeed(start.body(""));
        let location = started.headers()["location"].to_str().unwrap();
        let mut url = started.url().join(location).unwrap();
        let digest = descriptor["digest"].as_str().unwrap();
        url.query_pairs_mut().append_pair("digest", digest);
        let put = self.request(
            Method::PUT,
            &format!("{}?{}", url.path(), url.query().unwrap()),
        );
        let put = put.header("content-type", "application/octet-stream");
        client::succeed(put.body(blob.to_vec()));
        descriptor
    }

    /// Returns the manifest's descriptor.
    pub(crate) fn push_manifest(
        &self,
        repository: &str,
        tag: Option<&str>,
        manifest: &Value,
    ) -> Value {
        let (media_type, body) = (
            manifest["mediaType"].as_str().unwrap(),
            manifest.to_string(),
        );
        let descriptor = describe(media_type, body.as_bytes());
        let reference = tag.or(descriptor["digest"].as_str()).unwrap();
        let put = self.request(Method::PUT, &manifest_path(repository, reference));
        client::succeed(put.header("content-type", media_type).body(body));
        descriptor
    }

    fn request(&self, method: Method, target: &str) -> RequestBuilder {
        let scheme = match self.transport {
            Transport::Plain => "http",
            Transport::Tls => "https",
        };
        let request = client::request(method, &format!("{scheme}://{}{target}", self.address));
        match self.login {
            Some((user, password)) => request.basic_auth(user, Some(password)),
            None => request,
        }
    }
}

fn manifest_path(repository: &str, reference: &str) -> String {
    format!("/v2/{repository}/manifests/{reference}")
}

pub(crate) fn digest(content: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(content)))
}

fn describe(media_type: &str, content: &[u8]) -> Value {
    json!({"mediaType": media_type, "digest": digest(content), "size": content.len()})
}
