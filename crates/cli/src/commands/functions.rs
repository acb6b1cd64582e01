//! `fn render`, `fn eval` and `fn run`.

use std::fs;
use std::path::{self, Path, PathBuf};

use serde_json::json;
use similar::TextDiff;
use towpath_krm::{Config, Function, Severity, native};
use towpath_model::{Parsed, Trust};
use towpath_net::redact;
use towpath_steps::krm::{self, FileChange, FunctionStatus, Mapping, Pipelines, Programs};
use towpath_steps::{Workspace, masked};
use towpath_subst::Variables;

use super::{Ended, subst};
use crate::args::{Eval, FnCommand, Format, Limit, Render, Running};
use crate::exit::{Error, Exit};
use crate::files;
use crate::rewrite::Input;
use crate::session::Session;
use crate::ui::{BAD, DIM, GOOD, Line, Ui};

pub(super) fn run(session: &Session, command: FnCommand) -> Ended {
    match command {
        FnCommand::Render(arguments) => render(session, &arguments),
        FnCommand::Eval(arguments) => eval(session, *arguments),
        FnCommand::Run { name } => answer(&session.ui, name.as_deref()),
    }
}

fn render(session: &Session, arguments: &Render) -> Ended {
    let pipelines = match &arguments.kptfile {
        Some(file) => Pipelines::Saved {
            name: file.display().to_string(),
            text: Input::new(file).read()?,
        },
        None if arguments.no_substitute => Pipelines::Kptfiles(None),
        None => {
            // Other people's Kptfiles must not read the operator's environment.
            let mut variables = match session.trust() {
                Trust::Own => subst::variables(true),
                Trust::Restricted { .. } | Trust::Foreign { .. } => Variables::default(),
            };
            (arguments.vars.iter()).for_each(|(name, value)| variables.insert(name, value));
            Pipelines::Kptfiles(Some(variables))
        }
    };
    let saved = arguments.save_kptfile.as_deref();
    if saved
        .and_then(|it| within(&arguments.running.dir, it))
        .is_some_and(|it| towpath_krm::is_kptfile(&it))
    {
        return Err(Error::invalid(
            "--save-kptfile would be taken for a Kptfile of the package; give it another name",
        ));
    }
    carry_out(session, &pipelines, &arguments.running, saved)
}

fn eval(session: &Session, arguments: Eval) -> Ended {
    let Eval {
        running,
        image,
        exec,
        fn_config,
        select,
        exclude,
        validator,
        data,
    } = arguments;
    let exec = exec.map(|line| {
        let words = command(&line)?;
        shlex::try_join(words.iter().map(String::as_str)).map_err(Error::invalid)
    });
    let function = Function {
        image,
        exec: exec.transpose()?,
        config_map: (!data.is_empty()).then(|| data.into_iter().collect()),
        selectors: select,
        exclude,
        ..Function::default()
    };
    let config = match fn_config {
        Some(file) => Some(Config {
            text: Input::new(&file).read()?,
            path: within(&running.dir, &file).unwrap_or(absolute(&file)?.display().to_string()),
        }),
        None => None,
    };
    let (mutators, validators) = match validator {
        true => (Vec::new(), vec![function]),
        false => (vec![function], Vec::new()),
    };
    carry_out(
        session,
        &Pipelines::Given {
            mutators,
            validators,
            config,
        },
        &running,
        None,
    )
}

fn carry_out(
    session: &Session,
    pipelines: &Pipelines,
    running: &Running,
    saved: Option<&Path>,
) -> Ended {
    let (ui, Running { dir, preview, .. }) = (&*session.ui, running);
    if !dir.is_dir() {
        return Err(Error::invalid(format!("{} is not a folder", dir.display())));
    }
    let (programs, mut workspace) = (programs(running)?, Workspace::over(dir));
    let (reports, rendered) = (session.runtime(session.given_manifests()?)?)
        .with_lone_job(|job| krm::render_package(job, &mut workspace, pipelines, &programs));
    for report in &reports {
        let (style, mark) = match report.status {
            FunctionStatus::Passed => (GOOD, '✓'),
            FunctionStatus::Failed => (BAD, '✗'),
            FunctionStatus::Skipped => (DIM, '-'),
        };
        let line = Line::styled(style, format!("  {mark} ")).plain(&report.function);
        ui.note(match report.package.as_str() {
            "." => line,
            package => line.then(DIM, format!("  in {package}")),
        });
    }
    let reports = masked(serde_json::to_value(reports).map_err(Error::failed)?);
    let rendered = match rendered {
        Ok(rendered) => rendered,
        Err(message) => {
            ui.result(&json!({"functions": reports, "files": []}), || {})?;
            return Err(Error::failed(message));
        }
    };

    if let Some(file) = saved {
        fs::write(file, rendered.kptfile().map_err(Error::failed)?)
            .map_err(|error| files::unwritable(file, error))?;
    }
    let writes = !preview.diff && !preview.check;
    if writes {
        workspace.save_to(dir).map_err(Error::failed)?;
    }
    let mut files = Vec::new();
    for change in &rendered.changes {
        let file = dir.join(&change.path);
        let name = file
            .strip_prefix(".")
            .unwrap_or(&file)
            .display()
            .to_string();
        let (status, verb) = match (&change.before, &change.after) {
            (None, _) => ("added", "Added"),
            (_, None) => ("deleted", "Deleted"),
            _ => ("changed", "Changed"),
        };
        if writes {
            ui.note(format!("{verb} {name}"));
        } else if preview.check {
            ui.note(format!("{name} would be {status}"));
        }
        let mut entry = json!({"file": name, "status": status});
        if preview.diff {
            entry["diff"] = redact(&diff(&name, change)).into();
        }
        files.push(entry);
    }
    ui.result(&json!({"functions": reports, "files": files}), || {
        (files.iter().filter_map(|it| it["diff"].as_str())).for_each(|diff| ui.diff(diff))
    })?;
    Ok(Exit::failed_if(preview.check && !files.is_empty()))
}

fn diff(name: &str, FileChange { before, after, .. }: &FileChange) -> String {
    let side = |text: &Option<String>, side| match text {
        Some(_) => format!("{side}/{name}"),
        None => "/dev/null".to_owned(),
    };
    let texts = [before, after].map(|it| it.as_deref().unwrap_or_default());
    (TextDiff::from_lines(texts[0], texts[1]).unified_diff())
        .header(&side(before, 'a'), &side(after, 'b'))
        .to_string()
}

fn programs(running: &Running) -> Result<Programs, Error> {
    let mut programs = Programs {
        timeout: running.timeout,
        ..Programs::default()
    };
    for (image, what) in &running.mappings {
        let mapping =
            mapping(what).map_err(|error| Error::invalid(format!("--map {image}: {error}")))?;
        programs.mappings.push(Mapping {
            image: image.clone(),
            ..mapping
        });
    }
    for entry in &running.env {
        match entry.split_once('=') {
            Some((name, value)) => _ = programs.env.insert(name.to_owned(), value.to_owned()),
            None => programs.pass_env.push(entry.clone()),
        }
    }
    for (limit, size) in &running.limits {
        *match limit {
            Limit::Memory => &mut programs.limits.memory,
            Limit::Outputs => &mut programs.limits.outputs,
            Limit::Log => &mut programs.limits.log,
        } = Some(size.clone());
    }
    Ok(programs)
}

fn mapping(what: &str) -> Result<Mapping, Error> {
    let mut mapping = Mapping::default();
    let module = |text: &str| Parsed::new(text).map(Some).map_err(Error::invalid);
    if what == "skip" {
        mapping.skip = true;
    } else if let Some(name) = what.strip_prefix("native:") {
        mapping.native = Some(name.to_owned());
    } else if what.starts_with("oci://") {
        mapping.module = module(what)?;
    } else if what.ends_with(".wasm") && (!what.contains(' ') || Path::new(what).is_file()) {
        let file = absolute(what.as_ref())?;
        mapping.module = module(&file.file_name().unwrap_or_default().to_string_lossy())?;
        mapping.module_folder = file.parent().map(Path::to_owned);
    } else {
        mapping.command = command(what)?;
    }
    Ok(mapping)
}

/// It will run in a copy of the package, so paths that start here are made absolute.
fn command(line: &str) -> Result<Vec<String>, Error> {
    let mut words = krm::split_command(line).map_err(Error::invalid)?;
    for (at, word) in words.iter_mut().enumerate() {
        if word.starts_with("./") || word.starts_with("../") || (at == 0 && word.contains('/')) {
            *word = absolute(word.as_ref())?.display().to_string();
        }
    }
    Ok(words)
}

fn absolute(path: &Path) -> Result<PathBuf, Error> {
    path::absolute(path).map_err(|error| Error::invalid(format!("{}: {error}", path.display())))
}

/// The way from `folder` to `file`, which need not exist, if it is in there.
fn within(folder: &Path, file: &Path) -> Option<String> {
    let parent = path::absolute(file).ok()?.parent()?.canonicalize().ok()?;
    let way = parent.strip_prefix(folder.canonicalize().ok()?).ok()?;
    Some(way.join(file.file_name()?).display().to_string())
}

fn answer(ui: &Ui, name: Option<&str>) -> Ended {
    if ui.format != Format::Text {
        return Err(Error::invalid(
            "a function prints a ResourceList, so it takes no -o",
        ));
    }
    let find = |name| {
        let all = towpath_krm::native_names();
        native::find(name).ok_or_else(|| {
            Error::invalid(format!("there is no native function `{name}`, only {all}"))
        })
    };
    let function = name.map(find).transpose()?;
    let request = Input::new("-".as_ref()).read()?;
    let answer = towpath_krm::answer(&request, function).map_err(Error::failed)?;
    ui.print_raw(&answer.list);
    // kustomize shows only what a function logs.
    let noteworthy = answer
        .findings
        .iter()
        .filter(|it| it.severity != Severity::Info);
    noteworthy.for_each(|it| ui.note(it.to_string()));
    Ok(Exit::failed_if(
        answer
            .findings
            .iter()
            .any(|it| it.severity == Severity::Error),
    ))
}
