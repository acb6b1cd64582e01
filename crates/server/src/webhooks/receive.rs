//! Takes one delivery: finds its receiver, checks it, and queues the work that it calls for.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::Serialize;
use towpath_engine::{Task, Work};
use towpath_model::WebhookSender;

use super::proof::Proof;
use super::receiver::Receiver;
use super::scope::Scope;
use super::{generic, payload, senders};
use crate::app::App;
use crate::problem::Problem;

/// What a webhook has set going, each as `project/name`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Queued {
    /// Warehouses that look for new versions.
    refreshed: Vec<String>,
    /// Pipelines that look for new and ended previews.
    surveyed: Vec<String>,
    /// Stages whose unfinished promotion is taken up.
    resumed: Vec<String>,
}

/// Refuses what the address and the headers are enough to refuse.
pub(super) async fn admit(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let path = request.uri().path();
    let address = path.strip_prefix("/webhooks").unwrap_or(path);
    let address = address.trim_start_matches('/').to_owned();
    let find = move |app: &App| Ok(app.webhooks.current(&app.reconciler).1.receiver(&address));
    let receiver = (app.blocking(find).await?)
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no receiver has this address"))?;

    let response = match Proof::of(&receiver, request.headers()) {
        Ok(proof) => {
            request
                .extensions_mut()
                .insert((Arc::clone(&receiver), proof));
            next.run(request).await
        }
        Err(problem) => problem.into_response(),
    };
    if let Some(Problem { message: error, .. }) = response.extensions().get() {
        let (project, receiver) = (receiver.project.as_deref(), &receiver.declared.name);
        tracing::warn!(project, receiver, error, "refused a webhook");
    }
    Ok(response)
}

pub(super) async fn receive(
    State(app): State<App>,
    Extension((receiver, proof)): Extension<(Arc<Receiver>, Proof)>,
    request: Parts,
    body: Bytes,
) -> Result<Json<Queued>, Problem> {
    app.blocking(move |app| {
        proof.check(&request.headers, &body)?;
        let queued = deliver(app, &receiver, &request, &body)?;
        tracing::info!(
            project = receiver.project,
            receiver = receiver.declared.name,
            refreshed = queued.refreshed.len(),
            surveyed = queued.surveyed.len(),
            resumed = queued.resumed.len(),
            "took a webhook"
        );
        Ok(Json(queued))
    })
    .await
}

fn deliver(
    app: &App,
    receiver: &Receiver,
    request: &Parts,
    body: &[u8],
) -> Result<Queued, Problem> {
    let payload = payload::read(&request.headers, body)?;
    let (engine, directory) = app.webhooks.current(&app.reconciler);
    let mut scope = Scope::of(receiver, &engine, &directory, &app.webhooks);
    let ended = match &receiver.declared.sender {
        WebhookSender::Generic(it) => generic::act(&it.actions, request, payload, &mut scope),
        sender => {
            let events = senders::events(sender, &request.headers, &payload)?;
            events.iter().try_for_each(|event| scope.hear(event))
        }
    };
    // What could be told is done, even if the rest could not.
    let queued = Queued::of(&scope.work);
    app.hasten(scope.work)?;
    ended.map(|()| queued)
}

impl Queued {
    fn of(work: &BTreeSet<Work>) -> Self {
        let names = |task| {
            let chosen = work.iter().filter(|it| it.task == task);
            (chosen.map(|it| format!("{}/{}", it.project, it.name))).collect()
        };
        Self {
            refreshed: names(Task::Refresh),
            surveyed: names(Task::Survey),
            resumed: names(Task::Resume),
        }
    }
}
