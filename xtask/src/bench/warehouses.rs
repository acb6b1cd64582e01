//! Compares the refresh of many Warehouses, each on a path of one repository, with that of one.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Spread;
use super::contenders::{command, tag};
use super::repository::{COMMITS, FILES, Forge, TARGET, dev_folder, git, with_tag};
use crate::tools::stdout;

const WAREHOUSES: usize = 500;
const ROUNDS: usize = 5;
/// If each read and compared the commits for itself, they would take as long as they are many.
const MOST_SLOWDOWN: f64 = 25.0;

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let forge = Forge::generate(FILES)?;
    let (repository, clone) = (forge.copy("app")?, forge.folder("clone")?);
    git(&clone, &["clone", &repository.url, "."])?;
    let home = |count: usize| {
        let home = forge.folder(&format!("home-{count}"))?;
        let all = (0..count).map(|number| warehouse(number, &repository.url));
        fs::write(home.join("towpath.yaml"), String::from_iter(all))?;
        stdout(command(towpath, &home).arg("refresh"))?;
        anyhow::Ok(home)
    };
    let (one, many) = (home(1)?, home(WAREHOUSES)?);

    let (mut rounds, mut requests) = (Vec::new(), [0; 2]);
    for round in 0..ROUNDS {
        let file = clone.join(TARGET);
        fs::write(&file, with_tag(&fs::read_to_string(&file)?, &tag(round)))?;
        git(&clone, &["commit", "-m", "Release", TARGET])?;
        git(&clone, &["push", "origin", "main"])?;
        let commit = git(&clone, &["rev-parse", "HEAD"])?;
        let mut refresh = |at: usize, home: &Path| {
            let (before, began) = (forge.server.requests(), Instant::now());
            let printed = stdout(command(towpath, home).args(["refresh", "-o", "json"]))?;
            let time = began.elapsed();
            requests[at] = requests[at].max(forge.server.requests() - before);
            let reports: Vec<Value> = serde_json::from_str(&printed)?;
            let new = reports.iter().filter(|it| it["created"] == true);
            let new = Vec::from_iter(new.map(|it| &it["freight"]["commits"][0]["id"]));
            ensure!(new == [commit.as_str()], "the new Freight was of {new:?}");
            Ok(time)
        };
        rounds.push([refresh(0, &one)?, refresh(1, &many)?]);
    }
    let [one, many] = Spread::of_each(&rounds);

    println!(
        "\nWarehouses on paths of one repository of {COMMITS} commits, one of them new, {ROUNDS} rounds\n"
    );
    Spread::print_heading();
    one.print("towpath refresh, one Warehouse");
    many.print(&format!("towpath refresh, {WAREHOUSES}"));
    let (slowdown, [for_one, for_many]) = (many.median / one.median, requests);
    println!(
        "\n{slowdown:.1} times as long; {for_many} requests to the git server, against {for_one}"
    );
    ensure!(for_many == for_one, "Warehouses must share one fetch");
    ensure!(slowdown <= MOST_SLOWDOWN, "Warehouses must share one walk");
    Ok(())
}

/// Its folder changes so seldom that the whole history is searched for more.
fn warehouse(number: usize, url: &str) -> String {
    format!(
        "---
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {{name: service-{number}}}
spec:
  subscriptions:
    - git: {{repoURL: '{url}', branch: main, includePaths: [{}]}}
",
        dev_folder(number)
    )
}
