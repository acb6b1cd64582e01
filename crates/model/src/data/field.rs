//! Where in a document something is, and what is wrong there.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FieldPath(pub Vec<Segment>);

impl FieldPath {
    /// The path of keys in `dotted`, such as `spec.steps`.
    pub fn of(dotted: &str) -> Self {
        Self(
            dotted
                .split('.')
                .map(|key| Segment::Key(key.to_owned()))
                .collect(),
        )
    }

    pub fn key(&self, key: &str) -> Self {
        self.join(&Self(vec![Segment::Key(key.to_owned())]))
    }

    pub fn index(&self, index: usize) -> Self {
        self.join(&Self(vec![Segment::Index(index)]))
    }

    pub fn join(&self, rest: &Self) -> Self {
        Self([self.0.as_slice(), rest.0.as_slice()].concat())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if position == 0 => write!(f, "{key}")?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub path: FieldPath,
    pub message: String,
}

impl Problem {
    pub fn new(path: &FieldPath, message: impl fmt::Display) -> Self {
        Self {
            path: path.clone(),
            message: message.to_string(),
        }
    }

    pub(crate) fn unknown_key<'a>(
        parent: &FieldPath,
        key: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let hint = crate::did_you_mean(key, known);
        Self::new(&parent.key(key), format!("unknown key `{key}`{hint}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.0.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
