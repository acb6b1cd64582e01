//! Checks a whole file and finds its documents. A large one is shared out among the cores.

use std::ops::Range;
use std::thread;

use super::document::Document;
use super::layout::Layout;
use super::parse::each_document;
use crate::Error;
use crate::limits::{MAX_ALIASED_NODES, MAX_BYTES};

const SMALLEST_PART: usize = 256 << 10;
const MOST_PARTS: usize = 8;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) ranges: Vec<Range<usize>>,
    pub(super) layout: Layout,
    pub(super) first: Option<Document>,
    aliased_nodes: usize,
}

impl Survey {
    pub(super) fn of(text: &str) -> Result<Self, Error> {
        let parts = match (text.len() / SMALLEST_PART).min(MOST_PARTS) {
            0 | 1 => 1,
            most => thread::available_parallelism().map_or(1, |cores| most.min(cores.get())),
        };
        Self::in_parts(text, parts).map_or_else(|| Self::of_part(text, 0), Ok)
    }

    fn of_part(text: &str, offset: usize) -> Result<Self, Error> {
        let mut survey = Self::default();
        survey.aliased_nodes = each_document(text, |start, document| {
            if !survey.layout.is_complete() {
                survey.layout = survey.layout.or(Layout::of(&document));
            }
            let start = offset + start;
            survey.ranges.push(start..start + document.text.len());
            survey.first.get_or_insert(document);
        })?;
        Ok(survey)
    }

    /// None if anything is amiss. It is then the whole text that is parsed, and gives the error.
    fn in_parts(text: &str, parts: usize) -> Option<Self> {
        // After `...`, a document does not reach as far as the next `---`.
        if parts < 2 || text.len() > MAX_BYTES || text.contains("\n...") {
            return None;
        }
        let mut cuts =
            Vec::from_iter((1..parts).filter_map(|it| next_marker(text, text.len() / parts * it)));
        cuts.dedup();
        let own_end = *cuts.first()?;
        cuts.push(text.len());
        let survey = |part: Range<usize>| {
            let survey = Self::of_part(&text[part.clone()], part.start).ok();
            survey.filter(|it| it.first.is_some())
        };
        thread::scope(|scope| {
            let start = |cut: &[usize]| {
                let part = cut[0]..cut[1];
                thread::Builder::new().spawn_scoped(scope, move || survey(part))
            };
            let others = Vec::from_iter(cuts.windows(2).map(start));
            let mut whole = survey(0..own_end)?;
            for other in others {
                let other = other.ok()?.join().ok()??;
                whole.ranges.extend(other.ranges);
                whole.layout = whole.layout.or(other.layout);
                whole.aliased_nodes += other.aliased_nodes;
            }
            (whole.aliased_nodes <= MAX_ALIASED_NODES).then_some(whole)
        })
    }
}

/// A line that starts with `---` starts a document, wherever it stands, or else is an error.
fn next_marker(text: &str, after: usize) -> Option<usize> {
    let after = text.ceil_char_boundary(after);
    let mut starts = text[after..]
        .match_indices("\n---")
        .map(|it| after + it.0 + 1);
    starts.find(|start| text[start + 3..].starts_with([' ', '\r', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_give_what_the_whole_does() {
        let pieces = [
            "---\n",
            "--- |\nné\n",
            "---\r\n",
            "----: 1\n",
            "a: &x 1\n",
            "b: *x\n",
            "c: \"\n",
            "# note\n",
            "...\n",
            "%YAML 1.2\n",
            "d:\n    - 1\n",
            "e: [\n",
            "]\n",
            "---\nf: |+\n  g\n\n",
        ];
        let (mut rng, mut compared) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..5000 {
            let text = String::from_iter((0..6).map(|_| pieces[rng.usize(..pieces.len())]));
            if let Some(parts) = Survey::in_parts(&text, rng.usize(2..5)) {
                assert_eq!(
                    parts.ranges,
                    Survey::of_part(&text, 0).unwrap().ranges,
                    "{text:?}"
                );
                compared += 1;
            }
        }
        assert!(compared > 100, "{compared}");
    }
}
