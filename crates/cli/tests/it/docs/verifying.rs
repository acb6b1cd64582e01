//! The page on verification, with a real Prometheus and a real Job.

use serde_json::json;
use towpath_testkit::stand_in::Response;
use towpath_testkit::{Kubernetes, Prometheus, StandIn, tools};

use super::Reader;
use crate::kubernetes::Tenant;
use crate::support::*;

const RATIOS: &str = "error_ratio{version=\"v1\"} 0.001\nerror_ratio{version=\"v2\"} 0.2\n";

#[test]
fn verification() {
    let tenant = tools::require(&["prometheus"]).then(Tenant::new);
    let Some(tenant) = tenant.flatten() else {
        return;
    };
    let user = &tenant.user;
    user.write("staging/version", "");
    let version = user.path("staging/version");
    let app = StandIn::start(move |request| match request.path() {
        "/metrics" => Response::new(200)
            .header("content-type", "text/plain")
            .body(RATIOS),
        "/staging/version" => {
            Response::new(200).json(&json!({"version": std::fs::read_to_string(&version).unwrap()}))
        }
        _ => Response::new(404),
    });
    let prometheus = Prometheus::scraping(&app.host());
    let mut reader = Reader::of("docs/reference/verification.md", user);
    reader.replace("https://prometheus.example", prometheus.url());
    reader.replace(
        "https://${{ vars.stage }}.example.com",
        &(app.url() + "/${{ vars.stage }}"),
    );
    reader.replace("initialDelay: 1m", "initialDelay: 10ms");
    reader.replace("interval: 30s", "interval: 10ms");

    let smoke = reader.block("apiVersion");
    let first = reader.block("# in a Pipeline");
    let (stages, error_rate) = first.split_once("\n---\n").unwrap();
    let spec = indented(&format!(
        "template: {{from: app, steps: [uses: compose-output]}}\n{stages}"
    ));
    let pipeline = resource("Pipeline", "shop", &spec).replace("kargo.akuity.io", "towpath.dev");
    let plain = stage("staging", "direct: true", NO_OP) + &indented(&reader.block("verification:"));
    for staging in [pipeline, plain] {
        user.declare(&[
            &releases("app", &["v1", "v2"]),
            &staging,
            error_rate,
            &smoke,
        ]);
        let verify = |tag: &str, code: i32| {
            user.write("staging/version", tag);
            let ran = user.run(&format!("promote staging --freight {tag} --wait -o json"));
            let results = items(&ran.exits(code).json()["verification"]["metricResults"]);
            let result = |name: &str| results.iter().find(|it| it["name"] == name).unwrap();
            // A scrape that a busy machine misses leaves no sample, which is measured again.
            let mut phases = column(&result("errors")["measurements"], "phase");
            phases.retain(|it| it != "Error");
            (result("smoke")["phase"].clone(), phases)
        };
        let (smoke, errors) = verify("v1", 0);
        assert_eq!(smoke, "Successful");
        assert_eq!(errors, ["Successful"; 5]);
        assert_eq!(verify("v2", 1).1, ["Failed"; 2]);
    }

    by_a_job(&mut reader, &tenant);
}

fn by_a_job(reader: &mut Reader<'_>, tenant: &Tenant) {
    let user = &tenant.user;
    // So that the context does not lead to the namespace.
    user.write("kubeconfig", tenant.cluster.kubeconfig(Kubernetes::ADMIN));
    reader.replace(
        "namespace: shop",
        &format!("namespace: {}", tenant.namespace),
    );
    let template = indented(&format!(
        "args: [name: version]\n{}",
        reader.block("metrics:")
    ));
    let verification = "verification: {analysisTemplates: [name: tests], \
                        args: [{name: version, value: '${{ imageFrom().Tag }}'}]}";
    user.declare(&[
        &releases("app", &["v1"]),
        &(stage("dev", "direct: true", NO_OP) + &indented(verification)),
        &resource("AnalysisTemplate", "tests", &template),
    ]);
    let promoting = user.start("promote dev --freight v1 --wait");
    let name = tenant.pod("job-name");
    let pod = tenant
        .cluster
        .get(&tenant.path("v1", &format!("pods/{name}")));
    assert_eq!(
        pod.unwrap()["spec"]["containers"][0]["image"],
        "registry.example/acme/tests:v1"
    );
    tenant.play_kubelet(&name, json!({"phase": "Succeeded"}));
    finish(promoting).exits(0);
    assert_eq!(user.json("get verification dev.1")["phase"], "Successful");
}

/// As fields of a `spec`.
fn indented(fields: &str) -> String {
    fields.lines().map(|it| format!("\n  {it}")).collect()
}
