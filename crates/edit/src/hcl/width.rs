//! Finds an object with too many keys before the parser does.
//!
//! `hcl-edit` holds an object in a vector and compares each new key with all before it, so its time
//! grows with the square of their number. This scan takes linear time and accepts any text: whether
//! it is valid is for the parser to say.

use crate::lines::Lines;

#[derive(Clone, Copy)]
enum Scope<'a> {
    /// The file or a block, whose attributes the parser reads in linear time.
    Body,
    Object {
        start: usize,
        keys: usize,
        /// Each `?` takes the next `:` for itself.
        open_conditions: usize,
    },
    /// Brackets, parentheses or an interpolation.
    Group,
    Quoted,
    Heredoc(&'a str),
}

/// The offset of the first object that is seen to have more than `limit` keys.
pub(super) fn too_wide(text: &str, limit: usize) -> Option<usize> {
    let mut scan = Scan {
        text,
        scopes: Vec::new(),
        after_word: false,
    };
    let mut at = 0;
    while at < text.len() {
        let next = match scan.scopes.last() {
            Some(&Scope::Object { start, keys, .. }) if keys > limit => return Some(start),
            Some(Scope::Quoted) => scan.template(at, None),
            Some(&Scope::Heredoc(marker)) => scan.template(at, Some(marker)),
            _ => scan.code(at),
        };
        at = text.ceil_char_boundary(next);
    }
    None
}

/// Each step takes the token at an offset and returns the offset after it.
struct Scan<'a> {
    text: &'a str,
    scopes: Vec<Scope<'a>>,
    /// The last token was a name or a string, as before the brace of a block.
    after_word: bool,
}

impl<'a> Scan<'a> {
    fn code(&mut self, at: usize) -> usize {
        let (text, rest) = (self.text, &self.text[at..]);
        let mut next = at + 1;
        match rest.as_bytes() {
            [b' ' | b'\t', ..] => return next,
            [b'#', ..] | [b'/', b'/', ..] => return text.line_end(at),
            [b'/', b'*', ..] => return rest[2..].find("*/").map_or(text.len(), |end| at + end + 4),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] | [b':', b':', ..] => {
                next += 1
            }
            [b'<', b'<', ..] => {
                next = text.line_end(at);
                let marker = text[at..next].trim_start_matches(['<', '-']).trim_end();
                self.scopes.push(Scope::Heredoc(marker));
            }
            [b'"', ..] => self.scopes.push(Scope::Quoted),
            [b'[' | b'(', ..] => self.scopes.push(Scope::Group),
            [b'{', ..] => self.scopes.push(match self.scopes.last() {
                None | Some(Scope::Body) if self.after_word => Scope::Body,
                _ => Scope::Object {
                    start: at,
                    keys: 0,
                    open_conditions: 0,
                },
            }),
            [b']' | b')' | b'}', ..] => drop(self.scopes.pop()),
            [sign @ (b'=' | b':' | b'?'), ..] => self.count(*sign),
            _ => {}
        }
        self.after_word = rest.starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c));
        next
    }

    fn count(&mut self, sign: u8) {
        if let Some(Scope::Object {
            keys,
            open_conditions,
            ..
        }) = self.scopes.last_mut()
        {
            match sign {
                b'?' => *open_conditions += 1,
                b':' if *open_conditions > 0 => *open_conditions -= 1,
                _ => *keys += 1,
            }
        }
    }

    /// `marker` ends a heredoc; without one this is a quoted string.
    fn template(&mut self, at: usize, marker: Option<&'a str>) -> usize {
        match (&self.text.as_bytes()[at..], marker) {
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => at + 3,
            ([b'$' | b'%', b'{', ..], _) => {
                self.scopes.push(Scope::Group);
                at + 2
            }
            ([b'\\', ..], None) => at + 2,
            ([b'"', ..], None) => {
                self.scopes.pop();
                self.after_word = true;
                at + 1
            }
            ([b'\n', ..], Some(marker)) => {
                if self.text[at + 1..self.text.line_end(at + 1)].trim() == marker {
                    self.scopes.pop();
                }
                at + 1
            }
            _ => at + 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::too_wide;

    #[test]
    fn counts_the_keys_of_objects_and_nothing_else() {
        for text in [
            "o = { a = 1, b : 2 }",
            "o = { a = { c = 1, d = 2 }, é = [{ e = 1 }] }",
            "o = { a = x == y ? 1 : z >= 2 ? p::f(3) : 4, b = { for k, v in m : k => v } }",
            "o = { a = \"\\\" = } $${ : ${ f(\"=\") } =\", \"=\" = \"\\é\" }",
            "o = { # = {\n a = 1 // = \"\n /* = } */ b = 2 }",
            "o = {\r\n a = <<-E\r\n x = \" {\r\n Ey = 1\r\n E\r\n b = 2\r\n}",
            "a = 1\nb \"l\" /**/ {\n c = 1\n d = 2\n e = 3\n f { o = { a = 1, b = 2 } }\n}",
            "b {\n c = 1\n d = 2\n e = \"${ f({ a = 1, b = 2 }) }\"\n}",
            "o = [for k in { a = 1, b = 2 } : k]",
        ] {
            assert_eq!(too_wide(text, 2), None, "{text}");
            assert!(too_wide(text, 1).is_some(), "{text}");
            for (end, _) in text.char_indices() {
                assert_eq!(too_wide(&text[..end], 2), None, "{text}");
            }
        }
    }
}
