//! YAML. A placeholder stands in a scalar of any style, and one in a comment is not seen at all.

mod events;
mod verify;
mod write;

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::ScalarKind;
use towpath_edit::Node;
use towpath_edit::escapes::escape;

use self::events::{Event, Events, Scalar};
use self::write::{Filling, Writer, chomp};
use crate::draft::{Draft, mask, unmask};
use crate::error::{Cause, Outcome};
use crate::expand::Expander;
use crate::scan::{self, Kind, Token};
use crate::spell::{Typed, retype};

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

pub(crate) fn substitute(text: &str, expander: &mut Expander<'_>) -> Outcome<String> {
    let tokens = tokens_by_line(text);
    let mut masks = Draft::new(text);
    for token in &tokens {
        masks.replace(token.clone(), mask(token))?;
    }
    let masked = masks.applied_to(text);

    let mut opt_outs = opt_outs(&masked)?.into_iter();
    let mut is_skipped = false;
    let mut events = Events::new(&masked);
    let mut rewrite = Rewrite {
        text,
        tokens,
        expander,
        writer: Writer::new(text),
    };
    let mut intents = HashMap::new();
    loop {
        match events.next()? {
            Event::Document => is_skipped = opt_outs.next().unwrap_or(false),
            Event::Scalar(scalar) if !is_skipped && !scalar.value.is_empty() => {
                let intent = rewrite.scalar(&scalar)?;
                intents.extend(intent.map(|intent| (scalar.range.start, intent)));
            }
            Event::End => break,
            _ => {}
        }
    }
    let draft = rewrite.writer.draft;
    if !draft.is_empty() {
        verify::verify(&masked, &draft.applied_to(&masked), &intents)?;
    }
    Ok(draft.applied_to(text))
}

/// What to mask. No mask spans lines, so that one in a comment cannot hide what follows.
fn tokens_by_line(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        let closed = scan::tokens(line).filter(|token| token.kind != Kind::Unclosed);
        ranges.extend(closed.map(|token| start + token.range.start..start + token.range.end));
        start += line.len();
    }
    ranges
}

/// Whether each document opts out. Empty if none can.
fn opt_outs(masked: &str) -> Outcome<Vec<bool>> {
    if !masked.contains(OPT_OUT) {
        return Ok(Vec::new());
    }
    let opts_out = |document: &Node| {
        ["labels", "annotations"].into_iter().any(|field| {
            let setting = || document.get("metadata")?.get(field)?.get(OPT_OUT)?.as_str();
            setting() == Some("disabled")
        })
    };
    Ok(towpath_edit::yaml::read(masked)?
        .iter()
        .map(opts_out)
        .collect())
}

struct Rewrite<'a, 'v> {
    text: &'a str,
    /// Those that are masked, in order.
    tokens: Vec<Range<usize>>,
    expander: &'a mut Expander<'v>,
    writer: Writer<'a>,
}

impl Rewrite<'_, '_> {
    /// Returns what the scalar must read as, if it changes.
    fn scalar(&mut self, scalar: &Scalar<'_>) -> Outcome<Option<Typed>> {
        let Range { start, end } = scalar.range;
        let mut values = HashMap::new();
        // Scanned as a whole, since an expression may span the lines of a scalar.
        for token in scan::tokens(&self.text[start..end]).filter(Token::is_ours) {
            let range = start + token.range.start..start + token.range.end;
            if token.kind == Kind::Unclosed {
                return Err(Cause::Unclosed.at(range.start));
            }
            let source = self.unescaped(&range, scalar.style)?;
            let value = self.expander.expand(&source, range.start)?;
            values.extend(value.map(|value| (range, value)));
        }
        if values.is_empty() {
            return Ok(None);
        }

        let may_retype = scalar.style == ScalarKind::Plain && !scalar.is_key && !scalar.has_tag;
        if may_retype && let Some(value) = values.remove(&scalar.range) {
            let typed = retype(value, escape);
            match &typed {
                Typed::Json(json) => self.writer.draft.replace(start..end, json.clone())?,
                Typed::String(text) => {
                    let filling = [(start..end, Some(text.as_str()))];
                    self.writer
                        .string(scalar, &filling, text, &mut self.expander.budget)?;
                }
            }
            return Ok(Some(typed));
        }

        let first = self.tokens.partition_point(|token| token.start < start);
        let fillings: Vec<Filling<'_>> = self.tokens[first..]
            .iter()
            .take_while(|token| token.end <= end)
            .map(|token| {
                (
                    token.clone(),
                    values.get(token).map(|value| value.text.as_str()),
                )
            })
            .collect();
        if fillings.iter().filter(|(_, text)| text.is_some()).count() != values.len() {
            return Err(Cause::Unverified.at(start));
        }
        let value = self.intended(scalar, &fillings)?;
        self.writer
            .string(scalar, &fillings, &value, &mut self.expander.budget)?;
        Ok(Some(Typed::String(value)))
    }

    fn intended(&self, scalar: &Scalar<'_>, fillings: &[Filling<'_>]) -> Outcome<String> {
        let mut texts = Vec::new();
        for (range, text) in fillings {
            let text = match text {
                Some(text) => (*text).to_owned(),
                None => self.unescaped(range, scalar.style)?,
            };
            texts.push((range.clone(), text));
        }
        let value = unmask(&scalar.value, &texts, scalar.range.start)?;
        Ok(match &scalar.block {
            Some(block) => chomp(value, block),
            None => value,
        })
    }

    /// A token as its scalar reads it.
    fn unescaped(&self, token: &Range<usize>, style: ScalarKind) -> Outcome<String> {
        let source = &self.text[token.clone()];
        let quoted = match style {
            ScalarKind::SingleQuoted if source.contains('\'') => format!("'{source}'"),
            ScalarKind::DoubleQuoted if source.contains(['"', '\\']) => format!("\"{source}\""),
            _ => return Ok(source.to_owned()),
        };
        let read = || {
            Some(
                towpath_edit::yaml::read(&quoted)
                    .ok()?
                    .first()?
                    .as_str()?
                    .to_owned(),
            )
        };
        read().ok_or(Cause::BadEscape.at(token.start))
    }
}
