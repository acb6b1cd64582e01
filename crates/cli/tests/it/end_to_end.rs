use serde_json::json;
use towpath_testkit::repo::Repo;
use towpath_testkit::{Gitea, Image, Registry, Transport, tools};

use crate::support::*;

/// A private repository like [`deploy_repo`], and its address.
pub(crate) fn gitea_repo(name: &str) -> (Repo, String) {
    let gitea = Gitea::shared();
    let url = gitea.create_repo(name, true);
    let repo = Repo::at(&url.replace("://", &format!("://{}:{}@", gitea.user(), gitea.password())));
    repo.commit(
        "start",
        &[(
            "values.yaml",
            "# tags\ndev: v0   # first\nstaging: v0\nprod: 'v0'\n",
        )],
    );
    // Waits until Gitea has noticed the first push, before which it knows of no pull requests.
    assert!(gitea.pulls(name).is_empty());
    (repo, url)
}

#[test]
fn an_image_goes_through_dev_staging_and_prod() {
    if !tools::require(&["gitea", "docker-registry"]) {
        return;
    }
    let (gitea, registry) = (Gitea::shared(), Registry::distribution(Transport::Plain));
    let (repo, url) = gitea_repo("end-to-end");
    let image = format!("{}/acme/ferry", registry.host());
    let user = User::with(&[
        &secret(
            "git",
            "git",
            &json!({"repoURL": url, "username": gitea.user(), "password": gitea.token()}),
        ),
        &secret(
            "image",
            "image",
            &json!({"repoURL": image, "username": registry.user(), "password": registry.password()}),
        ),
        &warehouse(&format!("image: {{repoURL: '{image}', constraint: ^1}}")),
        &auto("dev"),
        &stage("dev", "direct: true", &set_tag(&url)),
        &stage("staging", "stages: [dev]", &set_tag(&url)),
        &stage("prod", "stages: [staging]", &set_tag(&url)),
    ]);
    registry.push("acme/ferry", &Image::new("1.9.0"));
    user.ok("run");
    user.ok("run").prints("No promotion is due");

    let digest = registry.push("acme/ferry", &Image::new("1.10.0"));
    let run = user.json("run");
    assert_eq!(
        run["promotions"][0]["freight"]["images"][0]["digest"],
        digest
    );
    assert_eq!(user.running(), ["ferry:1.10.0", "-", "-"]);
    for command in ["promote prod", "promote prod --freight 1.10.0", "plan prod"] {
        user.run(command)
            .exits(1)
            .says("(ferry:1.10.0) may not enter prod: it has not been verified in staging");
    }

    for stage in ["staging", "prod"] {
        let refs = repo.git(&["ls-remote", "origin"]);
        let plan = user.json(&format!("plan {stage}"));
        assert_eq!(repo.git(&["ls-remote", "origin"]), refs);
        assert_eq!(user.phases(stage), [""; 0]);

        user.ok(plan["command"]
            .as_str()
            .unwrap()
            .strip_prefix("towpath")
            .unwrap());
        repo.git(&["pull", "origin", "main"]);
        assert_eq!(
            plan["pushes"][0]["files"][0]["diff"],
            repo.git(&["diff", "HEAD~", "HEAD"]) + "\n"
        );
        let promotion = &user.json(&format!("history {stage}"))[0];
        let (name, freight) = (&promotion["name"], &promotion["freight"]["name"]);
        let trailers = format!(
            "Towpath-Promotion: {name}\nTowpath-Project: default\nTowpath-Stage: {stage}\nTowpath-Freight: {freight}\n"
        );
        assert_eq!(
            repo.git(&["log", "-1", "--format=%(trailers)"]),
            trailers.replace('"', "")
        );
    }
    assert_eq!(
        repo.read("main", "values.yaml"),
        "# tags\ndev: 1.10.0   # first\nstaging: 1.10.0\nprod: '1.10.0'\n"
    );
    assert_eq!(
        log(&repo, "main"),
        [
            "prod 1.10.0",
            "staging 1.10.0",
            "dev 1.10.0",
            "dev 1.9.0",
            "start"
        ]
    );
    user.ok("doctor")
        .prints("readable with the Secret `git`")
        .prints("readable with the Secret `image`");
    user.assert_nothing_holds(gitea.token());
    user.assert_nothing_holds(registry.password());
}
