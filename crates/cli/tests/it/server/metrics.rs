use serde_json::{Value, json};
use towpath_testkit::client::{self, Method};
use towpath_testkit::repo::Repo;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Prometheus, StandIn, tools};

use super::support::{Served, pipeline, release};
use crate::docs::Reader;
use crate::docs::replies::has_log_line;
use crate::notifications::Hook;
use crate::support::*;

impl Served<'_> {
    pub(crate) fn metrics_for(&self, token: &str) -> String {
        let request = self.anonymous(Method::GET, "/metrics").bearer_auth(token);
        request.send().unwrap().text().unwrap()
    }

    /// Of the series whose lines start so.
    pub(crate) fn sum_of(&self, start: &str) -> f64 {
        let metrics = self.metrics_for(&self.token);
        let lines = metrics.lines().filter(|it| it.starts_with(start));
        lines
            .map(|it| it.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }

    #[track_caller]
    pub(crate) fn counts(&self, start: &str, wanted: u32) {
        self.eventually(&format!("{start} {wanted}"), || {
            self.sum_of(start) == f64::from(wanted)
        });
    }
}

/// The first value that a query gives.
fn ask(prometheus: &Prometheus, query: &str) -> Option<f64> {
    let mut url = towpath_net::Url::parse(&format!("{}/api/v1/query", prometheus.url())).unwrap();
    url.query_pairs_mut().append_pair("query", query);
    let reply = client::request(Method::GET, url.as_str()).send().unwrap();
    let reply: Value = serde_json::from_str(&reply.text().unwrap()).unwrap();
    assert_eq!(reply["status"], "success", "{query}: {reply}");
    reply["data"]["result"][0]["value"][1]
        .as_str()?
        .parse()
        .ok()
}

/// A check that fails `v2.0.0`, and only that.
fn check() -> (StandIn, String) {
    let app = StandIn::start(|request| {
        Response::new(200).json(&json!({"ok": request.path() != "/v2.0.0"}))
    });
    let spec = format!(
        "{{args: [name: tag], metrics: [{{name: ok, successCondition: result.ok, provider: {{web: {{url: '{}/{{{{args.tag}}}}'}}}}}}]}}",
        app.url()
    );
    (app, resource("AnalysisTemplate", "smoke", &spec))
}

const VERIFY: &str = "verify: [{name: smoke, args: {tag: '${{ commitFrom().Tag }}'}}]";

#[test]
fn the_manuals_scrape_config_queries_and_log_lines() {
    if !tools::require(&["prometheus"]) {
        return;
    }
    let (source, deploy, (_app, check), hook) = (Repo::new(), deploy_repo(), check(), Hook::new());
    let stages =
        format!("[{{name: dev, autoPromote: true, autoRollback: true, {VERIFY}}}, {{name: prod}}]");
    let routes = hook
        .hearing("FreightVerificationSucceeded, FreightVerificationFailed, PromotionRolledBack");
    let operator = User::with(&[&pipeline(&source, &deploy, "1s", &stages), &check, &routes]);
    source.commit("start", &[("VERSION", "")]);
    let server = Served::start(&operator, "");
    let mut reader = Reader::of("docs/reference/metrics.md", &operator);
    operator.write("viewer-token", server.token_with(&["viewer:*"]));
    reader.relocate("/etc/prometheus/towpath-token", "viewer-token");
    reader.replace(
        "towpath.example:8420",
        server.url.trim_start_matches("http://"),
    );
    let prometheus = Prometheus::with(&reader.block("scrape_configs"));
    let reaches = |query: &str, wanted: f64| {
        server.eventually(&format!("{query} is {wanted}"), || {
            ask(&prometheus, query) == Some(wanted)
        });
    };
    reaches(
        r#"towpath_deployments_total{pipeline="app",stage="prod"}"#,
        0.0,
    );

    // An hour old.
    let mut commit = towpath_testkit::repo::hermetic_git();
    let time = format!("{} +0000", jiff::Timestamp::now().as_second() - 3600);
    commit
        .current_dir(source.work_path())
        .env("GIT_COMMITTER_DATE", time);
    tools::run(commit.args(["commit", "--allow-empty", "-m", "old"]));
    source.git(&["push", "origin", "HEAD:refs/tags/v1.0.0"]);
    reaches(r#"towpath_verifications_total{outcome="succeeded"}"#, 1.0);
    let lead_time = ask(&prometheus, r#"towpath_lead_time_seconds_sum{stage="dev"}"#).unwrap();
    assert!((3600.0..4500.0).contains(&lead_time), "{lead_time}");

    // A command on the server's state counts too.
    operator.ok("promote prod --freight v1.0.0");
    release(&source, "v2.0.0");
    reaches(r#"towpath_time_to_restore_seconds_count{stage="dev"}"#, 1.0);
    reaches(
        r#"towpath_notification_attempts_total{channel="hook",outcome="delivered"}"#,
        4.0,
    );
    for (query, wanted) in [
        (r#"towpath_deployments_total{stage="dev"}"#, 2.0),
        (r#"towpath_deployments_total{stage="prod"}"#, 1.0),
        ("sum(towpath_lead_time_seconds_count)", 3.0),
        ("sum(towpath_failed_deployments_total)", 1.0),
        (r#"sum(towpath_promotions_total{trigger="auto"})"#, 2.0),
        (r#"sum(towpath_promotions_total{trigger="manual"})"#, 1.0),
        (r#"sum(towpath_promotions_total{trigger="rollback"})"#, 1.0),
        (r#"towpath_verifications_total{outcome="failed"}"#, 1.0),
        ("towpath_new_freight_total", 2.0),
        ("count(towpath_work_queue)", 2.0),
    ] {
        reaches(query, wanted);
    }
    let verified = "FreightVerificationSucceeded";
    assert_eq!(
        hook.types(),
        [
            verified,
            "FreightVerificationFailed",
            "PromotionRolledBack",
            verified
        ]
    );

    reader.replace(r#"stage="prod""#, r#"stage="dev""#);
    let [frequency, lead_time, failure_rate, time_to_restore] = [
        "sum(increase(towpath_deployments",
        "histogram_quantile",
        "sum(increase(towpath_failed",
        "sum(increase(towpath_time_to_restore",
    ]
    .map(|start| ask(&prometheus, &reader.block(start)).unwrap());
    assert!(frequency > 0.0 && lead_time > 0.0 && time_to_restore > 0.0);
    assert!((failure_rate - 0.5).abs() < 1e-6, "{failure_rate}");

    server.get("/api/v1/projects/default/stages");
    reader.replace("web:1.2.0", "remote@v1.0.0");
    reader.replace("web-prod", "app-prod");
    reader.replace("project=shop", "project=default");
    reader.replace("Ann <ann@", "Test <test@");
    for line in reader.block("2030").lines() {
        let varying = ["id", "promotion", "freight", "seconds"];
        server.eventually(line, || has_log_line(&server.log(), line, &varying));
    }

    std::fs::remove_dir_all(source.bare_path()).unwrap();
    reaches("sgn(towpath_discovery_errors_total)", 1.0);
}

#[test]
fn an_outage_outlasts_a_restart_and_nothing_is_counted_twice() {
    let (source, deploy, (_app, check)) = (Repo::new(), deploy_repo(), check());
    let stages = format!("[{{name: dev, autoPromote: true, {VERIFY}}}]");
    let operator = User::with(&[&pipeline(&source, &deploy, "1s", &stages), &check]);
    release(&source, "v2.0.0");
    let server = Served::start(&operator, "");
    server.counts("towpath_failed_deployments_total", 1);
    server.stop();

    let server = Served::start(&operator, "");
    release(&source, "v3.0.0");
    server.counts("towpath_time_to_restore_seconds_count", 1);
    server.counts("towpath_deployments_total", 1);
    server.counts("towpath_failed_deployments_total", 0);

    // No check has objected to this one, but a person does.
    release(&source, "v4.0.0");
    server.counts("towpath_verifications_total", 2);
    release(&source, "v5.0.0");
    server.counts("towpath_verifications_total", 3);
    operator.ok("rollback dev");
    server.counts("towpath_time_to_restore_seconds_count", 2);
    server.counts("towpath_failed_deployments_total", 1);
    server.counts("towpath_deployments_total", 3);
}

#[test]
fn a_caller_sees_only_their_projects_and_many_stages_share_series() {
    let project = |name: &str, pipelines: usize| {
        let one = |number| {
            let spec = "{stages: [{name: dev, from: app, steps: [uses: compose-output]}, {name: prod, steps: [uses: compose-output]}]}";
            resource("Pipeline", &format!("p{number}"), spec)
        };
        let documents = Vec::from_iter((0..pipelines).map(one).chain([releases("app", &[])]));
        (documents.join("\n---\n"))
            .replace("metadata: {", &format!("metadata: {{namespace: {name}, "))
    };
    let operator = User::with(&[&project("small", 2), &project("large", 30)]);
    let server = Served::start(&operator, "--metrics-stages 20");
    assert_eq!(
        server
            .anonymous(Method::GET, "/metrics")
            .send()
            .unwrap()
            .status(),
        401
    );

    let series = |token: &str| {
        let metrics = server.metrics_for(token);
        let labels = metrics
            .lines()
            .filter_map(|it| it.strip_prefix("towpath_deployments_total"));
        Vec::from_iter(labels.map(|it| it.replace('"', "")))
    };
    server.eventually("all series", || series(&server.token).len() == 6);
    let token = server.token_with(&["viewer:large"]);
    assert_eq!(
        series(&token),
        [
            "{project=large,pipeline=,stage=dev} 0",
            "{project=large,pipeline=,stage=prod} 0"
        ]
    );
    let metrics = server.metrics_for(&token);
    let mut samples = metrics.lines().filter(|it| !it.starts_with('#'));
    assert!(
        samples.all(|it| it.contains(r#"project="large""#)),
        "{metrics}"
    );
    server.counts(
        r#"towpath_http_requests_total{method="GET",route="/metrics",status="401"}"#,
        1,
    );
}
