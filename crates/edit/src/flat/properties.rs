//! `.properties` files, as `java.util.Properties` reads them.

use std::borrow::Cow;
use std::fmt::Write;

use super::{flatten, push_root, text_of, to_text};
use crate::error::Cause;
use crate::lines::{BREAKS, Lines};
use crate::resolve::Id;
use crate::spans::{
    Addition, Document, Element, Form, Insertion, Kind, Pen, ROOT, Spelling, Syntax, Unfit,
};
use crate::{Error, Path, Value};

pub(crate) struct Properties;

const NAME: &str = ".properties";
const SPACES: [char; 3] = [' ', '\t', '\u{c}'];
const SEPARATORS: [char; 2] = ['=', ':'];

impl Syntax for Properties {
    fn parse(&self, text: &str, start: usize, document: &mut Document) -> Result<(), Error> {
        push_root(text, start, document)?;
        let mut reader = Reader { text, start, at: 0 };
        while reader.at < text.len() {
            let entry = start + text.skip_blanks(reader.at);
            reader.skip_spaces();
            if reader.peek().is_some_and(|first| !"#!".contains(first)) {
                let key = reader.read(|c| SPACES.contains(&c) || SEPARATORS.contains(&c))?;
                let head = entry..start + reader.at;
                reader.skip_spaces();
                if reader.peek().is_some_and(|c| SEPARATORS.contains(&c)) {
                    reader.at += 1;
                    reader.skip_spaces();
                }
                let value_at = start + reader.at;
                let value = Kind::Text(reader.read(|_| false)?);
                let element = Element::new(value, Form::Scalar, value_at..start + reader.at);
                document.push(ROOT, ROOT, element.keyed(key, head))?;
            }
            reader.at = text.next_line(reader.at);
        }
        Ok(())
    }

    fn path<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        flatten(path)
    }

    fn spelling(&self) -> Option<&Spelling> {
        None
    }

    fn adapt(&self, scalar: Value) -> Result<Value, Unfit> {
        Ok(to_text(scalar))
    }

    fn replace(&self, pen: &Pen<'_>, id: Id, value: &Value) -> Result<String, Unfit> {
        let text = escape(pen, text_of(NAME, Some(id), value)?, false);
        let stands_alone = separator(pen.document, id).is_empty();
        Ok(if stands_alone {
            format!("={text}")
        } else {
            text
        })
    }

    fn insert(&self, pen: &mut Pen<'_>, _: Id, new: &Addition) -> Result<Insertion, Unfit> {
        let document = pen.document;
        let key = escape(pen, new.key.as_deref().unwrap_or_default(), true);
        let value = escape(pen, text_of(NAME, None, &new.value)?, false);
        let neighbour = new.after.or(document[ROOT].entries.last().copied());
        let usual = neighbour.map_or("", |id| separator(document, id));
        let space = |wanted| if wanted { " " } else { "" };
        let sign = match usual.chars().find(|c| SEPARATORS.contains(c)) {
            Some(sign) => format!(
                "{}{sign}{}",
                space(usual.starts_with(' ')),
                space(usual.ends_with(' '))
            ),
            None if usual.is_empty() || key.is_empty() => "=".to_owned(),
            None => " ".to_owned(),
        };
        let indent = pen.indent_in(ROOT, neighbour);
        Ok(Insertion::line(
            ROOT,
            new.after,
            &indent,
            format!("{key}{sign}{value}"),
        ))
    }
}

fn separator(document: &Document, id: Id) -> &str {
    &document.text[document[id].head.end..document[id].span.start]
}

/// A file that is all ASCII stays so, since its reader may take it for Latin-1.
fn escape(pen: &Pen<'_>, text: &str, is_key: bool) -> String {
    let mut result = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        match character {
            '\\' | '\n' | '\r' | '\t' => result.extend(character.escape_default()),
            ' ' | '=' | ':' if is_key || at == 0 => result.extend(['\\', character]),
            '#' | '!' if is_key && at == 0 => result.extend(['\\', character]),
            _ if character.is_control() || (!character.is_ascii() && pen.is_ascii()) => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    let _ = write!(result, "\\u{unit:04X}");
                }
            }
            _ => result.push(character),
        }
    }
    result
}

/// Reads one logical line at a time.
struct Reader<'a> {
    text: &'a str,
    /// The offset of `text` in the file.
    start: usize,
    at: usize,
}

impl Reader<'_> {
    /// The next character of the line, past any continuation.
    fn peek(&mut self) -> Option<char> {
        while let Some(rest) = self.text[self.at..].strip_prefix('\\')
            && (rest.is_empty() || rest.starts_with(BREAKS))
        {
            let next = &self.text[self.text.next_line(self.at)..];
            self.at = self.text.len() - next.trim_start_matches(SPACES).len();
        }
        let next = self.text[self.at..].chars().next();
        next.filter(|next| !BREAKS.contains(next))
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|next| self.at += next.len_utf8())
    }

    fn skip_spaces(&mut self) {
        while self.peek().is_some_and(|next| SPACES.contains(&next)) {
            self.at += 1;
        }
    }

    /// Decodes up to the end of the line, or an unescaped character for which `stops` holds.
    fn read(&mut self, stops: impl Fn(char) -> bool) -> Result<String, Error> {
        let mut units = Vec::new();
        while let Some(mut character) = self.peek().filter(|&next| !stops(next)) {
            let at = self.at;
            self.at += character.len_utf8();
            if character == '\\' {
                let escape = self.text[self.at..].chars().next().unwrap_or(character);
                self.at += escape.len_utf8();
                character = match escape {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'f' => '\u{c}',
                    'u' => {
                        let unit = (0..4).try_fold(0, |unit, _| {
                            Some(unit * 16 + self.next()?.to_digit(16)? as u16)
                        });
                        let invalid =
                            Cause::syntax(NAME, "expected four hexadecimal digits after `\\u`");
                        units.push(unit.ok_or_else(|| invalid.at(self.start + at))?);
                        continue;
                    }
                    itself => itself,
                };
            }
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
        }
        Ok(String::from_utf16_lossy(&units))
    }
}
