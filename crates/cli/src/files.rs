//! Finds and reads the files that a command is given.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use towpath_model::load::SourceFile;
use towpath_server::ManifestSource;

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

/// Files, and the YAML files under folders.
pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<SourceFile>, Error> {
    let found = find(paths, &is_yaml)?.into_iter();
    found
        .map(|path| {
            Ok(SourceFile {
                discovered: !paths.contains(&path),
                ..read(&path)?
            })
        })
        .collect()
}

/// What [`read_all`] finds at these paths, at any time.
pub(crate) struct Watched(pub(crate) Vec<PathBuf>);

impl ManifestSource for Watched {
    /// Links are followed, so one that has been pointed elsewhere shows as another inode.
    fn stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let found = find(&self.0, &is_yaml).map_err(|error| error.to_string());
        found.hash(&mut hasher);
        for file in found.iter().flatten().map(fs::metadata) {
            let times = |it: &fs::Metadata| (it.modified().ok(), it.ctime(), it.ctime_nsec());
            (file
                .ok()
                .map(|it| (it.dev(), it.ino(), it.len(), times(&it))))
            .hash(&mut hasher);
        }
        hasher.finish()
    }

    fn read(&self) -> Result<Vec<SourceFile>, String> {
        read_all(&self.0).map_err(|error| error.to_string())
    }
}

pub(crate) fn read(path: &Path) -> Result<SourceFile, Error> {
    source_file(path, read_bytes(path))
}

pub(crate) fn read_standard_input() -> Result<SourceFile, Error> {
    source_file(Path::new("<stdin>"), read_limited(io::stdin()))
}

fn source_file(path: &Path, bytes: io::Result<Vec<u8>>) -> Result<SourceFile, Error> {
    let text = bytes
        .and_then(|bytes| decode(bytes).map_err(io::Error::other))
        .map_err(|error| unreadable(path, &error))?;
    Ok(SourceFile {
        name: path.display().to_string(),
        text,
        discovered: false,
    })
}

pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    // A buffer that grew bit by bit would leave as much again behind.
    let size = file.metadata()?.len().min(LARGEST_FILE);
    read_into(Vec::with_capacity(size as usize), file)
}

pub(crate) fn read_limited(source: impl Read) -> io::Result<Vec<u8>> {
    read_into(Vec::new(), source)
}

fn read_into(mut bytes: Vec<u8>, source: impl Read) -> io::Result<Vec<u8>> {
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(io::Error::other("it is larger than the limit of 64 MiB"));
    }
    Ok(bytes)
}

/// The files among `paths`, and the wanted ones under its folders, in a fixed order. Names that
/// start with a dot are not searched, and a file that is reached twice is listed once.
pub(crate) fn find(
    paths: &[PathBuf],
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, Error> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting: Vec<_> = paths.iter().rev().cloned().collect();
    while let Some(path) = waiting.pop() {
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            continue;
        }
        if !path.is_dir() {
            found.push(path);
            continue;
        }
        let entries = fs::read_dir(&path)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(|error| unreadable(&path, &error))?;
        entries.retain(|entry| !is_hidden(entry) && (entry.is_dir() || is_wanted(entry)));
        entries.sort_by(|a, b| b.cmp(a));
        waiting.extend(entries);
    }
    Ok(found)
}

pub(crate) fn is_yaml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
}

pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub(crate) fn utf8(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        format!(
            "line {} is not UTF-8; save the file as UTF-8",
            valid.split(|byte| *byte == b'\n').count()
        )
    })
}

/// UTF-8, or the UTF-16 that Windows PowerShell redirects to.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let unit: fn([u8; 2]) -> u16 = match bytes.as_slice() {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return utf8(bytes),
    };
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units).map_err(|_| "it is not valid UTF-16".to_owned())
}

/// Makes its folder too.
pub(crate) fn write(path: &Path, text: &str) -> Result<(), Error> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, text))
        .map_err(|error| unwritable(path, error))
}

pub(crate) fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot write {}: {cause}", path.display()))
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::invalid(format!("cannot read {}: {error}", path.display()))
}
