//! A ref that is neither a branch nor a tag, by which objects reach a remote without showing there.

use crate::{Error, Mirror, ObjectId};

impl Mirror {
    /// Sets `refs/{name}` whatever it was, or with None deletes it.
    pub fn set_scratch_ref(&self, name: &str, commit: Option<ObjectId>) -> Result<(), Error> {
        if let Some(commit) = commit {
            self.pin(commit)?;
            self.settle()?;
        }
        let source = commit.map(|id| format!("+{id}")).unwrap_or_default();
        let mut git = self.git();
        git.config("push.pushOption", "")
            .args(&["push", "--no-verify", "--no-follow-tags", "--no-signed"])
            .args(&["--recurse-submodules=no", "--", self.url()])
            .args(&[&format!("{source}:refs/{name}")]);
        self.ask("push to", &mut git).map(drop)
    }
}
