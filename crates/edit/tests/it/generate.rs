//! Random values, and random ways of writing them down that share no code with the editor.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value as Json;

const AWKWARD: &[&str] = &[
    "", " ", "a", "b c", "1", "on", "~", ": ", " #", "- ", "\n", "\n\n", "\t", "'", "\"", "\\",
    ",", "[", "}", "?", "é", "---", "\r", "\u{85}",
];

pub(crate) fn string() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => "[p-t]{1,3}",
        1 => "[p-t]{1,3}\n([p-t]{1,3}\n?)?",
        2 => prop::collection::vec(select(AWKWARD), 0..4).prop_map(|parts| parts.concat()),
    ]
}

pub(crate) fn key() -> impl Strategy<Value = String> {
    prop_oneof![6 => "[a-e]", 1 => string()]
}

pub(crate) fn data() -> impl Strategy<Value = Json> {
    let scalar = prop_oneof![1 => Just(Json::Null), 1 => any::<bool>().prop_map(Json::from), 1 => (-9..99).prop_map(Json::from), 5 => string().prop_map(Json::from)];
    scalar.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec((key(), inner), 0..5).prop_map(Json::from_iter)
        ]
    })
}

/// A file and what its first document holds.
pub(crate) fn file() -> impl Strategy<Value = (String, Json)> {
    let root = prop::collection::vec((key(), data()), 1..4).prop_map(Json::from_iter);
    (root, prop::collection::vec(any::<u8>(), 200)).prop_map(|(data, choices)| {
        let mut scribe = Scribe {
            text: String::new(),
            choices,
        };
        scribe.one_of(&[
            "",
            "---\n",
            "\u{feff}",
            "# head\n\n",
            "%YAML 1.2\n--- # head\n",
        ]);
        scribe.block(&data, 0);
        scribe.one_of(&["\n", "", "\n# foot\n", "\n---\nnext: 1\n", "\n...\n"]);
        let line_break = ["\n", "\n", "\r\n"][scribe.choose(3)];
        (scribe.text.replace('\n', line_break), data)
    })
}

struct Scribe {
    text: String,
    /// Zero always picks the plainest way, so failures shrink towards plain files.
    choices: Vec<u8>,
}

impl Scribe {
    fn choose(&mut self, count: usize) -> usize {
        usize::from(self.choices.pop().unwrap_or(0)) % count
    }

    fn one_of(&mut self, options: &[&str]) {
        let option = options[self.choose(options.len())];
        self.text.push_str(option);
    }

    fn comment(&mut self) {
        self.one_of(&["", "", "", " # c", "  "]);
    }

    fn new_line(&mut self, column: usize) {
        self.text += &format!("\n{:column$}", "");
    }

    fn block(&mut self, data: &Json, column: usize) {
        for (position, (key, value)) in entries(data).into_iter().enumerate() {
            if position > 0 {
                self.one_of(&["", "", "", "\n", "\n# between"]);
                self.new_line(column);
            }
            match key {
                None => self.text.push('-'),
                Some(key) if self.choose(8) == 7 => {
                    self.text += &format!("? {}\n{:column$}:", Json::from(key), "")
                }
                Some(key) => {
                    self.flow(&key.into(), column);
                    self.text.push(':');
                }
            }
            self.value(value, column, key.is_some());
        }
    }

    fn value(&mut self, data: &Json, column: usize, keyed: bool) {
        let anchored = self.choose(10) == 9;
        self.text += if anchored { " &unused" } else { "" };
        let inner = column + 2 + self.choose(3);
        let way = self.choose(4);
        match data {
            Json::Null if way < 2 => self.comment(),
            Json::String(text)
                if way < 3 && text.contains('\n') && text.split_terminator('\n').all(is_word) =>
            {
                self.text += if text.ends_with('\n') { " |" } else { " |-" };
                self.comment();
                for line in text.lines() {
                    self.new_line(inner);
                    self.text += line;
                }
            }
            _ if way < 2 && !keyed && !anchored && !entries(data).is_empty() => {
                self.text += &" ".repeat(inner - column - 1);
                self.block(data, inner);
            }
            _ if way < 3 && !entries(data).is_empty() => {
                let inner = if keyed && data.is_array() && way == 0 {
                    column
                } else {
                    inner
                };
                self.comment();
                self.new_line(inner);
                self.block(data, inner);
            }
            _ => {
                if self.choose(8) == 7 {
                    self.comment();
                    self.new_line(inner);
                }
                self.text.push(' ');
                self.flow(data, inner);
                self.comment();
                if self.choose(8) == 7 {
                    self.new_line(inner);
                    self.text += "# under";
                }
            }
        }
    }

    fn flow(&mut self, data: &Json, column: usize) {
        let (open, close) = match (data, self.choose(3)) {
            (Json::Array(_), _) => ('[', ']'),
            (Json::Object(_), _) => ('{', '}'),
            (Json::String(text), 0) if is_word(text) => return self.text += text,
            (Json::String(text), 1) if is_word(text) => return self.text += &format!("'{text}'"),
            _ => return self.text += &data.to_string().replace('\u{85}', "\\N"),
        };
        self.text.push(open);
        let entries = entries(data);
        let spread = self.choose(3);
        for (position, (key, value)) in entries.iter().enumerate() {
            self.gap(spread, column);
            if let Some(key) = *key {
                self.flow(&key.into(), column);
                self.text += ": ";
            }
            if key.is_none() || !value.is_null() || self.choose(2) == 0 {
                self.flow(value, column);
            }
            if position + 1 < entries.len() || self.choose(4) == 3 {
                self.text.push(',');
            }
        }
        self.gap(spread, column);
        self.text.push(close);
    }

    fn gap(&mut self, spread: usize, column: usize) {
        if spread == 2 || (spread == 1 && self.choose(2) == 1) {
            self.comment();
            self.new_line(column);
        } else {
            self.one_of(&[" ", ""]);
        }
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text != "on" && text.chars().all(|c| c.is_ascii_lowercase())
}

pub(crate) fn entries(data: &Json) -> Vec<(Option<&str>, &Json)> {
    match data {
        Json::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Json::Object(map) => map
            .iter()
            .map(|(key, value)| (Some(key.as_str()), value))
            .collect(),
        _ => Vec::new(),
    }
}
