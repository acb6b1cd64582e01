//! Which requests go into the audit log, and in what words. Queries and bodies never do.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use axum::Extension;
use axum::extract::{RawPathParams, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use jiff::Timestamp;
use tokio::sync::watch;

use super::{AuditEntry, AuditKind, append};
use crate::access::guard::named;
use crate::access::{Caller, Need, tokens};
use crate::app::App;
use crate::listen::Address;
use crate::problem::Problem;
use crate::routes::Terms;

const LONGEST_TEXT: usize = 600;

/// What a handler adds to its request's entry, as an extension of the response.
#[derive(Clone, Default)]
pub(crate) struct Remark {
    pub(crate) text: String,
    /// What it says to each project that it concerns, beside the one in the path.
    pub(crate) projects: BTreeMap<String, String>,
    pub(crate) is_sign_in: bool,
}

impl Remark {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

/// An extension of a response that leaves before its work has ended. The end gets an entry too.
#[derive(Clone)]
pub(crate) struct Sequel(pub(crate) watch::Receiver<Option<(StatusCode, Remark)>>);

/// The entry is written before the response leaves.
pub(crate) async fn record(
    State((app, terms)): State<(App, Terms)>,
    Extension(from): Extension<Address>,
    path: RawPathParams,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let method = request.method().clone();
    // An open route's path may be its secret, as a webhook's is.
    let action = match terms.need {
        Need::Nothing => format!("{method} {}", terms.path),
        _ => format!("{method} {}", request.uri().path()),
    };
    let project = named(&path, "project").map(str::to_owned);
    let is_safe = method.is_safe();
    let hold = app.traffic.hold();
    let handled = async move {
        let (response, _hold) = (next.run(request).await, hold);
        let Some(kind) = kind_of(&method, &response) else {
            return response;
        };
        let mut entry = entry(kind, &action, from, &response);
        if kind == AuditKind::Refusal {
            let omitted = &app.access.omitted_refusals;
            if !app.access.limits.may_record_refusal(from) {
                omitted.fetch_add(1, Ordering::Relaxed);
                return response;
            }
            entry.omitted = Some(omitted.swap(0, Ordering::Relaxed)).filter(|it| *it > 0);
        }
        let remark = response.extensions().get::<Remark>();
        let others = remark.map(|it| it.projects.clone()).unwrap_or_default();
        write(&app, entry.clone(), project.clone(), others).await;
        if let Some(sequel) = response.extensions().get::<Sequel>() {
            tokio::spawn(write_end(app, entry, project, sequel.clone()));
        }
        response
    };
    match is_safe {
        true => Ok(handled.await),
        // A change goes on when its caller hangs up, and so must its recording.
        false => tokio::spawn(handled).await.map_err(Problem::internal),
    }
}

fn kind_of(method: &Method, response: &Response) -> Option<AuditKind> {
    let (status, extensions) = (response.status(), response.extensions());
    Some(match status.as_u16() {
        401 | 403 | 429 => AuditKind::Refusal,
        _ if extensions.get::<Remark>().is_some_and(|it| it.is_sign_in) => AuditKind::SignIn,
        _ if method.is_safe() => return None,
        _ if extensions.get::<Caller>().is_some() => AuditKind::Change,
        _ if status.is_success() => AuditKind::Delivery,
        _ => AuditKind::Refusal,
    })
}

fn entry(kind: AuditKind, action: &str, from: Address, response: &Response) -> AuditEntry {
    let (status, extensions) = (response.status().as_u16(), response.extensions());
    let caller = extensions.get::<Caller>();
    // Other complaints may quote the body.
    let complaint =
        (extensions.get::<Problem>()).filter(|_| matches!(status, 401 | 403 | 413 | 429));
    let remark = extensions
        .get::<Remark>()
        .map(|it| &it.text)
        .filter(|it| !it.is_empty());
    AuditEntry {
        time: Timestamp::now(),
        kind,
        actor: caller.map(Caller::actor),
        token: caller.map(|it| it.token.id().to_owned()),
        from: Some(from.0.to_string()),
        action: cleaned(action),
        status: Some(status),
        detail: remark
            .or(complaint.map(|it| &it.message))
            .map(|it| cleaned(it)),
        omitted: None,
    }
}

async fn write_end(app: App, entry: AuditEntry, project: Option<String>, mut sequel: Sequel) {
    let _hold = app.traffic.hold();
    let end = sequel
        .0
        .wait_for(Option::is_some)
        .await
        .map(|it| it.clone());
    if let Ok(Some((status, remark))) = end {
        let entry = AuditEntry {
            time: Timestamp::now(),
            status: Some(status.as_u16()),
            detail: Some(cleaned(&remark.text)).filter(|it| !it.is_empty()),
            ..entry
        };
        write(&app, entry, project, remark.projects).await;
    }
}

async fn write(
    app: &App,
    entry: AuditEntry,
    project: Option<String>,
    mut projects: BTreeMap<String, String>,
) {
    let AuditEntry {
        kind,
        actor,
        from,
        action,
        status,
        detail,
        ..
    } = &entry;
    tracing::info!(
        kind = kind.name(),
        actor,
        from,
        action,
        status,
        detail,
        "audit"
    );
    projects.extend(project.map(|it| (it, detail.clone().unwrap_or_default())));
    // Or strangers could start a journal for any name.
    let engine = app.reconciler.engine();
    projects.retain(|name, _| engine.manifests().projects.contains_key(name));
    let written = app.blocking(move |app| {
        // Taking turns is cheaper than losing races.
        let _turn = app.access.audit_turn.lock();
        Ok(append(app.store(), &entry, &projects)?)
    });
    // What is done is done, so the caller gets their answer. A failure is in the server's log.
    written.await.ok();
}

/// Projects' secrets are not masked, or a project could hide its deeds by making their words secret.
fn cleaned(text: &str) -> String {
    let text = without_tokens(text);
    (text.chars().filter(|c| !c.is_control()).take(LONGEST_TEXT)).collect()
}

/// Someone may give a token where its id belongs.
fn without_tokens(text: &str) -> String {
    let pieces = text
        .split(tokens::PREFIX)
        .enumerate()
        .map(|(index, piece)| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_hexdigit());
            match index > 0 && piece.len() - rest.len() >= 32 {
                true => format!("***{rest}"),
                false => piece.to_owned(),
            }
        });
    Vec::from_iter(pieces).join(tokens::PREFIX)
}
