//! `backup` and `restore`, of a state in any store or of a server's.

use std::fmt::Display;
use std::fs::File;
use std::path::Path;

use tempfile::NamedTempFile;
use towpath_server::Console;
use towpath_server::backup::{self, Backup, Contents, Place, Restore, State};

use super::Ended;
use crate::args::{self, KeyFlag};
use crate::exit::{Error, Exit};
use crate::files;
use crate::session::Session;
use crate::ui::count;

pub(super) fn back_up(session: &Session, args::Backup { file: path, key }: args::Backup) -> Ended {
    refuse_idle_options(session, &key)?;
    let unwritable = |cause: &dyn Display| files::unwritable(&path, cause);
    if path.exists() && !is_replaceable(&path) {
        return Err(unwritable(&"it exists, and is not a backup"));
    }
    // An earlier backup stays until this one is whole.
    let folder = Path::new(".").join(path.with_file_name(""));
    if !folder.is_dir() {
        return Err(unwritable(&"its folder does not exist"));
    }
    let draft = NamedTempFile::new_in(folder).map_err(|it| unwritable(&it.kind()))?;
    match session.global.server {
        Some(_) => session.remote()?.back_up(draft.path())?,
        None if session.lacks_state_folder() => {
            let folder = session.state_folder();
            return Err(Error::invalid(format!(
                "there is no state in {}; give --state, --context or --server",
                folder.display()
            )));
        }
        None => with_state(session, &key, |state| {
            state.back_up(draft.as_file()).map_err(Error::failed)
        })?,
    }
    let written = draft.reopen().and_then(|it| it.sync_all().map(|()| it));
    let Backup { contents, .. } =
        Backup::check(written.map_err(|it| unwritable(&it))?).map_err(Error::failed)?;
    // A misspelt name must not cost the last good backup.
    if contents.objects == 0 && (contents.project.is_some() || !session.keeps_state_in_folder()) {
        let place =
            (contents.project).map_or("there".to_owned(), |it| format!("of the project {it}"));
        return Err(Error::failed(format!("there is no state {place} to save")));
    }
    draft.persist(&path).map_err(|it| unwritable(&it.error))?;

    let ui = &session.ui;
    if contents.files == 0 && session.global.server.is_none() && !session.global.is_on_cluster {
        for file in backup::terraform_files(&session.state_folder()).unwrap_or_default() {
            ui.warn(format!(
                "left out {file}, which only a backup of a whole folder holds"
            ));
        }
    }
    ui.result(&contents, || {
        ui.print(format!(
            "Saved {} to {}.",
            summary(&contents),
            path.display()
        ));
        if session.global.is_on_cluster {
            ui.print("It has no manifests, which are not state: keep the files that you applied.");
        }
        if let Some(id) = &contents.key {
            ui.print(format!(
                "Restoring it takes the key {id}, which it does not hold: keep a copy of the \
                 --key-file, of $TOWPATH_KEY, or else of `key` in the state's folder."
            ));
        }
    })?;
    Ok(Exit::Done)
}

pub(super) fn restore(session: &Session, arguments: args::Restore) -> Ended {
    let (path, key) = (&arguments.file, &arguments.key);
    refuse_idle_options(session, key)?;
    let how = Restore {
        force: arguments.force,
        pause: arguments.pause,
        skip_encrypted: arguments.skip_encrypted,
    };
    let file = File::open(path).map_err(|it| files::unreadable(path, &it))?;
    let backup = Backup::check(file)
        .map_err(|it| Error::failed(format!("cannot restore {}: {it}", path.display())))?;
    let restored = match session.global.server {
        Some(_) => session.remote()?.restore(path, how)?,
        None => {
            let user =
                towpath_git::user_identity().map(|(name, email)| format!("{name} <{email}>"));
            let actor = user.as_deref().unwrap_or("unknown");
            with_state(session, key, |state| {
                for project in backup.projects_for(state).map_err(Error::failed)? {
                    session.make_room_for(project)?;
                }
                let restored = backup.restore(state, how, actor).map_err(Error::failed)?;
                let record =
                    |console: Console<'_>| console.record_restore(restored.backup.created_at);
                if session.keeps_state_in_folder()
                    && let Err(error) =
                        Console::open(state.store).and_then(|it| it.map_or(Ok(()), record))
                {
                    session
                        .ui
                        .warn(format!("cannot add this to the audit log: {error}"));
                }
                Ok(restored)
            })?
        }
    };

    let (ui, contents) = (&session.ui, &restored.backup);
    for what in &restored.left_out {
        ui.warn(format!("left out {what}"));
    }
    for path in &restored.kept_files {
        ui.warn(format!(
            "{path} differs from the backup's, and is left as it is"
        ));
    }
    ui.result(&restored, || {
        ui.print(format!(
            "Restored the backup of {:.0}.",
            contents.created_at
        ));
        for (stage, reason) in &restored.paused {
            ui.print(format!("{stage} is paused: {reason}."));
        }
        if !restored.paused.is_empty() {
            ui.print("Tell each what it runs with `towpath adopt`, and then `towpath resume` it.");
        }
    })?;
    Ok(Exit::Done)
}

fn with_state<T>(
    session: &Session,
    key: &KeyFlag,
    work: impl FnOnce(&State<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let path = &session.state_folder();
    let keys = session
        .keeps_state_in_folder()
        .then(|| key.keys(path))
        .transpose()?;
    let place = match &keys {
        Some(keys) => Place::Folder { path, keys },
        None if session.global.is_on_cluster => Place::Cluster,
        None => Place::Git,
    };
    work(&State {
        store: &*session.open_store()?,
        place,
        project: session.global.project.as_deref(),
    })
}

fn refuse_idle_options(session: &Session, key: &KeyFlag) -> Result<(), Error> {
    let (global, has_key) = (&session.global, key.key_file.is_some());
    let objection = if !global.files.is_empty() {
        "a backup is of state, so this command takes no -f"
    } else if global.server.is_some() && global.project.is_some() {
        "a server saves and restores a whole backup, so this takes no --project"
    } else if global.server.is_some() && has_key {
        "a server uses its own key; leave --key-file out"
    } else if has_key && !session.keeps_state_in_folder() {
        "nothing encrypted is kept in git or a cluster; leave --key-file out"
    } else {
        return Ok(());
    };
    Err(Error::invalid(objection))
}

/// An empty file, as `mktemp` leaves, or an earlier backup.
fn is_replaceable(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| {
        let is_backup = || File::open(path).is_ok_and(|it| backup::looks_like_backup(&it));
        it.is_file() && (it.len() == 0 || is_backup())
    })
}

fn summary(Contents { objects, files, .. }: &Contents) -> String {
    match files {
        0 => count(*objects, "object"),
        _ => format!(
            "{} and {}",
            count(*objects, "object"),
            count(*files, "Terraform file")
        ),
    }
}
