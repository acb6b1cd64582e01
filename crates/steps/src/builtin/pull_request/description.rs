//! What a reviewer is told: which versions change, the commits between them, and what was edited.

use towpath_git::{Commit, Divergence};
use towpath_model::{Artifact, Freight, url};

use super::markdown::{block, span};
use crate::context::Context;
use crate::job::{Remotes, trailer};

const MOST_LISTED: usize = 50;
const MOST_WALKED: usize = 2000;
const CUT: &str = "\n\nThe rest is left out for its length.";

pub(super) struct Description<'a> {
    pub(super) cx: &'a Context<'a>,
    pub(super) remotes: &'a dyn Remotes,
    /// What the Stage runs now.
    pub(super) replaced: Option<&'a Freight>,
    /// The commit that is proposed.
    pub(super) head: &'a Commit,
}

impl Description<'_> {
    /// In Markdown, of at most `limit` characters.
    pub(super) fn text(&self, limit: usize) -> String {
        let mut parts = Vec::new();
        if let Some((freight, promotion)) = self.cx.freight().first().zip(self.cx.promotion()) {
            parts.push(format!(
                "Moves {} to {}, in the promotion {}.\n",
                span(self.cx.stage()),
                span(&freight.spec.alias),
                span(promotion)
            ));
            let pairs: Vec<_> = (freight.spec.artifacts())
                .map(|new| (self.counterpart(&new), new))
                .collect();
            parts.extend(pairs.iter().map(|(old, new)| versions(old.as_ref(), new)));
            for pair in &pairs {
                if let (Some(Artifact::Commit(old)), Artifact::Commit(new)) = pair
                    && old.id != new.id
                {
                    parts.extend(self.commits(&new.repo_url, &old.id, &new.id));
                }
            }
        }
        parts.extend(body(self.head).map(|body| format!("\n{}", block(body))));
        fit(&parts, limit)
    }

    fn counterpart(&self, new: &Artifact) -> Option<Artifact> {
        let mut old = self.replaced?.spec.artifacts();
        old.find(|old| source(old) == source(new))
    }

    /// A repository that cannot be read must not hold up the pull request.
    fn commits(&self, repo_url: &str, old: &str, new: &str) -> Vec<String> {
        let compare = || -> Option<Divergence> {
            let mirror = self.remotes.mirror(repo_url, false).ok()?;
            let mirror = mirror.with_deadline(self.cx.deadline);
            (mirror.divergence(old.parse().ok()?, new.parse().ok()?, MOST_WALKED)).ok()
        };
        let repository = span(&url::without_userinfo(repo_url));
        let Some(between) = compare() else {
            return vec![format!("\nThe commits of {repository} could not be read.")];
        };
        let mut lines = Vec::new();
        for (verb, commits) in [
            ("added from", between.right),
            ("removed from", between.left),
        ] {
            if commits.is_empty() {
                continue;
            }
            lines.push(format!("\nCommits {verb} {repository}:\n"));
            lines.extend(commits.iter().take(MOST_LISTED).map(|commit| {
                let (subject, author) = (span(commit.subject()), span(&commit.author.name));
                format!("- `{:.7}` {subject} by {author}", commit.id)
            }));
            match commits.len().saturating_sub(MOST_LISTED) {
                _ if !between.is_complete => lines.push("- and more".to_owned()),
                0 => {}
                more => lines.push(format!("- and {more} more")),
            }
        }
        lines
    }
}

/// Equal for two versions from one subscription.
fn source(artifact: &Artifact) -> (String, &str, &str) {
    match artifact {
        Artifact::Commit(it) => (url::git(&it.repo_url), "", &it.subscription_name),
        Artifact::Image(it) => (url::image(&it.repo_url), "", &it.subscription_name),
        Artifact::Chart(it) => (url::chart(&it.repo_url), &it.name, &it.subscription_name),
    }
}

fn versions(old: Option<&Artifact>, new: &Artifact) -> String {
    let (_, chart, _) = source(new);
    let name = span(&format!(
        "{} {chart}",
        url::without_userinfo(new.repo_url())
    ));
    let now = span(&new.version());
    match old {
        None => format!("- {name}: {now}"),
        Some(old) if old.identity() == new.identity() => format!("- {name}: {now}, as before"),
        Some(old) if old.version() == new.version() => format!("- {name}: {now}, which has moved"),
        Some(old) => format!("- {name}: {} → {now}", span(&old.version())),
    }
}

/// The message without its subject and Towpath's trailers.
fn body(commit: &Commit) -> Option<&str> {
    let (_, rest) = commit.message.trim().split_once('\n')?;
    let rest = match commit.trailer(trailer::PROMOTION) {
        Some(_) => rest.rsplit_once("\n\n")?.0,
        None => rest,
    };
    Some(rest.trim()).filter(|rest| !rest.is_empty())
}

/// Cuts between parts, since half of one would leave its code unclosed.
fn fit(parts: &[String], limit: usize) -> String {
    let mut room = limit.saturating_sub(CUT.len());
    let fits = |part: &&String| {
        let left = room.checked_sub(part.encode_utf16().count() + 1);
        room = left.unwrap_or(0);
        left.is_some()
    };
    let kept = &parts[..parts.iter().take_while(fits).count()];
    let end = if kept.len() < parts.len() { CUT } else { "" };
    format!("{}{end}", kept.join("\n").trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_description_is_cut_between_its_parts() {
        let parts = ["`a`".to_owned(), "b".repeat(100), "c".to_owned()];
        assert_eq!(fit(&parts, 100), format!("`a`{CUT}"));
        assert_eq!(fit(&parts, 200), parts.join("\n"));
    }
}
