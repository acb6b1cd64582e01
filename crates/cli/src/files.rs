//! Finds and reads manifest files.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use towpath_model::load::SourceFile;

use crate::exit::Error;

const DEFAULTS: [&str; 2] = ["towpath.yaml", "towpath"];
const LARGEST_FILE: u64 = 64 << 20;

/// `towpath.yaml` or `towpath/`, here or in a folder above that is in the same git checkout.
pub(crate) fn default_manifests() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    let levels = here
        .ancestors()
        .position(|folder| folder.join(".git").exists())
        .unwrap_or(0);
    (0..=levels)
        .map(|level| std::iter::repeat_n("..", level).collect::<PathBuf>())
        .flat_map(|folder| DEFAULTS.map(|name| folder.join(name)))
        // A file called `towpath` is likely this program.
        .find(|path| {
            if path.extension().is_some() {
                path.is_file()
            } else {
                path.is_dir()
            }
        })
}

/// Files, and the YAML files under folders, in a fixed order. One reached twice is read once.
pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<SourceFile>, Error> {
    let mut reader = Reader::default();
    paths
        .iter()
        .try_for_each(|path| reader.visit(path, false))?;
    Ok(reader.files)
}

pub(crate) fn read(path: &Path) -> Result<SourceFile, Error> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(LARGEST_FILE + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(io::Error::other("it is larger than the limit of 64 MiB"));
        }
        decode(bytes).map_err(io::Error::other)
    };
    let text = read().map_err(|error| unreadable(path, &error))?;
    Ok(SourceFile {
        name: path.display().to_string(),
        text,
        discovered: false,
    })
}

#[derive(Default)]
struct Reader {
    files: Vec<SourceFile>,
    seen: HashSet<PathBuf>,
}

impl Reader {
    fn visit(&mut self, path: &Path, discovered: bool) -> Result<(), Error> {
        if !self
            .seen
            .insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
        {
            return Ok(());
        }
        if !path.is_dir() {
            self.files.push(SourceFile {
                discovered,
                ..read(path)?
            });
            return Ok(());
        }
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(|error| unreadable(path, &error))?;
        entries.sort();
        entries
            .iter()
            .filter(|entry| is_wanted(entry))
            .try_for_each(|entry| self.visit(entry, true))
    }
}

fn is_wanted(path: &Path) -> bool {
    let is_hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_yaml = path
        .extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"));
    !is_hidden && (is_yaml || path.is_dir())
}

/// UTF-8, or the UTF-16 that Windows PowerShell redirects to.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let unit: fn([u8; 2]) -> u16 = match bytes.as_slice() {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                format!(
                    "line {} is not UTF-8; save the file as UTF-8",
                    valid.split(|byte| *byte == b'\n').count()
                )
            });
        }
    };
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units).map_err(|_| "it is not valid UTF-16".to_owned())
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::invalid(format!("cannot read {}: {error}", path.display()))
}
