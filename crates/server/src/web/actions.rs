//! What the forms do. Each ends by sending the browser to a page that shows the outcome.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::oneshot;
use towpath_engine::{HistoryEntry, Progress, Request, RollbackRequest, Task, Whose, Work};
use towpath_model::Stage;
use towpath_model::decide::PlanFingerprint;

use super::pages::plan::{self, Intent};
use super::paths::Paths;
use super::visit::{Scene, Visit, missing};
use crate::access::Remark;
use crate::api::{Lane, check_pause_reason, check_reason};
use crate::executor::Executor;
use crate::problem::Problem;
use crate::wire::Code;

type StagePath = Path<(String, String)>;
type Done = Result<Redirect, Problem>;

/// The plan that was on the screen.
#[derive(Deserialize)]
pub(super) struct Confirmation {
    freight: String,
    plan: PlanFingerprint,
    #[serde(default)]
    force: bool,
    #[serde(default)]
    reason: String,
}

#[derive(Deserialize)]
pub(super) struct Approval {
    freight: String,
    #[serde(default)]
    skip_upstream: bool,
}

#[derive(Deserialize)]
pub(super) struct Pause {
    reason: String,
}

pub(super) async fn promote(
    visit: Visit,
    Path(path): StagePath,
    Form(form): Form<Confirmation>,
) -> Result<Response, Problem> {
    let intent = Intent::Promote(form.freight.clone());
    launch(visit, path, intent, move |scene, stage, executor| {
        executor.promote(&Request {
            expected_plan: Some(form.plan),
            ..scene.request(stage, &form.freight)?
        })
    })
    .await
}

pub(super) async fn roll_back(
    visit: Visit,
    Path(path): StagePath,
    Form(form): Form<Confirmation>,
) -> Result<Response, Problem> {
    check_reason(&form.reason)?;
    let request = RollbackRequest {
        stage: path.1.clone(),
        to: Some(form.freight),
        force: form.force,
        reason: form.reason,
        expected_plan: Some(form.plan),
        ..RollbackRequest::default()
    };
    let intent = Intent::RollBack(request.clone());
    launch(visit, path, intent, move |_, _, executor| {
        executor.rollback(&request)
    })
    .await
}

/// Answers as soon as the promotion runs, and leaves it running. A stale plan is shown anew.
async fn launch(
    visit: Visit,
    path: (String, String),
    intent: Intent,
    start: impl FnOnce(&Scene<'_>, &Stage, Executor) -> Result<HistoryEntry, Problem> + Send + 'static,
) -> Result<Response, Problem> {
    let (announce, announced) = oneshot::channel();
    let lane = intent.lane(&visit, &path.0)?;
    let ended = visit.at_length(lane, path, move |scene, stage| {
        Ok(
            match start(scene, stage, announcing(scene, stage, &intent, announce)) {
                Ok(promotion) => Ok(lead_to(&scene.paths, stage, &promotion.name)),
                Err(Problem {
                    code: Code::StalePlan,
                    message,
                    ..
                }) => {
                    // The page has its own words for what comes before the reason.
                    let reason = message.split_once(": ").map_or(&*message, |it| it.1);
                    let page = plan::show(scene, stage, &intent, Some(reason))?;
                    Ok((StatusCode::CONFLICT, page).into_response())
                }
                Err(problem) => Err(problem),
            },
        )
    });
    tokio::select! {
        ended = ended => ended?,
        Ok(response) = announced => Ok(response),
    }
}

/// The audit log names the promotion too.
fn lead_to(paths: &Paths, stage: &Stage, promotion: &str) -> Response {
    let redirect = Redirect::to(&paths.promotion(stage.name(), promotion));
    (Extension(Remark::new(promotion)), redirect).into_response()
}

/// Leads to the intended promotion once that has begun.
fn announcing(
    scene: &Scene<'_>,
    stage: &Stage,
    intent: &Intent,
    announce: oneshot::Sender<Response>,
) -> Executor {
    let (engine, stage, paths) = (scene.engine.clone(), stage.clone(), scene.paths.clone());
    let (wanted, announce) = (
        intent.freight().map(str::to_owned),
        Mutex::new(Some(announce)),
    );
    scene.executor().telling(move |progress| {
        // An earlier promotion, of other Freight, may be seen to its end first.
        if let Progress::Running { is_plan: false, .. } = progress
            && let Ok(Some(current)) = engine.state_of(&stage).map(|it| it.current_promotion)
            && wanted.as_ref() == Some(&current.freight)
            && let Some(announce) = announce.lock().take()
        {
            announce.send(lead_to(&paths, &stage, &current.name)).ok();
        }
    })
}

pub(super) async fn approve(
    visit: Visit,
    Path(path): StagePath,
    Form(form): Form<Approval>,
) -> Done {
    let may_skip = visit.need_admin(&path.0, "let Freight skip upstream Stages");
    let approve = move |scene: &Scene<'_>, stage: &Stage| {
        // Where no approvals are asked for, skipping is all that one can mean.
        if let (Err(refusal), true) = (may_skip, form.skip_upstream || stage.spec.approvals == 0) {
            return Ok(Err(refusal));
        }
        let request = scene.request(stage, &form.freight)?;
        let approved = scene.executor().approve(&request, form.skip_upstream);
        Ok(approved.map(|_| Redirect::to(&scene.paths.stage(stage.name()))))
    };
    visit.to_stage(path, approve).await?
}

pub(super) async fn withdraw(
    visit: Visit,
    Path(path): StagePath,
    Form(form): Form<Approval>,
) -> Done {
    act(visit, path, move |scene, stage| {
        scene
            .executor()
            .withdraw(&scene.request(stage, &form.freight)?, Whose::Own)
    })
    .await
}

pub(super) async fn pause(visit: Visit, Path(path): StagePath, Form(form): Form<Pause>) -> Done {
    check_pause_reason(&form.reason)?;
    act(visit, path, move |scene, stage| {
        scene.executor().pause(stage.name(), &form.reason)
    })
    .await
}

pub(super) async fn resume(visit: Visit, Path(path): StagePath) -> Done {
    act(visit, path, |scene, stage| {
        scene.executor().resume(stage.name())
    })
    .await
}

pub(super) async fn verify(visit: Visit, Path(path): StagePath) -> Done {
    act(visit, path, |scene, stage| {
        scene.executor().leave_to_verify(stage.name())
    })
    .await
}

pub(super) async fn abort_verification(visit: Visit, Path(path): StagePath) -> Done {
    act(visit, path, |scene, stage| {
        scene.executor().abort_verification(stage.name())
    })
    .await
}

pub(super) async fn abort(visit: Visit, Path(path): StagePath) -> Done {
    let abort = |scene: &Scene<'_>, stage: &Stage| {
        let aborted = scene.executor().abort(stage.name());
        Ok(aborted.map(|it| Redirect::to(&scene.paths.promotion(stage.name(), &it.name))))
    };
    visit.at_length(Lane::Rescue, path, abort).await?
}

pub(super) async fn refresh(visit: Visit, Path((project, name)): Path<(String, String)>) -> Done {
    let refresh = move |scene: &Scene<'_>| {
        (scene.project.warehouses.get(&name)).ok_or_else(|| missing("Warehouse", &name))?;
        let work = Work::new(scene.project.name(), Task::Refresh, &name);
        let asked = scene.visit.app.hasten([work]);
        Ok(asked.map(|()| Redirect::to(&scene.paths.warehouse(&name))))
    };
    visit.to_project(&project, refresh).await?
}

/// Nothing here runs steps, so it need not queue behind promotions.
async fn act<T>(
    visit: Visit,
    path: (String, String),
    operation: impl FnOnce(&Scene<'_>, &Stage) -> Result<T, Problem> + Send + 'static,
) -> Done {
    let then_return = |scene: &Scene<'_>, stage: &Stage| {
        Ok(operation(scene, stage).map(|_| Redirect::to(&scene.paths.stage(stage.name()))))
    };
    visit.at_length(Lane::Rescue, path, then_return).await?
}
