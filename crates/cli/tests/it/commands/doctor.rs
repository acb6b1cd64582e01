use crate::support::*;

fn checking_out(url: &str, checkout: &str) -> String {
    clone(url).replace("branch: main", checkout)
}

#[test]
fn a_branch_that_the_repository_lacks_is_a_problem() {
    let repo = deploy_repo();
    let url = repo.url();
    let following = warehouse(&format!("git: {{repoURL: '{url}', branch: mian}}"));
    for user in [
        User::with(&[&following]),
        dev_with(&checking_out(&url, "branch: mian")),
    ] {
        user.run("doctor")
            .exits(1)
            .prints("it has no branch `mian`; did you mean `main`?");
    }
    dev_with(&checking_out(&url, "branch: 'env/${{ ctx.stage }}'"))
        .run("doctor")
        .exits(1)
        .prints("it has no branch `env/dev`");
}

#[test]
fn one_that_a_step_makes_or_may_not_need_is_none() {
    let repo = deploy_repo();
    let url = repo.url();
    let reading = checking_out(&url, "branch: later");
    let pushing = "- {uses: git-push, config: {path: src, targetBranch: later}}\n";
    for steps in [
        checking_out(&url, "branch: later, create: true"),
        clone(&url) + pushing + &reading,
        reading.replace("uses:", "if: '${{ false }}', uses:"),
        checking_out(&url, "branch: '${{ imageFrom().Tag }}'"),
    ] {
        dev_with(&steps).ok("doctor").hides("no branch");
    }
}

#[test]
fn of_a_preview_only_a_branch_that_is_spelt_out_must_be_there() {
    let repo = deploy_repo();
    let doctor = |branch: &str| {
        let pipeline = "apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: shop}
spec:
  subscriptions: [git: {repoURL: 'ADDRESS'}]
  previews:
    branches: [feat/*]
    repoURL: 'ADDRESS'
    branch: BRANCH
    patches: [{files: [values.yaml], set: {dev: new}}]";
        let pipeline = pipeline.replace("BRANCH", branch);
        User::with(&[&pipeline.replace("ADDRESS", &repo.url())]).run("doctor")
    };
    doctor("mian").exits(1).prints("it has no branch `mian`");
    doctor("${{ vars.preview.branch }}").exits(0);
}
