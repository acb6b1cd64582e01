//! One amendment: who may make it, whether it fits, and making it.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::time::Duration;

use axum::http::StatusCode;
use towpath_model::load::{
    Amendment, Applied, Diagnostic, Identity, Objection, Severity, SourceFile, Submission,
};
use towpath_store::wait_for_claim;

use super::{Amended, Application, Fate, Outcome};
use crate::SYSTEM_PROJECT;
use crate::access::Caller;
use crate::app::App;
use crate::problem::Problem;
use crate::upkeep::applied::Library;
use crate::upkeep::{LoadError, ManifestFault};

const CLAIM: &str = "_amending";
const PATIENCE: Duration = Duration::from_secs(30);
const MOST_LISTED: usize = 50;
/// For each project, since every reload waits for all of them.
const MOST_DOCUMENTS: usize = 5000;
const MOST_BYTES: usize = 16 << 20;

pub(super) struct Transaction<'a> {
    app: &'a App,
    caller: &'a Caller,
    /// The project in the path, of which the caller is an admin. With none, they are an operator.
    within: Option<String>,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(app: &'a App, caller: &'a Caller, within: Option<String>) -> Self {
        Self {
            app,
            caller,
            within,
        }
    }

    pub(super) fn apply(&self, application: Application) -> Result<Amended, Problem> {
        let files = Vec::from_iter(application.files.into_iter().map(SourceFile::from));
        let submission = Submission {
            files: &files,
            project: application.project.as_deref().or(self.within.as_deref()),
        };
        let documents = submission.documents();
        let (errors, warnings) = (documents.diagnostics.iter())
            .partition::<Vec<_>, _>(|it| it.severity == Severity::Error);
        if !errors.is_empty() {
            return Err(invalid("nothing was applied", errors.into_iter().map(told)));
        }
        let identities = Vec::from_iter(documents.value.iter().map(|it| it.identity.clone()));
        let mut amended =
            self.carry_out(&Amendment::Apply(submission), &identities, &documents.value)?;
        (amended.warnings).splice(..0, warnings.into_iter().map(told));
        Ok(amended)
    }

    pub(super) fn delete(&self, identities: &[Identity]) -> Result<Amended, Problem> {
        self.carry_out(&Amendment::Delete(identities), identities, &[])
    }

    fn carry_out(
        &self,
        amendment: &Amendment<'_>,
        identities: &[Identity],
        documents: &[Applied],
    ) -> Result<Amended, Problem> {
        self.check_reach(identities)?;
        let (app, options) = (self.app, self.app.upkeep_options()?);
        let mut seen = app.upkeep.seen.lock();
        let claim = wait_for_claim(PATIENCE, || app.store().try_claim(SYSTEM_PROJECT, CLAIM))?
            .ok_or_else(|| refused("a restore or another change is under way; try again"))?;
        let files = seen.reader.read(&*options.source).map(|it| it.files);
        app.catch_up(&mut seen)?;
        let (Some(Ok(files)), true) = (files, seen.is_in_use) else {
            return Err(refused(
                "the server's own manifests are not valid now, so nothing can be checked against \
                 them; an operator can see why in `towpath status`",
            ));
        };
        let library = Library::read(app.store(), &options.keys)?;
        self.check_project_exists(&library)?;
        let unannounced = self.unannounced_projects(&library, documents);
        check_room(&library, documents)?;
        let review = (options.layers(&files, &library.documents).review(amendment))
            .map_err(|objection| objected(amendment, objection))?;
        drop(files);

        let resources = outcomes(&library, identities, documents)?;
        let removes_project =
            (resources.iter()).any(|it| it.identity.is_project() && it.result == Fate::Deleted);
        if (review.relabels || removes_project) && !self.caller.is_operator() {
            return Err(forbidden("delete a Project or change its labels"));
        }
        let is_news = |it: &&Outcome| it.result != Fate::Unchanged;
        if resources.iter().any(|it| is_news(&it)) {
            let put = (documents.iter().zip(&resources)).filter(|(_, it)| is_news(it));
            let put = Vec::from_iter(put.map(|(document, _)| document));
            let removed = if documents.is_empty() {
                identities
            } else {
                &[]
            };
            library.amend(app.store(), &options.keys, &put, removed)?;
            drop(claim);
            app.catch_up(&mut seen)?;
        }
        let mut left = app.manifest_faults(self.caller);
        left.retain(|it| {
            self.within.is_none() || it.project.is_none() || it.project == self.within
        });
        let warnings =
            (review.warnings.iter().map(told)).chain(left.iter().map(ToString::to_string));
        Ok(Amended {
            resources,
            warnings: unannounced.into_iter().chain(warnings).collect(),
        })
    }

    fn check_reach(&self, identities: &[Identity]) -> Result<(), Problem> {
        let unfit = |why: String| Err(Problem::new(StatusCode::UNPROCESSABLE_ENTITY, why));
        if identities.is_empty() {
            return unfit("there is no resource here that Towpath knows".to_owned());
        }
        for identity in identities {
            if let Some(project) = self.within.as_ref().filter(|it| **it != identity.project) {
                let why = format!("{identity} is not in the project {project}");
                return Err(Problem::new(StatusCode::FORBIDDEN, why));
            }
            if !self.caller.is_operator()
                && (identity.is_common() || identity.project == SYSTEM_PROJECT)
            {
                return Err(forbidden(format!("change {identity}")));
            }
            if let Some(only) = &self.app.upkeep_options()?.project
                && *only != identity.project
                && !identity.is_common()
            {
                return unfit(format!(
                    "{identity} would have no effect, as this server runs only the project {only}"
                ));
            }
        }
        Ok(())
    }

    fn exists(&self, library: &Library, project: &str) -> bool {
        (self.app.reconciler.engine().manifests().projects).contains_key(project)
            || (library.documents.iter()).any(|it| it.identity.project == project)
    }

    /// A warning for each project that comes about with no Project, as its name may be a slip.
    fn unannounced_projects(&self, library: &Library, documents: &[Applied]) -> Vec<String> {
        let identities = || documents.iter().map(|it| &it.identity);
        let mut names = BTreeSet::from_iter(
            identities()
                .filter(|it| !it.is_common())
                .map(|it| &it.project),
        );
        for declared in identities().filter(|it| it.is_project()) {
            names.remove(&declared.project);
        }
        (names.into_iter().filter(|it| !self.exists(library, it)))
            .map(|it| format!("there was no project `{it}`, so this has created it"))
            .collect()
    }

    fn check_project_exists(&self, library: &Library) -> Result<(), Problem> {
        match &self.within {
            Some(name) if !self.caller.is_operator() && !self.exists(library, name) => {
                Err(forbidden(format!("create the project {name}")))
            }
            _ => Ok(()),
        }
    }
}

fn check_room(library: &Library, documents: &[Applied]) -> Result<(), Problem> {
    let all = library.documents.iter().chain(documents);
    let sizes: HashMap<_, _> = all.map(|it| (&it.identity, it.text().len())).collect();
    let mut used = HashMap::<&str, (usize, usize)>::new();
    for (identity, size) in sizes {
        let (count, bytes) = used.entry(&identity.project).or_default();
        (*count, *bytes) = (*count + 1, *bytes + size);
    }
    let is_over = |it: &&Applied| {
        let used = used.get(&*it.identity.project);
        used.is_some_and(|&(count, bytes)| count > MOST_DOCUMENTS || bytes > MOST_BYTES)
    };
    documents.iter().find(is_over).map_or(Ok(()), |it| {
        Err(refused(format!(
            "nothing was applied: {} would take its project over the limit of {MOST_DOCUMENTS} \
             applied documents and {} MiB",
            it.identity,
            MOST_BYTES >> 20
        )))
    })
}

/// With no `documents`, the `identities` are to be deleted.
fn outcomes(
    library: &Library,
    identities: &[Identity],
    documents: &[Applied],
) -> Result<Vec<Outcome>, Problem> {
    let stored: HashMap<_, _> = (library.documents.iter())
        .map(|it| (&it.identity, it.text()))
        .collect();
    let outcome = |(at, identity): (usize, &Identity)| {
        let result = match (stored.get(identity), documents.get(at)) {
            (None, Some(_)) => Fate::Created,
            (Some(old), Some(new)) if *old == new.text() => Fate::Unchanged,
            (Some(_), Some(_)) => Fate::Changed,
            (Some(_), None) => Fate::Deleted,
            (None, None) => {
                let why = format!(
                    "nothing was deleted: no {identity} has been applied. What a Pipeline generates \
                     goes with the Pipeline"
                );
                return Err(Problem::new(StatusCode::NOT_FOUND, why));
            }
        };
        let identity = identity.clone();
        Ok(Outcome { identity, result })
    };
    identities.iter().enumerate().map(outcome).collect()
}

fn objected(amendment: &Amendment<'_>, objection: Objection) -> Problem {
    match (amendment, objection) {
        (_, Objection::NotApplied(all)) => refused(listed(
            "nothing was changed, as the server's own files define",
            all.iter(),
        )),
        (Amendment::Apply(_), Objection::Breaks(all)) => {
            invalid("nothing was applied", all.iter().map(told))
        }
        (Amendment::Delete(_), Objection::Breaks(all)) => refused(listed(
            "nothing was deleted, as that would break the rest",
            all.iter().map(told),
        )),
    }
}

fn told(diagnostic: &Diagnostic) -> String {
    ManifestFault::at(None, diagnostic).to_string()
}

fn listed(title: &str, mut lines: impl Iterator<Item = impl Display>) -> String {
    let shown = lines.by_ref().take(MOST_LISTED);
    let shown: String = shown.map(|line| format!("\n  {line}")).collect();
    match lines.count() {
        0 => format!("{title}:{shown}"),
        more => format!("{title}:{shown}\n  and {more} more"),
    }
}

fn invalid(title: &str, lines: impl Iterator<Item = String>) -> Problem {
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, listed(title, lines))
}

fn refused(why: impl Display) -> Problem {
    Problem::new(StatusCode::CONFLICT, why)
}

fn forbidden(what: impl Display) -> Problem {
    let why = format!("only an operator may {what}");
    Problem::new(StatusCode::FORBIDDEN, why)
}

/// It may name the server's files.
impl From<LoadError> for Problem {
    fn from(error: LoadError) -> Self {
        Self::internal(error)
    }
}
