//! Compares the repository, the state and the releases after a soak.

use std::collections::{HashMap, HashSet};

use super::world::{STAGES, World, pipeline_name, tag};

struct Commit {
    id: String,
    promotion: String,
    stage: String,
    release: usize,
}

impl World {
    /// Returns the number of promotions' commits.
    pub(super) fn audit(&self) -> usize {
        let commits = self.commits();
        let by_promotion =
            HashMap::<_, _>::from_iter(commits.iter().map(|it| (&*it.promotion, it)));
        assert_eq!(by_promotion.len(), commits.len(), "a promotion has two");
        self.audit_order(&commits);
        for (pipeline, stage) in self.stages() {
            let count = commits.iter().filter(|it| it.stage == stage).count();
            let last = tag(self.releases[pipeline]);
            assert_eq!(
                self.repo.read("main", &format!("{stage}.yaml")),
                format!("tag: {last}\npromotions: {count}\n"),
            );
            for promotion in self.json(&format!("history {stage}")) {
                let commit = by_promotion.get(promotion["name"].as_str().unwrap());
                let landed = promotion["pushes"][0]["landed"].as_str();
                assert_eq!(landed, commit.map(|it| &*it.id), "{promotion:#}");
                let has_succeeded = promotion["phase"] == "Succeeded";
                assert_eq!(has_succeeded, landed.is_some(), "{promotion:#}");
            }
        }
        commits.len()
    }

    /// A Stage may skip a release, but never repeats one, goes back, or overtakes the Stage before.
    fn audit_order(&self, commits: &[Commit]) {
        let upstream = HashMap::<_, _>::from_iter((0..self.releases.len()).flat_map(|number| {
            let [dev, staging, prod] = STAGES.map(|it| format!("{}-{it}", pipeline_name(number)));
            [(staging.clone(), dev), (prod, staging)]
        }));
        let (mut running, mut seen) = (HashMap::new(), HashSet::new());
        for Commit { stage, release, .. } in commits {
            let before = running.insert(stage, release);
            assert!(before < Some(release), "{stage}: {before:?}, {release}");
            let has_passed = |it| seen.contains(&(it, release));
            assert!(
                upstream.get(stage).is_none_or(has_passed),
                "{stage}: {release}"
            );
            seen.insert((stage, release));
        }
    }

    /// The oldest first.
    fn commits(&self) -> Vec<Commit> {
        let trailer = |key| format!("%(trailers:key=Towpath-{key},valueonly,separator=%x20)");
        let format = format!(
            "--format=%H {} {} %s",
            trailer("Promotion"),
            trailer("Stage")
        );
        self.repo.git(&["fetch", "origin"]);
        let log = (self.repo).git(&[
            "log",
            "--reverse",
            "--min-parents=1",
            &format,
            "origin/main",
        ]);
        let commit = |line: &str| {
            let words = Vec::from_iter(line.split(' ').map(str::to_owned));
            let [id, promotion, stage, tag] = words.try_into().unwrap();
            Commit {
                id,
                promotion,
                stage,
                release: tag.rsplit('.').next().unwrap().parse().unwrap(),
            }
        };
        log.lines().map(commit).collect()
    }
}
