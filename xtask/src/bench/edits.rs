//! Times edits of a large bundle against yq, and checks how they scale.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Spread;
use super::contenders::{command, peak_megabytes, timed};

const ROUNDS: usize = 11;
const LEAST_SPEEDUP: f64 = 7.0;
const LEAST_SMALL_SPEEDUP: f64 = 3.0;
/// Ten times the bytes may take this many times as long, and still count as linear.
const MOST_GROWTH: f64 = 13.0;
/// Parsing once for each edit would take about a thousand times as long as for one.
const MOST_FOR_A_THOUSAND: f64 = 10.0;
const IMAGE_PATH: &str = ".spec.template.spec.containers[0].image";

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let scratch = TempDir::with_prefix("towpath-bench-")?;
    let [tiny, small, large] = [5, 5_000, 50_000].map(|it| Bundle::new(scratch.path(), it));
    let (tiny, small, large) = (tiny?, small?, large?);
    let yq = Path::new("yq");
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push([
            tiny.edit(|folder| timed(command(towpath, folder).args(tiny.towpath_arguments())))?,
            tiny.edit(|folder| timed(command(yq, folder).args(tiny.yq_arguments())))?,
            small.edit(|folder| timed(command(towpath, folder).args(small.towpath_arguments())))?,
            small.edit(|folder| timed(command(yq, folder).args(small.yq_arguments())))?,
            large.edit(|folder| timed(command(towpath, folder).args(large.towpath_arguments())))?,
            patch_values(towpath, scratch.path(), 1)?,
            patch_values(towpath, scratch.path(), 1000)?,
        ]);
    }
    let [our_tiny, their_tiny, ours, theirs, larger, one, thousand] = Spread::of_each(&rounds);
    let our_memory =
        small.edit(|folder| peak_megabytes(towpath, &small.towpath_arguments(), folder))?;
    let their_memory = small.edit(|folder| peak_megabytes(yq, &small.yq_arguments(), folder))?;

    println!(
        "\nOne image among {} Deployments, chosen by kind and name, {ROUNDS} rounds\n",
        small.documents
    );
    Spread::print_heading();
    our_tiny.print("towpath edit set, 5 KB");
    their_tiny.print("yq -i, 5 KB");
    ours.print("towpath edit set, 5 MB");
    theirs.print("yq -i, 5 MB");
    larger.print("towpath edit set, 50 MB");
    one.print("patch, 1 value of 10,000");
    thousand.print("patch, 1,000 values of 10,000");
    let (speedup, growth, batch) = (
        theirs.median / ours.median,
        larger.median / ours.median,
        thousand.median / one.median,
    );
    let tiny_speedup = their_tiny.median / our_tiny.median;
    println!("\n5 KB: {tiny_speedup:.1} times as fast as yq");
    println!(
        "5 MB: {speedup:.1} times as fast as yq, in {our_memory:.1} MB against {their_memory:.1} MB"
    );
    println!(
        "ten times the bytes take {growth:.1} times as long; a thousand edits, {batch:.1} times as long as one"
    );
    ensure!(
        speedup >= LEAST_SPEEDUP && tiny_speedup >= LEAST_SMALL_SPEEDUP,
        "an edit must be {LEAST_SPEEDUP} times as fast as yq's, and a small one {LEAST_SMALL_SPEEDUP} times"
    );
    ensure!(
        our_memory <= their_memory,
        "towpath must take no more memory than yq"
    );
    ensure!(growth <= MOST_GROWTH, "time must grow in step with size");
    ensure!(
        batch <= MOST_FOR_A_THOUSAND,
        "edits to one file must share its parsing"
    );
    Ok(())
}

struct Bundle {
    folder: PathBuf,
    text: String,
    documents: usize,
}

impl Bundle {
    fn new(root: &Path, kilobytes: usize) -> Result<Self> {
        let (mut text, mut documents) = (String::new(), 0);
        while text.len() < kilobytes * 1000 {
            text += &deployment(documents);
            documents += 1;
        }
        let folder = root.join(kilobytes.to_string());
        fs::create_dir(&folder)?;
        Ok(Self {
            folder,
            text,
            documents,
        })
    }

    /// One in the middle, so that no contender gains by starting from either end.
    fn target(&self) -> String {
        format!("service-{}", self.documents / 2)
    }

    fn towpath_arguments(&self) -> Vec<String> {
        let selector = format!("kind=Deployment,name={}", self.target());
        [
            "edit",
            "set",
            "bundle.yaml",
            IMAGE_PATH,
            "new:v2",
            "--select",
            &selector,
        ]
        .map(str::to_owned)
        .into()
    }

    fn yq_arguments(&self) -> Vec<String> {
        let selector = format!(
            r#".kind == "Deployment" and .metadata.name == "{}""#,
            self.target()
        );
        [
            "-i",
            &format!(r#"(select({selector}) | {IMAGE_PATH}) = "new:v2""#),
            "bundle.yaml",
        ]
        .map(str::to_owned)
        .into()
    }

    /// Runs `contender` on a fresh copy. The bundle is laid out as yq prints, so both must match it.
    fn edit<T>(&self, contender: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let file = self.folder.join("bundle.yaml");
        fs::write(&file, &self.text)?;
        let measured = contender(&self.folder)?;
        let expected = self.text.replacen(
            &format!("registry.example/{}:v1", self.target()),
            "new:v2",
            1,
        );
        ensure!(
            fs::read_to_string(file)? == expected,
            "a contender made the wrong edit"
        );
        Ok(measured)
    }
}

fn deployment(number: usize) -> String {
    let env: String = (0..12)
        .map(|at| {
            format!(
                "            - name: SETTING_{at}\n              value: \"{}\"\n",
                number * at
            )
        })
        .collect();
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-{number}
  namespace: shop
  labels:
    app.kubernetes.io/name: service-{number}
spec:
  replicas: 3 # scaled by hand
  selector:
    matchLabels:
      app.kubernetes.io/name: service-{number}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: service-{number}
    spec:
      containers:
        - name: server
          image: registry.example/service-{number}:v1
          args: [--port, \"8080\"]
          env:
{env}          resources:
            requests: {{cpu: 100m, memory: 128Mi}}
"
    )
}

/// Sets `count` values, spread over one document of 10,000, in one `patch` step.
fn patch_values(towpath: &Path, folder: &Path, count: usize) -> Result<std::time::Duration> {
    let values = |is_set: &dyn Fn(usize) -> bool| {
        (0..10_000).fold(String::new(), |text, at| {
            text + &format!(
                "service-{at}:\n  tag: {}\n",
                if is_set(at) { "v2" } else { "v1" }
            )
        })
    };
    let mut steps =
        "- uses: patch\n  config:\n    patches:\n      - files: [values.yaml]\n        set:\n"
            .to_owned();
    (0..count).try_for_each(|at| writeln!(steps, "          service-{}.tag: v2", at * 10))?;
    fs::write(folder.join("steps.yaml"), steps)?;
    fs::write(folder.join("values.yaml"), values(&|_| false))?;
    let time = timed(command(towpath, folder).args(["steps", "run", "steps.yaml"]))?;
    ensure!(
        fs::read_to_string(folder.join("values.yaml"))?
            == values(&|at| at % 10 == 0 && at < count * 10),
        "the patch went wrong"
    );
    Ok(time)
}
