//! What the docs' examples take for granted: a company's registry and GitOps repository, on loopback.

use towpath_testkit::git_http::GitHttp;
use towpath_testkit::repo::{BARE_NAME, Repo};
use towpath_testkit::{Image, Registry, tools};

use super::Reader;
use crate::support::resource;

pub(super) const DEPLOY: &str = "https://git.example/acme/deploy.git";

pub(super) struct Acme {
    app: &'static str,
    pub(super) registry: Registry,
    pub(super) deploy: Repo,
    pub(super) git: GitHttp,
}

impl Acme {
    /// With these releases of one image, the first of which is deployed. None if the test has to
    /// be skipped.
    pub(super) fn with(app: &'static str, tags: &[&str]) -> Option<Self> {
        let registry = tools::require(&["crane"]).then(Registry::crane)?;
        let (deploy, values) = (Repo::new(), format!("image:\n  tag: {}\n", tags[0]));
        let paths = ["dev", "staging", "prod"].map(|it| format!("env/{it}/values.yaml"));
        deploy.commit("start", &paths.each_ref().map(|it| (&**it, &*values)));
        let git = GitHttp::serve(deploy.root());
        let acme = Self {
            app,
            registry,
            deploy,
            git,
        };
        for tag in tags {
            acme.release(tag);
        }
        Some(acme)
    }

    /// Returns the image's digest.
    pub(super) fn release(&self, tag: &str) -> String {
        (self.registry).push(&format!("acme/{}", self.app), &Image::new(tag))
    }

    pub(super) fn url(&self) -> String {
        self.git.url(BARE_NAME)
    }

    /// For a page that has the Pipeline.
    pub(super) fn stand_in(&self, reader: &mut Reader<'_>) {
        reader.replace(DEPLOY, &self.url());
        reader.replace("registry.example", &self.registry.host());
    }

    /// For a page that has none. `more` is further fields of its template.
    pub(super) fn pipeline(&self, more: &str, stages: &str) -> String {
        let (app, host, url) = (self.app, self.registry.host(), self.url());
        let spec = format!(
            r#"
  subscriptions: [image: {{repoURL: {host}/acme/{app}}}]
  template:
    repoURL: {url}
    patches: [{{files: ["env/${{{{ vars.stage }}}}/values.yaml"], set: {{image.tag: "${{{{ imageFrom().Tag }}}}"}}}}]
    {more}
  stages: {stages}"#
        );
        resource("Pipeline", app, &spec).replace("kargo.akuity.io", "towpath.dev")
    }

    /// The tag that the repository has for a stage.
    pub(super) fn runs(&self, stage: &str) -> String {
        let values = self
            .deploy
            .read("main", &format!("env/{stage}/values.yaml"));
        values.split_whitespace().last().unwrap().to_owned()
    }
}
