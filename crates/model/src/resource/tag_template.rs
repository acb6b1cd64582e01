use towpath_subst::{Error, Unset, Variables};

use super::{Commit, Parse};

const NAMES: [&str; 4] = ["GIT_SHA", "GIT_SHA_SHORT", "GIT_BRANCH", "GIT_TAG"];

/// How CI tags the image of a commit, such as `sha-${GIT_SHA::7}`.
#[derive(Clone, Debug)]
pub struct TagTemplate(String);

impl TagTemplate {
    pub fn tag(&self, commit: &Commit) -> Result<String, String> {
        let short = commit.id.get(..7).unwrap_or(&commit.id);
        let mut variables = Variables::default();
        for (name, value) in NAMES
            .into_iter()
            .zip([&commit.id, short, &commit.branch, &commit.tag])
        {
            variables.insert(name, value);
        }
        let tag = towpath_subst::substitute(&self.0, None, &variables, Unset::Refuse);
        tag.map_err(|error| match error {
            Error::Invalid { message, .. } => message,
            Error::Unset(_) => format!("the only variables here are {}", NAMES.join(", ")),
        })
    }

    pub fn is_valid(tag: &str) -> bool {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
        tag.len() <= 128 && !tag.starts_with(['.', '-']) && tag.chars().all(is_allowed)
    }

    /// Whether it tells commits apart that have no git tag.
    pub(crate) fn goes_by_id(&self) -> bool {
        self.tag(&example('a', "")) != self.tag(&example('b', ""))
    }
}

impl Parse for TagTemplate {
    fn parse(text: &str) -> Result<Self, String> {
        let template = Self(text.to_owned());
        let tag = template.tag(&example('a', "v1.1.1"))?;
        if !Self::is_valid(&tag) {
            return Err(format!(
                "it gives `{tag}`, which is not an image tag; write it like sha-${{GIT_SHA::7}}"
            ));
        }
        if tag == template.tag(&example('b', "v2.2.2"))? {
            return Err("it gives every commit the same tag; use ${GIT_SHA} in it".to_owned());
        }
        Ok(template)
    }
}

fn example(digit: char, tag: &str) -> Commit {
    Commit {
        id: digit.to_string().repeat(40),
        branch: "main".to_owned(),
        tag: tag.to_owned(),
        ..Commit::default()
    }
}
