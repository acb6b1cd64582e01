//! Times a promotion that renders with kustomize to a branch, against a script that does the same.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Spread;
use super::contenders::{IMAGE, command, manifests, promote, tag, timed};
use super::repository::{FILES, Forge, dev_folder};

const ROUNDS: usize = 11;
const LEAST_SPEEDUP: f64 = 3.0;
const BRANCH: &str = "env/dev";

const STEPS: &str = r#"
- uses: git-clone
  config:
    repoURL: URL
    checkout: [{branch: main, path: src}, {branch: env/dev, path: out, create: true}]
- {uses: git-clear, config: {path: out}}
- uses: kustomize-set-image
  config: {path: src/FOLDER, images: [{image: IMAGE, tag: "${{ imageFrom().Tag }}"}]}
- {uses: kustomize-build, config: {path: src/FOLDER, outPath: out/manifests.yaml}}
- {uses: git-commit, config: {path: out, message: "Release ${{ imageFrom().Tag }}"}}
- {uses: git-push, config: {path: out}}"#;

const SCRIPT: &str = r#"set -e
git clone --quiet --depth 1 $URL src
git clone --quiet --depth 1 --branch env/dev $URL out || git init --quiet --initial-branch env/dev out
(cd src/$FOLDER && kustomize edit set image $IMAGE:$TAG)
kustomize build src/$FOLDER > out/manifests.yaml
cd out
git add --all
git commit --quiet -m "Release $TAG"
git push --quiet $URL env/dev
"#;

pub(super) fn measure(towpath: &Path) -> Result<()> {
    let (forge, folder) = (Forge::generate(FILES)?, dev_folder(0));
    let (ours, theirs) = (forge.copy("towpath")?, forge.copy("script")?);
    let home = forge.folder("towpath")?;
    let steps = (STEPS.replace(": URL", &format!(": {}", ours.url)))
        .replace("FOLDER", &folder)
        .replace("IMAGE", IMAGE);
    fs::write(home.join("towpath.yaml"), manifests(&steps, ROUNDS))?;

    let mut rounds = Vec::new();
    for round in 0..=ROUNDS {
        let (work, tag) = (forge.folder("script")?, tag(round));
        let mut script = command("sh", &work);
        let variables = [
            ("URL", &*theirs.url),
            ("FOLDER", &folder),
            ("IMAGE", IMAGE),
            ("TAG", &tag),
        ];
        script.args(["-c", SCRIPT]).envs(variables);
        rounds.push([
            timed(promote(&mut command(towpath, &home), round))?,
            timed(&mut script)?,
        ]);
        fs::remove_dir_all(work)?;
        let rendered = ours.ask(&["show", &format!("{BRANCH}:manifests.yaml")])?;
        let commits = ours.ask(&["rev-list", BRANCH])?.lines().count();
        ensure!(
            rendered.contains(&format!("{IMAGE}:{tag}"))
                && commits == round + 1
                && ours.tree(BRANCH)? == theirs.tree(BRANCH)?,
            "the rendered branches are wrong"
        );
    }
    let [ours, script] = Spread::of_each(&rounds[1..]);

    println!("\nA rendered branch, from {FILES} files, {ROUNDS} rounds\n");
    Spread::print_heading();
    ours.print("towpath promote, warm mirror");
    script.print("two shallow clones, kustomize, commit, push");
    let speedup = script.median / ours.median;
    println!("\n{speedup:.1} times as fast as the script");
    ensure!(
        speedup >= LEAST_SPEEDUP,
        "rendering must be {LEAST_SPEEDUP} times as fast as the script"
    );
    Ok(())
}
