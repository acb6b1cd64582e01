//! Measures a controller with many Stages on a real API server: its memory, and its writes at rest.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use towpath_testkit::{Daemon, Kubernetes};

use super::contenders::command;
use super::fleet::{Fleet, STAGES};
use super::pipelines::PIPELINE;

const PIPELINES: usize = 1000;
const RELOADS: usize = 3;
const MOST_MEGABYTES: f64 = 200.0;
const PROJECT: &str = "fleet";
/// A controller spends most of its time waiting for the API server, even when it is busy.
const IDLE_SECONDS: f64 = 0.1;
/// The API server renews a Lease of its own, too. Claims would show as created and deleted.
const RENEWALS: [&str; 2] = ["PUT leases", "PATCH leases"];

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let (cluster, fleet) = (Kubernetes::start(), Fleet::new());
    let pod = TempDir::with_prefix("towpath-bench-")?;
    let kubeconfig = (cluster.with_towpath()).account_kubeconfig("towpath-controller");
    fs::write(pod.path().join("kubeconfig"), kubeconfig)?;
    let stages = PIPELINES * STAGES.len();

    let first = start(towpath, pod.path());
    let project =
        format!("apiVersion: towpath.dev/v1alpha1\nkind: Project\nmetadata: {{name: {PROJECT}}}");
    cluster.apply(PROJECT, &project);
    cluster.kubectl(&["wait", "--for=condition=Accepted", "project", PROJECT]);
    eprintln!("promoting in {PIPELINES} Pipelines");
    let began = Instant::now();
    cluster.apply(PROJECT, &fleet.pushless(PIPELINES));
    await_ready(&cluster, stages)?;
    let (filling, busy_peak) = (began.elapsed(), first.vitals().peak_megabytes);

    eprintln!("giving them their real steps, and restarting");
    cluster.apply(PROJECT, &fleet.manifests(PIPELINE, PIPELINES));
    first.settle(IDLE_SECONDS);
    drop(first);
    let controller = start(towpath, pod.path());
    // It has to have kept no memory from reloading.
    for edit in 0..RELOADS {
        let edited = PIPELINE.replace("replicas: 8", &format!("replicas: {}", 9 + edit));
        cluster.apply(PROJECT, &fleet.manifests(&edited, 1));
        await_edit(&cluster, 9 + edit);
        controller.settle(IDLE_SECONDS);
    }

    let before = writes(&cluster)?;
    let (percent, polls) = fleet.rest(PIPELINES, &controller)?;
    let vitals = controller.vitals();
    let (megabytes, peak) = (vitals.resident_megabytes, vitals.peak_megabytes);
    let mut written = writes(&cluster)?;
    written.retain(|what, count| {
        *count -= before.get(what).unwrap_or(&0);
        *count > 0
    });
    await_ready(&cluster, stages)?;

    println!("\nA controller with {stages} Stages in one project\n");
    println!(
        "creating them and promoting to each took {} s, and {busy_peak:.0} MB at most",
        filling.as_secs()
    );
    println!(
        "at rest, over {polls} requests for tags: {percent:.2}% of a core, and then {megabytes:.0} MB"
    );
    println!("starting and {RELOADS} edits took {peak:.0} MB at most");
    println!("writes to the API server at rest: {written:?}");
    ensure!(
        written.keys().all(|it| RENEWALS.contains(&it.as_str())),
        "at rest it may only renew its lease"
    );
    ensure!(
        peak.max(busy_peak) < MOST_MEGABYTES,
        "it must stay under {MOST_MEGABYTES} MB"
    );
    Ok(())
}

fn start(towpath: &Path, pod: &Path) -> Daemon {
    let mut controller = command(towpath, pod);
    controller.env("KUBECONFIG", pod.join("kubeconfig"));
    Daemon::start(controller.arg("controller"), pod)
}

fn await_ready(cluster: &Kubernetes, wanted: usize) -> Result<()> {
    let deadline = Instant::now() + Duration::from_hours(1);
    let statuses = "jsonpath={.items[*].status.conditions[?(@.type=='Ready')].status}";
    loop {
        let statuses = cluster.kubectl(&["get", "stages", "-n", PROJECT, "-o", statuses]);
        let count = statuses.matches("True").count();
        if count == wanted {
            return Ok(());
        }
        eprintln!("{count} of {wanted} Stages are ready");
        ensure!(Instant::now() < deadline, "that has taken too long");
        thread::sleep(Duration::from_secs(45));
    }
}

/// The first Pipeline's last Stage has been written out again.
fn await_edit(cluster: &Kubernetes, replicas: usize) {
    let value = format!("--for=jsonpath={{.spec.vars[?(@.name=='replicas')].value}}={replicas}");
    let stage = "stage/service-0-prod";
    cluster.kubectl(&["wait", "-n", PROJECT, "--timeout=10m", &value, stage]);
}

/// By verb and resource, as the API server has counted them. Refused and idle ones count too.
fn writes(cluster: &Kubernetes) -> Result<BTreeMap<String, u64>> {
    let mut counts = BTreeMap::new();
    for line in cluster.kubectl(&["get", "--raw", "/metrics"]).lines() {
        let Some((labels, count)) =
            (line.strip_prefix("apiserver_request_total{")).and_then(|rest| rest.split_once("} "))
        else {
            continue;
        };
        let label = |name: &str| {
            let mut values = labels.split(',').filter_map(|it| it.strip_prefix(name));
            values
                .next()
                .map(|it| it.trim_matches('"'))
                .context("a label is missing")
        };
        let verb = label("verb=")?;
        if !["GET", "LIST", "WATCH"].contains(&verb) {
            let what = format!("{verb} {}", label("resource=")?);
            *counts.entry(what).or_default() += count.parse::<f64>()? as u64;
        }
    }
    Ok(counts)
}
