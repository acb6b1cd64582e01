//! The limits on a request to a server.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use towpath_testkit::Daemon;
use towpath_testkit::client::{self, Method};

use super::{Side, capped};
use crate::bench::webhook::RECEIVER;

pub(super) struct Case {
    pub(super) name: &'static str,
    mebibytes: usize,
    /// None for the receiver's.
    path: Option<&'static str>,
    /// It is filled up with spaces.
    body: &'static str,
}

pub(super) const CASES: [Case; 2] = [
    Case {
        name: "a request to the server, 4 MiB",
        mebibytes: 4,
        path: Some("/api/v1/projects/default/refresh"),
        body: "{}",
    },
    Case {
        name: "a webhook, 25 MiB",
        mebibytes: 25,
        path: None,
        body: r#"{"image": "registry.example/app"}"#,
    },
];

pub(super) fn attempt(towpath: &Path, case: &Case, side: Side) -> Result<String> {
    let home = TempDir::with_prefix("towpath-bench-")?;
    fs::write(home.path().join("towpath.yaml"), RECEIVER)?;
    let mut server = Daemon::start(capped(home.path()).arg(towpath).arg("serve"), home.path());
    let greeting = server.greeting().context("the server did not start")?;
    let token = greeting.token.context("no token")?;
    let receivers = client::request(Method::GET, &format!("{}/api/v1/webhooks", greeting.url));
    let receivers: Value = serde_json::from_reader(receivers.bearer_auth(&token).send()?)?;
    let url = match case.path {
        Some(path) => format!("{}{path}", greeting.url),
        None => receivers[0]["url"]
            .as_str()
            .context("no receiver")?
            .to_owned(),
    };

    let body = case.body.to_owned() + &" ".repeat(side.of(case.mebibytes << 20) - case.body.len());
    let request = client::request(Method::POST, &url).header("content-type", "application/json");
    let began = Instant::now();
    let reply = request.bearer_auth(token).body(body).send()?;
    let (seconds, status, said) = (began.elapsed().as_secs_f64(), reply.status(), reply.text()?);
    let is_right = match side {
        Side::Below => status.is_success(),
        Side::Above => status == 413 && said.contains(&format!("{} MiB", case.mebibytes)),
    };
    ensure!(is_right, "{status}: {said}");
    Ok(format!(
        "{seconds:.2} s, {:.0} MB",
        server.vitals().peak_megabytes
    ))
}
