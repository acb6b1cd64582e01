//! The expressions inside [`Data`], before they are evaluated.

use towpath_expr::{Mention, Template};

use super::{Data, FieldPath};

impl Data {
    /// Text that holds an expression, or that fails to parse as it tries to.
    pub fn has_expression(&self) -> bool {
        let is_literal = |text| Template::parse(text).is_ok_and(|template| template.is_literal());
        matches!(self, Self::String(text) if !is_literal(text))
    }

    /// Each key and value that may hold an expression, and where under `path` it stands.
    pub(crate) fn templates(&self, path: &FieldPath) -> Vec<(FieldPath, &str)> {
        match self {
            Self::String(text) if text.contains('$') => vec![(path.clone(), text)],
            Self::List(items) => (items.iter().enumerate())
                .flat_map(|(index, item)| item.templates(&path.index(index)))
                .collect(),
            Self::Map(map) => (map.iter())
                .flat_map(|(key, item)| {
                    let path = path.key(key);
                    let own = key.contains('$').then(|| (path.clone(), key.as_str()));
                    own.into_iter().chain(item.templates(&path))
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// What each expression in a key or a value asks for, and where under `path` it stands.
    pub fn mentions(&self, path: &FieldPath) -> Vec<(FieldPath, Mention)> {
        let in_template = |(path, text): (FieldPath, &str)| {
            let found = Template::parse(text)
                .into_iter()
                .flat_map(|it| it.mentions());
            found.map(move |mention| (path.clone(), mention))
        };
        self.templates(path)
            .into_iter()
            .flat_map(in_template)
            .collect()
    }

    /// The paths that it allows to be nil.
    pub fn doubts(&self) -> Vec<Vec<String>> {
        let path = |(_, mention)| match mention {
            Mention::Doubt(path) => Some(path),
            _ => None,
        };
        let mentions = self.mentions(&FieldPath::default());
        mentions.into_iter().filter_map(path).collect()
    }

    /// A variable that it reads, with no test for nil, though it is not set.
    pub fn first_unset(&self, is_set: impl Fn(&str) -> bool) -> Option<String> {
        let doubts = self.doubts();
        let is_doubted = |name: &str| doubts.iter().any(|path| *path == ["vars", name]);
        (self.vars_read().into_iter()).find(|name| !is_set(name) && !is_doubted(name))
    }

    pub(crate) fn calls(&self, function: &str) -> bool {
        let mentions = self.mentions(&FieldPath::default());
        (mentions.iter()).any(|(_, it)| matches!(it, Mention::Call(name, _) if name == function))
    }

    /// The `NAME` of each `vars.NAME` in it.
    pub(crate) fn vars_read(&self) -> Vec<String> {
        let name = |(_, mention)| match mention {
            Mention::Read(path) if path[0] == "vars" => path.into_iter().nth(1),
            _ => None,
        };
        let mentions = self.mentions(&FieldPath::default());
        mentions.into_iter().filter_map(name).collect()
    }
}
