//! What the server tells of itself: the log and the metrics.

mod both;
mod deployments;
mod doubts;
mod family;
mod log;
mod metrics;
mod recorder;
mod requests;
mod series;

use axum::Extension;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

pub use self::log::{LogFormat, LogLevel, start_logging};
pub(crate) use self::recorder::Recorder;
pub(crate) use self::requests::observe_request;
use crate::access::{Caller, Need};
use crate::app::App;
use crate::problem::Problem;
use crate::routes::Route;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) fn routes() -> Vec<Route> {
    vec![
        Route::get("/metrics", Need::SignIn, scrape)
            .about("Prometheus metrics of the projects that the caller may view"),
    ]
}

async fn scrape(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<impl IntoResponse, Problem> {
    let text = app.blocking(move |app| {
        let metrics = &app.recorder.metrics;
        let (common, of_projects) = app.count_manifest_faults();
        if app.is_on_kubernetes() {
            app.recorder.count_faults_in_cluster(common + of_projects);
        } else {
            metrics.set_load(app.reconciler.load());
            metrics.set_faults((common, of_projects));
        }
        metrics.text_for(caller).map_err(Problem::internal)
    });
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text.await?))
}
