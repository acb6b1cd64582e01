//! Times the loading, expansion and validation of many Pipelines, and checks how that scales.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Spread;
use super::contenders::{command, peak_megabytes, timed};
use crate::tools::stdout;

const ROUNDS: usize = 5;
const SIZES: [usize; 3] = [100, 1000, 2000];
/// A Pipeline may take this many times as long among more of them, and still count as linear.
const MOST_GROWTH: f64 = 1.3;
const MOST_MEGABYTES: f64 = 200.0;

pub(super) const PIPELINE: &str = r#"---
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: NAME}
spec:
  subscriptions:
    - image: {repoURL: registry.example/acme/NAME, constraint: ^2}
  template:
    repoURL: https://git.example/acme/deploy.git
    vars: {replicas: 2}
    patches:
      - files: ["${{ vars.pipeline }}/${{ vars.stage }}/values.yaml"]
        set:
          image.tag: ${{ imageFrom().Tag }}
          replicas: ${{ vars.replicas }}
  stages:
    - {name: dev, autoPromote: true}
    - {name: qa, autoPromote: true}
    - {name: perf, from: dev}
    - {name: staging, from: [qa, perf], autoPromote: true}
    - {name: prod, soak: 1h, vars: {replicas: 8}}
"#;

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let scratch = TempDir::with_prefix("towpath-bench-")?;
    let folder = scratch.path();
    let arguments =
        |verb: &str, size: usize| [verb, "-f", &format!("{size}.yaml")].map(str::to_owned);
    for size in SIZES {
        let pipelines = (0..size).map(|n| PIPELINE.replace("NAME", &format!("service-{n}")));
        fs::write(
            folder.join(format!("{size}.yaml")),
            pipelines.collect::<String>(),
        )?;
        let run = |verb| stdout(command(towpath, folder).args(arguments(verb, size)));
        let valid = format!("Valid: {size} Warehouses, {} Stages, 0 warnings", size * 5);
        ensure!(run("validate")? == valid, "validate must say: {valid}");
        let stages = run("expand")?.matches("\nkind: Stage\n").count();
        ensure!(
            stages == size * 5,
            "expand printed {stages} Stages for {size} Pipelines"
        );
    }

    println!("\nPipelines of five stages, in one project, {ROUNDS} rounds\n");
    Spread::print_heading();
    let mut verdicts = Vec::new();
    for verb in ["validate", "expand"] {
        let time = |size| timed(command(towpath, folder).args(arguments(verb, size)));
        let mut rounds: Vec<Vec<Duration>> = Vec::new();
        for _ in 0..ROUNDS {
            rounds.push(SIZES.into_iter().map(time).collect::<Result<_>>()?);
        }
        let mut each = Vec::new();
        for (at, size) in SIZES.into_iter().enumerate() {
            let spread = Spread::of(rounds.iter().map(|round| round[at]));
            spread.print(&format!("towpath {verb}, {size}"));
            each.push(spread.median / size as f64);
        }
        let growth = each
            .windows(2)
            .map(|pair| pair[1] / pair[0])
            .fold(0.0, f64::max);
        verdicts.push((
            verb,
            growth,
            peak_megabytes(towpath, &arguments(verb, 1000), folder)?,
        ));
    }
    println!();
    for (verb, growth, megabytes) in &verdicts {
        println!(
            "{verb}: each Pipeline takes at most {growth:.2} times as long at the next size; 1,000 take {megabytes:.0} MB"
        );
    }
    for (verb, growth, megabytes) in verdicts {
        ensure!(
            growth <= MOST_GROWTH,
            "the time of {verb} must grow in step with the Pipelines"
        );
        ensure!(
            megabytes < MOST_MEGABYTES,
            "{verb} must stay under {MOST_MEGABYTES} MB"
        );
    }
    Ok(())
}
