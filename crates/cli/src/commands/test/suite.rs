//! Where tests and their saved diffs are: `NAME.yaml`, and beside it `diffs/NAME/STAGE.diff`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::exit::Error;
use crate::files;

const DEFAULT: &str = "towpath-tests";
const DIFFS: &str = "diffs";

pub(super) struct Suite {
    pub(super) files: Vec<PathBuf>,
    /// Those whose every test is in `files`.
    folders: Vec<PathBuf>,
}

impl Suite {
    /// Folders are not searched any deeper, as that is where their tests keep trees.
    pub(super) fn find(given: &[PathBuf]) -> Result<Self, Error> {
        let default = [
            files::default_manifests().map_or(DEFAULT.into(), |manifests| {
                manifests.with_file_name(DEFAULT)
            }),
        ];
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for path in if given.is_empty() { &default } else { given } {
            if !path.is_dir() && !given.is_empty() {
                files.push(path.clone());
                continue;
            }
            let mut tests = entries(path);
            tests.retain(|file| files::is_yaml(file) && !files::is_hidden(file) && file.is_file());
            if tests.is_empty() {
                return Err(Error::invalid(format!(
                    "there is no test (*.yaml) in {}/",
                    path.display()
                )));
            }
            files.extend(tests);
            folders.push(path.clone());
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(real(file)));
        let mut names = HashSet::new();
        if let Some(twin) = (files.iter()).find(|file| !names.insert(real(file).with_extension("")))
        {
            let message = "shares its name, and so its saved diffs, with another test";
            return Err(Error::invalid(format!("{} {message}", twin.display())));
        }
        Ok(Self { files, folders })
    }

    pub(super) fn saved_diffs_other_than(&self, expected: &HashSet<PathBuf>) -> Vec<PathBuf> {
        let of_any_test = (self.folders.iter()).flat_map(|folder| entries(&folder.join(DIFFS)));
        let folders = of_any_test.chain(self.files.iter().map(|file| diffs_of(file)));
        // One file may be reached by two paths, and must not be taken for stale by the second.
        let mut seen: HashSet<_> = expected.iter().map(|file| real(file)).collect();
        folders
            .flat_map(|folder| entries(&folder))
            .filter(|file| file.extension().is_some_and(|end| end == "diff"))
            .filter(|file| seen.insert(real(file)))
            .collect()
    }
}

pub(super) fn saved_diff(test: &Path, stage: &str) -> PathBuf {
    diffs_of(test).join(format!("{stage}.diff"))
}

fn diffs_of(test: &Path) -> PathBuf {
    (test.with_file_name(DIFFS)).join(test.file_stem().unwrap_or_default())
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
