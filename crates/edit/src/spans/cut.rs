//! Turns a plan into cuts. All that happens to one host is laid out at once, so that no two cuts
//! lay claim to the same comma or line break.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::habits::Habits;
use super::plan::Plan;
use super::{Document, Form, Insertion, Kind, Pen, Syntax, body, flow};
use crate::Error;
use crate::change::Cut;
use crate::error::Cause;
use crate::lines::{BREAKS, Lines};
use crate::resolve::{Id, Tree};

/// What happens to the entries of one host, each with the change that it belongs to.
#[derive(Default)]
pub(super) struct Work {
    pub(super) removed: HashMap<Id, usize>,
    pub(super) inserted: Vec<(Insertion, usize)>,
}

impl Work {
    /// The insertions by the nearest entry before them that stays.
    pub(super) fn by_survivor(
        &self,
        entries: &[Id],
    ) -> HashMap<Option<Id>, Vec<&(Insertion, usize)>> {
        let mut survivor = None;
        let mut survivors = HashMap::new();
        for &entry in entries {
            if !self.removed.contains_key(&entry) {
                survivor = Some(entry);
            }
            survivors.insert(entry, survivor);
        }
        let mut groups: HashMap<_, Vec<_>> = HashMap::new();
        for inserted in &self.inserted {
            let after = inserted.0.after.and_then(|after| *survivors.get(&after)?);
            groups.entry(after).or_default().push(inserted);
        }
        groups
    }

    /// The change to which cuts belong that serve them all.
    pub(super) fn first_change(&self) -> usize {
        let inserted = self.inserted.iter().map(|(_, change)| change);
        let first = inserted.chain(self.removed.values()).min();
        first.copied().unwrap_or_default()
    }
}

pub(super) struct Cutter<'a> {
    pub(super) document: &'a Document,
    pub(super) habits: &'a Habits,
    cuts: Vec<Cut>,
    /// Those that add or remove whole lines, planned as if the last line had its break.
    lines: Vec<Cut>,
}

pub(super) fn cuts(
    syntax: &dyn Syntax,
    habits: &Habits,
    document: &Document,
    plan: &Plan,
) -> Result<Vec<Cut>, Error> {
    let mut pen = Pen {
        document,
        habits,
        moved: moved(document, plan),
        change: 0,
        headed: HashSet::new(),
    };
    let mut cutter = Cutter {
        document,
        habits,
        cuts: Vec::new(),
        lines: Vec::new(),
    };
    let unfit = |change: usize, place: Id, reason| {
        let path = plan.changes[change].path.clone();
        Cause::Unfit { path, reason }.at(document.offset(place))
    };

    for &(id, ref value, change) in &plan.replaced {
        pen.change = change;
        let text = syntax.replace(&pen, id, value);
        let text = text.map_err(|reason| unfit(change, id, reason))?;
        cutter.cut(document[id].span.clone(), text, change);
    }
    let mut hosts: BTreeMap<Id, Work> = BTreeMap::new();
    for (&id, &change) in &plan.removed {
        for piece in document.pieces(id) {
            let work = hosts.entry(document[piece].host).or_default();
            work.removed.insert(piece, change);
        }
    }
    for (&collection, additions) in &plan.added {
        for new in additions {
            pen.change = new.change;
            let insertion = syntax.insert(&mut pen, collection, new);
            let insertion = insertion.map_err(|reason| unfit(new.change, collection, reason))?;
            let work = hosts.entry(insertion.host).or_default();
            work.inserted.push((insertion, new.change));
        }
    }
    for (host, mut work) in hosts {
        work.inserted.sort_by_key(|&(_, change)| change);
        match syntax
            .spelling()
            .filter(|_| document[host].form == Form::Flow)
        {
            Some(spelling) => flow::lay_out(&mut cutter, spelling, host, &work),
            None => body::lay_out(&mut cutter, host, &work),
        }
    }
    Ok(cutter.finish())
}

fn moved<'d>(document: &'d Document, plan: &Plan) -> HashMap<(usize, &'d str), &'d str> {
    let replaced = plan.replaced.iter().map(|(id, _, change)| (id, change));
    let mut moved = HashMap::new();
    for (&gone, &change) in replaced.chain(&plan.removed) {
        for id in document.subtree(gone) {
            if let (Form::Verbatim | Form::Heredoc { verbatim: true }, Kind::Text(reading)) =
                (document[id].form, &document[id].kind)
            {
                moved.insert((change, reading.as_str()), document.source(id));
            }
        }
    }
    moved
}

impl Cutter<'_> {
    pub(super) fn cut(&mut self, range: Range<usize>, text: impl Into<String>, change: usize) {
        self.cuts.push(Cut {
            range,
            text: text.into(),
            depth: 0,
            change,
        });
    }

    /// `text` is whole lines, and goes before a line or at the end of the text.
    pub(super) fn insert_lines(&mut self, at: usize, text: String, rank: usize, change: usize) {
        self.lines.push(Cut {
            range: at..at,
            text,
            depth: rank,
            change,
        });
    }

    pub(super) fn remove_lines(&mut self, range: Range<usize>, change: usize) {
        self.lines.push(Cut {
            range,
            text: String::new(),
            depth: 0,
            change,
        });
    }

    /// Gives the entries of a host on one line a line each. At most one of them stays.
    pub(super) fn unfold(&mut self, host: Id, work: &Work, ending: impl Fn(usize) -> &'static str) {
        let (document, line_break) = (self.document, self.habits.line_break);
        let (text, element) = (document.text.as_str(), &document[host]);
        let close = element.span.end - 1;
        let mut end = text.skip_blanks_back(close);
        for &entry in &element.entries {
            let start = text.skip_blanks_back(document[entry].head.start);
            match (work.removed.get(&entry), work.inserted.first()) {
                (Some(&change), _) => self.cut(start..document[entry].span.end, "", change),
                (None, Some((first, change))) => {
                    let indent = first.indent.as_deref().unwrap_or_default();
                    let range = start..document[entry].head.start;
                    self.cut(range, format!("{line_break}{indent}"), *change);
                }
                (None, None) => {}
            }
            end = end.max(document[entry].span.end);
        }
        for (index, (new, change)) in work.inserted.iter().enumerate() {
            let blank = if new.spaced && index + element.entries.len() > work.removed.len() {
                line_break
            } else {
                ""
            };
            let indent = new.indent.as_deref().unwrap_or_default();
            let line = format!("{blank}{line_break}{indent}{}{}", new.text, ending(index));
            self.cut(end..end, line, *change);
        }
        match work.inserted.last() {
            Some(&(_, change)) => {
                let indent = document.indent(host);
                self.cut(end..close, format!("{line_break}{indent}"), change);
            }
            None => self.cut(end..close, "", work.first_change()),
        }
    }

    fn finish(mut self) -> Vec<Cut> {
        let text = self.document.text.as_str();
        if !text.ends_with(BREAKS) && text.line_start(text.len()) < text.len() {
            self.keep_open_end();
        }
        self.cuts.append(&mut self.lines);
        self.cuts
            .retain(|cut| !cut.range.is_empty() || !cut.text.is_empty());
        self.cuts
    }

    /// Moves line breaks from the ends of the last cuts to their starts, as the text has no final one.
    fn keep_open_end(&mut self) {
        let (document, line_break) = (self.document, self.habits.line_break);
        let text = document.text.as_str();
        self.lines.sort_by_key(|cut| {
            let rank = std::cmp::Reverse(cut.depth);
            (cut.range.start, !cut.range.is_empty(), rank, cut.change)
        });
        let mut tail = text.len();
        let reaching = self.lines.iter().rev().take_while(|cut| {
            let reaches = cut.range.end >= tail;
            tail = if reaches { cut.range.start } else { tail };
            reaches
        });
        let first = self.lines.len() - reaching.count();
        let last = &mut self.lines[first..];
        let opens_line = tail < text.len();
        let (mut inserts, mut needs_break) = (false, !opens_line);
        for cut in last.iter_mut().filter(|cut| cut.range.is_empty()) {
            let lines = cut.text.strip_suffix(line_break).unwrap_or(&cut.text);
            cut.text = format!("{}{lines}", if needs_break { line_break } else { "" });
            (inserts, needs_break) = (true, true);
        }
        let end = text.previous_line_end(tail);
        let is_heredoc =
            |one: &super::Element| matches!(one.form, Form::Heredoc { .. }) && one.span.end == end;
        if let Some(cut) = last.first_mut()
            && !inserts
            && !document.elements.iter().any(is_heredoc)
        {
            cut.range.start = end;
        }
    }
}
