//! Plans each test's promotions offline, and compares them with the saved diffs.

mod junit;
mod saved;
mod suite;

use std::fs;
use std::path::Path;

use serde::Serialize;
use towpath_engine::Trial;
use towpath_model::load::{self, TestCase};

use super::Ended;
use crate::args::Test;
use crate::exit::{Error, Exit};
use crate::files;
use crate::session::Session;
use crate::ui::{BAD, DIM, GOOD, Line, NOTICE, Ui, count};
use suite::Suite;

#[derive(Serialize)]
struct Outcome {
    test: String,
    stage: String,
    /// The saved diff.
    file: String,
    status: Status,
    /// The lines that differ, or why the promotion would not succeed.
    #[serde(skip_serializing_if = "String::is_empty")]
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Status {
    Passed,
    Updated,
    Removed,
    Differs,
    Unsaved,
    /// No test accounts for the saved diff.
    Stale,
    Errored,
}

impl Outcome {
    fn has_failed(&self) -> bool {
        !matches!(
            self.status,
            Status::Passed | Status::Updated | Status::Removed
        )
    }

    fn summary(&self) -> String {
        let file = &self.file;
        match self.status {
            Status::Passed => String::new(),
            Status::Updated => format!("saved {file}"),
            Status::Removed => format!("removed {file}"),
            Status::Differs => format!("the diff is not the one in {file}"),
            Status::Unsaved => format!("there is no {file}"),
            Status::Stale => format!("no test accounts for {file}"),
            Status::Errored => "the promotion would not succeed".to_owned(),
        }
    }
}

pub(super) fn run(session: &Session, arguments: &Test) -> Ended {
    let (manifests, ui) = (session.accept(session.load()?)?, &*session.ui);
    let suite = Suite::find(&arguments.tests)?;
    let mut cases = Vec::new();
    for file in &suite.files {
        let project = session.global.project.as_deref();
        let loaded = load::test_case(&files::read(file)?, &manifests, project);
        (loaded.diagnostics.iter()).for_each(|found| ui.diagnostic(found));
        cases.extend((!loaded.has_errors()).then_some((file, loaded.value)));
    }
    if cases.len() < suite.files.len() {
        return Err(Error::invalid("the tests are not valid"));
    }

    let mut outcomes = Vec::new();
    for (file, case) in &cases {
        ui.spin(&Line::from(file.to_string_lossy()));
        let trial = Trial::new(&manifests, case, file.parent().unwrap_or(Path::new("")))
            .map_err(|error| Error::invalid(format!("{}: {error}", file.display())))?;
        outcomes.extend(try_stages(&trial, file, case, arguments.update)?);
    }
    let expected = cases
        .iter()
        .flat_map(|(file, case)| (case.stages.iter()).map(|stage| suite::saved_diff(file, stage)));
    for file in suite.saved_diffs_other_than(&expected.collect()) {
        outcomes.push(stale(&file, arguments.update)?);
    }

    ui.result(&outcomes, || print(ui, &outcomes))?;
    if let Some(path) = &arguments.junit {
        files::write(path, &junit::report(&outcomes))?;
    }
    Ok(Exit::failed_if(outcomes.iter().any(Outcome::has_failed)))
}

fn try_stages(
    trial: &Trial<'_>,
    test: &Path,
    case: &TestCase,
    update: bool,
) -> Result<Vec<Outcome>, Error> {
    let try_stage = |stage: &String| {
        let file = suite::saved_diff(test, stage);
        let (status, detail) = match trial.plan(stage) {
            Ok(planned) => compare(&file, &saved::text(&planned), update)?,
            Err(error) => (Status::Errored, error),
        };
        Ok(Outcome {
            test: name(test.file_stem()),
            stage: stage.clone(),
            file: file.display().to_string(),
            status,
            detail,
        })
    };
    case.stages.iter().map(try_stage).collect()
}

fn compare(file: &Path, now: &str, update: bool) -> Result<(Status, String), Error> {
    let saved = file.exists().then(|| files::read(file)).transpose()?;
    let mismatch = saved::mismatch(saved.as_ref().map_or("", |saved| &saved.text), now);
    Ok(match mismatch {
        None => (Status::Passed, String::new()),
        Some(_) if update => files::write(file, now).map(|()| (Status::Updated, String::new()))?,
        Some(lines) if saved.is_some() => (Status::Differs, lines),
        Some(lines) => (Status::Unsaved, lines),
    })
}

fn stale(file: &Path, update: bool) -> Result<Outcome, Error> {
    let folder = file.parent().unwrap_or(file);
    if update {
        fs::remove_file(file)
            .map_err(|error| Error::failed(format!("cannot remove {}: {error}", file.display())))?;
        // Fails, rightly, unless that was its last file.
        fs::remove_dir(folder).ok();
    }
    Ok(Outcome {
        test: name(folder.file_name()),
        stage: name(file.file_stem()),
        file: file.display().to_string(),
        status: if update {
            Status::Removed
        } else {
            Status::Stale
        },
        detail: String::new(),
    })
}

fn name(part: Option<&std::ffi::OsStr>) -> String {
    part.unwrap_or_default().display().to_string()
}

fn print(ui: &Ui, outcomes: &[Outcome]) {
    for outcome in outcomes {
        let (style, mark) = match outcome.status {
            _ if outcome.has_failed() => (BAD, '✗'),
            Status::Passed => (GOOD, '✓'),
            _ => (NOTICE, '→'),
        };
        let line = Line::styled(style, mark).plain(format!(" {} {}", outcome.test, outcome.stage));
        ui.print(line.then(DIM, format!("  {}", outcome.summary())));
        for line in outcome.detail.split_terminator('\n') {
            let style = match line.split('|').next().map(str::trim) {
                Some(saved::SAVED) => BAD,
                Some(saved::NOW) => GOOD,
                _ => Default::default(),
            };
            ui.print(Line::styled(style, format!("    {line}")));
        }
    }
    let failed = outcomes.iter().filter(|outcome| outcome.has_failed());
    let total = count(outcomes.len(), "diff");
    ui.print(match failed.clone().count() {
        0 => Line::styled(GOOD, format!("\n{total}, none failed")),
        number => Line::styled(BAD, format!("\n{total}, {number} failed")),
    });
    if failed.into_iter().any(|it| it.status != Status::Errored) {
        ui.note("If the changes are intended, add --update to save them.");
    }
}
