//! Work that may outlast a request, or a proxy's patience.
//!
//! It goes on whether or not anyone follows it. It has a thread only while it runs, and its record
//! is in memory: whatever matters for longer is in the store. Where there are replicas, they learn
//! of it through [`relay`].

mod lanes;
mod record;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::IntoResponse;
use ring::rand::{SystemRandom, generate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{sleep, timeout};

pub(crate) use self::lanes::{Lane, Operations};
pub(super) use self::record::Record;
use super::call::{Call, Reply, reply};
use super::relay;
use super::wire::masked;
use crate::access::{Remark, Sequel};
use crate::executor::Executor;
use crate::kubernetes::report_on_request;
use crate::problem::Problem;

/// Well within the idle timeouts of proxies and load balancers.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
/// So that a talkative step does not cost a request for each line.
const GATHERING: Duration = Duration::from_millis(100);
/// Between two looks at an operation that runs elsewhere.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const COLLECTION: Duration = Duration::from_secs(2);
pub(super) const KEPT_FOR: Duration = Duration::from_mins(10);

/// Replies with the result, or with 202 and the operation if the caller prefers or it takes long.
pub(super) async fn begin<T: Serialize + Send + 'static>(
    call: Call,
    lane: Lane,
    work: impl FnOnce(Executor) -> Result<T, Problem> + Send + 'static,
) -> Reply {
    call.app.reconciler.engine().within(&call.project)?;
    let id = generate::<[u8; 16]>(&SystemRandom::new()).map_err(Problem::internal)?;
    let record = Arc::new(Record {
        id: hex::encode(id.expose()),
        owner: owner(&call),
        journal: watch::Sender::default(),
    });
    let leaves = call.app.operations.admit(&call.project, lane, &record)?;
    let (app, project) = (call.app.clone(), call.project.clone());
    let (prefers_async, own) = (call.prefers_async, Arc::clone(&record));
    let hold = call.app.traffic.hold();
    let (ended, sequel) = watch::channel(None);
    tokio::spawn(async move {
        let outcome = perform(&call, leaves, Arc::clone(&own), work).await;
        ended.send_replace(Some(match &outcome {
            Ok(result) => (StatusCode::OK, remark(result)),
            Err(problem) => (problem.status, Remark::default()),
        }));
        own.journal.send_modify(|it| it.outcome = Some(outcome));
        // A server that is stopping stays for the outcome to be fetched.
        let mut journal = own.journal.subscribe();
        drop(timeout(COLLECTION, journal.wait_for(|it| it.is_collected)).await);
        let id = own.id.clone();
        drop((own, journal, hold));
        sleep(KEPT_FOR).await;
        call.app.operations.forget(&call.project, lane, &id);
    });

    if !prefers_async {
        record.wait_until(LONGEST_SILENCE, |_| false).await;
        let outcome = record.journal.borrow().outcome.clone();
        if let Some(outcome) = outcome {
            record.mark_collected();
            let result = outcome?;
            return Ok((Extension(remark(&result)), reply(&result)?).into_response());
        }
    }
    if app.is_on_kubernetes() {
        relay::share(&app, &project, &record).await?;
    }
    let location = format!("/api/v1/projects/{project}/operations/{}", record.id);
    let (headers, body) = ([(LOCATION, location)], reply(&record.report(0))?);
    Ok((
        StatusCode::ACCEPTED,
        headers,
        Extension(Sequel(sequel)),
        body,
    )
        .into_response())
}

/// For the audit log: which promotion or Freight it was, and how it ended.
fn remark(result: &Value) -> Remark {
    let facts = ["/name", "/freight/alias", "/phase"].map(|it| result.pointer(it)?.as_str());
    Remark::new(Vec::from_iter(facts.into_iter().flatten()).join(" "))
}

fn owner(call: &Call) -> [String; 2] {
    [&call.caller.person.name, &call.caller.person.email].map(String::clone)
}

async fn perform<T: Serialize + Send + 'static>(
    call: &Call,
    leaves: [Arc<Semaphore>; 2],
    record: Arc<Record>,
    work: impl FnOnce(Executor) -> Result<T, Problem> + Send + 'static,
) -> Result<Value, Problem> {
    let leave = lanes::acquire(leaves);
    let leave: Option<[OwnedSemaphorePermit; 2]> = tokio::select! {
        biased;
        () = call.app.feed.closed() => None,
        leave = leave => leave,
    };
    let stopping = "the server is stopping, and has not begun this";
    let _leave = leave.ok_or_else(|| Problem::new(StatusCode::SERVICE_UNAVAILABLE, stopping))?;

    let result = call.change_at_once(move |executor| {
        work(executor.for_operation(&record.id).telling(record.scribe()))
    });
    masked(&result.await?).map_err(Problem::internal)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Resumption {
    /// The `next` of the last reply. With it, the reply waits up to 20 seconds for news.
    after: Option<usize>,
}

pub(super) async fn follow(
    call: Call,
    Path((_, id)): Path<(String, String)>,
    Query(Resumption { after }): Query<Resumption>,
) -> Reply {
    let record = call.app.operations.find(&call.project, &id);
    let Some(record) = record.filter(|it| it.owner == owner(&call)) else {
        return follow_elsewhere(&call, &id, after).await;
    };
    if let Some(after) = after {
        record.wait_for_news(LONGEST_SILENCE, after).await;
        record.wait_until(GATHERING, |_| false).await;
    }
    let operation = record.report(after.unwrap_or_default());
    if !operation.is_running() {
        record.mark_collected();
    }
    reply(&operation)
}

/// One that a controller or another replica runs.
async fn follow_elsewhere(call: &Call, id: &str, after: Option<usize>) -> Reply {
    let missing = |why| Problem::new(StatusCode::NOT_FOUND, why);
    if !call.app.is_on_kubernetes() {
        return Err(missing(
            "you have no such operation; none is kept for long, or across a restart",
        ));
    }
    let asked = Instant::now();
    loop {
        let (project, owner, id) = (call.project.clone(), owner(call), id.to_owned());
        let caller = call.caller.clone();
        let found =
            call.app.blocking(
                move |app| match report_on_request(app, &caller, &project, &id)? {
                    None => relay::read(app, &project, &owner, &id),
                    found => Ok(found),
                },
            );
        let operation = (found.await?)
            .ok_or_else(|| missing("you have no such operation; none is kept for long"))?;
        let has_news = after.is_none_or(|it| operation.next > it) || !operation.is_running();
        let pause = (asked.elapsed() / 4).clamp(GATHERING, LONGEST_PAUSE);
        if has_news
            || asked.elapsed() > LONGEST_SILENCE
            || timeout(pause, call.app.feed.closed()).await.is_ok()
        {
            return reply(&operation.since(after.unwrap_or_default()));
        }
    }
}
