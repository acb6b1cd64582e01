//! Reports the promotion windows that cannot be evaluated.

use super::document::Document;
use crate::PromotionWindow;
use crate::data::{FieldPath, Problem};

/// Only a warning in a Kargo manifest, as Kargo's API takes any text for a time or a rule.
pub(super) fn check(windows: &[PromotionWindow], list: &str, document: &Document<'_>) {
    for (index, window) in windows.iter().enumerate() {
        let (path, name) = (FieldPath::of(list).index(index), &window.name);
        if name.is_empty() {
            document.unknown(&Problem::new(&path, "a window needs a `name`"));
        }
        if let Err(fault) = window.schedule() {
            let message = format!(
                "the window `{name}` would keep its Stages shut: {}",
                fault.message
            );
            document.unknown(&Problem::new(&path.join(&fault.path), message));
        }
    }
}
