//! As much of Markdown as the docs use.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub(super) struct Page {
    /// From the top of the repository.
    pub(super) name: String,
    pub(super) text: String,
}

pub(super) struct Block<'a> {
    pub(super) language: &'a str,
    pub(super) text: &'a str,
    /// The file that the sentence before it names last, as in "Save this as `towpath.yaml`:".
    pub(super) file: Option<&'a str>,
}

impl Block<'_> {
    pub(super) fn has_commands(&self) -> bool {
        ["sh", "console"].contains(&self.language)
    }
}

impl Page {
    pub(super) fn read(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            text: fs::read_to_string(Path::new(ROOT).join(name)).unwrap(),
        }
    }

    pub(super) fn all() -> Vec<Self> {
        let files = ["docs", "docs/reference"].into_iter().flat_map(|folder| {
            let entries = fs::read_dir(Path::new(ROOT).join(folder)).unwrap();
            entries.map(move |it| format!("{folder}/{}", it.unwrap().file_name().display()))
        });
        let mut names = Vec::from_iter(files.filter(|it| it.ends_with(".md")));
        names.sort();
        names.extend(["README.md", "examples/README.md"].map(String::from));
        names.iter().map(|it| Self::read(it)).collect()
    }

    pub(super) fn path(&self) -> PathBuf {
        Path::new(ROOT).join(&self.name)
    }

    /// The lines outside fenced blocks.
    pub(super) fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("\n```").step_by(2).flat_map(str::lines)
    }

    pub(super) fn blocks(&self) -> Vec<Block<'_>> {
        let parts = Vec::from_iter(self.text.split("\n```"));
        let blocks = parts.chunks_exact(2).map(|pair| {
            let (language, text) = pair[1].split_once('\n').unwrap();
            let file = pair[0].strip_suffix("`:\n");
            Block {
                language,
                text,
                file: file.and_then(|it| it.rsplit('`').next()),
            }
        });
        blocks.collect()
    }

    /// The first that starts so.
    pub(super) fn block(&self, start: &str) -> String {
        let found = self
            .blocks()
            .into_iter()
            .find(|it| it.text.starts_with(start));
        format!("{}\n", found.unwrap().text)
    }
}

pub(super) fn code_spans(line: &str) -> impl Iterator<Item = &str> {
    line.split('`').skip(1).step_by(2)
}
