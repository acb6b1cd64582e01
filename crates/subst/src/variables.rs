use std::collections::BTreeMap;
use std::fmt;

/// These are strings whoever sets them, so that a hash or a tag made of digits stays one.
pub const REVISION_VARIABLES: [&str; 12] = [
    "GIT_SHA",
    "GIT_SHA_SHORT",
    "GIT_BRANCH",
    "GIT_TAG",
    "GIT_URL",
    "IMAGE",
    "IMAGE_TAG",
    "IMAGE_DIGEST",
    "CHART_VERSION",
    "PROJECT",
    "STAGE",
    "FREIGHT",
];

/// Names and their values. The last value given to a name wins.
#[derive(Clone, Default)]
pub struct Variables(BTreeMap<String, Variable>);

#[derive(Clone)]
struct Variable {
    value: String,
    is_verbatim: bool,
}

impl Variables {
    /// A value that may become a number, a boolean, a list or a map, unless `name` is one of the
    /// [`REVISION_VARIABLES`].
    pub fn insert(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.set(name.into(), value.into(), false);
    }

    /// A value that is always a string, as is whatever is cut or built from it.
    pub fn insert_verbatim(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.set(name.into(), value.into(), true);
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|variable| variable.value.as_str())
    }

    /// Holds for an unset revision variable too, so that its default has the type it would have.
    pub(crate) fn is_verbatim(&self, name: &str) -> bool {
        REVISION_VARIABLES.contains(&name)
            || self
                .0
                .get(name)
                .is_some_and(|variable| variable.is_verbatim)
    }

    fn set(&mut self, name: String, value: String, is_verbatim: bool) {
        self.0.insert(name, Variable { value, is_verbatim });
    }
}

impl fmt::Debug for Variables {
    /// Leaves out the values, which may be secrets.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.0.keys()).finish()
    }
}
