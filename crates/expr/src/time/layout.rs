//! Go's layouts, which spell a format by how it shows `Mon Jan 2 15:04:05 MST 2006`.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Piece {
    Literal(char),
    Number(Field, Padding),
    MonthName {
        short: bool,
    },
    WeekdayName {
        short: bool,
    },
    Meridiem {
        upper: bool,
    },
    ZoneName,
    /// `parts` counts hours, minutes and seconds. With `zulu`, UTC is written `Z`.
    Offset {
        zulu: bool,
        colons: bool,
        parts: usize,
    },
    /// A fraction of a second. If `trimmed`, it loses its trailing zeros and may be absent.
    Fraction {
        separator: char,
        digits: usize,
        trimmed: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    Year,
    ShortYear,
    Month,
    Day,
    YearDay,
    Hour,
    Hour12,
    Minute,
    Second,
}

impl Field {
    pub(super) fn width(self) -> usize {
        match self {
            Self::Year => 4,
            Self::YearDay => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Padding {
    None,
    Zeros,
    Spaces,
}

/// Longer spellings come before their prefixes.
const NUMBERS: [(&str, Field, Padding); 16] = [
    ("2006", Field::Year, Padding::Zeros),
    ("002", Field::YearDay, Padding::Zeros),
    ("__2", Field::YearDay, Padding::Spaces),
    ("01", Field::Month, Padding::Zeros),
    ("02", Field::Day, Padding::Zeros),
    ("03", Field::Hour12, Padding::Zeros),
    ("04", Field::Minute, Padding::Zeros),
    ("05", Field::Second, Padding::Zeros),
    ("06", Field::ShortYear, Padding::Zeros),
    ("15", Field::Hour, Padding::Zeros),
    ("_2", Field::Day, Padding::Spaces),
    ("1", Field::Month, Padding::None),
    ("2", Field::Day, Padding::None),
    ("3", Field::Hour12, Padding::None),
    ("4", Field::Minute, Padding::None),
    ("5", Field::Second, Padding::None),
];

const WORDS: [(&str, Piece); 7] = [
    ("January", Piece::MonthName { short: false }),
    ("Jan", Piece::MonthName { short: true }),
    ("Monday", Piece::WeekdayName { short: false }),
    ("Mon", Piece::WeekdayName { short: true }),
    ("MST", Piece::ZoneName),
    ("PM", Piece::Meridiem { upper: true }),
    ("pm", Piece::Meridiem { upper: false }),
];

const OFFSETS: [(&str, usize); 5] = [
    ("070000", 3),
    ("07:00:00", 3),
    ("0700", 2),
    ("07:00", 2),
    ("07", 1),
];

pub(super) fn pieces(mut layout: &str) -> impl Iterator<Item = Piece> {
    std::iter::from_fn(move || {
        let first = layout.chars().next()?;
        let after_first = &layout[first.len_utf8()..];
        let (piece, rest) = match first {
            '-' | 'Z' => offset(first, after_first),
            '.' | ',' => fraction(first, after_first),
            '_' if after_first.starts_with("2006") => None,
            _ => number(layout).or_else(|| word(layout)),
        }
        .unwrap_or((Piece::Literal(first), after_first));
        layout = rest;
        Some(piece)
    })
}

fn number(layout: &str) -> Option<(Piece, &str)> {
    NUMBERS.iter().find_map(|(spelling, field, padding)| {
        Some((
            Piece::Number(*field, *padding),
            layout.strip_prefix(spelling)?,
        ))
    })
}

fn word(layout: &str) -> Option<(Piece, &str)> {
    WORDS.iter().find_map(|(spelling, piece)| {
        let rest = layout.strip_prefix(spelling)?;
        let is_longer_word = matches!(*spelling, "Jan" | "Mon")
            && rest.starts_with(|c: char| c.is_ascii_lowercase());
        (!is_longer_word).then_some((*piece, rest))
    })
}

fn offset(first: char, layout: &str) -> Option<(Piece, &str)> {
    OFFSETS.iter().find_map(|(spelling, parts)| {
        let piece = Piece::Offset {
            zulu: first == 'Z',
            colons: spelling.contains(':'),
            parts: *parts,
        };
        Some((piece, layout.strip_prefix(spelling)?))
    })
}

fn fraction(separator: char, layout: &str) -> Option<(Piece, &str)> {
    let digit = layout.chars().next().filter(|c| matches!(c, '0' | '9'))?;
    let rest = layout.trim_start_matches(digit);
    let piece = Piece::Fraction {
        separator,
        digits: layout.len() - rest.len(),
        trimmed: digit == '9',
    };
    (!rest.starts_with(|c: char| c.is_ascii_digit())).then_some((piece, rest))
}
