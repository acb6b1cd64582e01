//! Times the way from a webhook to the pushed commit on a large server, against git's floor.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use towpath_testkit::client::{self, Method};
use towpath_testkit::{Image, Registry};

use super::Spread;
use super::contenders::{Floor, tag};
use super::fleet::{Fleet, STAGES};
use super::pipelines::PIPELINE;
use super::repository::{FILES, Forge, Repository, TARGET};
use super::server::{MANY, Server};

const ROUNDS: usize = 300;
/// They take turns, since a Warehouse rests for a second after each refresh.
const PIPELINES: usize = 10;
const BETWEEN_ROUNDS: Duration = Duration::from_millis(50);
const MOST_OF_FLOOR: f64 = 3.0;

pub(super) const RECEIVER: &str = r#"---
apiVersion: v1
kind: Secret
metadata: {name: ci}
stringData: {secret: only-for-the-benchmark}
---
apiVersion: towpath.dev/v1alpha1
kind: ProjectConfig
metadata: {name: default}
spec:
  webhookReceivers:
    - name: ci
      generic:
        secretRef: {name: ci}
        actions:
          - action: Refresh
            targetSelectionCriteria:
              - kind: Warehouse
                indexSelector:
                  matchIndices:
                    - {key: subscribedURLs, operator: Equals, value: "${{ request.body.image }}"}
"#;

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let (fleet, forge, registry) = (Fleet::new(), Forge::generate(FILES)?, Registry::crane());
    let (repository, floor) = (forge.copy("towpath")?, Floor::new(&forge)?);
    let name = |round: usize| format!("busy-{}", round % PIPELINES);
    let busy = (0..PIPELINES).map(|it| pipeline(&name(it), &registry, &repository));
    let server = Server::with_history(towpath, MANY, &fleet)?;
    (0..PIPELINES).for_each(|it| _ = registry.push(&name(it), &Image::new("1.0.0")));
    server.reload(&(fleet.manifests(PIPELINE, MANY) + RECEIVER + &String::from_iter(busy)))?;
    let receivers: Value = serde_json::from_str(&server.get("/api/v1/webhooks")?)?;
    let url = receivers[0]["url"].as_str().context("no receiver")?;

    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        registry.push(&name(round), &Image::new(&tag(round)));
        let payload = format!(r#"{{"image": "{}/{}"}}"#, registry.host(), name(round));
        let webhook = client::request(Method::POST, url).header("content-type", "application/json");
        let ours = repository.expect_release(&tag(round), || {
            let (before, began) = (repository.loose_tip(), Instant::now());
            webhook.body(payload).send()?.error_for_status()?;
            while repository.loose_tip() == before {
                ensure!(began.elapsed().as_secs() < 60, "nothing was pushed");
                thread::sleep(Duration::from_micros(500));
            }
            Ok(began.elapsed())
        })?;
        thread::sleep(BETWEEN_ROUNDS);
        rounds.push([ours, floor.time(round)?]);
    }
    let [ours, floor] = Spread::of_each(&rounds);

    let stages = MANY * STAGES.len();
    println!("\nFrom a webhook to the pushed commit, beside {stages} Stages, {ROUNDS} rounds\n");
    Spread::print_heading();
    ours.print("webhook, discovery, promotion");
    floor.print("ls-remote, push of a ready commit");
    let of_floor = ours.percentile_99 / floor.median;
    println!(
        "\nat the 99th percentile {:.0} ms, which is {of_floor:.2} times the floor's median",
        ours.percentile_99
    );
    ensure!(
        of_floor <= MOST_OF_FLOOR,
        "a webhook may take {MOST_OF_FLOOR} times the floor at most"
    );
    Ok(())
}

fn pipeline(name: &str, registry: &Registry, repository: &Repository) -> String {
    format!(
        r#"---
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {{name: {name}}}
spec:
  subscriptions:
    - image: {{repoURL: {}/{name}}}
  template:
    repoURL: {}
    branch: main
    patches:
      - files: [{TARGET}]
        set:
          image.tag: ${{{{ imageFrom().Tag }}}}
  stages: [{{name: dev, autoPromote: true}}]
"#,
        registry.host(),
        repository.url
    )
}
