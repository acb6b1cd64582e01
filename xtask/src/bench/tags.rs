//! Counts what a second refresh asks of a registry, where every tag's build date matters.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use towpath_testkit::stand_in::Request;
use towpath_testkit::{Image, Registry, StandIn};

use super::contenders::command;
use crate::tools::stdout;

const TAGS: usize = 5000;
const MOST_PERCENT: f64 = 1.0;

const WAREHOUSE: &str = "\
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {name: app}
spec:
  subscriptions:
    - image: {repoURL: HOST/app, imageSelectionStrategy: NewestBuild, cacheByTag: BY_TAG}
";

pub(super) fn measure(towpath: &Path) -> Result<()> {
    eprintln!("pushing {TAGS} images");
    let real = Arc::new(Registry::crane());
    let push = |number: usize| {
        let time = format!(
            "2026-01-01T{:02}:{:02}:{:02}Z",
            number / 3600,
            number / 60 % 60,
            number % 60
        );
        real.push(
            "app",
            &Image::new(&format!("build-{number}")).created(&time),
        );
    };
    (0..TAGS).for_each(push);
    let relayed = Arc::clone(&real);
    let registry = StandIn::start(move |request| relayed.relay(request));

    println!("\nNewestBuild over {TAGS} tags, and again with one new tag\n");
    let (mut repeats, mut percent_by_tag) = (0, 0.0);
    for (by_tag, newest) in [(false, TAGS - 1), (true, TAGS)] {
        let home = TempDir::with_prefix("towpath-bench-")?;
        let warehouse = WAREHOUSE.replace("HOST", &registry.host());
        let path = home.path().join("towpath.yaml");
        fs::write(path, warehouse.replace("BY_TAG", &by_tag.to_string()))?;
        let refresh = |newest: usize| {
            let began = Instant::now();
            let printed = stdout(command(towpath, home.path()).arg("refresh"))?;
            let has_found = printed.contains(&format!("app:build-{newest})"));
            ensure!(has_found, "refresh said:\n{printed}");
            Ok((began.elapsed().as_millis(), registry.take_requests()))
        };
        let (first_time, first) = refresh(newest)?;
        push(newest + 1);
        let (second_time, second) = refresh(newest + 1)?;

        let mut fetched = HashSet::new();
        let downloads = first.iter().chain(&second).filter(|it| is_download(it));
        let twice = downloads.filter(|it| !fetched.insert(&it.target)).count();
        let percent = 100.0 * second.len() as f64 / first.len() as f64;
        println!(
            "cacheByTag {by_tag}: {} requests in {first_time} ms, then {} in {second_time} ms \
             ({percent:.2}%), of which {} for a manifest or config; {twice} fetched twice",
            first.len(),
            second.len(),
            second.iter().filter(|it| is_download(it)).count(),
        );
        repeats += twice;
        percent_by_tag = percent;
    }
    ensure!(repeats == 0, "no manifest or config may be fetched twice");
    ensure!(
        percent_by_tag < MOST_PERCENT,
        "with cacheByTag, a second refresh must make under {MOST_PERCENT}% of the requests"
    );
    Ok(())
}

fn is_download(request: &Request) -> bool {
    let is_content = ["/manifests/", "/blobs/"].map(|it| request.target.contains(it));
    request.method == "GET" && is_content.contains(&true)
}
