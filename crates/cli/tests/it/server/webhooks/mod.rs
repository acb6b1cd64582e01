//! Webhook receivers: their manifests, each sender's payloads, and real deliveries.

mod generic;
mod gitea;
mod manifests;
mod requests;
mod senders;

use ring::hmac;
use serde_json::{Value, json};
use towpath_testkit::client::{self, Method, RequestBuilder};

use super::support::Served;
use crate::support::{User, items, resource, secret};

const SECRET: &str = "a-long-webhook-secret";

/// The Secret `hook`, which has every sender's key.
fn hook_secret() -> String {
    let keys = json!({"secret": SECRET, "secret-token": SECRET, "auth-header": SECRET});
    secret("hook", "generic", &keys)
}

/// A ProjectConfig with a receiver named after each of `senders`, and their Secret.
fn receivers(senders: &[&str]) -> String {
    let receiver = |it| format!("{{name: {it}, {it}: {{secretRef: {{name: hook}}}}}}");
    with_receivers(&Vec::from_iter(senders.iter().map(receiver)).join(", "))
}

fn with_receivers(written: &str) -> String {
    let config = resource(
        "ProjectConfig",
        "default",
        &format!("{{webhookReceivers: [{written}]}}"),
    );
    format!("{config}\n---\n{}", hook_secret())
}

fn url_of(server: &Served<'_>, receiver: &str) -> String {
    let all = items(&server.get("/api/v1/webhooks"));
    let found = all.iter().find(|it| it["name"] == receiver).unwrap();
    found["url"].as_str().unwrap().to_owned()
}

fn signature(secret: &str, body: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes());
    hex::encode(hmac::sign(&key, body.as_bytes()))
}

/// A request as the sender that `url` names would make it, knowing `secret`.
fn signed(url: &str, secret: &str, event: &str, body: &str) -> RequestBuilder {
    let (request, digits) = (client::request(Method::POST, url), signature(secret, body));
    let hub = format!("sha256={digits}");
    let headers: &[_] = match url.rsplit('/').nth(1).unwrap() {
        "github" => &[("X-GitHub-Event", event), ("X-Hub-Signature-256", &hub)],
        "gitea" => &[("X-Gitea-Event", event), ("X-Hub-Signature-256", &hub)],
        "gitlab" => &[("X-Gitlab-Token", secret)],
        "bitbucket" => &[("X-Event-Key", event), ("X-Hub-Signature", &hub)],
        "harbor" => &[("Authorization", secret)],
        "artifactory" => &[("X-JFrog-Event-Auth", &digits)],
        _ => &[],
    };
    (headers
        .iter()
        .fold(request, |it, (name, value)| it.header(*name, *value)))
    .body(body.to_owned())
}

/// The status and the error, or else the work that is queued: the Warehouses to refresh, then
/// `survey:PIPELINE` and `resume:STAGE`.
fn outcome(request: RequestBuilder) -> String {
    let response = request.send().unwrap();
    let status = response.status().as_u16();
    let reply: Value = serde_json::from_str(&response.text().unwrap()).unwrap();
    if status != 200 {
        return format!("{status} {}", reply["error"].as_str().unwrap());
    }
    let mut all = Vec::new();
    for (key, mark) in [
        ("refreshed", ""),
        ("surveyed", "survey:"),
        ("resumed", "resume:"),
    ] {
        for name in items(&reply[key]) {
            all.push(format!(
                "{mark}{}",
                name.as_str().unwrap().trim_start_matches("default/")
            ));
        }
    }
    all.join(" ")
}

fn deliver(url: &str, event: &str, payload: &Value) -> String {
    outcome(signed(url, SECRET, event, &payload.to_string()))
}

fn github_push(repository: &str, reference: &str) -> Value {
    json!({"ref": reference, "repository": {"clone_url": repository, "default_branch": "main"}})
}

/// One that only a webhook refreshes, after the first time.
fn watching(name: &str, subscription: &str) -> String {
    resource(
        "Warehouse",
        name,
        &format!("{{interval: 24h, subscriptions: [{subscription}]}}"),
    )
}
