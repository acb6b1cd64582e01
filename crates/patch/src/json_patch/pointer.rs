//! JSON Pointer, RFC 6901, on a draft.

use crate::reconcile::Draft;

#[derive(PartialEq)]
pub(super) struct Pointer(Vec<String>);

impl Pointer {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(format!("the pointer `{text}` must start with `/`"));
        }
        if !(text.split('~').skip(1)).all(|rest| rest.starts_with(['0', '1'])) {
            return Err(format!("in `{text}`, write `~0` for `~` and `~1` for `/`"));
        }
        let unescape = |token: &str| token.replace("~1", "/").replace("~0", "~");
        Ok(Self(text.split('/').skip(1).map(unescape).collect()))
    }

    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    pub(super) fn find<'d, 'a>(
        &self,
        root: &'d mut Draft<'a>,
    ) -> Result<&'d mut Draft<'a>, String> {
        walk(root, &self.0)
    }

    pub(super) fn add<'a>(&self, root: &mut Draft<'a>, new: Draft<'a>) -> Result<(), String> {
        let Some((token, parent)) = self.0.split_last() else {
            *root = new;
            return Ok(());
        };
        match walk(root, parent)?.open() {
            Draft::Map(entries) => match key_index(entries, token) {
                Ok(index) => entries[index].1 = new,
                Err(_) => entries.push((token.clone(), new)),
            },
            Draft::List(items) => {
                let at_end = token == "-" || *token == items.len().to_string();
                let index = if at_end {
                    items.len()
                } else {
                    item_index(items.len(), token)?
                };
                items.insert(index, (None, new));
            }
            _ => return Err(in_scalar(token)),
        }
        Ok(())
    }

    pub(super) fn remove<'a>(&self, root: &mut Draft<'a>) -> Result<Draft<'a>, String> {
        let (token, parent) = (self.0.split_last()).ok_or("cannot remove the whole document")?;
        match walk(root, parent)?.open() {
            Draft::Map(entries) => Ok(entries.remove(key_index(entries, token)?).1),
            Draft::List(items) => Ok(items.remove(item_index(items.len(), token)?).1),
            _ => Err(in_scalar(token)),
        }
    }
}

fn walk<'d, 'a>(root: &'d mut Draft<'a>, tokens: &[String]) -> Result<&'d mut Draft<'a>, String> {
    tokens
        .iter()
        .try_fold(root, |draft, token| match draft.open() {
            Draft::Map(entries) => key_index(entries, token).map(|index| &mut entries[index].1),
            Draft::List(items) => item_index(items.len(), token).map(|index| &mut items[index].1),
            _ => Err(in_scalar(token)),
        })
}

fn key_index(entries: &[(String, Draft<'_>)], token: &str) -> Result<usize, String> {
    let index = entries.iter().position(|(key, _)| key == token);
    index.ok_or_else(|| format!("there is no key `{token}`"))
}

fn item_index(length: usize, token: &str) -> Result<usize, String> {
    match token.parse::<usize>() {
        Ok(index) if index >= length => {
            Err(format!("there is no item {index} in a list of {length}"))
        }
        Ok(index) if index.to_string() == token => Ok(index),
        _ => Err(format!("`{token}` is not the index of a list item")),
    }
}

fn in_scalar(token: &str) -> String {
    format!("the value that should hold `{token}` is neither a map nor a list")
}
